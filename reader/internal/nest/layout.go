// Package nest makes a scan's columns from the leaves of a file: it matches the
// table's fields with the file's, follows paths into structs, lists, maps and
// variants, and assembles the nested values that are wanted whole or in part.
package nest

import (
	"slices"

	"flightd/internal/plan"
	"flightd/internal/scan"
	"flightd/internal/vector"
	"flightd/reader/internal/format"
	"flightd/reader/internal/values"
)

// Spec is all that a layout depends on.
type Spec struct {
	Schema  *format.Schema
	Fields  []vector.Field
	Mapping []Mapping
	Columns []scan.Column
	// IsConstant and IsEarly have an element for each column. An early column
	// can be read by itself, for a filter. The others are read together.
	IsConstant, IsEarly []bool
}

// Layout is how the files with one schema yield a scan's columns. It never changes.
type Layout struct {
	Spec
	inventory
	// Origins has an element for each column.
	Origins []Origin
	// InWantedField tells of each leaf of the file whether it is part of a field
	// that some column is made from.
	InWantedField []bool

	fields map[int]*field // by position in the table
}

// inventory is what the nodes of a layout read.
type inventory struct {
	Leaves []*values.Decoder
	// Probes are the map keys that are looked up. A row group may lack them.
	Probes []Probe
	uses   []use

	leafNumbers  map[leafName]int
	probeNumbers map[probeName]int
}

// Probe is a key, and the leaf in which it is sought.
type Probe struct {
	Leaf int
	Key  vector.Value
}

// use is one reason to read a leaf. It lapses if a guard's key is absent.
type use struct {
	leaf   int
	guards []int
	isLate bool
}

type leafName struct {
	column int
	typ    *vector.Type
}

type probeName struct {
	leaf int
	key  string
}

func (v *inventory) leaf(d *values.Decoder) int {
	return intern(v.leafNumbers, leafName{d.Leaf.Column, d.Type}, &v.Leaves, d)
}

func (v *inventory) probe(d *values.Decoder, key vector.Value) int {
	leaf := v.leaf(d)
	return intern(v.probeNumbers, probeName{leaf, spell(key)}, &v.Probes, Probe{leaf, key})
}

// intern returns the position of the item with a name, and adds it if it is new.
func intern[Name comparable, T any](numbers map[Name]int, name Name, items *[]T, item T) int {
	number, ok := numbers[name]
	if !ok {
		number, *items = len(*items), append(*items, item)
		numbers[name] = number
	}
	return number
}

// Need is when a leaf is read.
type Need uint8

// The needs.
const (
	Never Need = iota
	Late       // for the rows that pass the filters
	Early
)

// Needs tells when each leaf is read in a row group that lacks some probes' keys.
func (l *Layout) Needs(absent []bool) []Need {
	needs := make([]Need, len(l.Leaves))
	for _, u := range l.uses {
		switch {
		case slices.ContainsFunc(u.guards, func(probe int) bool { return absent[probe] }):
		case u.isLate:
			needs[u.leaf] = max(needs[u.leaf], Late)
		default:
			needs[u.leaf] = Early
		}
	}
	return needs
}

// NewLayout fails if the file holds a wanted field in a type that does not suit the table's.
func NewLayout(spec Spec) (*Layout, error) {
	l := &Layout{Spec: spec, fields: map[int]*field{}, InWantedField: make([]bool, len(spec.Schema.Leaves))}
	for i, c := range spec.Columns {
		if l.fields[c.Field] != nil || spec.IsConstant[i] {
			continue
		}
		node := findField(spec.Schema.Root, spec.Fields, spec.Mapping, c.Field)
		f, err := bind(spec.Fields[c.Field].Type, node, mappingAt(spec.Mapping, c.Field))
		if err != nil {
			return nil, err
		}
		if l.fields[c.Field] = f; node != nil {
			for first, end := node.Columns(); first < end; first++ {
				l.InWantedField[first] = true
			}
		}
	}
	b := l.build(nil)
	l.inventory = b.inventory
	for i := range spec.Columns {
		l.Origins = append(l.Origins, l.originOf(i, b.wishes))
	}
	return l, b.refusal
}

// wishes has what is kept of each field. The columns of a field share one slice
// of subfields, which is then grouped only once.
type wishes map[sliceName]*kept

type sliceName struct {
	field int
	first *plan.Path
	n     int
}

// wantOf returns what a column asks of its field.
func (known wishes) wantOf(c scan.Column) want {
	w := want{path: c.Path}
	if c.Subfields == nil {
		w.kept = keepAll
	} else if len(c.Subfields) > 0 {
		name := sliceName{c.Field, &c.Subfields[0], len(c.Subfields)}
		if known[name] == nil {
			known[name] = keep(c.Subfields...)
		}
		w.kept = known[name]
	}
	if last := len(c.Path) - 1; last >= 0 && c.Path[last].Kind >= plan.SizeStep {
		w.path, w.only = c.Path[:last], &c.Path[last]
	}
	return w
}
