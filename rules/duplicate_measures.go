package rules

import (
	"fmt"
	"slices"

	"flightd/internal/plan"
	"flightd/rules/internal/facts"
)

var duplicateMeasures = rule{name: "duplicate_measures", apply: mergeMeasures, needs: hasAggregate}

// mergeMeasures computes once an aggregate function that is called twice alike.
//
//	Aggregate sum(x) AS a, sum(x) AS b   =>   Project a, a AS b
//	                                            Aggregate sum(x) AS a
//
// Calls that differ in DISTINCT, FILTER or ORDER BY, or are volatile, stay apart.
func mergeMeasures(o *optimizer) bool {
	return o.rewriteNodes(func(n plan.Node) plan.Node {
		aggregate, ok := n.(*plan.Aggregate)
		if !ok || len(aggregate.Measures) < 2 || facts.HasVolatile(aggregate) {
			return nil
		}
		var numbers facts.Numbering
		var copies []plan.Assignment
		first := map[string]*plan.Column{}
		aggregate.Measures = slices.DeleteFunc(aggregate.Measures, func(m plan.Measure) bool {
			signature := signatureOf(m, &numbers)
			if first[signature] == nil {
				first[signature] = m.Column
				return false
			}
			copies = append(copies, plan.Assignment{Column: m.Column, Expr: first[signature]})
			return true
		})
		if len(copies) == 0 {
			return nil
		}
		return plan.Extend(aggregate, copies...)
	})
}

func signatureOf(m plan.Measure, numbers *facts.Numbering) string {
	signature := fmt.Appendln(nil, m.Name, m.Column.Type(), m.Distinct, numbers.Of(plan.And(m.Filter)))
	for _, arg := range m.Args {
		signature = fmt.Appendln(signature, numbers.Of(arg))
	}
	for _, key := range m.Order {
		signature = fmt.Appendln(signature, numbers.Of(key.Expr), key.Direction)
	}
	return string(signature)
}
