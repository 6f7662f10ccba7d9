package rules

import "flightd/rules/internal/subfield"

var subfieldPruning = rule{name: "subfield_pruning", apply: pruneSubfields, needs: hasNested}

// pruneSubfields tells each read which parts of its nested columns the plan
// uses, and has it produce each constant path as a column of its own.
//
//	Project tags['a']         Project a
//	  Join               =>     Join
//	    Scan logs: tags           Project a := tags['a']
//	    Scan pods                   Scan logs: tags{['a']}
//	                              Scan pods
//
// A column that is used whole, or a map that is indexed by a key that is not
// constant, stays whole. What a client has declared is narrowed, never widened.
func pruneSubfields(o *optimizer) bool {
	narrowed, restricted := subfield.Declare(o.query)
	extracted := subfield.Extract(o.query, restricted)
	return narrowed || extracted
}
