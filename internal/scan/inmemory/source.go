package inmemory

import (
	"context"

	"flightd/internal/scan"
	"flightd/internal/vector"
)

// Load is a morsel. It passes use its rows, with a vector for each field of the table.
type Load func(use func(*vector.Batch) error) error

// NewSource returns a scan of the morsels that next returns, until one is nil.
func NewSource(fields []vector.Field, request scan.Request, next func(context.Context) (Load, error)) scan.Source {
	return &source{fields, request, next}
}

type source struct {
	fields  []vector.Field
	request scan.Request
	next    func(context.Context) (Load, error)
}

func (s *source) Next(ctx context.Context) (scan.Morsel, error) {
	load, err := s.next(ctx)
	if load == nil {
		return nil, err
	}
	return load, err
}

func (s *source) NewLane(scan.Waiter) scan.Lane { return &lane{source: s} }

func (*source) Close() {}

type lane struct {
	*source
	scanner *Scanner
}

func (l *lane) Read(_ context.Context, morsel scan.Morsel, emit func(*vector.Batch) error) (err error) {
	if l.scanner == nil {
		if l.scanner, err = NewScanner(l.fields, l.request); err != nil {
			return err
		}
	}
	load, _ := morsel.(Load)
	return load(func(batch *vector.Batch) error { return l.scanner.Scan(batch.Columns, vector.Rows(batch.Len), emit) })
}
