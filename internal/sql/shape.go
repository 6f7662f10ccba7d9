package sql

import (
	"hash/maphash"
	"slices"

	"flightd/internal/plan"
	"flightd/internal/vector"
)

// shape sums up an expression. Equal expressions have equal hashes.
type shape struct {
	hash uint64
	size int // as a tree, however much of it is shared
}

// shapes remembers what it has measured, so that a lookup takes constant time.
type shapes struct {
	exprs     map[plan.Expr]shape
	typeSizes map[*vector.Type]int
}

func newShapes() *shapes { return &shapes{map[plan.Expr]shape{}, map[*vector.Type]int{}} }

var seed = maphash.MakeSeed()

func (s *shapes) of(e plan.Expr) shape {
	switch e := e.(type) {
	case *plan.Column:
		return shape{maphash.Comparable(seed, e.ID), 1}
	case *plan.Literal:
		return shape{maphash.String(seed, e.Value.Bytes) ^ maphash.Comparable(seed, float64(e.Value.Int)+e.Value.Float+1), 1}
	case *plan.Lambda:
		return shape{0, s.of(e.Body).size} // Equal lambdas have different parameters.
	case *plan.Call, *plan.Subquery:
		known, ok := s.exprs[e]
		if !ok {
			known = s.measure(e)
			s.exprs[e] = known
		}
		return known
	}
	return shape{0, 1}
}

func (s *shapes) measure(e plan.Expr) shape {
	if call, ok := e.(*plan.Call); ok {
		return s.ofAll(call.Name, call.Args)
	}
	subquery := e.(*plan.Subquery)
	size := s.of(subquery.Value).size
	plan.Walk(subquery.Plan, func(n plan.Node) {
		size++
		for _, slot := range n.Exprs() {
			size += s.of(*slot).size
		}
	})
	return shape{maphash.Comparable(seed, subquery), size}
}

// typeSize counts the types within a type, as a tree.
func (s *shapes) typeSize(t *vector.Type) int {
	if !t.IsNested() {
		return 1
	}
	size, ok := s.typeSizes[t]
	if !ok {
		for _, f := range t.Fields {
			size += s.typeSize(f.Type)
		}
		size++
		s.typeSizes[t] = size
	}
	return size
}

func (s *shapes) ofAll(name string, parts []plan.Expr) shape {
	sum := shape{maphash.String(seed, name), 1}
	for _, part := range parts {
		next := s.of(part)
		sum = shape{maphash.Comparable(seed, [2]uint64{sum.hash, next.hash}), sum.size + next.size}
	}
	return sum
}

// exprTable finds what was stored for a label and equal expressions.
type exprTable[V any] struct {
	shapes  *shapes
	buckets map[uint64][]tableEntry[V]
}

type tableEntry[V any] struct {
	label string
	parts []plan.Expr
	value V
}

func (t *exprTable[V]) find(label string, parts ...plan.Expr) (value V, found bool) {
	if len(t.buckets) == 0 {
		return value, false
	}
	for _, entry := range t.buckets[t.shapes.ofAll(label, parts).hash] {
		if entry.label == label && slices.EqualFunc(entry.parts, parts, plan.Equal) {
			return entry.value, true
		}
	}
	return value, false
}

// intern returns the stored value, after storing what create returns if there was none.
func (t *exprTable[V]) intern(create func() V, label string, parts ...plan.Expr) V {
	value, found := t.find(label, parts...)
	if !found {
		if t.buckets == nil {
			t.buckets = map[uint64][]tableEntry[V]{}
		}
		value = create()
		hash := t.shapes.ofAll(label, parts).hash
		t.buckets[hash] = append(t.buckets[hash], tableEntry[V]{label, parts, value})
	}
	return value
}

// flattenKeys spells sort keys as a label and expressions for an exprTable.
func flattenKeys(keys []plan.SortKey) (label string, parts []plan.Expr) {
	letters := make([]byte, len(keys))
	for i, key := range keys {
		letters[i] = 'a'
		if key.Descending {
			letters[i]++
		}
		if key.NullsFirst {
			letters[i] += 2
		}
		parts = append(parts, key.Expr)
	}
	return string(letters), parts
}
