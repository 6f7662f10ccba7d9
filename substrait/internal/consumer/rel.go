package consumer

import (
	"slices"
	"strconv"
	"strings"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"
	"github.com/substrait-io/substrait-protobuf/go/substraitpb/extensions"
	"google.golang.org/protobuf/proto"

	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/substrait/internal/versionspb"
	"flightd/substrait/internal/wire"
)

// relation is a bound Rel. Each field is a column of the node, or a cast of one
// that base_schema asks for and nothing has needed yet.
type relation struct {
	node   plan.Node
	fields []plan.Expr
	anchor uint32 // zero if it has none
}

func relationOf(r plan.Relation) relation {
	return relation{node: r.Node, fields: plan.AsExprs(r.Columns)}
}

// materialize makes each field a column, with a projection if that takes one.
func (r relation) materialize() plan.Relation {
	project := &plan.Project{Input: r.node}
	columns := make([]*plan.Column, len(r.fields))
	made, computed := map[plan.Expr]*plan.Column{}, false
	for i, field := range r.fields {
		if made[field] == nil {
			column, isColumn := field.(*plan.Column)
			if !isColumn {
				column, computed = plan.NewColumn(nameOf(field, i), field.Type()), true
			}
			made[field] = column
			project.Items = append(project.Items, plan.Assignment{Column: column, Expr: field})
		}
		columns[i] = made[field]
	}
	if !computed {
		return plan.Relation{Node: r.node, Columns: columns}
	}
	return plan.Relation{Node: project, Columns: columns}
}

// nameOf names a computed column, for people who read the plan.
func nameOf(e plan.Expr, position int) string {
	switch e := e.(type) {
	case *plan.Column:
		return e.Name
	case *plan.Call:
		if e.Name == plan.FuncCast {
			return nameOf(e.Args[0], position)
		}
		return e.Name
	}
	return "col" + strconv.Itoa(position)
}

// operator is what the messages of all relations have.
type operator interface {
	proto.Message
	GetCommon() *pb.RelCommon
}

// rel binds a relation, and applies its emit.
func (b *binder) rel(rel *pb.Rel) (relation, error) {
	op, err := operatorOf(rel)
	if err != nil {
		return relation{}, err
	}
	b.place = append(b.place, strings.TrimSuffix(string(proto.MessageName(op).Name()), "Rel"))
	if err := checkExtensions(op); err != nil {
		return relation{}, err
	}
	result, err := b.operator(op)
	if err != nil {
		return relation{}, err
	}
	if result.fields, err = emitted(op, result.fields); err != nil {
		return relation{}, err
	}
	if len(result.fields) > maxFields {
		return relation{}, fault.Errorf(fault.Exhausted, "a relation has more than %d fields", maxFields)
	}
	result = narrow(op, result)
	result.anchor = anchorOf(op)
	b.place = b.place[:len(b.place)-1]
	return result, b.spend(1 + len(result.fields))
}

// reference gives a ReferenceRel the common part that it lacks.
type reference struct{ *pb.ReferenceRel }

func (reference) GetCommon() *pb.RelCommon { return nil }

func operatorOf(rel *pb.Rel) (operator, error) {
	var message proto.Message = rel
	if rel.GetRelType() == nil {
		extras, err := wire.Extras[versionspb.Rel](rel)
		if err != nil {
			return nil, err
		}
		message = extras
	}
	holder := message.ProtoReflect()
	kind := holder.WhichOneof(holder.Descriptor().Oneofs().Get(0))
	if kind == nil {
		return nil, fault.Invalidf("a relation is missing")
	}
	switch op := holder.Get(kind).Message().Interface().(type) {
	case *pb.ReferenceRel:
		return reference{op}, nil
	case *pb.WriteRel, *pb.DdlRel:
	case operator:
		return op, nil
	}
	return nil, fault.Unsupportedf("the %s relation: a plan may only read", kind.Name())
}

func (b *binder) operator(op operator) (relation, error) {
	switch op := op.(type) {
	case *pb.ReadRel:
		return b.read(op)
	case *pb.FilterRel:
		return b.filter(op)
	case *pb.ProjectRel:
		return b.project(op)
	case *pb.SortRel:
		return b.sort(op)
	case *pb.FetchRel:
		return b.fetch(op)
	case *versionspb.TopNRel:
		return b.topN(op)
	case *pb.AggregateRel:
		return b.aggregate(op)
	case *pb.ConsistentPartitionWindowRel:
		return b.window(op)
	case *pb.ExpandRel:
		return b.expand(op)
	case *pb.ExchangeRel:
		return b.exchange(op)
	case *pb.CrossRel:
		return b.join(op, joinSpec{kind: pb.JoinRel_JOIN_TYPE_INNER})
	case *pb.JoinRel:
		return b.logicalJoin(op)
	case *versionspb.LateralJoinRel:
		return b.join(op, joinSpec{kind: op.GetType(), condition: op.GetExpression(), after: op.GetPostJoinFilter(), lateral: true})
	case *pb.NestedLoopJoinRel:
		return b.join(op, joinSpec{kind: logicalKind(op.GetType()), condition: op.GetExpression()})
	case *pb.HashJoinRel:
		return keyedJoin[versionspb.HashJoinRel](b, op, op.GetType())
	case *pb.MergeJoinRel:
		return keyedJoin[versionspb.MergeJoinRel](b, op, op.GetType())
	case *pb.SetRel:
		return b.set(op)
	case reference:
		return b.reference(op.GetSubtreeOrdinal())
	case *pb.ExtensionSingleRel:
		return b.unnest(op)
	case *pb.ExtensionMultiRel:
		return b.extensionMulti(op)
	case *pb.ExtensionLeafRel:
		return relation{}, unknownDetail(op.GetDetail())
	}
	return relation{}, fault.Unsupportedf("the relation %s", proto.MessageName(op))
}

// checkExtensions refuses enhancements, but for those of relations that look
// at their own.
func checkExtensions(op operator) error {
	if err := noEnhancement(op.GetCommon().GetAdvancedExtension()); err != nil {
		return err
	}
	switch op := op.(type) {
	case *pb.ReadRel, *pb.JoinRel, *pb.ConsistentPartitionWindowRel:
	case *pb.ExpandRel:
		extras, err := wire.Extras[versionspb.ExpandRel](op)
		if err != nil {
			return err
		}
		return noEnhancement(extras.GetAdvancedExtension())
	case interface {
		GetAdvancedExtension() *extensions.AdvancedExtension
	}:
		return noEnhancement(op.GetAdvancedExtension())
	}
	return nil
}

func noEnhancement(advanced *extensions.AdvancedExtension) error {
	if enhancement := advanced.GetEnhancement(); enhancement != nil {
		return fault.Unsupportedf("enhancement %q", enhancement.GetTypeUrl())
	}
	return nil
}

// ourEnhancement decodes an enhancement if there is one. It must be of into's type.
func ourEnhancement(advanced *extensions.AdvancedExtension, into proto.Message) (found bool, err error) {
	if !wire.Holds(advanced.GetEnhancement(), into) {
		return false, noEnhancement(advanced)
	}
	return true, wire.Unpack(advanced.GetEnhancement(), into)
}

func anchorOf(op operator) uint32 {
	extras, _ := wire.Extras[versionspb.RelCommon](op.GetCommon()) // a checked varint always decodes
	return extras.GetRelAnchor()
}

func emitted(op operator, fields []plan.Expr) ([]plan.Expr, error) {
	emit := op.GetCommon().GetEmit()
	if emit == nil {
		return fields, nil
	}
	return pick(fields, emit.GetOutputMapping())
}

// pick returns the fields at some positions.
func pick(fields []plan.Expr, positions []int32) ([]plan.Expr, error) {
	return each(positions, func(position int32) (plan.Expr, error) { return fieldAt(fields, position) })
}

func fieldAt(fields []plan.Expr, position int32) (plan.Expr, error) {
	if position < 0 || int(position) >= len(fields) {
		return nil, misfitf("there is no field %d among %d", position, len(fields))
	}
	return fields[position], nil
}

// narrow drops what a read or a project would compute only for its emit to hide.
func narrow(op operator, r relation) relation {
	switch op.(type) {
	case *pb.ReadRel, *pb.ProjectRel:
	default:
		return r
	}
	used := plan.Uses(r.fields...)
	for node := r.node; ; {
		switch n := node.(type) {
		case *plan.Project:
			n.Items = slices.DeleteFunc(n.Items, func(item plan.Assignment) bool { return !used[item.Column] })
		case *plan.Read:
			n.Columns = slices.DeleteFunc(n.Columns, func(c plan.ReadColumn) bool { return !used[c.Column] })
		case *plan.Filter:
			used.AddUses(n.Condition)
			node = n.Input
			continue
		}
		return r
	}
}
