// Package shape finds equal expressions by their hashes, and measures expressions
// and types whose parts are shared.
package shape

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

// Cache remembers what it has measured, so that a lookup takes constant time.
type Cache struct {
	exprs     map[plan.Expr]shape
	typeSizes map[*vector.Type]int
}

// NewCache returns an empty cache.
func NewCache() *Cache { return &Cache{map[plan.Expr]shape{}, map[*vector.Type]int{}} }

var seed = maphash.MakeSeed()

// Size counts the parts of an expression, as a tree.
func (c *Cache) Size(e plan.Expr) int { return c.of(e).size }

func (c *Cache) of(e plan.Expr) shape {
	switch e := e.(type) {
	case *plan.Column:
		return shape{maphash.Comparable(seed, e.ID), 1}
	case *plan.Literal:
		return shape{maphash.String(seed, e.Value.Bytes) ^ maphash.Comparable(seed, float64(e.Value.Int)+e.Value.Float+1), 1}
	case *plan.Lambda:
		return shape{0, c.of(e.Body).size} // Equal lambdas have different parameters.
	case *plan.Call, *plan.Subquery:
		known, ok := c.exprs[e]
		if !ok {
			known = c.measure(e)
			c.exprs[e] = known
		}
		return known
	}
	return shape{0, 1}
}

func (c *Cache) measure(e plan.Expr) shape {
	if call, ok := e.(*plan.Call); ok {
		return c.ofAll(call.Name, call.Args)
	}
	subquery := e.(*plan.Subquery)
	size := c.of(subquery.Value).size
	plan.Walk(subquery.Plan, func(n plan.Node) {
		size++
		for _, slot := range n.Exprs() {
			size += c.of(*slot).size
		}
	})
	return shape{maphash.Comparable(seed, subquery), size}
}

// TypeSize counts the types within a type, as a tree.
func (c *Cache) TypeSize(t *vector.Type) int {
	if !t.IsNested() {
		return 1
	}
	size, ok := c.typeSizes[t]
	if !ok {
		for _, f := range t.Fields {
			size += c.TypeSize(f.Type)
		}
		size++
		c.typeSizes[t] = size
	}
	return size
}

func (c *Cache) ofAll(name string, parts []plan.Expr) shape {
	sum := shape{maphash.String(seed, name), 1}
	for _, part := range parts {
		next := c.of(part)
		sum = shape{maphash.Comparable(seed, [2]uint64{sum.hash, next.hash}), sum.size + next.size}
	}
	return sum
}

// Table finds what was stored for a label and equal expressions.
type Table[V any] struct {
	cache   *Cache
	buckets map[uint64][]tableEntry[V]
}

// NewTable returns an empty table.
func NewTable[V any](cache *Cache) Table[V] { return Table[V]{cache: cache} }

type tableEntry[V any] struct {
	label string
	parts []plan.Expr
	value V
}

// IsEmpty reports whether nothing was stored yet.
func (t *Table[V]) IsEmpty() bool { return len(t.buckets) == 0 }

// Find returns the stored value, if there is one.
func (t *Table[V]) Find(label string, parts ...plan.Expr) (value V, found bool) {
	if t.IsEmpty() {
		return value, false
	}
	for _, entry := range t.buckets[t.cache.ofAll(label, parts).hash] {
		if entry.label == label && slices.EqualFunc(entry.parts, parts, plan.Equal) {
			return entry.value, true
		}
	}
	return value, false
}

// Intern returns the stored value, after storing what create returns if there was none.
func (t *Table[V]) Intern(create func() V, label string, parts ...plan.Expr) V {
	value, found := t.Find(label, parts...)
	if !found {
		if t.buckets == nil {
			t.buckets = map[uint64][]tableEntry[V]{}
		}
		value = create()
		hash := t.cache.ofAll(label, parts).hash
		t.buckets[hash] = append(t.buckets[hash], tableEntry[V]{label, parts, value})
	}
	return value
}
