package rules

import (
	"flightd/internal/plan"
	"flightd/rules/internal/cost"
	"flightd/rules/internal/facts"
)

// leftBuildMargin is how much smaller a left input must be for a join other
// than an inner one to build on it, since its rows must then be marked.
const leftBuildMargin = 1.5

var buildSide = rule{name: "build_side", apply: chooseBuildSides, needs: hasJoin}

// chooseBuildSides has each join keep its smaller input in memory. An inner
// join's inputs change places; any other is told to build on its left.
//
//	SemiJoin                  SemiJoin build=left
//	  Scan nation        =>     Scan nation
//	  Scan lineitem             Scan lineitem
//
// It leaves an ASOF join, and a join that hands on sorted rows.
func chooseBuildSides(o *optimizer) bool {
	model := cost.New(o.query.Node)
	return o.rewriteJoins(func(join *plan.Join) plan.Node {
		if join.AsOf != nil || join.BuildLeft || facts.IsOrdered(join) {
			return nil
		}
		left, right := model.Bytes(join.Left), model.Bytes(join.Right)
		switch {
		case join.Kind == plan.InnerJoin && left < right:
			join.Left, join.Right = join.Right, join.Left
		case join.Kind != plan.InnerJoin && left*leftBuildMargin < right:
			join.BuildLeft = true
		default:
			return nil
		}
		return join
	})
}
