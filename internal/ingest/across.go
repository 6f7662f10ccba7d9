package ingest

import (
	"context"
	"errors"

	"flightd/internal/ingest/record"
	"flightd/internal/ingest/transform"
	"flightd/internal/scan"
	"flightd/internal/vector"
)

// runAcross runs a transform that looks across records as one query, whose
// lanes decode the files.
func (r *round) runAcross(ctx context.Context) error {
	r.ledger.add(Counts{Across: true})
	return r.transform.RunAcross(ctx, wholeInput{r}, func(batch *vector.Batch, wait scan.Waiter) error {
		r.ledger.add(Counts{Rows: int64(batch.Len)})
		return r.write(batch, wait)
	})
}

// wholeInput is a transform.Supply. If the query reads it twice the chunks are
// the same, and the ledger takes each once.
type wholeInput struct{ *round }

func (w wholeInput) Start() { w.feed.rewind() }

func (w wholeInput) Next(ctx context.Context) (scan.Morsel, error) {
	t, err := w.feed.take(ctx)
	if t == nil {
		return nil, errors.Join(err, ctx.Err())
	}
	return t, nil
}

func (w wholeInput) NewDecoder() transform.Decoder {
	assembler := record.NewAssembler(w.shape)
	return func(ctx context.Context, morsel scan.Morsel, emit func([]*vector.Vector, []int32) error) error {
		t := morsel.(*task)
		assembler.Emit = func(batch *record.Batch) error {
			t.note(batch, len(batch.Good), batch.Bad)
			return emit(batch.Columns, batch.Good)
		}
		err := t.chunk.Decode(ctx, assembler)
		if failure := w.ledger.settle(t); failure != nil {
			return failure
		}
		return err
	}
}
