package exec

import (
	"slices"

	"flightd/internal/exec/pipeline"
	"flightd/internal/exec/sieve"
	"flightd/internal/plan"
	"flightd/internal/scan"
	"flightd/internal/vector"
)

// hint is a run-time filter on its way down to the scans. A node passes it to
// an input if dropping rows there drops only rows that the sieve rejects above.
type hint struct {
	column *plan.Column
	sieve  sieve.Sieve
	// used is set by a scan that takes the hint.
	used *bool
	// top is set if the sieve is the threshold of a top-N.
	top *sieve.Threshold
	// winners, unless zero, is N, and every row of the node reaches the top-N.
	winners int64
}

type hints []hint

func (h hints) with(column *plan.Column, s sieve.Sieve) hints {
	return append(slices.Clip(h), hint{column: column, sieve: s, used: new(bool)})
}

// through renames the hints for an input, and drops those whose value is not
// one of its columns.
func (h hints) through(definition func(*plan.Column) plan.Expr) (passed hints) {
	for _, hint := range h {
		if column, ok := sieve.ColumnOf(definition(hint.column)); ok {
			hint.column = column
			passed = append(passed, hint)
		}
	}
	return passed
}

func (h hints) where(keep func(hint) bool) hints {
	return slices.DeleteFunc(slices.Clone(h), func(hint hint) bool { return !keep(hint) })
}

// indirect returns the hints for the input of a node that may drop rows.
func (h hints) indirect() hints {
	h = slices.Clone(h)
	for i := range h {
		h[i].winners = 0
	}
	return h
}

// fixed leaves out thresholds, which only tighten once rows flow above.
func (h hints) fixed() hints { return h.where(func(hint hint) bool { return hint.top == nil }) }

// addTo gives a scan the hints that promise to be worth their price.
func (h hints) addTo(request *scan.Request, positions map[*plan.Column]int, table plan.Table) error {
	for _, hint := range h {
		position, ok := positions[hint.column]
		if members, isMembers := hint.sieve.(*sieve.Members); ok && isMembers {
			if ok = members.Len() <= vector.BatchRows || float64(members.Len()) < table.Rows()/2; ok {
				if err := members.Prepare(); err != nil {
					return err
				}
			}
		}
		if !ok {
			continue
		}
		*hint.used = true
		request.Filters = append(request.Filters, sieve.Filter(hint.sieve, position, hint.column.Type()))
		if hint.top != nil {
			request.Order = &scan.Order{Column: position, Direction: hint.top.Direction}
			request.Limit = hint.winners
		}
	}
	return nil
}

// enforced drops the rows that the used hints reject. A scan may apply a hint
// to some rows of a group and not to others; what is left of such a group would
// be dropped further up, but could make an expression fail on the way.
func (e *executor) enforced(h hints, columns []*plan.Column, sink pipeline.Sink) pipeline.Sink {
	for _, hint := range h.where(func(hint hint) bool { return *hint.used }) {
		type tester struct {
			test   sieve.Tester
			picker pipeline.Picker
		}
		position, next := slices.Index(columns, hint.column), sink
		lanes := pipeline.NewLocal(e.query, func() (*tester, error) { return &tester{test: hint.sieve.NewTester()}, nil })
		sink = lanes.Stage(next, func(t *tester, lane *pipeline.Lane, batch *vector.Batch) error {
			rows := t.test(batch.Columns[position], vector.Rows(batch.Len))
			if len(rows) == 0 {
				return nil
			}
			return next.Push(lane, t.picker.Select(batch, rows))
		})
	}
	return sink
}
