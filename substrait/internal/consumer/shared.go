package consumer

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"
	"google.golang.org/protobuf/types/known/anypb"

	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/internal/vector"
	"flightd/substrait/internal/flightdpb"
	"flightd/substrait/internal/functions"
	"flightd/substrait/internal/wire"
)

// reference reads one of the plan's other relations, which is computed once.
// One that has outer references is bound anew wherever it is used.
func (b *binder) reference(ordinal int32) (relation, error) {
	with, started := b.shared[ordinal]
	switch {
	case with != nil:
		return workTable{with.Shared, with.Definition.Columns}.read(), nil
	case started:
		return relation{}, fault.Invalidf("relation %d refers to itself", ordinal)
	case ordinal < 0 || int(ordinal) >= len(b.source.GetRelations()):
		return relation{}, fault.Invalidf("a reference is to relation %d, of %d", ordinal, len(b.source.GetRelations()))
	case len(b.place) > wire.MaxDepth:
		return relation{}, fault.Errorf(fault.Exhausted, "references nest relations more than %d deep", wire.MaxDepth)
	}
	target, outside := b.source.GetRelations()[ordinal], b.workTables
	b.shared[ordinal], b.workTables = nil, nil
	definition, err := b.rel(cmp.Or(target.GetRel(), target.GetRoot().GetInput()))
	delete(b.shared, ordinal)
	b.workTables = outside
	if err != nil || len(b.enclosing) > 0 && len(plan.OuterColumns(definition.node)) > 0 {
		return definition, err
	}
	with = &plan.With{Shared: &plan.Shared{Name: "subtree" + strconv.Itoa(int(ordinal))}, Definition: definition.materialize()}
	b.shared[ordinal], b.withs = with, append(b.withs, with)
	return b.reference(ordinal)
}

// workTable is rows that a With or a Recursive shares.
type workTable struct {
	shared  *plan.Shared
	columns []*plan.Column
}

func (t workTable) read() relation {
	reference := &plan.Reference{Shared: t.shared, Columns: plan.FreshColumns(t.columns)}
	return relation{node: reference, fields: plan.AsExprs(reference.Columns)}
}

func unknownDetail(detail *anypb.Any) error {
	return fault.Unsupportedf("the extension relation or table %q", detail.GetTypeUrl())
}

func (b *binder) extensionTable(detail *anypb.Any) (relation, error) {
	series, work := &flightdpb.Series{}, &flightdpb.WorkTable{}
	switch {
	case wire.Holds(detail, series):
		if err := wire.Unpack(detail, series); err != nil {
			return relation{}, err
		}
		return seriesOf(series)
	case wire.Holds(detail, work):
		if err := wire.Unpack(detail, work); err != nil {
			return relation{}, err
		}
		if table, found := b.workTables[work.GetId()]; found {
			return table.read(), nil
		}
		return relation{}, fault.Invalidf("nothing around work table %d defines it", work.GetId())
	}
	return relation{}, unknownDetail(detail)
}

func seriesOf(series *flightdpb.Series) (relation, error) {
	last, _ := vector.Mul64(max(series.GetCount(), 1)-1, series.GetStep()).Add(vector.Int128From(series.GetStart()))
	if _, fits := last.Int64(); !fits || series.GetCount() < 0 {
		return relation{}, fault.Invalidf("the series {%v} is out of range", series)
	}
	node := &plan.Series{Column: plan.NewColumn("series", vector.Int64), Start: series.GetStart(), Step: series.GetStep(), Count: series.GetCount()}
	return relation{node: node, fields: []plan.Expr{node.Column}}, nil
}

// extensionMulti binds a With or a Recursive.
func (b *binder) extensionMulti(op *pb.ExtensionMultiRel) (relation, error) {
	with, recursive := &flightdpb.With{}, &flightdpb.Recursive{}
	isRecursive := wire.Holds(op.GetDetail(), recursive)
	var err error
	switch {
	case isRecursive:
		err = wire.Unpack(op.GetDetail(), recursive)
	case wire.Holds(op.GetDetail(), with):
		err = wire.Unpack(op.GetDetail(), with)
	default:
		err = unknownDetail(op.GetDetail())
	}
	if err != nil {
		return relation{}, err
	}
	if len(op.GetInputs()) != 2 {
		return relation{}, fault.Invalidf("%s has %d inputs, not 2", op.GetDetail().MessageName(), len(op.GetInputs()))
	}
	first, err := b.rel(op.GetInputs()[0])
	if err != nil {
		return relation{}, err
	}
	id, rows := max(with.GetId(), recursive.GetId()), first.materialize()
	table := workTable{&plan.Shared{Name: "work" + strconv.Itoa(int(id))}, rows.Columns}
	second, err := b.relWith(op.GetInputs()[1], id, table)
	if err != nil {
		return relation{}, err
	}
	if isRecursive {
		return recursion(&plan.Recursive{Shared: table.shared, Anchor: rows, Distinct: recursive.GetDistinct()}, second)
	}
	second.node = &plan.With{Shared: table.shared, Definition: rows, Body: second.node}
	return second, nil
}

// relWith binds a relation that can read one more work table.
func (b *binder) relWith(rel *pb.Rel, id uint32, table workTable) (relation, error) {
	outside := b.workTables
	defer func() { b.workTables = outside }()
	b.workTables = map[uint32]workTable{}
	maps.Copy(b.workTables, outside)
	b.workTables[id] = table
	return b.rel(rel)
}

func recursion(node *plan.Recursive, step relation) (relation, error) {
	node.Columns = plan.FreshColumns(node.Anchor.Columns)
	if len(step.fields) != len(node.Columns) {
		return relation{}, misfitf("a recursion starts with %d fields, and goes on with %d", len(node.Columns), len(step.fields))
	}
	step.fields = slices.Clone(step.fields)
	for i, column := range node.Columns {
		var err error
		if step.fields[i], err = functions.Convert(step.fields[i], column.Type()); err != nil {
			return relation{}, err
		}
	}
	node.Step = step.materialize()
	return relation{node: node, fields: plan.AsExprs(node.Columns)}, nil
}

func (b *binder) unnest(op *pb.ExtensionSingleRel) (relation, error) {
	detail := &flightdpb.Unnest{}
	if !wire.Holds(op.GetDetail(), detail) {
		return relation{}, unknownDetail(op.GetDetail())
	}
	if err := wire.Unpack(op.GetDetail(), detail); err != nil {
		return relation{}, err
	}
	input, err := b.rel(op.GetInput())
	if err != nil {
		return relation{}, err
	}
	lists, err := pick(input.fields, detail.GetListFields())
	if err != nil || len(lists) == 0 {
		return relation{}, cmp.Or(err, fault.Invalidf("an unnest has no list"))
	}
	node := &plan.Unnest{Input: input.node, Outer: detail.GetOuter()}
	fields := slices.Clone(input.fields)
	for _, list := range lists {
		if err := expectKind(list, vector.KindList); err != nil {
			return relation{}, err
		}
		element := plan.NewColumn("element", list.Type().Element())
		node.Lists, fields = append(node.Lists, plan.Assignment{Column: element, Expr: list}), append(fields, element)
	}
	if detail.GetOrdinal() {
		node.Ordinal = plan.NewColumn("ordinal", vector.Int64)
		fields = append(fields, node.Ordinal)
	}
	return relation{node: node, fields: fields}, nil
}
