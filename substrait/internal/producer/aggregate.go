package producer

import (
	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"flightd/internal/function/cast"
	"flightd/internal/plan"
	"flightd/internal/vector"
	"flightd/substrait/internal/functions"
)

func (w *writer) aggregate(n *plan.Aggregate) written {
	input := w.node(n.Input)
	s := w.scope(input.columns)
	rel := &pb.AggregateRel{Common: direct(), Input: input.rel, Groupings: groupings(n)}
	columns := plan.Assigned(n.Keys)
	measures, computed := w.withoutExactAverages(n.Measures)
	for _, key := range n.Keys {
		rel.GroupingExpressions = append(rel.GroupingExpressions, s.expr(key.Expr))
	}
	if len(n.Keys)+len(measures) == 0 { // an aggregate must have a field
		measures = []plan.Measure{{Name: "count", Column: plan.NewColumn("count", vector.Int64)}}
	}
	for i := range measures {
		rel.Measures, columns = append(rel.Measures, s.measure(&measures[i])), append(columns, measures[i].Column)
	}
	result := written{&pb.Rel{RelType: &pb.Rel_Aggregate{Aggregate: rel}}, rel.Common, columns}
	switch {
	case len(n.Sets) > 1:
		result.columns = append(result.columns, n.SetIndex)
	case n.SetIndex != nil:
		computed = append(computed, plan.Assignment{Column: n.SetIndex, Expr: plan.Constant(vector.IntValue(vector.Int32, 0))})
	}
	return w.emit(w.extend(result, computed), n.Outputs())
}

// withoutExactAverages spells the average of integers or decimals as a sum over a
// count. Ours is a DOUBLE, and the standard's has the type of its values.
func (w *writer) withoutExactAverages(all []plan.Measure) (measures []plan.Measure, computed []plan.Assignment) {
	var x functions.Composer
	for _, m := range all {
		if m.Name != "avg" || !m.Args[0].Type().IsNumber() || m.Args[0].Type().IsFloat() || plan.IsVolatile(plan.And(m.Args[0], m.Filter)) {
			measures = append(measures, m)
			continue
		}
		sum, count := m, m
		sum.Name, sum.Column = "sum", plan.NewColumn("sum", vector.DecimalOf(vector.MaxPrecision, m.Args[0].Type().Scale))
		if t := m.Args[0].Type(); t.IsInteger() { // whose sum might not fit a BIGINT
			sum.Args = []plan.Expr{x.Cast(m.Args[0], cast.AsDecimal(t))}
		}
		count.Name, count.Column = "count", plan.NewColumn("count", vector.Int64)
		measures = append(measures, sum, count)
		computed = append(computed, plan.Assignment{Column: m.Column, Expr: x.SQL("/", x.Cast(sum.Column, vector.Float64), count.Column)})
	}
	w.fail(x.Err)
	return measures, computed
}

func groupings(n *plan.Aggregate) []*pb.AggregateRel_Grouping {
	sets := n.Sets
	if sets == nil && len(n.Keys) > 0 {
		sets = [][]int{make([]int, len(n.Keys))}
		for i := range n.Keys {
			sets[0][i] = i
		}
	}
	var all []*pb.AggregateRel_Grouping
	for _, set := range sets {
		grouping := &pb.AggregateRel_Grouping{}
		for _, key := range set {
			grouping.ExpressionReferences = append(grouping.ExpressionReferences, uint32(key))
		}
		all = append(all, grouping)
	}
	return all
}

func invocationOf(m *plan.Measure) pb.AggregateFunction_AggregationInvocation {
	if m.Distinct {
		return pb.AggregateFunction_AGGREGATION_INVOCATION_DISTINCT
	}
	return pb.AggregateFunction_AGGREGATION_INVOCATION_ALL
}

func (s *scope) measure(m *plan.Measure) *pb.AggregateRel_Measure {
	export := functions.ExportMeasure(m)
	measure := &pb.AggregateRel_Measure{Measure: &pb.AggregateFunction{
		FunctionReference: s.declareFunction(export.URN, export.Name), Arguments: s.arguments(export), Options: export.Options,
		OutputType: s.types.Type(export.Result), Phase: pb.AggregationPhase_AGGREGATION_PHASE_INITIAL_TO_RESULT,
		Sorts: s.sorts(m.Order), Invocation: invocationOf(m),
	}}
	if m.Filter != nil {
		measure.Filter = s.expr(m.Filter)
	}
	return measure
}
