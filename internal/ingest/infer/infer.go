// Package infer finds a schema that holds the values that it is shown.
package infer

import (
	"bytes"
	"strconv"
	"strings"

	"flightd/internal/ingest/spelling"
	"flightd/internal/vector"
)

// Class is a set of the sorts of value that a field has had.
type Class uint16

// The sorts of value.
const (
	Bool Class = 1 << iota
	Integer
	WideInteger // past BIGINT
	Float
	Text
	Date
	Timestamp
	Instant
	// Missing is a word such as NA, and NonFinite one such as Inf. Each is text
	// unless other values show that it is not.
	Missing
	NonFinite
	list
	object
)

// scalarTypes are tried in order: the first that covers a field's values wins.
var scalarTypes = []struct {
	covers Class
	t      *vector.Type
}{
	{0, vector.Null},
	{Bool, vector.Bool},
	{Integer, vector.Int64},
	{Integer | WideInteger, vector.DecimalOf(vector.MaxPrecision, 0)},
	{Integer | WideInteger | Float | NonFinite, vector.Float64},
	{Date, vector.Date},
	{Date | Timestamp, vector.Timestamp},
	{Date | Timestamp | Instant, vector.TimestampTZ},
}

// OfNumber classifies a number in plain form. Digits after a zero, as in 007,
// are a code, which a number would not keep.
func OfNumber(text []byte) Class {
	digits := bytes.TrimPrefix(text, []byte("-"))
	switch {
	case len(digits) > 1 && digits[0] == '0' && digits[1]-'0' <= 9:
		return Text
	case bytes.ContainsFunc(digits, func(r rune) bool { return r < '0' || r > '9' }) || len(digits) > vector.MaxPrecision:
		return Float
	case len(digits) > vector.MaxShortPrecision:
		if _, err := strconv.ParseInt(string(text), 10, 64); err != nil {
			return WideInteger
		}
	}
	return Integer
}

// OfMoment classifies a date.
func OfMoment(m *spelling.Moment) Class {
	switch {
	case m.IsZoned():
		return Instant
	case m.HasTime:
		return Timestamp
	}
	return Date
}

// Node is what has been seen at one place within the records.
type Node struct {
	seen     Class
	declared *vector.Type // by a format that has types
	element  *Node        // of lists

	// Of objects: how many had a key, and their members in order of appearance.
	objects int
	members []*member
	byName  map[string]*member
	// values stands for the members of objects that have too many to keep apart.
	values *Node
	limit  int
}

type member struct {
	Node
	name  string
	count int
}

// MaxFields is the most fields of a record.
const MaxFields = 4096

// NewRecord returns the node of whole records, whose members are always fields.
func NewRecord() *Node { return &Node{limit: MaxFields} }

// Saw notes a scalar value.
func (n *Node) Saw(class Class) { n.seen |= class }

// IsText reports whether no further scalar can change the node's type.
func (n *Node) IsText() bool { return n.seen&Text != 0 }

// Declare notes values whose type is known.
func (n *Node) Declare(t *vector.Type) {
	if n.declared != nil {
		t = merge(n.declared, t, widen)
	}
	n.declared = t
}

// SawList notes a list, and returns the node of its elements.
func (n *Node) SawList() *Node {
	if n.seen |= list; n.element == nil {
		n.element = &Node{}
	}
	return n.element
}

// SawObject notes an object. Member is then called for each of its keys.
func (n *Node) SawObject(isEmpty bool) {
	if n.seen |= object; !isEmpty {
		n.objects++
	}
}

// Member returns the node of a key's values. Keys match in any letter case.
func (n *Node) Member(key []byte) *Node {
	m := n.byName[string(key)]
	if m == nil && n.values == nil {
		m = n.memberNamed(string(key))
	}
	if m == nil {
		return n.values
	}
	m.count++
	return &m.Node
}

// memberNamed is nil once the object has too many members.
func (n *Node) memberNamed(name string) *member {
	folded := strings.ToLower(name)
	if m := n.byName[folded]; m != nil {
		return m
	}
	if len(n.members) >= max(n.limit, maxStructFields) {
		n.values = n.allValues()
		n.members, n.byName = nil, nil
		return nil
	}
	if n.byName == nil {
		n.byName = map[string]*member{}
	}
	m := &member{name: name}
	n.members, n.byName[name], n.byName[folded] = append(n.members, m), m, m
	return m
}

// Absorb adds what another node has seen.
func (n *Node) Absorb(other *Node) {
	n.seen, n.objects = n.seen|other.seen, n.objects+other.objects
	if other.declared != nil {
		n.Declare(other.declared)
	}
	if other.element != nil {
		n.SawList().Absorb(other.element)
	}
	if other.values != nil {
		n.values = n.allValues()
		n.members, n.byName = nil, nil
		n.values.Absorb(other.values)
	}
	for _, from := range other.members {
		into := n.values
		if into == nil {
			if m := n.memberNamed(from.name); m != nil {
				into, m.count = &m.Node, m.count+from.count
			} else {
				into = n.values
			}
		}
		into.Absorb(&from.Node)
	}
}

// allValues returns the node of every member's values together.
func (n *Node) allValues() *Node {
	if n.values != nil {
		return n.values
	}
	all := &Node{}
	for _, m := range n.members {
		all.Absorb(&m.Node)
	}
	return all
}
