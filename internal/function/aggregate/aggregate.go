// Package aggregate binds aggregate and window functions, and holds the states
// of aggregates, a column of states for each measure.
package aggregate

import (
	"maps"
	"slices"
	"strings"

	"flightd/internal/fault"
	"flightd/internal/memory"
	"flightd/internal/names"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// States is one measure's state for each of the groups 0, 1, ... Vectors that
// it receives may have any form. Those that it fills are reset first, and
// borrow nothing.
type States interface {
	// Grow makes sure that so many groups exist. New ones have seen no rows.
	Grow(groups int) error
	// Update adds row i of args to groups[i]. args are the measure's Args, then
	// the expressions of its Order.
	Update(groups []uint32, args []*vector.Vector) error
	// UpdateOne adds every row to group 0.
	UpdateOne(rows int, args []*vector.Vector) error

	// PartialTypes are the types of the vectors of Export and Import.
	PartialTypes() []*vector.Type
	// Export writes unfinished states as rows, which can be partitioned and
	// spilled like any others.
	Export(groups []int32, into []*vector.Vector) error
	// Import merges exported row i into groups[i], after what that has seen.
	Import(groups []uint32, from []*vector.Vector) error

	// Finish writes the results of n groups.
	Finish(first, n int, into *vector.Vector) error
	Close()
}

// definition is an aggregate function.
type definition struct {
	bind   binder
	states func(plan.Measure, *memory.Account) States
	// ordered marks a result that depends on the order of the rows.
	ordered bool
	// counts marks a result that is 0, not NULL, without rows.
	counts bool
}

var (
	definitions = map[string]definition{}
	aliases     = map[string]string{}
)

// define registers a function under the first of some space-separated names.
func define(spellings string, d definition) {
	all := strings.Fields(spellings)
	definitions[all[0]] = d
	for _, alias := range all {
		aliases[alias] = all[0]
	}
}

// Exists reports whether name is an aggregate function.
func Exists(name string) bool { return aliases[strings.ToLower(name)] != "" }

// Names lists the aggregate functions, with their other spellings.
func Names() []string { return slices.Sorted(maps.Keys(aliases)) }

// Bind casts the arguments to the types that the function takes, and makes its
// result column. The caller may then set Distinct, Filter and Order.
func Bind(name string, args []plan.Expr) (plan.Measure, error) {
	canonical := aliases[strings.ToLower(name)]
	if canonical == "" {
		return plan.Measure{}, fault.Invalidf("unknown aggregate function %q%s", name, names.Hint(name, Names()))
	}
	return bindWith(definitions[canonical].bind, canonical, args)
}

// OfNoRows returns a measure's result for an empty input.
func OfNoRows(m plan.Measure) vector.Value {
	if definitions[m.Name].counts {
		return vector.IntValue(m.Column.Type(), 0)
	}
	return vector.NullValue(m.Column.Type())
}

// IsOrdered reports whether the named function's result depends on the order of its rows.
func IsOrdered(name string) bool { return definitions[name].ordered }

// New returns the states of a measure. Distinct and Filter are the caller's to apply.
func New(m plan.Measure, account *memory.Account) (States, error) {
	d, ok := definitions[m.Name]
	if !ok {
		return nil, fault.Internalf("no aggregate function is named %q", m.Name)
	}
	if d.ordered && len(m.Order) > 0 {
		return newSorted(m, d, account), nil
	}
	return d.states(m, account), nil
}

// KeepsRows reports whether the states grow with the rows that they see.
func KeepsRows(s States) bool {
	_, ok := s.(*collected)
	return ok
}
