package join

import (
	"slices"
	"sync"

	"flightd/internal/exec/pipeline"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// verdict is the three-valued OR of a row's tests, ordered so that OR is max.
type verdict uint8

const (
	lonely verdict = iota
	unknown
	matched
)

// pattern has a bit for each comparison of the test in which a row is NULL.
//
// A pair's test is true if neither row has a NULL and every comparison holds,
// and unknown if there are NULLs and every comparison without one holds. So
// each combination of a build and a probe pattern is an ordinary join on the
// comparisons that neither touches, and NOT IN need not compare all pairs.
type pattern uint8

// passKey names one of those joins. The zero value finds the true tests.
type passKey struct{ build, ignored pattern }

// passes makes each matcher for unknown tests when a lane first needs it.
type passes struct {
	patterns []pattern // that occur on the build side
	mu       sync.Mutex
	matchers map[passKey]*matcher
}

func (t *hashTable) patternOf(batch *vector.Batch, side Side, row int32) (p pattern) {
	for i, test := range t.tests {
		if batch.Columns[test.at[side]].IsNull(int(row)) {
			p |= 1 << i
		}
	}
	return p
}

func (t *hashTable) testsHaveNulls(batch *vector.Batch, side Side) bool {
	return slices.ContainsFunc(t.tests, func(test comparison) bool { return batch.Columns[test.at[side]].MayHaveNulls() })
}

// byPattern groups the rows of a probe batch.
func (t *hashTable) byPattern(batch *vector.Batch, rows []int32) map[pattern][]int32 {
	groups := map[pattern][]int32{}
	if !t.testsHaveNulls(batch, t.build.Other()) {
		groups[0] = rows
		return groups
	}
	var lists [1 << mostTests][]int32
	for _, row := range rows {
		p := t.patternOf(batch, t.build.Other(), row)
		lists[p] = append(lists[p], row)
	}
	for p, list := range lists {
		if list != nil {
			groups[pattern(p)] = list
		}
	}
	return groups
}

func (t *hashTable) findPatterns() {
	if !t.testsHaveNulls(&t.rows.Batch, t.build) {
		t.passes.patterns = []pattern{0}
		return
	}
	var seen [1 << mostTests]bool
	for row := range int32(t.rows.Len) {
		if p := t.patternOf(&t.rows.Batch, t.build, row); !seen[p] {
			seen[p], t.passes.patterns = true, append(t.passes.patterns, p)
		}
	}
}

// conditionOf returns the join that a key names. An opaque test has two: the
// zero key for true, and any other for unknown.
func (t *hashTable) conditionOf(key passKey) condition {
	c := condition{comparisons: slices.Clip(t.comparisons), residual: slices.Clip(t.residual)}
	switch {
	case t.opaque != nil && key == passKey{}:
		c.residual = append(c.residual, t.opaque)
	case t.opaque != nil:
		c.residual = append(c.residual, plan.Predicate(plan.FuncIsNull, t.opaque))
	}
	for i, test := range t.tests {
		if key.ignored>>i&1 == 0 {
			c.comparisons = append(c.comparisons, test)
		}
	}
	if key.ignored != 0 && len(t.tests) > 0 {
		c.admits = func(row int32) bool { return t.patternOf(&t.rows.Batch, t.build, row) == key.build }
	}
	return c
}

func (t *hashTable) matcherOf(lane *pipeline.Lane, key passKey) (*matcher, error) {
	lane.Wait(t.passes.mu.Lock)
	defer t.passes.mu.Unlock()
	if m := t.passes.matchers[key]; m != nil {
		return m, nil
	}
	m, err := t.newMatcher(lane, t.conditionOf(key))
	if err != nil {
		m.close()
		return nil, err
	}
	t.passes.matchers[key] = m
	return m, nil
}

// judgeUnknown finds which of the given rows take part in a test that is unknown.
func (p *prober) judgeUnknown(batch *vector.Batch, rows []int32) error {
	if p.opaque != nil {
		return p.judge(passKey{ignored: 1}, batch, rows, unknown)
	}
	for probe, rows := range p.byPattern(batch, rows) {
		for _, build := range p.passes.patterns {
			if build|probe == 0 {
				continue
			}
			if err := p.judge(passKey{build, build | probe}, batch, rows, unknown); err != nil {
				return err
			}
		}
	}
	return nil
}
