package facts

import (
	"fmt"
	"slices"

	"flightd/internal/plan"
)

// Fingerprints gives two plans the same number if they compute the same columns
// in the same way. The zero value is ready for use.
type Fingerprints struct {
	byNode      map[plan.Node]int
	bySignature map[string]int
	// standIns has, for each column seen, the one in its place in the first plan of its kind.
	standIns map[*plan.Column]plan.Expr
	first    map[int]plan.Node
	numbers  Numbering
}

// Of returns n's number. Nodes other than scans, filters, projections, joins
// and aggregates equal nothing, and neither do volatile ones.
func (f *Fingerprints) Of(n plan.Node) int {
	if number, ok := f.byNode[n]; ok {
		return number
	}
	if f.byNode == nil {
		f.byNode, f.bySignature = map[plan.Node]int{}, map[string]int{}
		f.standIns, f.first = map[*plan.Column]plan.Expr{}, map[int]plan.Node{}
	}
	signature := f.signature(n)
	number, ok := f.bySignature[signature]
	if ok {
		originals := plan.Defined(f.first[number])
		for i, column := range plan.Defined(n) {
			f.standIns[column] = originals[i]
		}
	} else {
		number = len(f.first)
		f.first[number] = n
		if signature != "" {
			f.bySignature[signature] = number
		}
	}
	f.byNode[n] = number
	return number
}

func (f *Fingerprints) signature(n plan.Node) string {
	text := fmt.Appendf(nil, "%T", n)
	var inputs []int
	for _, input := range n.Inputs() {
		inputs = append(inputs, f.Of(*input))
	}
	switch n := n.(type) {
	case *plan.Read:
		text = fmt.Appendf(text, "%p", n.Table)
		for _, column := range n.Columns {
			text = fmt.Appendln(text, column.Field, column.Subfields == nil, column.Subfields)
		}
	case *plan.Filter:
	case *plan.Project:
		text = appendPassed(text, n.Items)
	case *plan.Join:
		text = fmt.Appendln(text, n.Kind, n.Test == nil, n.AsOf == nil)
	case *plan.Aggregate:
		text = fmt.Appendln(appendPassed(text, n.Keys), n.Sets, n.SetIndex == nil)
		for _, m := range n.Measures {
			if len(m.Order) > 0 {
				return ""
			}
			text = fmt.Appendln(text, m.Name, m.Column.Type(), m.Distinct, len(m.Args), m.Filter == nil)
		}
	default:
		return ""
	}
	if HasVolatile(n) || f.repeatsAnInput(n) {
		return ""
	}
	for _, e := range n.Exprs() {
		inputs = append(inputs, f.numbers.Of(plan.Substitute(*e, f.standIns)))
	}
	return string(fmt.Appendln(text, inputs))
}

func appendPassed(text []byte, items []plan.Assignment) []byte {
	for _, item := range items {
		text = fmt.Appendln(text, PassesThrough(item))
	}
	return text
}

// repeatsAnInput reports whether n joins two columns that have one stand-in, so
// that its expressions would not tell them apart.
func (f *Fingerprints) repeatsAnInput(n plan.Node) bool {
	join, ok := n.(*plan.Join)
	if !ok {
		return false
	}
	columns := slices.Concat(Outputs(join.Left), Outputs(join.Right))
	for i, column := range columns {
		if standIn := f.standIns[column]; standIn != nil {
			columns[i] = standIn.(*plan.Column)
		}
	}
	return len(plan.Unique(columns)) < len(columns)
}
