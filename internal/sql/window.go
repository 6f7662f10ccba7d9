package sql

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sqlc-dev/darkwing/ast"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/function/aggregate"
	"flightd/internal/plan"
	"flightd/internal/sql/shape"
	"flightd/internal/sql/syntax"
	"flightd/internal/vector"
)

// windows is the part of a block that makes its Window nodes: one for each
// different PARTITION BY and ORDER BY.
type windows struct {
	windowList    []*plan.Window
	windowNodes   shape.Table[*plan.Window]
	windowColumns shape.Table[*plan.Column]
}

var (
	frameUnits = map[string]plan.FrameUnit{"ROWS": plan.FrameRows, "RANGE": plan.FrameRange, "GROUPS": plan.FrameGroups}
	exclusions = map[ast.WindowExcludeClause]plan.Exclusion{
		ast.WindowExcludeCurrentRow: plan.ExcludeCurrentRow, ast.WindowExcludeGroup: plan.ExcludeGroup, ast.WindowExcludeTies: plan.ExcludeTies,
	}
)

func (s scope) window(e *ast.WindowExpression) (plan.Expr, error) {
	if !s.clause.windows {
		return nil, fault.Invalidf("a window function cannot stand in %s", s.clause.name)
	}
	s = s.in(clause{name: "a window function", aggregates: true, prefersGroups: s.clause.prefersGroups})
	args := arguments(&ast.FunctionExpression{Catalog: e.Catalog, Schema: e.Schema, Arguments: e.Arguments})
	m, err := s.measure(measureCall{e.FunctionName, args, e.Distinct, e.FilterExpr, e.ArgOrders}, aggregate.BindWindow)
	if err != nil {
		return nil, err
	}
	window := &plan.Window{}
	if window.Partition, err = s.exprs(e.Partitions); err != nil {
		return nil, err
	}
	if window.Order, err = s.sortKeysOf(e.Orders); err != nil {
		return nil, err
	}
	frame, err := s.frame(e, window.Order)
	if err != nil {
		return nil, err
	}
	call := plan.WindowCall{Measure: m, Frame: frame, IgnoreNulls: e.IgnoreNulls}
	if len(s.params) > 0 {
		probe := &plan.Window{Input: plan.OneRow(), Partition: window.Partition, Order: window.Order, Calls: []plan.WindowCall{call}}
		if plan.OuterColumns(probe).Meets(plan.SetOf(s.params...)) {
			return nil, fault.Invalidf("a window function cannot use a lambda's parameter")
		}
	}
	return s.block.addWindow(window, call), nil
}

func (w *windows) addWindow(window *plan.Window, call plan.WindowCall) *plan.Column {
	order, keys := flattenKeys(window.Order)
	window = w.windowNodes.Intern(func() *plan.Window {
		w.windowList = append(w.windowList, window)
		return window
	}, order, append(keys, window.Partition...)...)
	label, parts := flattenMeasure(call.Measure)
	f := call.Frame
	label = fmt.Sprintf("%s %p %v", label, window, []any{f.Unit, f.Start.Kind, f.End.Kind, f.Exclude, call.IgnoreNulls})
	return w.windowColumns.Intern(func() *plan.Column {
		window.Calls = append(window.Calls, call)
		return call.Column
	}, label, append(parts, f.Start.Value, f.End.Value)...)
}

// frame binds a window's frame. It may widen the type of the order key.
func (s scope) frame(e *ast.WindowExpression, order []plan.SortKey) (frame plan.Frame, err error) {
	frame = plan.Frame{Unit: frameUnits[syntax.FrameUnit(e)], Exclude: exclusions[e.ExcludeClause]}
	if frame.Start, err = s.bound(e.FrameStart, e.StartExpr, frame.Unit, order); err != nil {
		return frame, err
	}
	if frame.End, err = s.bound(e.FrameEnd, e.EndExpr, frame.Unit, order); err != nil {
		return frame, err
	}
	if frame.Unit != plan.FrameRange || e.StartExpr == nil && e.EndExpr == nil {
		return frame, nil
	}
	slots := slices.DeleteFunc([]*plan.Expr{&order[0].Expr, &frame.Start.Value, &frame.End.Value}, func(slot *plan.Expr) bool { return *slot == nil })
	common := vector.Null
	for _, slot := range slots {
		if common, err = unionType(common, (*slot).Type()); err != nil {
			return frame, err
		}
	}
	var b builder
	for _, slot := range slots {
		*slot = b.cast(*slot, common)
	}
	return frame, b.err
}

func (s scope) bound(boundary ast.WindowBoundary, tree ast.Expr, unit plan.FrameUnit, order []plan.SortKey) (bound plan.Bound, err error) {
	switch {
	case strings.HasPrefix(string(boundary), "CURRENT_ROW"):
		return plan.Bound{Kind: plan.CurrentRow}, nil
	case tree == nil:
		return plan.Bound{Kind: plan.Unbounded}, nil
	case strings.Contains(string(boundary), "PRECEDING"):
		bound.Kind = plan.Preceding
	default:
		bound.Kind = plan.Following
	}
	if unit != plan.FrameRange {
		bound.Value, err = s.typed(tree, vector.Int64)
		return bound, err
	}
	if len(order) != 1 {
		return bound, fault.Invalidf("a RANGE frame with an offset needs exactly one ORDER BY key")
	}
	offset, err := s.expr(tree)
	if err != nil {
		return bound, err
	}
	if literal, ok := offset.(*plan.Literal); ok && literal.Type().IsNumber() && strings.HasPrefix(literal.Value.String(), "-") {
		return bound, fault.Invalidf("the offset %s of a RANGE frame is negative", literal.Value)
	}
	operator := "+"
	if (bound.Kind == plan.Preceding) != order[0].Descending {
		operator = "-"
	}
	bound.Value, err = function.BindSQL(operator, order[0].Expr, offset)
	return bound, err
}
