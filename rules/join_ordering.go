package rules

import (
	"flightd/rules/internal/cost"
	"flightd/rules/internal/joinorder"
)

var joinOrdering = rule{name: "join_ordering", apply: orderJoins, needs: hasJoin}

// orderJoins joins each group of inner joins in the order that is estimated to
// be cheapest, without a cross product where conditions connect the inputs.
//
//	Join l.p = p.id AND l.s = s.id      Join l.s = s.id
//	  CrossJoin                     =>    Join l.p = p.id
//	    Filter (Scan p)                     Filter (Scan p)
//	    Scan s                              Scan l
//	  Scan l                              Scan s
//
// Any other kind of join ends a group. A condition that can fail is applied
// after all others.
func orderJoins(o *optimizer) (changed bool) {
	o.query.Node, changed = joinorder.Order(o.query.Node, cost.New(o.query.Node))
	return changed
}
