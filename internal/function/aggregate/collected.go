package aggregate

import (
	"math"
	"slices"

	"flightd/internal/fault"
	"flightd/internal/memory"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// finisher appends the result of one group, given its rows of the collected
// columns in order of arrival. There is at least one; it may reorder them.
type finisher func(into *vector.Vector, columns []*vector.Vector, rows []int32) error

// collected keeps every row, for aggregates that need them all at once. A
// group's rows are a chain from its latest row backwards.
type collected struct {
	ofNoRows vector.Value
	// required, unless negative, is a column whose NULL rows are left out.
	required int
	finish   finisher

	rows     *vector.Batch
	latest   []int32 // by group: a row counted from 1, or 0 for none
	previous []int32 // by row, counted likewise
	charge   charge

	picked []int32
	zeros  []uint32
}

func newCollected(m plan.Measure, account *memory.Account, types []*vector.Type, required int, finish finisher) *collected {
	return &collected{
		ofNoRows: OfNoRows(m), required: required, finish: finish,
		rows: vector.NewBatch(types), charge: charge{account: account},
	}
}

// ofValues makes the states of a function of the first argument's values that are not NULL.
func ofValues(finish func(plan.Measure) finisher) func(plan.Measure, *memory.Account) States {
	return func(m plan.Measure, account *memory.Account) States {
		return newCollected(m, account, plan.Types(m.Args[:1]), 0, finish(m))
	}
}

func (c *collected) Grow(groups int) error { return growZeroed(c.charge.account, &c.latest, groups) }

func (c *collected) Update(groups []uint32, args []*vector.Vector) error {
	if err := c.makeRoom(len(groups)); err != nil {
		return err
	}
	c.picked = c.picked[:0]
	for row, group := range groups {
		if c.required < 0 || !args[c.required].IsNull(row) {
			c.link(group, int32(row))
		}
	}
	if err := c.charge.ahead(args[:len(c.rows.Columns)], c.picked); err != nil {
		return err
	}
	return c.keep(args)
}

func (c *collected) UpdateOne(rows int, args []*vector.Vector) error {
	return c.Update(groupZero(&c.zeros, rows), args)
}

func (c *collected) makeRoom(rows int) error {
	used := len(c.previous)
	if used+rows > math.MaxInt32 {
		return fault.Errorf(fault.Exhausted, "an aggregate would keep more than %d rows at once", math.MaxInt32)
	}
	previous, err := memory.Grow(c.charge.account, c.previous, used+rows)
	c.previous = previous[:used]
	return err
}

func (c *collected) link(group uint32, row int32) {
	c.previous = append(c.previous, c.latest[group])
	c.latest[group] = int32(len(c.previous))
	c.picked = append(c.picked, row)
}

func (c *collected) keep(columns []*vector.Vector) error {
	c.rows.Append(&vector.Batch{Columns: columns}, c.picked)
	return c.charge.set(c.rows.Size())
}

func (c *collected) rowsOf(group int) []int32 {
	rows := c.picked[:0]
	for row := c.latest[group]; row > 0; row = c.previous[row-1] {
		rows = append(rows, row-1)
	}
	slices.Reverse(rows)
	c.picked = rows
	return rows
}

// PartialTypes is one list of the group's rows.
func (c *collected) PartialTypes() []*vector.Type {
	fields := make([]vector.Field, len(c.rows.Columns))
	for i, column := range c.rows.Columns {
		fields[i].Type = column.Type
	}
	return []*vector.Type{vector.ListOf(vector.StructOf(fields...))}
}

func (c *collected) Export(groups []int32, into []*vector.Vector) error {
	listType := c.PartialTypes()[0]
	into[0].Reset(listType, 0)
	structs := &vector.Vector{Type: listType.Element(), Len: c.rows.Len, Children: c.rows.Columns}
	for _, group := range groups {
		appendList(into[0], structs, c.rowsOf(int(group)))
	}
	return nil
}

func (c *collected) Import(groups []uint32, from []*vector.Vector) error {
	var flatLists, flatStructs vector.Vector
	lists := from[0].Flatten(&flatLists)
	c.picked = c.picked[:0]
	for row, span := range vector.Values[vector.Span](lists)[:len(groups)] {
		if err := c.makeRoom(int(span.Len)); err != nil {
			return err
		}
		for element := span.Offset; element < span.End(); element++ {
			c.link(groups[row], element)
		}
	}
	return c.keep(lists.Children[0].Flatten(&flatStructs).Children)
}

func (c *collected) Finish(first, n int, into *vector.Vector) error {
	into.Reset(c.ofNoRows.Type, 0)
	for group := first; group < first+n; group++ {
		if rows := c.rowsOf(group); len(rows) == 0 {
			into.AppendValue(c.ofNoRows)
		} else if err := c.finish(into, c.rows.Columns, rows); err != nil {
			return err
		}
	}
	return nil
}

func (c *collected) Close() {
	memory.Free(c.charge.account, c.latest)
	memory.Free(c.charge.account, c.previous)
	c.latest, c.previous = nil, nil
	c.charge.release()
}

// appendList adds one list of some rows of elements.
func appendList(lists, elements *vector.Vector, rows []int32) {
	row := lists.Extend(1)
	vector.Values[vector.Span](lists)[row] = vector.Span{Offset: int32(lists.Children[0].Len), Len: int32(len(rows))}
	lists.Children[0].Append(elements, rows)
}

// newSorted gives an aggregate each group's rows in the measure's order.
func newSorted(m plan.Measure, d definition, account *memory.Account) States {
	types, order := plan.Types(m.Args), m.Order
	for _, key := range order {
		types = append(types, key.Expr.Type())
	}
	m.Order = nil
	args, result := vector.NewBatch(types[:len(m.Args)]), &vector.Vector{}
	return newCollected(m, account, types, -1, func(into *vector.Vector, columns []*vector.Vector, rows []int32) error {
		slices.SortStableFunc(rows, func(a, b int32) int { return compareKeys(order, columns[len(m.Args):], int(a), int(b)) })
		args.Take(&vector.Batch{Columns: columns}, rows)
		inner := d.states(m, account)
		defer inner.Close()
		if err := inner.Grow(1); err != nil {
			return err
		}
		if err := inner.UpdateOne(len(rows), args.Columns); err != nil {
			return err
		}
		if err := inner.Finish(0, 1, result); err != nil {
			return err
		}
		into.AppendRow(result, 0)
		return nil
	})
}

// compareKeys orders two rows by a vector for each sort key.
func compareKeys(order []plan.SortKey, keys []*vector.Vector, a, b int) int {
	for i, key := range order {
		if sign := key.Compare(keys[i], a, keys[i], b); sign != 0 {
			return sign
		}
	}
	return 0
}
