package join

import (
	"slices"

	"flightd/internal/exec/keys"
	"flightd/internal/exec/pipeline"
	"flightd/internal/memory"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// shortGroup is how many rows a key may have on average before it pays to sort
// them for an inequality.
const shortGroup = 16

// matcher finds the build rows that satisfy one condition with a probe row.
// Lanes share it, and each searches through a searcher of its own.
type matcher struct {
	index
	rows int // that can match at all

	probeKeys []int
	required  []int // the probe columns in which a NULL matches nothing
	// sorted orders the rows of each key, and skipping prunes them further.
	sorted, skipping *inequality
	residual         plan.Expr // nil if the index decides alone
	// claimed has a bit for each key whose rows have been flagged.
	claimed flags
}

// condition is what a matcher is made of.
type condition struct {
	comparisons []comparison
	residual    []plan.Expr
	// admits, unless nil, picks the build rows that take part.
	admits func(row int32) bool
}

// blueprint is a condition from the viewpoint of one build table.
type blueprint struct {
	indexRequest
	inequalities []comparison
	leftover     []plan.Expr
	required     []*vector.Vector
}

// newMatcher returns a matcher that must be closed, even after an error.
func (t *hashTable) newMatcher(workers pipeline.Workers, c condition) (*matcher, error) {
	m := &matcher{index: index{account: t.query.Memory}}
	b := t.draft(m, c)
	rows, err := t.eligibleRows(b.required, c.admits)
	if err != nil {
		return m, err
	}
	defer memory.Free(m.account, rows)
	if m.rows, b.rows = len(rows), rows; m.rows == 0 {
		return m, nil
	}
	b.listsRows = t.pairs || t.tracked[t.build] || len(b.inequalities)+len(b.leftover)+len(c.residual) > 0
	if err := m.build(workers, b.indexRequest); err != nil {
		return m, err
	}
	if len(b.inequalities) > 0 && (t.asOf != nil || m.hasLongGroups()) {
		if err := t.sortGroups(workers, m, &b); err != nil {
			return m, err
		}
	}
	for _, c := range b.inequalities {
		b.leftover = append(b.leftover, t.asExpr(c))
	}
	if terms := slices.Concat(b.leftover, c.residual); len(terms) > 0 {
		m.residual = plan.And(terms...)
	} else if !t.pairs && t.tracked[t.build] && m.sorted == nil {
		err = m.claimed.open(m.account, m.numbers)
	}
	return m, err
}

func (t *hashTable) draft(m *matcher, c condition) (b blueprint) {
	comparisons := c.comparisons
	if t.asOf != nil {
		comparisons = append([]comparison{*t.asOf}, comparisons...)
	}
	for _, c := range comparisons {
		column, probe := t.rows.Columns[c.at[t.build]], c.at[t.build.Other()]
		if c.operator == plan.FuncNotDistinct && column.MayHaveNulls() {
			b.matchesNull = true
		} else {
			b.required, m.required = append(b.required, column), append(m.required, probe)
		}
		switch {
		case isEquality(c.operator):
			b.keys, m.probeKeys = append(b.keys, column), append(m.probeKeys, probe)
		case c.operator == plan.FuncNotEqual:
			b.leftover = append(b.leftover, t.asExpr(c))
		default:
			b.inequalities = append(b.inequalities, c)
		}
	}
	return b
}

func (t *hashTable) eligibleRows(required []*vector.Vector, admits func(int32) bool) ([]int32, error) {
	rows, err := memory.Make[int32](t.query.Memory, t.rows.Len)
	keys.Count(rows, 0)
	for _, column := range required {
		rows = keys.Present(column, rows, &rows)
	}
	if admits != nil {
		rows = slices.DeleteFunc(rows, func(row int32) bool { return !admits(row) })
	}
	return rows, err
}

// hasLongGroups reports whether the typical row shares its key with many.
func (m *matcher) hasLongGroups() bool {
	pairs := 0
	for number := 1; number < len(m.starts); number++ {
		size := int(m.starts[number] - m.starts[number-1])
		pairs += size * size
	}
	return pairs > shortGroup*m.rows
}

// sortGroups lets the index decide the first two inequalities.
func (t *hashTable) sortGroups(workers pipeline.Workers, m *matcher, b *blueprint) error {
	next := func() *inequality {
		c := b.inequalities[0]
		if b.inequalities = b.inequalities[1:]; t.build == Right {
			c.operator, _ = plan.Mirror(c.operator)
		}
		return newInequality(c.operator, t.rows.Columns[c.at[t.build]], c.at[t.build.Other()])
	}
	if m.starts == nil {
		return nil // the only candidate is the nearest
	}
	m.sorted = next()
	if err := m.reorder(workers); err != nil {
		return err
	}
	if err := m.sorted.survey(workers, m.account, m.order, false); err != nil || len(b.inequalities) == 0 {
		return err
	}
	m.skipping = next()
	return m.skipping.survey(workers, m.account, m.order, true)
}

// reorder sorts the rows of each key by height: it deals all rows, sorted, back
// to their keys.
func (m *matcher) reorder(workers pipeline.Workers) error {
	sorted, err := m.sorted.sorted(workers, m.account, m.sorted.descending)
	if err != nil {
		return err
	}
	defer memory.Free(m.account, sorted)
	numberOf, err := memory.Make[int32](m.account, len(sorted))
	if err != nil {
		return err
	}
	defer memory.Free(m.account, numberOf)
	for row := range numberOf {
		numberOf[row] = keys.None
	}
	for number := range int32(m.numbers) {
		for _, row := range m.order[m.starts[number]:m.starts[number+1]] {
			numberOf[row] = number
		}
	}
	rows := slices.DeleteFunc(sorted, func(row int32) bool { return numberOf[row] == keys.None })
	numbers := m.order // free now, and as long as rows
	vector.Gather(numbers, numberOf, rows)
	defer memory.Free(m.account, numbers)
	memory.Free(m.account, m.starts)
	m.starts, m.order = nil, nil
	return m.listRows(rows, numbers)
}

func (m *matcher) close() {
	m.sorted.close(m.account)
	m.skipping.close(m.account)
	m.claimed.close(m.account)
	m.index.close()
}
