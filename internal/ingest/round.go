package ingest

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"flightd/catalog"
	"flightd/internal/fault"
	"flightd/internal/ingest/record"
	"flightd/internal/ingest/transform"
	"flightd/internal/scan"
	"flightd/internal/vector"
)

// round is the work for one commit.
type round struct {
	*Load
	transform *transform.Transform
	shape     record.Shape
	tx        *catalog.Transaction
	// hasRows is set by the first row, which fixes the types of the transaction's columns.
	hasRows atomic.Bool
	// open ends when the round takes no more chunks, which close brings about.
	open  context.Context
	close context.CancelFunc
}

// round makes one commit, and reports whether another may follow. Work stops
// with ctx, and only the reading with stop.
func (l *Load) round(ctx, stop context.Context) (more bool, err error) {
	hasChunk, err := l.feed.await(stop)
	if err = errors.Join(err, ctx.Err()); err != nil || !hasChunk && (l.commitsEarly() || l.config.Schema == nil) {
		return false, err
	}
	r := &round{Load: l}
	if l.config.CommitInterval > 0 {
		r.open, r.close = context.WithTimeout(stop, l.config.CommitInterval)
	} else {
		r.open, r.close = context.WithCancel(stop)
	}
	defer r.close()
	if l.table, err = l.engine.Lake().Describe(ctx, l.name); err != nil {
		return false, err
	}
	if err := l.chooseSchema(stop); err != nil {
		return false, err
	}
	if len(l.schema.fields) == 0 {
		return true, l.passOverSample(ctx)
	}
	if err := r.begin(ctx); err != nil {
		return false, err
	}
	defer func() { r.tx.Abort() }() // reshape may replace it
	if err := r.fill(ctx); l.preview != nil {
		return false, l.preview.finish(r, err)
	} else if err != nil {
		return false, err
	}
	return !l.feed.ended && stop.Err() == nil, r.commit()
}

// passOverSample deals with chunks in which no record has a field.
func (l *Load) passOverSample(ctx context.Context) error {
	assembler := record.NewAssembler(record.Shape{Need: record.Everything, KeepsGoing: l.config.Rejects != ""})
	for len(l.feed.held) > 0 {
		t, _ := l.feed.take(ctx) // a held task comes without an error
		assembler.Emit = func(batch *record.Batch) error {
			t.note(batch, len(batch.Good), batch.Bad)
			t.counts.Barren += int64(len(batch.Good))
			return nil
		}
		if err := errors.Join(t.chunk.Decode(ctx, assembler), l.ledger.settle(t)); err != nil {
			return err
		}
	}
	return l.ledger.publish()
}

func (r *round) begin(ctx context.Context) (err error) {
	if r.transform, err = r.prepareGuess(ctx); err != nil {
		return err
	}
	if r.noteMixed(r.transform.Need); r.transform.HasLookups() {
		r.feed.chunkBytes = lookupChunkBytes
	}
	r.shape = record.Shape{Fields: r.schema.fields, Need: r.transform.Need, Mends: r.mends(), KeepsGoing: r.config.Rejects != "", Env: r.transform.Env()}
	r.tx, err = r.newTransaction(ctx, r.transform.Fields)
	return hinted(err)
}

func (r *round) newTransaction(ctx context.Context, fields []vector.Field) (*catalog.Transaction, error) {
	return r.engine.Lake().Begin(ctx, r.name, catalog.WriteOptions{
		Fields: fields, PartitionBy: r.config.PartitionBy, Codec: r.config.Codec, Memory: r.account,
		AddColumns: r.config.AddColumns || r.table == nil, Properties: r.memo(),
	})
}

// expect readies the round for rows of other fields. Until the first row it
// begins anew, so that a column of unknown type need not stay text.
func (r *round) expect(ctx context.Context, fields []vector.Field) error {
	if r.hasRows.Load() {
		r.noteUntyped()
		return r.tx.Expect(fields)
	}
	tx, err := r.newTransaction(ctx, fields)
	if err == nil {
		r.tx.Abort()
		r.tx = tx
	}
	return err
}

func hinted(err error) error {
	if errors.Is(err, catalog.ErrNewColumn) {
		return fmt.Errorf("%w; add it with --add-columns", err)
	}
	return err
}

// fill writes the round's rows.
func (r *round) fill(ctx context.Context) error {
	if r.transform.Across != "" {
		return r.runAcross(ctx)
	}
	for {
		err := r.runWorkers(ctx)
		if !errors.Is(err, record.ErrReshape) || !r.isStream() {
			return errors.Join(err, ctx.Err())
		}
		if err := r.reshape(ctx); err != nil {
			return err
		}
	}
}

// reshape mends a stream's schema between two records. Where that cannot be,
// the record is bad, as are its like until the round ends.
func (r *round) reshape(ctx context.Context) error {
	before := r.schema.fields
	changed, err := r.extend()
	var next *transform.Transform
	if changed {
		if next, err = r.prepare(ctx); err == nil {
			err = r.expect(ctx, next.Fields)
		}
	}
	switch {
	case changed && err == nil:
		r.transform, r.shape.Fields, r.shape.Need = next, r.schema.fields, next.Need
	case errors.Is(err, catalog.ErrNewColumn) && r.shape.Mends&record.NewField != 0:
		r.schema.fields, r.shape.Mends = before, r.shape.Mends&^record.NewField
	case err == nil || fault.KindOf(err) == fault.Invalid:
		r.schema.fields, r.shape.Mends = before, 0
	default:
		return err
	}
	return nil
}

// write takes a batch of the transform's result.
func (r *round) write(batch *vector.Batch, wait scan.Waiter) error {
	if batch.Len > 0 {
		r.hasRows.Store(true)
	}
	if r.preview != nil {
		return r.preview.add(r, batch)
	}
	return r.tx.Write(batch, wait)
}

func (r *round) commit() error {
	if err := r.ledger.publish(); err != nil {
		return err
	}
	var progress []catalog.Progress
	stream, resumes := r.source.(resumer)
	if resumes {
		progress = stream.Progress()
	}
	if r.table != nil && r.ledger.pending.Rows == 0 && progress == nil {
		r.ledger.commit()
		return nil
	}
	if untyped := r.untyped(); r.table == nil && !r.hasRows.Load() && untyped != "" {
		r.config.Format.Notice("the table is not created yet: there is no row, and no value shows the type of: %s; --schema gives types", untyped)
		r.ledger.commit() // a stream's progress waits for the next commit
		return nil
	}
	r.noteUntyped()
	committed, err := r.tx.Commit(progress...)
	if err != nil {
		return hinted(err)
	}
	if r.ledger.commit(); resumes {
		stream.Committed()
	}
	if r.config.OnCommit != nil {
		r.config.OnCommit(committed)
	}
	return nil
}
