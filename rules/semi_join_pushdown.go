package rules

import (
	"slices"

	"flightd/internal/plan"
	"flightd/rules/internal/cost"
	"flightd/rules/internal/facts"
)

var semiJoinPushdown = rule{name: "semi_join_pushdown", apply: pushSemiJoins, needs: hasSemiJoin | hasOuterJoin}

// pushSemiJoins moves a semi or anti join down to the input that supplies every
// column it probes with, so that the work between sees fewer rows.
//
//	SemiJoin o.id = r.id         Join
//	  Join                 =>      SemiJoin o.id = r.id
//	    Scan o                       Scan o
//	    Scan c                       Scan r
//	  Scan r                       Scan c
//
// It passes projections, sorts, inner joins, the preserved side of outer joins,
// aggregates on their keys, windows on their partition keys, and unions. It
// always moves whole. It stops at a limit, since filtering first changes which
// rows are kept; at a filter, which is cheaper than a probe; and above a join
// that is expected to drop more rows than it does itself.
func pushSemiJoins(o *optimizer) bool {
	var model *cost.Model
	return o.rewriteJoins(func(join *plan.Join) plan.Node {
		if join.Kind != plan.SemiJoin && join.Kind != plan.AntiJoin {
			return nil
		}
		if model == nil {
			model = cost.New(o.query.Node)
		}
		return newSinker(join, model).sinkBelow(join.Left, probeOf(join))
	})
}

// probe is a semi or anti join's Condition and Test, in terms of the input that it is above.
type probe struct{ condition, test plan.Expr }

func probeOf(join *plan.Join) probe { return probe{join.Condition, join.Test} }

func (p probe) substitute(with map[*plan.Column]plan.Expr) probe {
	return probe{plan.Substitute(p.condition, with), plan.Substitute(p.test, with)}
}

// sinker looks for a lower place for one join.
type sinker struct {
	kind  plan.JoinKind
	right plan.Node
	// rightColumns are right's, and share is how many of its rows the join keeps.
	rightColumns plan.ColumnSet
	share        float64
	model        *cost.Model
}

func newSinker(join *plan.Join, model *cost.Model) *sinker {
	return &sinker{kind: join.Kind, right: join.Right, rightColumns: facts.OutputSet(join.Right), share: model.Share(join), model: model}
}

// leftColumns returns the columns that a probe takes from the left input.
func (s *sinker) leftColumns(p probe) plan.ColumnSet {
	columns := plan.Uses(p.condition, p.test)
	for column := range columns {
		if s.rightColumns[column] {
			delete(columns, column)
		}
	}
	return columns
}

// place puts the join as low in n as it should go, and else on top of n.
func (s *sinker) place(n plan.Node, p probe) plan.Node {
	if lower := s.sinkBelow(n, p); lower != nil {
		return lower
	}
	return &plan.Join{Kind: s.kind, Left: n, Right: s.right, Condition: p.condition, Test: p.test}
}

// sinkBelow returns n with the join somewhere below it, or nil if it must stay above.
func (s *sinker) sinkBelow(n plan.Node, p probe) plan.Node {
	columns := s.leftColumns(p)
	if len(columns) == 0 || !plan.IsMovable(p.condition) || !plan.IsMovable(p.test) {
		return nil
	}
	var input *plan.Node
	switch n := n.(type) {
	case *plan.Sort:
		input = &n.Input
	case *plan.Project:
		input, p = through(&n.Input, n.Items, columns, p)
	case *plan.Aggregate:
		input, p = through(&n.Input, facts.KeysOfEverySet(n), columns, p)
	case *plan.Window:
		known := slices.Clone(n.Partition)
		for column := range s.rightColumns {
			known = append(known, column)
		}
		if facts.DeterminedBy(plan.And(p.condition, p.test), known) {
			input = &n.Input
		}
	case *plan.Unnest:
		if !columns.Meets(plan.SetOf(plan.Defined(n)...)) {
			input = &n.Input
		}
	case *plan.Union:
		return s.sinkIntoUnion(n, p)
	case *plan.Join:
		if !n.Kind.KeepsRight() {
			return s.sinkBelowSemiJoin(n, columns, p)
		}
		input = s.inputToFilter(n, columns)
	}
	if input == nil {
		return nil
	}
	*input = s.place(*input, p)
	return s.pass(n)
}

func (s *sinker) pass(n plan.Node) plan.Node {
	s.model.Scale(n, s.share)
	return n
}

// through restates a probe on the input of a node that defines items, if they
// hold all of its columns and cost nothing to compute again.
func through(input *plan.Node, items []plan.Assignment, columns plan.ColumnSet, p probe) (*plan.Node, probe) {
	definitions := facts.Definitions(items)
	for column := range columns {
		if _, _, ok := plan.PathOf(definitions[column]); !ok {
			return nil, p
		}
	}
	return input, p.substitute(definitions)
}

const (
	// sinkMargin is how many times fewer rows a semi join must keep than another
	// join, to go first. Its own share is the rougher guess.
	sinkMargin = 4
	// hardlyAny is the share below which a join filters, although nothing
	// filters its other input.
	hardlyAny = 0.1
)

// inputToFilter returns the input of a join that the semi join should go to.
func (s *sinker) inputToFilter(join *plan.Join, columns plan.ColumnSet) *plan.Node {
	input, other := &join.Left, join.Right
	if right := plan.ColumnSet(facts.SidesOf(join)); columns.Meets(right) {
		if !columns.Within(right) || join.AsOf != nil {
			return nil
		}
		input, other = &join.Right, join.Left
	}
	if join.Kind != plan.InnerJoin {
		isPreserved := input == &join.Left && facts.KeepsEveryLeftRow(join) || input == &join.Right && join.Kind == plan.RightJoin
		if !isPreserved {
			return nil
		}
		return input
	}
	kept := s.model.Rows(join) / s.model.Rows(*input)
	if s.share*sinkMargin < kept || !isFiltered(other) && kept > hardlyAny {
		return input
	}
	return nil
}

func isFiltered(n plan.Node) (found bool) {
	plan.Walk(n, func(n plan.Node) {
		switch n := n.(type) {
		case *plan.Filter, *plan.Limit:
			found = true
		case *plan.Join:
			found = found || n.Kind == plan.SemiJoin || n.Kind == plan.AntiJoin
		}
	})
	return found
}

// sinkBelowSemiJoin passes a join of its own kind on the way further down, or
// if this one is much the better filter. It always passes a mark join.
func (s *sinker) sinkBelowSemiJoin(join *plan.Join, columns plan.ColumnSet, p probe) plan.Node {
	if columns[join.Mark] {
		return nil
	}
	if join.Kind == plan.MarkJoin || s.share*sinkMargin < s.model.Share(join) {
		join.Left = s.place(join.Left, p)
	} else if lower := s.sinkBelow(join.Left, p); lower != nil {
		join.Left = lower
	} else {
		return nil
	}
	return s.pass(join)
}

// maxUnionBranches bounds the hash tables that one semi join may turn into.
const maxUnionBranches = 16

// sinkIntoUnion gives each branch a join of its own. The right input is
// computed once for all of them, unless it only scans.
func (s *sinker) sinkIntoUnion(union *plan.Union, p probe) plan.Node {
	if len(union.Branches) > maxUnionBranches {
		return nil
	}
	right := plan.Relation{Node: s.right, Columns: facts.Outputs(s.right)}
	var result plan.Node = union
	if !facts.IsScan(s.right) {
		with := &plan.With{Shared: &plan.Shared{Name: "probed"}, Definition: right, Body: union}
		right.Node, result = &plan.Reference{Shared: with.Shared, Columns: right.Columns}, with
		s.model.Rows(with)
	}
	for i, branch := range union.Branches {
		own := plan.Clone(right)
		each := *s
		each.right, each.rightColumns = own.Node, plan.SetOf(own.Columns...)
		renaming := facts.Renaming(slices.Concat(union.Columns, right.Columns), slices.Concat(branch.Columns, own.Columns))
		union.Branches[i].Node = each.place(branch.Node, p.substitute(renaming))
	}
	s.pass(union)
	return result
}
