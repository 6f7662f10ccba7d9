package exec

import (
	"slices"

	"flightd/internal/exec/pipeline"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

func (e *executor) unnest(node *plan.Unnest, want demand, sink pipeline.Sink) error {
	made := plan.Assigned(node.Lists)
	if node.Ordinal != nil {
		made = append(made, node.Ordinal)
	}
	passed := except(want.columns, made...)
	exprs := plan.AsExprs(passed)
	for _, list := range node.Lists {
		exprs = append(exprs, list.Expr)
	}
	sink = e.arranged(slices.Concat(passed, made), want, sink)
	lanes := pipeline.NewLocal(e.query, func() (*unnester, error) {
		u := &unnester{node: node, next: sink, lists: make([]unnested, len(node.Lists))}
		pipeline.Widen(&u.out, len(passed)+len(made))
		return u, nil
	})
	input := demand{hints: want.hints.indirect().where(func(h hint) bool { return !slices.Contains(made, h.column) }), serial: want.serial}
	return e.evaluate(node.Input, exprs, input, lanes.Stage(sink, (*unnester).push))
}

// unnester takes batches of the columns that pass through and then the lists.
type unnester struct {
	node  *plan.Unnest
	next  pipeline.Sink
	lists []unnested
	out   vector.Batch
	// For each output row: its input row, and its place in that row's lists.
	rows, places []int32
}

// unnested is one list of the batch at hand.
type unnested struct {
	flat, picked vector.Vector
	elements     *vector.Vector
	spans        []vector.Span // empty for a NULL
	positions    []int32
}

func (u *unnester) push(lane *pipeline.Lane, batch *vector.Batch) error {
	passed := len(batch.Columns) - len(u.lists)
	for i := range u.lists {
		u.lists[i].load(batch.Columns[passed+i])
	}
	for row := range int32(batch.Len) {
		length := u.longest(row)
		if length == 0 && u.node.Outer {
			length = 1
		}
		for place := range length {
			u.rows, u.places = append(u.rows, row), append(u.places, place)
			if len(u.rows) < lane.Query.BatchRows {
				continue
			}
			if err := u.emit(lane, batch.Columns[:passed]); err != nil {
				return err
			}
		}
	}
	return u.emit(lane, batch.Columns[:passed])
}

func (u *unnester) longest(row int32) (length int32) {
	for i := range u.lists {
		length = max(length, u.lists[i].spans[row].Len)
	}
	return length
}

func (u *unnester) emit(lane *pipeline.Lane, passed []*vector.Vector) error {
	if u.out.Len = len(u.rows); u.out.Len == 0 {
		return nil
	}
	for i, column := range passed {
		u.out.Columns[i].Take(column, u.rows)
	}
	for i := range u.lists {
		u.lists[i].gather(u.out.Columns[len(passed)+i], u.rows, u.places)
	}
	if u.node.Ordinal != nil {
		u.number(u.out.Columns[len(u.out.Columns)-1])
	}
	u.rows, u.places = u.rows[:0], u.places[:0]
	if err := u.next.Push(lane, &u.out); err != nil {
		return err
	}
	return lane.Yield()
}

func (u *unnester) number(ordinal *vector.Vector) {
	ordinal.Reset(vector.Int64, len(u.places))
	numbers := vector.Values[int64](ordinal)
	for i, place := range u.places {
		numbers[i] = int64(place) + 1
		if u.node.Outer && place == 0 && u.longest(u.rows[i]) == 0 {
			ordinal.SetNull(i)
		}
	}
}

func (l *unnested) load(list *vector.Vector) {
	list = list.Flatten(&l.flat)
	l.elements = list.Children[0]
	l.spans = append(l.spans[:0], vector.Values[vector.Span](list)...)
	if list.Valid == nil {
		return
	}
	for row := range l.spans {
		if !list.Valid.Get(row) {
			l.spans[row] = vector.Span{}
		}
	}
}

// gather makes out the element at each place, or NULL past a list's end.
func (l *unnested) gather(out *vector.Vector, rows, places []int32) {
	l.positions = l.positions[:0]
	for i, row := range rows {
		if span := l.spans[row]; places[i] < span.Len {
			l.positions = append(l.positions, span.Offset+places[i])
		}
	}
	switch present := len(l.positions); present {
	case len(rows):
		out.Take(l.elements, l.positions)
	case 0:
		out.ResetConstant(vector.NullValue(l.elements.Type), len(rows))
	default:
		l.pad(out, rows, places)
	}
}

// pad lets the missing places repeat some element, and then hides it.
func (l *unnested) pad(out *vector.Vector, rows, places []int32) {
	filler := l.positions[0]
	l.positions = l.positions[:0]
	for i, row := range rows {
		position := filler
		if span := l.spans[row]; places[i] < span.Len {
			position = span.Offset + places[i]
		}
		l.positions = append(l.positions, position)
	}
	l.picked.Take(l.elements, l.positions)
	if l.picked.Flatten(out) != out {
		out.Alias(&l.picked)
	}
	valid := out.OwnValidity()
	for i, row := range rows {
		if places[i] >= l.spans[row].Len {
			valid.Clear(i)
		}
	}
}
