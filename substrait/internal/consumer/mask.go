package consumer

import (
	"slices"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/vector"
	"flightd/substrait/internal/functions"
)

// mask builds the parts of a value that a MaskExpression selects.
type mask struct {
	*binder
	// unwrap replaces a struct of one selected field by the field, and a list of
	// one selected element by the element.
	unwrap bool
}

func (b *binder) maskOf(expression *pb.Expression_MaskExpression) mask {
	return mask{binder: b, unwrap: !expression.GetMaintainSingularStruct()}
}

// projectRead applies a read's projection, whose result is always a record.
func (b *binder) projectRead(source relation, projection *pb.Expression_MaskExpression) (relation, error) {
	if projection.GetSelect() == nil {
		return source, nil
	}
	items := projection.GetSelect().GetStructItems()
	var err error
	source.fields, err = b.maskOf(projection).fields(source.fields, items)
	if err != nil || !slices.ContainsFunc(items, func(item *pb.Expression_MaskExpression_StructItem) bool { return item.GetChild() != nil }) {
		return source, err
	}
	if source.fields, err = each(source.fields, b.finish); err != nil {
		return relation{}, err
	}
	return b.compute(source), nil
}

func (m mask) fields(record []plan.Expr, items []*pb.Expression_MaskExpression_StructItem) ([]plan.Expr, error) {
	return each(items, func(item *pb.Expression_MaskExpression_StructItem) (plan.Expr, error) {
		field, err := fieldAt(record, item.GetField())
		if err != nil {
			return nil, err
		}
		return m.apply(field, item.GetChild())
	})
}

func (m mask) record(record []plan.Expr, selection *pb.Expression_MaskExpression_StructSelect) (plan.Expr, error) {
	fields, err := m.fields(record, selection.GetStructItems())
	switch {
	case err != nil:
		return nil, err
	case m.unwrap && len(fields) == 1:
		return fields[0], nil
	}
	return function.StructOf(make([]string, len(fields)), fields)
}

func (m mask) apply(value plan.Expr, selection *pb.Expression_MaskExpression_Select) (plan.Expr, error) {
	var err error
	switch s := selection.GetType().(type) {
	case *pb.Expression_MaskExpression_Select_Struct:
		value, err = m.structure(value, s.Struct)
	case *pb.Expression_MaskExpression_Select_List:
		value, err = m.list(value, s.List)
	case *pb.Expression_MaskExpression_Select_Map:
		value, err = m.entries(value, s.Map)
	}
	if err != nil {
		return nil, err
	}
	return m.measured(value)
}

func (m mask) structure(value plan.Expr, selection *pb.Expression_MaskExpression_StructSelect) (plan.Expr, error) {
	var names []string
	fields, err := each(selection.GetStructItems(), func(item *pb.Expression_MaskExpression_StructItem) (plan.Expr, error) {
		field, err := m.structField(value, item.GetField())
		if err != nil {
			return nil, err
		}
		names = append(names, value.Type().Fields[item.GetField()].Name)
		return m.apply(field, item.GetChild())
	})
	switch {
	case err != nil:
		return nil, err
	case m.unwrap && len(fields) == 1:
		return fields[0], nil
	}
	narrowed, err := function.StructOf(names, fields)
	if err != nil {
		return nil, err
	}
	return function.Bind(plan.FuncCase, plan.Predicate(plan.FuncIsNull, m.underlying(value)), untypedNull, narrowed)
}

func (m mask) list(value plan.Expr, selection *pb.Expression_MaskExpression_ListSelect) (plan.Expr, error) {
	if err := expectKind(value, vector.KindList); err != nil {
		return nil, err
	}
	items := selection.GetSelection()
	if m.unwrap && len(items) == 1 && items[0].GetItem() != nil {
		element, err := m.listElement(value, items[0].GetItem().GetField())
		if err != nil {
			return nil, err
		}
		return m.apply(element, selection.GetChild())
	}
	var x functions.Composer
	selected := value
	for i, item := range items {
		if item.GetItem() == nil {
			// The specification does not say whether the end is included.
			return nil, fault.Unsupportedf("a list slice in a mask")
		}
		position := listPosition(item.GetItem().GetField())
		if part := x.SQL("list_slice", value, position, position); i == 0 {
			selected = part
		} else {
			selected = x.SQL("||", selected, part)
		}
	}
	if x.Err != nil || selection.GetChild() == nil {
		return selected, x.Err
	}
	return m.everyElement(selected, selection.GetChild())
}

func (m mask) everyElement(list plan.Expr, selection *pb.Expression_MaskExpression_Select) (plan.Expr, error) {
	element := plan.NewColumn("element", list.Type().Element())
	body, err := m.apply(element, selection)
	if err != nil {
		return nil, err
	}
	return function.BindSQL("list_transform", list, &plan.Lambda{Params: []*plan.Column{element}, Body: body})
}

func (m mask) entries(value plan.Expr, selection *pb.Expression_MaskExpression_MapSelect) (plan.Expr, error) {
	if err := expectKind(value, vector.KindMap); err != nil {
		return nil, err
	}
	if selection.GetExpression() != nil {
		return nil, fault.Unsupportedf("map_key_expression in a mask")
	}
	var x functions.Composer
	if selection.GetKey() != nil {
		key := x.Cast(plan.Constant(vector.TextValue(selection.GetKey().GetMapKey())), value.Type().Key())
		entries := x.Kernel(plan.FuncMapEntries, value)
		if x.Err != nil {
			return nil, x.Err
		}
		entry := plan.NewColumn("entry", entries.Type().Element())
		wanted := &plan.Lambda{Params: []*plan.Column{entry}, Body: x.Kernel(plan.FuncEqual, plan.Field(entry, 0), key)}
		value = x.SQL("map_from_entries", x.SQL("list_filter", entries, wanted))
	}
	keys, values := x.Kernel(plan.FuncMapKeys, value), x.Kernel(plan.FuncMapValues, value)
	if x.Err != nil || selection.GetChild() == nil {
		return value, x.Err
	}
	values, err := m.everyElement(values, selection.GetChild())
	if err != nil {
		return nil, err
	}
	return function.BindSQL("map", keys, values)
}
