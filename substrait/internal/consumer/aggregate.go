package consumer

import (
	"slices"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"
	"google.golang.org/protobuf/proto"

	"flightd/internal/fault"
	"flightd/internal/function/aggregate"
	"flightd/internal/plan"
	"flightd/internal/vector"
	"flightd/substrait/internal/functions"
)

func (b *binder) aggregate(op *pb.AggregateRel) (relation, error) {
	input, s, err := b.input(op)
	if err != nil {
		return relation{}, err
	}
	node := &plan.Aggregate{Input: input.node}
	fields, err := s.groupBy(node, op)
	if err != nil {
		return relation{}, err
	}
	keys := len(fields)
	for _, measure := range op.GetMeasures() {
		value, err := s.measure(node, measure)
		if err != nil {
			return relation{}, err
		}
		fields = append(fields, value)
	}
	if len(op.GetGroupings()) > 1 && !b.omitsSetIndex(op) {
		node.SetIndex = plan.NewColumn("grouping_set", vector.Int32)
		fields = append(fields, node.SetIndex)
	}
	if len(fields) == 0 {
		return relation{}, fault.Invalidf("an aggregate has neither grouping expressions nor measures")
	}
	result := relation{node: node, fields: fields}
	if slices.ContainsFunc(fields[keys:], func(e plan.Expr) bool { _, isColumn := e.(*plan.Column); return !isColumn }) {
		result = b.compute(result)
	}
	return result, nil
}

// omitsSetIndex applies that reading. A plan that names no producer gets it only
// with the inline groupings that Isthmus wrote before it named itself.
func (b *binder) omitsSetIndex(op *pb.AggregateRel) bool {
	return b.reading.noSetIndex && (b.producer != functions.AnyProducer || len(op.GetGroupingExpressions()) == 0)
}

// groupBy sets the node's keys and sets, and returns the fields of the keys.
func (s *scope) groupBy(node *plan.Aggregate, op *pb.AggregateRel) ([]plan.Expr, error) {
	expressions, sets, err := groupings(op)
	if err != nil {
		return nil, err
	}
	if len(sets) > 1 || len(sets) == 1 && len(sets[0]) < len(expressions) {
		node.Sets = sets
	}
	fields, err := s.values(expressions)
	if err != nil {
		return nil, err
	}
	passing := plan.SetOf(node.Input.Outputs()...)
	for i, field := range fields {
		stored := s.sameValue(field)
		key := plan.Assign(nameOf(stored, i), stored)
		if column, ok := stored.(*plan.Column); ok && node.Sets == nil && passing[column] {
			key.Column, passing[column] = column, false
		}
		node.Keys = append(node.Keys, key)
		if fields[i], err = s.conform(key.Column, field.Type()); err != nil {
			return nil, err
		}
	}
	return fields, nil
}

// groupings returns the grouping expressions, and each set as positions in
// them. In the old encoding each set has its own expressions, and equal ones
// are one output field.
func groupings(op *pb.AggregateRel) (expressions []*pb.Expression, sets [][]int, err error) {
	expressions = op.GetGroupingExpressions()
	shared, positions := len(expressions), map[string]int{}
	for _, grouping := range op.GetGroupings() {
		set := []int{}
		for _, position := range grouping.GetExpressionReferences() {
			if int(position) >= shared {
				return nil, nil, fault.Invalidf("a grouping refers to expression %d, of %d", position, shared)
			}
			set = append(set, int(position))
		}
		inline := grouping.GetGroupingExpressions() //nolint:staticcheck // most plans still use it
		if shared > 0 && len(set) == 0 && len(inline) > 0 {
			return nil, nil, fault.Invalidf("an aggregate mixes the two encodings of groupings")
		}
		for i := 0; i < len(inline) && shared == 0; i++ {
			encoded, err := proto.MarshalOptions{Deterministic: true}.Marshal(inline[i])
			if err != nil {
				return nil, nil, fault.Invalidf("malformed plan: %v", err)
			}
			position, seen := positions[string(encoded)]
			if !seen || len(op.GetGroupings()) == 1 {
				position, positions[string(encoded)] = len(expressions), len(expressions)
				expressions = append(expressions, inline[i])
			}
			set = append(set, position)
		}
		slices.Sort(set)
		sets = append(sets, slices.Compact(set))
	}
	return expressions, sets, nil
}

// measure adds what a function needs to the node, and returns its value in
// terms of the node's columns.
func (s *scope) measure(node *plan.Aggregate, measure *pb.AggregateRel_Measure) (plan.Expr, error) {
	call, err := s.measureCall(measure.GetMeasure())
	if err != nil {
		return nil, err
	}
	order, err := s.sortKeys(measure.GetMeasure().GetSorts())
	if err != nil {
		return nil, err
	}
	call.Descending = len(order) > 0 && order[0].Descending
	var filter plan.Expr
	if measure.GetFilter() != nil {
		if filter, err = s.condition(measure.GetFilter()); err != nil {
			return nil, err
		}
	}
	return functions.Aggregate(call, func(name string, args ...plan.Expr) (plan.Expr, error) {
		m, err := aggregate.Bind(name, args)
		if err != nil {
			return nil, err
		}
		m.Distinct, m.Filter, m.Order = call.Distinct, filter, order
		node.Measures = append(node.Measures, copied(m))
		return m.Column, nil
	})
}
