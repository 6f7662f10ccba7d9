package engine

import (
	"context"
	"fmt"
	"iter"
	"sync/atomic"

	"flightd/catalog"
	"flightd/internal/engine/activity"
	"flightd/internal/exec"
	"flightd/internal/fault"
	"flightd/internal/memory"
	"flightd/internal/scan"
	"flightd/internal/sql"
	"flightd/internal/vector"
)

// Apply makes the statement's effect happen, and returns the rows that it wrote.
// An INSERT may be followed by itself with other parameters: then the rows of all
// are committed together. more may be nil.
func (s *Statement) Apply(ctx context.Context, more iter.Seq2[*Statement, error]) (rows int64, err error) {
	defer fault.Recover(&err)
	e := s.effect
	switch {
	case s.unbound:
		return 0, s.errUnbound()
	case more != nil && e.Kind != sql.Insert:
		return 0, fault.Unsupportedf("several rows of parameters for this statement")
	case e.Kind == sql.Begin || e.Kind == sql.Commit || e.Kind == sql.Rollback:
		return 0, e.applyToTransaction()
	case e.isMoot:
		return 0, nil
	case s.query != nil:
		rows, err = s.store(ctx, more)
	default:
		activity.Of(ctx).Start(nil)
		err = s.applyToCatalog(ctx)
	}
	if kind := fault.KindOf(err); e.IfNeeded && (kind == fault.Exists || kind == fault.Missing && s.query == nil) {
		return 0, nil // another statement was quicker
	}
	if session := e.session.existing(); session != nil && err == nil && e.Kind != sql.CancelQuery {
		session.noteWrite()
	}
	return rows, err
}

func (e *effect) applyToTransaction() error {
	switch session := e.session.existing(); {
	case e.Kind == sql.Begin && e.session != nil:
		e.session(true).Begin()
	case session == nil:
	case e.Kind == sql.Commit:
		session.Commit()
	default:
		return session.Rollback()
	}
	return nil
}

func (s *Statement) applyToCatalog(ctx context.Context) error {
	switch e, lake := s.effect, s.engine.lake; {
	case e.Kind == sql.CancelQuery:
		return s.engine.Cancel(ctx, e.Text)
	case e.Kind == sql.CreateView:
		return lake.PutView(ctx, e.name(), e.Text, e.Replace)
	case e.Kind == sql.DropView:
		return lake.DropView(ctx, e.name())
	case e.Temporary:
		e.session(true).temporary.Drop(e.table.Name)
		return nil
	default:
		return lake.Drop(ctx, e.name())
	}
}

// write is a transaction on a table of the lake or of a session.
type write interface {
	Write(*vector.Batch, scan.Waiter) error
	Commit(...catalog.Progress) (catalog.Committed, error)
	Abort()
}

func (s *Statement) begin(ctx context.Context, account *memory.Account) (write, error) {
	e, options := s.effect, s.effect.options
	options.Fields, options.Memory = s.query.Fields(), account
	if e.Temporary {
		return e.session(true).temporary.Begin(e.table.Name, options)
	}
	return s.engine.lake.Begin(ctx, e.name(), options)
}

// store runs within one execution, so that the write waits its turn once, and its memory is the query's.
func (s *Statement) store(ctx context.Context, more iter.Seq2[*Statement, error]) (int64, error) {
	var rows atomic.Int64
	_, err := s.execute(ctx, nil, func(ctx context.Context, options exec.Options) error {
		to, err := s.begin(ctx, options.Memory)
		if err != nil {
			return err
		}
		defer to.Abort()
		feed := func(from *Statement) error {
			return exec.RunBatches(ctx, from.query, options, s.effect.inOrder || s.effect.Temporary, func(batch *vector.Batch, wait scan.Waiter) error {
				rows.Add(int64(batch.Len))
				activity.Of(ctx).AddRows(int64(batch.Len))
				return to.Write(batch, wait)
			})
		}
		if err := feed(s); err != nil {
			return err
		}
		if more != nil {
			if err := feedAll(more, feed); err != nil {
				return err
			}
		}
		_, err = to.Commit()
		return err
	})
	return rows.Load(), err
}

func feedAll(statements iter.Seq2[*Statement, error], feed func(*Statement) error) error {
	row := 1
	for next, err := range statements {
		row++
		if err == nil {
			err = feed(next)
		}
		if err != nil {
			return fmt.Errorf("row %d of the parameters: %w", row, err)
		}
	}
	return nil
}
