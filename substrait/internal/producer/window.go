package producer

import (
	"slices"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"
	"google.golang.org/protobuf/proto"

	"flightd/internal/plan"
	"flightd/substrait/internal/flightdpb"
	"flightd/substrait/internal/functions"
)

func (w *writer) window(n *plan.Window) written {
	input := w.node(n.Input)
	if len(n.Calls) == 0 {
		return input
	}
	s, fields := w.scope(input.columns), fieldsOf(input)
	rel := &pb.ConsistentPartitionWindowRel{Common: direct(), PartitionExpressions: s.exprs(n.Partition), Sorts: s.sorts(n.Order)}
	details := &flightdpb.WindowDetails{}
	var results []*plan.Column
	for i := range n.Calls {
		call := &n.Calls[i]
		export, detail := functions.ExportMeasure(&call.Measure), detailsOf(call, fields)
		f := &pb.ConsistentPartitionWindowRel_WindowRelFunction{
			FunctionReference: w.declareFunction(export.URN, export.Name), Arguments: s.arguments(export), Options: export.Options,
			OutputType: w.types.Type(export.Result), Phase: pb.AggregationPhase_AGGREGATION_PHASE_INITIAL_TO_RESULT,
			Invocation: invocationOf(&call.Measure), BoundsType: pb.Expression_WindowFunction_BOUNDS_TYPE_ROWS,
		}
		if call.Frame.Unit == plan.FrameRange {
			f.BoundsType = pb.Expression_WindowFunction_BOUNDS_TYPE_RANGE
		}
		f.LowerBound, detail.LowerBoundField = boundOf(n, call.Frame.Unit, call.Frame.Start, fields)
		f.UpperBound, detail.UpperBoundField = boundOf(n, call.Frame.Unit, call.Frame.End, fields)
		rel.WindowFunctions, details.Functions, results = append(rel.WindowFunctions, f), append(details.Functions, detail), append(results, call.Column)
	}
	if slices.ContainsFunc(details.Functions, func(f *flightdpb.WindowDetails_Function) bool { return proto.Size(f) > 0 }) {
		rel.AdvancedExtension = w.enhancement(details)
	}
	input = w.extend(input, fields.added)
	rel.Input = input.rel
	return w.emit(written{&pb.Rel{RelType: &pb.Rel_Window{Window: rel}}, rel.Common, slices.Concat(input.columns, results)}, n.Outputs())
}

// detailsOf returns what the standard cannot say of a call, its bounds aside.
func detailsOf(call *plan.WindowCall, fields *fieldMaker) *flightdpb.WindowDetails_Function {
	details := &flightdpb.WindowDetails_Function{
		IgnoreNulls: call.IgnoreNulls, Groups: call.Frame.Unit == plan.FrameGroups,
		Exclude: flightdpb.WindowDetails_Exclusion(call.Frame.Exclude),
	}
	if call.Filter != nil {
		details.FilterField = new(fields.field(call.Filter))
	}
	for _, key := range call.Order {
		details.Sorts = append(details.Sorts, &flightdpb.WindowDetails_Sort{Field: fields.field(key.Expr), Descending: key.Descending, NullsFirst: key.NullsFirst})
	}
	return details
}

// boundOf returns a bound, and the field of its value unless the offset says it all.
func boundOf(n *plan.Window, unit plan.FrameUnit, bound plan.Bound, fields *fieldMaker) (_ *pb.Expression_WindowFunction_Bound, field *int32) {
	offset, isPlain := plainOffset(n, unit, bound)
	if !isPlain && (bound.Kind == plan.Preceding || bound.Kind == plan.Following) {
		offset, field = 1, new(fields.field(bound.Value))
	}
	out := &pb.Expression_WindowFunction_Bound{}
	switch bound.Kind {
	case plan.Unbounded:
		out.Kind = &pb.Expression_WindowFunction_Bound_Unbounded_{Unbounded: &pb.Expression_WindowFunction_Bound_Unbounded{}}
	case plan.CurrentRow:
		out.Kind = &pb.Expression_WindowFunction_Bound_CurrentRow_{CurrentRow: &pb.Expression_WindowFunction_Bound_CurrentRow{}}
	case plan.Preceding:
		out.Kind = &pb.Expression_WindowFunction_Bound_Preceding_{Preceding: &pb.Expression_WindowFunction_Bound_Preceding{Offset: offset}}
	case plan.Following:
		out.Kind = &pb.Expression_WindowFunction_Bound_Following_{Following: &pb.Expression_WindowFunction_Bound_Following{Offset: offset}}
	}
	return out, field
}

// plainOffset returns a bound's distance if that is a positive integer constant.
func plainOffset(n *plan.Window, unit plan.FrameUnit, bound plan.Bound) (int64, bool) {
	distance := bound.Value
	if unit == plan.FrameRange && distance != nil {
		kernel := "subtract"
		if (bound.Kind == plan.Preceding) == n.Order[0].Descending {
			kernel = "add"
		}
		call, ok := plan.AsCall(distance, kernel)
		if !ok || !plan.Equal(call.Args[0], n.Order[0].Expr) || !call.Result.IsInteger() {
			return 0, false
		}
		distance = call.Args[1]
	}
	literal, ok := distance.(*plan.Literal)
	if !ok || literal.Value.Null || literal.Value.Int <= 0 {
		return 0, false
	}
	return literal.Value.Int, true
}
