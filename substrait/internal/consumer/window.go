package consumer

import (
	"math"
	"slices"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"flightd/internal/fault"
	"flightd/internal/function/aggregate"
	"flightd/internal/plan"
	"flightd/internal/vector"
	"flightd/substrait/internal/flightdpb"
	"flightd/substrait/internal/functions"
	"flightd/substrait/internal/versionspb"
	"flightd/substrait/internal/wire"
)

// windows stacks the nodes that a project's window functions need on its input.
type windows struct {
	top   plan.Node
	nodes []*plan.Window
}

// over returns the node for a partitioning and an order.
func (w *windows) over(partition []plan.Expr, order []plan.SortKey) *plan.Window {
	sameKey := func(a, b plan.SortKey) bool {
		return a.Direction == b.Direction && plan.Equal(a.Expr, b.Expr)
	}
	for _, node := range w.nodes {
		if slices.EqualFunc(node.Partition, partition, plan.Equal) && slices.EqualFunc(node.Order, order, sameKey) {
			return node
		}
	}
	node := &plan.Window{Input: w.top, Partition: partition, Order: order}
	w.top, w.nodes = node, append(w.nodes, node)
	return node
}

// windowInvocation is a window function, as an expression or in a relation.
type windowInvocation interface {
	measureInvocation
	GetBoundsType() pb.Expression_WindowFunction_BoundsType
	GetLowerBound() *pb.Expression_WindowFunction_Bound
	GetUpperBound() *pb.Expression_WindowFunction_Bound
}

func (s *scope) windowCall(f *pb.Expression_WindowFunction) (plan.Expr, error) {
	if s.windows == nil {
		return nil, fault.Unsupportedf("a window function outside a project, or within another")
	}
	inner := *s
	inner.windows = nil
	node, err := inner.windowOver(s.windows, f.GetPartitions(), f.GetSorts())
	if err != nil {
		return nil, err
	}
	return inner.addWindowCall(node, f, nil)
}

func (s *scope) windowOver(stack *windows, partitions []*pb.Expression, sorts []*pb.SortField) (*plan.Window, error) {
	partition, err := s.values(partitions)
	if err != nil {
		return nil, err
	}
	order, err := s.sortKeys(sorts)
	if err != nil {
		return nil, err
	}
	return stack.over(partition, order), s.spend(len(stack.nodes))
}

func (b *binder) window(op *pb.ConsistentPartitionWindowRel) (relation, error) {
	calls, details := op.GetWindowFunctions(), &flightdpb.WindowDetails{}
	enhanced, err := ourEnhancement(op.GetAdvancedExtension(), details)
	switch {
	case err != nil:
		return relation{}, err
	case !enhanced:
		details.Functions = make([]*flightdpb.WindowDetails_Function, len(calls))
	case len(details.GetFunctions()) != len(calls):
		return relation{}, fault.Invalidf("a window has %d functions, and details for %d", len(calls), len(details.GetFunctions()))
	}
	input, s, err := b.input(op)
	if err != nil || len(calls) == 0 {
		return input, err
	}
	node, err := s.windowOver(&windows{top: input.node}, op.GetPartitionExpressions(), op.GetSorts())
	if err != nil {
		return relation{}, err
	}
	fields := slices.Clone(input.fields)
	for i, f := range calls {
		value, err := s.addWindowCall(node, f, details.GetFunctions()[i])
		if err != nil {
			return relation{}, err
		}
		fields = append(fields, value)
	}
	return b.compute(relation{node: node, fields: fields}), nil
}

// addWindowCall adds what a function needs to the node, and returns its value in
// terms of the node's columns. The details may be nil.
func (s *scope) addWindowCall(node *plan.Window, f windowInvocation, details *flightdpb.WindowDetails_Function) (plan.Expr, error) {
	call, err := s.measureCall(f)
	if err != nil {
		return nil, err
	}
	template := plan.WindowCall{IgnoreNulls: details.GetIgnoreNulls()}
	if template.Frame, err = s.frame(node, f, details); err != nil {
		return nil, err
	}
	if err := s.addDetails(&template.Measure, details); err != nil {
		return nil, err
	}
	return functions.Window(call, func(name string, args ...plan.Expr) (plan.Expr, error) {
		m, err := aggregate.BindWindow(name, args)
		if err != nil {
			return nil, err
		}
		m.Distinct, m.Filter, m.Order = call.Distinct, template.Filter, template.Order
		node.Calls = append(node.Calls, plan.WindowCall{Measure: copied(m), Frame: template.Frame, IgnoreNulls: template.IgnoreNulls})
		return m.Column, nil
	})
}

func (s *scope) addDetails(m *plan.Measure, details *flightdpb.WindowDetails_Function) (err error) {
	m.Order, err = each(details.GetSorts(), func(sort *flightdpb.WindowDetails_Sort) (plan.SortKey, error) {
		field, err := fieldAt(s.fields, sort.GetField())
		return plan.SortKey{Expr: field, Direction: vector.Direction{Descending: sort.GetDescending(), NullsFirst: sort.GetNullsFirst()}}, err
	})
	if err != nil || details == nil || details.FilterField == nil {
		return err
	}
	if m.Filter, err = fieldAt(s.fields, details.GetFilterField()); err == nil {
		m.Filter, err = asCondition(m.Filter)
	}
	return err
}

func (s *scope) frame(node *plan.Window, f windowInvocation, details *flightdpb.WindowDetails_Function) (frame plan.Frame, err error) {
	if details == nil {
		details = &flightdpb.WindowDetails_Function{}
	}
	if details.GetExclude() < 0 || details.GetExclude() > flightdpb.WindowDetails_EXCLUSION_TIES {
		return frame, fault.Unsupportedf("window exclusion %d", details.GetExclude())
	}
	frame.Exclude = plan.Exclusion(details.GetExclude())
	lower, upper := f.GetLowerBound(), f.GetUpperBound()
	hasOffset := lower.GetPreceding() != nil || lower.GetFollowing() != nil || upper.GetPreceding() != nil || upper.GetFollowing() != nil
	switch kind := f.GetBoundsType(); {
	case details.GetGroups():
		frame.Unit = plan.FrameGroups
	case kind == pb.Expression_WindowFunction_BOUNDS_TYPE_ROWS,
		// Before there was a type, offsets counted rows.
		kind == pb.Expression_WindowFunction_BOUNDS_TYPE_UNSPECIFIED && hasOffset:
		frame.Unit = plan.FrameRows
	}
	if frame.Start, err = s.bound(node, frame.Unit, lower, details.LowerBoundField); err != nil {
		return frame, err
	}
	frame.End, err = s.bound(node, frame.Unit, upper, details.UpperBoundField)
	return frame, err
}

func (s *scope) bound(node *plan.Window, unit plan.FrameUnit, bound *pb.Expression_WindowFunction_Bound, field *int32) (plan.Bound, error) {
	kind, offset, err := s.offsetOf(bound)
	if err != nil || offset == nil {
		return plan.Bound{Kind: kind}, err
	}
	t := vector.Int64
	if unit == plan.FrameRange {
		if len(node.Order) != 1 || mustBeUnique(node.Order[0].Expr) {
			return plan.Bound{}, fault.Invalidf("a range with an offset needs exactly one plain sort field")
		}
		t = node.Order[0].Expr.Type()
	}
	var x functions.Composer
	switch {
	case field != nil:
		offset, x.Err = fieldAt(s.fields, *field)
	case unit == plan.FrameRange && (kind == plan.Preceding) == node.Order[0].Descending:
		offset = x.SQL("+", node.Order[0].Expr, offset)
	case unit == plan.FrameRange:
		offset = x.SQL("-", node.Order[0].Expr, offset)
	}
	offset = x.Cast(offset, t)
	return plan.Bound{Kind: kind, Value: offset}, x.Err
}

// offsetOf returns a bound's kind, and its distance if it has one.
func (s *scope) offsetOf(bound *pb.Expression_WindowFunction_Bound) (kind plan.BoundKind, _ plan.Expr, err error) {
	var offset int64
	var expression *pb.Expression
	switch k := bound.GetKind().(type) {
	case *pb.Expression_WindowFunction_Bound_CurrentRow_:
		return plan.CurrentRow, nil, nil
	case *pb.Expression_WindowFunction_Bound_Preceding_:
		var extras *versionspb.Preceding
		extras, err = wire.Extras[versionspb.Preceding](k.Preceding)
		kind, offset, expression = plan.Preceding, k.Preceding.GetOffset(), extras.GetOffsetExpr()
	case *pb.Expression_WindowFunction_Bound_Following_:
		var extras *versionspb.Following
		extras, err = wire.Extras[versionspb.Following](k.Following)
		kind, offset, expression = plan.Following, k.Following.GetOffset(), extras.GetOffsetExpr()
	default:
		return plan.Unbounded, nil, nil
	}
	switch {
	case err != nil:
		return kind, nil, err
	case expression != nil:
		distance, err := s.value(expression)
		if err == nil && mustBeUnique(distance) {
			err = fault.Unsupportedf("a subquery or a volatile function in a window's bound")
		}
		return kind, distance, err
	case offset < 0:
		return kind, nil, fault.Invalidf("a window's bound has the negative offset %d", offset)
	case offset <= math.MaxInt32: // which can also count days from a date
		return kind, int32Literal(int(offset)), nil
	}
	return kind, plan.Constant(vector.IntValue(vector.Int64, offset)), nil
}
