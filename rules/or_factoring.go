package rules

import "flightd/rules/internal/simplify"

var orFactoring = rule{name: "or_factoring", apply: factorOrs}

// factorOrs takes what every branch of an OR has out of it, where it can become
// a join's key or reach a scan.
//
//	Filter (a = b AND x = 1) OR (a = b AND y = 2)   =>   Filter a = b AND (x = 1 OR y = 2)
//
// A shared condition that can fail stays inside, behind its guards.
func factorOrs(o *optimizer) bool { return o.rewriteExprs(simplify.Factor) }
