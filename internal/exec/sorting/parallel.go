package sorting

import (
	"sync/atomic"

	"flightd/internal/exec/pipeline"
)

// team splits long runs with all lanes together, until each is short enough
// for one lane. So a value or a prefix that most rows share serializes nothing.
type team struct {
	workers pipeline.Workers
	steps   steps
	grain   int
	short   []run
}

func sortAll(workers pipeline.Workers, steps steps, all run) error {
	t := &team{workers: workers, steps: steps, grain: min(len(all.rows), longestStep)}
	if width := workers.Width(); width > 1 {
		t.grain = min(max(sharedRun, len(all.rows)/(8*width)), longestStep)
	}
	if err := t.fill(all); err != nil {
		return err
	}
	if err := t.divide(all); err != nil {
		return err
	}
	perTask := max(1, len(t.short)/(32*workers.Width()))
	return pipeline.EachRange(workers, len(t.short), perTask, func(lane *pipeline.Lane, from, to int) error {
		s := radix{lane: lane, steps: steps}
		for _, r := range t.short[from:to] {
			if err := s.sort(r); err != nil {
				return err
			}
		}
		return nil
	})
}

func (t *team) pieceSize(r run) int {
	return min(max(sharedRun, pipeline.Pieces(len(r.rows), 4*t.workers.Width())), longestStep)
}

func (t *team) each(r run, work func(number int, piece run)) error {
	size := t.pieceSize(r)
	return pipeline.EachRange(t.workers, len(r.rows), size, func(_ *pipeline.Lane, from, to int) error {
		work(from/size, r.part(from, to))
		return nil
	})
}

func (t *team) fill(r run) error {
	return t.each(r, func(_ int, piece run) { t.steps.fill(r.level, piece.words, piece.rows, &scratch{}) })
}

func (t *team) divide(r run) error {
	if len(r.rows) <= t.grain {
		t.short = append(t.short, r)
		return nil
	}
	for {
		var differences atomic.Uint64
		if err := t.each(r, func(_ int, piece run) { differences.Or(varying(piece.words, r.words[0])) }); err != nil {
			return err
		}
		if differences.Load() != 0 {
			return t.split(r, digitFor(differences.Load(), len(r.rows)))
		}
		var more bool
		if r.level, more = t.steps.after(r.level, r.words[0]); !more {
			return nil
		}
		if err := t.fill(r); err != nil {
			return err
		}
	}
}

func (t *team) split(r run, d digit) error {
	places := make([]counts, pipeline.Pieces(len(r.rows), t.pieceSize(r)))
	if err := t.each(r, func(i int, piece run) { d.count(piece.words, &places[i]) }); err != nil {
		return err
	}
	d.startsOf(places)
	if err := t.each(r, func(i int, piece run) { d.scatter(piece, r, &places[i]) }); err != nil {
		return err
	}
	if err := t.each(r, func(_ int, piece run) { piece.restore() }); err != nil {
		return err
	}
	return r.eachBucket(d.shift, t.divide)
}
