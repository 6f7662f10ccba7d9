package exec

import (
	"slices"

	"flightd/internal/exec/sorting"
	"flightd/internal/plan"
)

// mostCompared bounds the search for an equal expression, which is quadratic.
const mostCompared = 64

// operands lists the values that an operator needs of its input, each once.
type operands struct {
	exprs     []plan.Expr
	positions map[plan.Expr]int
}

func operandsOf(columns []*plan.Column) *operands {
	o := &operands{positions: make(map[plan.Expr]int, len(columns))}
	for _, column := range columns {
		o.add(column)
	}
	return o
}

// add returns the position of an expression's value.
func (o *operands) add(e plan.Expr) int {
	if _, isColumn := e.(*plan.Column); isColumn {
		if position, known := o.positions[e]; known {
			return position
		}
		o.positions[e] = len(o.exprs)
	} else if !plan.IsVolatile(e) {
		first := o.exprs[:min(len(o.exprs), mostCompared)]
		if position := slices.IndexFunc(first, func(other plan.Expr) bool { return plan.Equal(e, other) }); position >= 0 {
			return position
		}
	}
	o.exprs = append(o.exprs, e)
	return len(o.exprs) - 1
}

func (o *operands) addOrder(keys []plan.SortKey) []sorting.Key {
	order := make([]sorting.Key, len(keys))
	for i, key := range keys {
		order[i] = sorting.Key{Column: o.add(key.Expr), Direction: key.Direction}
	}
	return order
}
