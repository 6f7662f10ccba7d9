package ingest

import (
	"context"
	"errors"
	"sync"

	"flightd/internal/ingest/transform"
	"flightd/internal/vector"
)

// Preview is what a load would begin with.
type Preview struct {
	// Input is the fields of the records, and Output those of the rows. Both
	// are empty if there is no record.
	Input, Output []vector.Field
	Rows          *vector.Batch

	mu        sync.Mutex
	most      int
	transform *transform.Transform // that made the rows
}

var errEnough = errors.New("the preview is full")

// Preview is Run for the first rows, and writes nothing.
func (l *Load) Preview(ctx context.Context, rows int) (*Preview, error) {
	l.preview, l.config.Threads = &Preview{most: rows}, 1
	return l.preview, l.Run(ctx)
}

func (p *Preview) add(r *round, batch *vector.Batch) error {
	if err := r.tx.Check(batch); err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.begin(r)
	if p.Rows.Append(batch, vector.Rows(min(batch.Len, p.most-p.Rows.Len))); p.Rows.Len == p.most {
		return errEnough
	}
	return nil
}

// begin fixes the fields. A stream's may grow later, and the preview then starts again.
func (p *Preview) begin(r *round) {
	if p.Rows != nil && p.transform == r.transform {
		return
	}
	p.transform, p.Input, p.Output, p.Rows = r.transform, r.schema.fields, r.transform.Fields, &vector.Batch{}
	for _, field := range p.Output {
		p.Rows.Columns = append(p.Rows.Columns, vector.New(field.Type, 0))
	}
}

// finish takes the error with which a round has ended.
func (p *Preview) finish(r *round, err error) error {
	if p.begin(r); errors.Is(err, errEnough) {
		return nil
	}
	return err
}
