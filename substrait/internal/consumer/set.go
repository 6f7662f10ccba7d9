package consumer

import (
	"fmt"
	"slices"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/substrait/internal/functions"
	"flightd/substrait/internal/types"
)

func (b *binder) set(op *pb.SetRel) (relation, error) {
	if len(op.GetInputs()) < 2 {
		return relation{}, fault.Invalidf("a set operation has %d inputs", len(op.GetInputs()))
	}
	bound, err := each(op.GetInputs(), b.rel)
	if err != nil {
		return relation{}, err
	}
	inputs, err := align(bound)
	if err != nil {
		return relation{}, err
	}
	result, others := inputs[0], inputs[1:]
	switch kind := op.GetOp(); kind {
	case pb.SetRel_SET_OP_UNION_ALL:
		result = plan.UnionAll(inputs...)
	case pb.SetRel_SET_OP_UNION_DISTINCT:
		result = plan.UnionAll(inputs...)
		result.Node = plan.Distinct(result.Node, result.Columns)
	case pb.SetRel_SET_OP_MINUS_PRIMARY, pb.SetRel_SET_OP_MINUS_PRIMARY_ALL:
		result = plan.Except(result, anyOf(others), kind == pb.SetRel_SET_OP_MINUS_PRIMARY_ALL)
	case pb.SetRel_SET_OP_MINUS_MULTISET:
		result = without(result, allOf(others, false))
	case pb.SetRel_SET_OP_INTERSECTION_PRIMARY:
		result = plan.Intersect(result, anyOf(others), false)
	case pb.SetRel_SET_OP_INTERSECTION_MULTISET, pb.SetRel_SET_OP_INTERSECTION_MULTISET_ALL:
		result = allOf(inputs, kind == pb.SetRel_SET_OP_INTERSECTION_MULTISET_ALL)
	default:
		return relation{}, fault.Invalidf("a set operation is of type %s", kind)
	}
	return relationOf(result), nil
}

func anyOf(inputs []plan.Relation) plan.Relation {
	if len(inputs) == 1 {
		return inputs[0]
	}
	return plan.UnionAll(inputs...)
}

// allOf intersects by halves, which keeps the plan shallow.
func allOf(inputs []plan.Relation, duplicates bool) plan.Relation {
	if len(inputs) == 1 {
		return inputs[0]
	}
	half := len(inputs) / 2
	return plan.Intersect(allOf(inputs[:half], duplicates), allOf(inputs[half:], duplicates), duplicates)
}

// without keeps every row that is not among others, duplicates too.
func without(rows, others plan.Relation) plan.Relation {
	same := make([]plan.Expr, len(rows.Columns))
	for i, column := range rows.Columns {
		same[i] = plan.Predicate(plan.FuncNotDistinct, column, others.Columns[i])
	}
	rows.Node = &plan.Join{Kind: plan.AntiJoin, Left: rows.Node, Right: others.Node, Condition: plan.And(same...)}
	return rows
}

// align gives relations the same types. They should have them already, but
// producers let the precision of decimals and the width of integers differ.
func align(inputs []relation) ([]plan.Relation, error) {
	width := len(inputs[0].fields)
	for i := range inputs {
		if len(inputs[i].fields) != width {
			return nil, misfitf("one input has %d fields, and another %d", width, len(inputs[i].fields))
		}
		inputs[i].fields = slices.Clone(inputs[i].fields)
	}
	column := make([]plan.Expr, len(inputs))
	for position := range width {
		for i, input := range inputs {
			column[i] = input.fields[position]
		}
		common := column[0].Type()
		var err error
		if slices.ContainsFunc(column, func(e plan.Expr) bool { return !types.Alike(e.Type(), common) }) {
			common, err = function.CommonType(column...)
		}
		for i := 0; i < len(inputs) && err == nil; i++ {
			inputs[i].fields[position], err = functions.Convert(column[i], common)
		}
		if err != nil {
			return nil, fmt.Errorf("field %d: %w", position, err)
		}
	}
	aligned := make([]plan.Relation, len(inputs))
	for i, input := range inputs {
		aligned[i] = input.materialize()
	}
	return aligned, nil
}
