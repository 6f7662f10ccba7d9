package keys

import (
	"bytes"
	"math"

	"flightd/internal/vector"
)

// mostLeaders bounds the search for equal codes, which is quadratic.
const mostLeaders = 32

// axis is how one key column takes part in a cell's place.
type axis struct {
	domain
	next     domain // what the batch at hand needs
	integers Integers
	values   []int64
	present  []int32
}

// domain is the values that an axis has places for: a dictionary's entries, a
// constant, or NULL and a range of integers.
type domain struct {
	size       uint64
	dictionary uint64
	// leader, unless zero, is 1 + the earlier axis whose codes this one repeats,
	// as the columns of one side of a join do. It then needs no places.
	leader   int
	constant []byte
	isRange  bool
	Range
}

func rangeDomain(r Range) domain { return domain{size: r.Span() + 2, isRange: true, Range: r} }

// padded adds more slack above than below, since keys tend to ascend.
func (d domain) padded(most uint64) domain {
	slack := int64(min(d.size, most-d.size))
	if d.Min > d.Max || d.Min < math.MinInt64+slack || d.Max > math.MaxInt64-slack {
		return d
	}
	return rangeDomain(Range{d.Min - slack/4, d.Max + slack/2})
}

// follow sets next if another of the keys has the same codes as key i.
func (a *axis) follow(keys []*vector.Vector, i int) bool {
	key := keys[i]
	if key.Form != vector.Dictionary {
		return false
	}
	for j, other := range keys[:min(len(keys), mostLeaders)] {
		if j == i || other.Form != vector.Dictionary || other.Dict.Len != key.Dict.Len ||
			!bytes.Equal(vector.Reinterpret[byte](other.Codes), vector.Reinterpret[byte](key.Codes)) {
			continue
		}
		if a.next = (domain{size: uint64(key.Dict.Len), dictionary: key.Dict.ID}); j < i {
			a.next.size, a.next.leader = 1, j+1
		}
		return true
	}
	return false
}

// measure sets next, and reports whether the column can be an axis at all.
func (a *axis) measure(key *vector.Vector, rows []int32, limit uint64) bool {
	if IsInteger(key.Type) {
		present := Present(key, rows, &a.present)
		a.values = a.integers.Of(key, present)
		if r := noRange.With(a.values); r.Span() < limit {
			a.next = rangeDomain(r)
			return true
		}
	}
	switch key.Form {
	case vector.Constant:
		a.next = domain{size: 1, constant: vector.AppendKey(a.next.constant[:0], key, 0)}
	case vector.Dictionary:
		a.next = domain{size: uint64(key.Dict.Len), dictionary: key.Dict.ID}
	case vector.Flat:
		return false
	}
	return true
}

func (d *domain) covers(next *domain) bool {
	switch {
	case next.isRange:
		return d.isRange && d.Union(next.Range) == d.Range
	case next.constant != nil:
		return bytes.Equal(d.constant, next.constant)
	}
	return next.dictionary != 0 && d.dictionary == next.dictionary && d.leader == next.leader
}

// addIntegers leaves place 0 of the axis to NULL.
func (a *axis) addIntegers(places []int32, key *vector.Vector, rows []int32, stride int32) {
	values, base := a.values, a.Min-1
	if len(values) == len(places) {
		for i, value := range values {
			places[i] += int32(value-base) * stride
		}
		return
	}
	for i, row := range rows {
		if !key.IsNull(int(row)) {
			places[i] += int32(values[0]-base) * stride
			values = values[1:]
		}
	}
}
