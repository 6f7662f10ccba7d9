package rules

import "flightd/rules/internal/decorrelate"

// liftSubqueries turns each subquery into a join below the node that holds it.
//
//	Filter EXISTS (Scan r)   =>   Filter mark
//	  Scan o                        MarkJoin mark
//	                                  Scan o
//	                                  Scan r
//
// It refuses a subquery that uses a lambda's parameter, or both inputs of an
// ASOF join that keeps its right rows, and too many subqueries in a row.
func liftSubqueries(o *optimizer) bool {
	o.query.Node, o.err = decorrelate.Lift(o.query.Node)
	return true
}

// removeDependentJoins makes each right input independent of its left input.
//
//	DependentSemiJoin           SemiJoin r.id = o.id
//	  Scan o               =>     Scan o
//	  Filter r.id = o.id          Scan r
//	    Scan r
//
// Where the correlation cannot become the join's condition, the right input is
// computed once for each distinct value that it takes from the left.
func removeDependentJoins(o *optimizer) bool {
	decorrelate.RemoveDependentJoins(o.ctx, o.query)
	return true
}
