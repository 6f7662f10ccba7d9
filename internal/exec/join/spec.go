// Package join runs every kind of join by one method.
//
// The build side is copied into a table, and an index gives each probe row a
// range of candidates: the rows with its equality keys, narrowed by up to two
// inequalities. A cross product is the case without keys, and an ASOF join the
// case that stops at the first candidate. What the index cannot decide is
// tested on the candidate pairs. A build side that outgrows memory is
// partitioned to disk, together with the probe side.
package join

import (
	"slices"

	"flightd/internal/exec/compute"
	"flightd/internal/fault"
	"flightd/internal/plan"
)

// Side is one input of a join.
type Side int

// The sides.
const (
	Left Side = iota
	Right
)

// Other returns the opposite side.
func (s Side) Other() Side { return 1 - s }

// mostTests is the most columns of an IN whose patterns of NULLs get an index
// each. A wider one compares all pairs.
const mostTests = 8

// Input is the columns that one side's batches must have, and their values.
type Input struct {
	Columns   []*plan.Column
	Exprs     []plan.Expr
	positions map[*plan.Column]int
}

// position returns where an expression stands, and adds it if it is new.
func (in *Input) position(e plan.Expr) int {
	column, ok := e.(*plan.Column)
	if !ok {
		column = plan.NewColumn("operand", e.Type())
	}
	if _, known := in.positions[column]; !known {
		in.positions[column] = len(in.Columns)
		in.Columns, in.Exprs = append(in.Columns, column), append(in.Exprs, e)
	}
	return in.positions[column]
}

// comparison holds between a column of the left input and one of the right.
type comparison struct {
	operator string
	at       [2]int
}

func isEquality(operator string) bool {
	return operator == plan.FuncEqual || operator == plan.FuncNotDistinct
}

// Spec is a join taken apart for running.
type Spec struct {
	Inputs [2]Input
	// Build is the side that is indexed. It changes no answer.
	Build Side

	kind    plan.JoinKind
	right   plan.ColumnSet
	outputs []*plan.Column
	mark    *plan.Column

	// The condition is these comparisons, then the residual terms.
	comparisons []comparison
	residual    []plan.Expr
	asOf        *comparison
	// A three-valued test is either all comparisons, or one opaque expression.
	tests  []comparison
	opaque plan.Expr
}

// Analyze plans a join that outputs the given columns.
func Analyze(node *plan.Join, outputs []*plan.Column) (*Spec, error) {
	if node.Dependent {
		return nil, fault.Internalf("a dependent join reached the engine")
	}
	s := &Spec{kind: node.Kind, right: plan.SetOf(node.Right.Outputs()...), outputs: outputs, mark: node.Mark}
	for side := range s.Inputs {
		s.Inputs[side].positions = map[*plan.Column]int{}
	}
	terms := plan.Conjuncts(node.Condition)
	if node.Kind == plan.SemiJoin && node.AsOf == nil {
		terms = append(terms, plan.Conjuncts(node.Test)...) // unknown is as bad as false
	} else if node.Test != nil {
		terms = append(terms, s.addTest(node.Test)...)
	}
	for _, term := range terms {
		s.addTerm(term)
	}
	if node.AsOf != nil {
		operator, operands, ok := s.split(node.AsOf)
		if !ok || isEquality(operator) || operator == plan.FuncNotEqual || node.Test != nil {
			return nil, fault.Unsupportedf("an ASOF join without a plain inequality between its two sides")
		}
		s.asOf = new(s.compare(operator, operands))
	}
	for _, column := range compute.With(outputs, append(slices.Clip(s.residual), s.opaque)...) {
		if column != s.mark {
			s.Inputs[s.SideOf(column)].position(column)
		}
	}
	if s.Build = Right; node.BuildLeft && s.CanBuild(Left) {
		s.Build = Left
	}
	return s, nil
}

// SideOf returns the input that a column comes from.
func (s *Spec) SideOf(column *plan.Column) Side {
	if s.right[column] {
		return Right
	}
	return Left
}

// CanBuild reports whether indexing a side is possible and no worse than
// quadratic without need. A left row can stop at its first partner only if it probes.
func (s *Spec) CanBuild(side Side) bool {
	hasKey := slices.ContainsFunc(slices.Concat(s.comparisons, s.tests), func(c comparison) bool { return isEquality(c.operator) })
	return side == Right || s.asOf == nil && (s.kind.KeepsRight() || hasKey)
}

// split recognizes a comparison of a left value with a right one.
func (s *Spec) split(term plan.Expr) (operator string, operands [2]plan.Expr, ok bool) {
	call, ok := term.(*plan.Call)
	if !ok || plan.IsVolatile(call) {
		return "", operands, false
	}
	mirror, ok := plan.Mirror(call.Name)
	if !ok {
		return "", operands, false
	}
	a, b := plan.Uses(call.Args[0]), plan.Uses(call.Args[1])
	switch {
	case !a.Meets(s.right) && b.Within(s.right):
		return call.Name, [2]plan.Expr{call.Args[0], call.Args[1]}, true
	case !b.Meets(s.right) && a.Within(s.right):
		return mirror, [2]plan.Expr{call.Args[1], call.Args[0]}, true
	}
	return "", operands, false
}

func (s *Spec) compare(operator string, operands [2]plan.Expr) comparison {
	return comparison{operator, [2]int{s.Inputs[Left].position(operands[Left]), s.Inputs[Right].position(operands[Right])}}
}

// addTerm lets the index decide a term if its operands may be computed for all
// rows. One that can fail stays behind the comparisons that guard it.
func (s *Spec) addTerm(term plan.Expr) {
	operator, operands, ok := s.split(term)
	isFirst := len(s.comparisons) == 0 && (isEquality(operator) || len(s.residual) == 0)
	if ok && operator != plan.FuncNotEqual && (isFirst || !canFail(term)) {
		s.comparisons = append(s.comparisons, s.compare(operator, operands))
	} else {
		s.residual = append(s.residual, term)
	}
}

// canFail overlooks overflow, or ts + INTERVAL 1 HOUR would make a join quadratic.
func canFail(e plan.Expr) bool {
	return plan.Contains(e, func(part plan.Expr) bool {
		call, ok := part.(*plan.Call)
		return ok && call.Fallible && call.Name != "add" && call.Name != "subtract" && call.Name != "multiply"
	})
}

// addTest returns the terms of the test that are never NULL, and so may join the condition.
func (s *Spec) addTest(test plan.Expr) (certain []plan.Expr) {
	terms := plan.Conjuncts(test)
	if len(terms) > mostTests || slices.ContainsFunc(terms, func(term plan.Expr) bool { _, _, ok := s.split(term); return !ok }) {
		s.opaque = test
		return nil
	}
	for _, term := range terms {
		if operator, operands, _ := s.split(term); operator == plan.FuncNotDistinct {
			certain = append(certain, term)
		} else {
			s.tests = append(s.tests, s.compare(operator, operands))
		}
	}
	return certain
}

// Twins calls visit with each left and right column that are equal in every pair.
func (s *Spec) Twins(visit func(columns [2]*plan.Column)) {
	for _, c := range s.comparisons {
		left, leftOK := s.Inputs[Left].Exprs[c.at[Left]].(*plan.Column)
		right, rightOK := s.Inputs[Right].Exprs[c.at[Right]].(*plan.Column)
		if leftOK && rightOK && isEquality(c.operator) {
			visit([2]*plan.Column{left, right})
		}
	}
}

// asExpr returns a comparison as a condition on a pair.
func (s *Spec) asExpr(c comparison) plan.Expr {
	return plan.Predicate(c.operator, s.Inputs[Left].Columns[c.at[Left]], s.Inputs[Right].Columns[c.at[Right]])
}

// locate returns where a column of the inputs stands.
func (s *Spec) locate(column *plan.Column) (Side, int) {
	if position, ok := s.Inputs[Right].positions[column]; ok {
		return Right, position
	}
	return Left, s.Inputs[Left].positions[column]
}

// keyPositions returns the columns of a side that are equal in every pair.
func (s *Spec) keyPositions(side Side) (positions []int) {
	for _, c := range s.comparisons {
		if isEquality(c.operator) {
			positions = append(positions, c.at[side])
		}
	}
	return positions
}

// role is what one pass over two inputs does.
type role struct {
	build Side
	// pairs is set if matching pairs are output.
	pairs bool
	// tracked marks the sides whose rows are output depending on whether they
	// have a partner.
	tracked [2]bool
}

func (s *Spec) role(build Side) role {
	r := role{build: build, pairs: s.kind.KeepsRight()}
	r.tracked[Left] = s.kind != plan.InnerJoin && s.kind != plan.RightJoin
	r.tracked[Right] = s.kind == plan.RightJoin || s.kind == plan.FullJoin
	return r
}

// dropsLonely reports whether a side's rows matter only if they have a partner.
func (s *Spec) dropsLonely(r role, side Side) bool {
	return !r.tracked[side] || s.kind == plan.SemiJoin
}
