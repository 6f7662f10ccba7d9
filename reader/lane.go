package reader

import (
	"context"
	"errors"

	"flightd/internal/fault"
	"flightd/internal/scan"
	"flightd/internal/vector"
	"flightd/reader/internal/column"
	"flightd/reader/internal/nest"
)

// lane reads morsels, a window of rows at a time.
type lane struct {
	*worker
	layout  *nest.Layout
	decoder *nest.Decoder
	group   *group
	sieve   sieve
	batch   vector.Batch
	window  int // how many rows to take next
}

func (s *source) NewLane(wait scan.Waiter) scan.Lane {
	return &lane{worker: s.newWorker(wait), batch: vector.Batch{Columns: make([]*vector.Vector, s.Emitted)}}
}

func (l *lane) Close() {
	if l.decoder != nil {
		l.decoder.Close()
	}
	l.close()
}

// emitted marks an error that came from emit, and goes back as it is.
type emitted struct{ error }

func (l *lane) Read(ctx context.Context, given scan.Morsel, emit func(*vector.Batch) error) error {
	m, ok := given.(morsel)
	if !ok {
		return fault.Internalf("a lane was given a morsel of another source")
	}
	defer l.source.finish(m.group)
	l.env.Context = ctx
	err := l.read(m, func() error {
		if err := emit(&l.batch); err != nil {
			return emitted{err}
		}
		return nil
	})
	if from, ok := errors.AsType[emitted](err); ok {
		return from.error
	}
	return inFile(m.group.file.Object, err)
}

func (l *lane) read(m morsel, emit func() error) error {
	g := m.group
	if !g.file.Object.Remote() {
		g.prepared.run(func() error { return g.prepare(l.worker) })
	}
	if err := g.prepared.await(l.env.Context, l.env.Wait); err != nil || g.isSkipped {
		return err
	}
	spans := g.spansOf(m.part)
	if len(spans) == 0 || !g.mayMatch() { // a filter may have tightened
		return nil
	}
	if err := l.turnTo(g); err != nil {
		return err
	}
	if l.source.isTopN() && rowsIn(spans) > 2*l.source.Limit {
		return l.readBest(spans, emit)
	}
	return l.eachWindow(spans, func(rows column.Items) error {
		rows, err := l.sieve.apply(l, rows)
		if err != nil || len(rows.At) == 0 {
			return err
		}
		return l.complete(rows, emit)
	})
}

func (l *lane) turnTo(g *group) error {
	if layout := g.file.layout; layout != l.layout {
		if l.decoder != nil {
			l.decoder.Close()
		}
		l.layout, l.decoder, l.window = layout, layout.NewDecoder(&l.env), 0
	}
	if l.group = g; l.window == 0 {
		var bytes float64
		for leaf, c := range g.Chunks {
			if g.needs[leaf] != nest.Never {
				bytes += float64(c.Meta.Uncompressed) + 4*float64(c.Meta.Slots)
			}
		}
		l.fitWindow(bytes / float64(g.meta.Rows))
	}
	return l.sieve.turnTo(l)
}

// fitWindow sizes the window for rows that take so many bytes each.
func (l *lane) fitWindow(rowBytes float64) {
	const limitShare = 128
	target := min(vector.BatchBytes, l.env.Memory.Pool().Limit()/limitShare)
	l.window = max(int(min(float64(target)/max(rowBytes, 1), float64(l.source.BatchRows))), 1)
}

// eachWindow calls read with the rows of the spans, as many at a time as fit a
// batch. If read finds them too many, it gets them again in smaller windows.
func (l *lane) eachWindow(spans []span, read func(rows column.Items) error) error {
	for _, s := range spans {
		l.open(s.first)
		for first := s.first; first < s.end; {
			n := int(min(int64(l.window), s.end-first))
			isDone, err := l.try(column.Items{Base: first, At: l.env.Counting(n)}, read)
			if err != nil {
				return err
			}
			if isDone {
				first += int64(n)
			}
		}
	}
	return nil
}

// open lets the decoder read from a row on.
func (l *lane) open(row int64) {
	if !l.group.isAnchored {
		row = 0
	}
	l.decoder.Open(l.group.Group, row)
}

// try reads one batch and sizes the window by it. It reports false if the batch
// was too large.
func (l *lane) try(rows column.Items, read func(column.Items) error) (bool, error) {
	if err := l.env.Context.Err(); err != nil {
		return false, err
	}
	n := len(rows.At)
	l.env.StartBatch(n)
	l.sieve.reset()
	err := read(rows)
	if errors.Is(err, column.ErrBatchTooLarge) {
		l.window = max(n/4, 1)
		return false, nil
	}
	if before := l.window; n == before {
		l.fitWindow(float64(l.env.BatchBytes()) / float64(n))
		l.window = min(l.window, 2*before)
	}
	return true, err
}

// complete reads the columns that the filters did not, and emits the batch.
func (l *lane) complete(rows column.Items, emit func() error) error {
	l.group.expectLateColumns()
	if err := l.decoder.ReadLate(rows); err != nil {
		return err
	}
	for i := range l.batch.Columns {
		if l.batch.Columns[i] = l.decoder.Columns[i]; l.layout.IsEarly[i] {
			var err error
			if l.batch.Columns[i], err = l.sieve.column(l, i, rows); err != nil {
				return err
			}
		}
	}
	l.batch.Len = len(rows.At)
	return emit()
}
