// Package producer turns the engine's plan into Substrait. It uses a standard
// form wherever that means exactly the same, and else flightd's extension.
package producer

import (
	"slices"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"
	"github.com/substrait-io/substrait-protobuf/go/substraitpb/extensions"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/internal/vector"
	"flightd/substrait/internal/types"
)

// minorVersion is that of the generated types.
const minorVersion = 85

// writer keeps its first error, and goes on with whatever stands in for the part that failed.
type writer struct {
	out     *pb.Plan
	types   types.Writer
	urns    map[string]uint32
	anchors map[[2]string]uint32
	shared  map[*plan.Shared]*sharing
	// enclosing has the record of each query around a subquery, the outermost first.
	enclosing []record
	err       error
}

// Write returns the plan of a query.
func Write(query *plan.Query) (*pb.Plan, error) {
	w := &writer{
		out:  &pb.Plan{Version: &pb.Version{MinorNumber: minorVersion, Producer: "flightd"}},
		urns: map[string]uint32{}, anchors: map[[2]string]uint32{}, shared: map[*plan.Shared]*sharing{},
	}
	w.types.Declare = w.declareType
	root := &pb.RelRoot{Input: w.relation(query.Relation), Names: types.FieldNames(vector.StructOf(query.Fields()...))}
	w.out.Relations = append(w.out.Relations, &pb.PlanRel{RelType: &pb.PlanRel_Root{Root: root}})
	if w.err != nil {
		return nil, w.err
	}
	return w.out, nil
}

func (w *writer) fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

// declare returns the anchor of a name, and calls describe if it is new.
func (w *writer) declare(urn, name string, describe func(urn, anchor uint32) *extensions.SimpleExtensionDeclaration) uint32 {
	if w.urns[urn] == 0 {
		w.urns[urn] = uint32(len(w.urns) + 1)
		w.out.ExtensionUrns = append(w.out.ExtensionUrns, &extensions.SimpleExtensionURN{ExtensionUrnAnchor: w.urns[urn], Urn: urn})
	}
	key := [2]string{urn, name}
	if w.anchors[key] == 0 {
		w.anchors[key] = uint32(len(w.anchors) + 1)
		w.out.Extensions = append(w.out.Extensions, describe(w.urns[urn], w.anchors[key]))
	}
	return w.anchors[key]
}

func (w *writer) declareType(urn, name string) uint32 {
	return w.declare(urn, name, func(urn, anchor uint32) *extensions.SimpleExtensionDeclaration {
		return &extensions.SimpleExtensionDeclaration{MappingType: &extensions.SimpleExtensionDeclaration_ExtensionType_{
			ExtensionType: &extensions.SimpleExtensionDeclaration_ExtensionType{ExtensionUrnReference: urn, TypeAnchor: anchor, Name: name},
		}}
	})
}

func (w *writer) declareFunction(urn, name string) uint32 {
	return w.declare(urn, name, func(urn, anchor uint32) *extensions.SimpleExtensionDeclaration {
		return &extensions.SimpleExtensionDeclaration{MappingType: &extensions.SimpleExtensionDeclaration_ExtensionFunction_{
			ExtensionFunction: &extensions.SimpleExtensionDeclaration_ExtensionFunction{ExtensionUrnReference: urn, FunctionAnchor: anchor, Name: name},
		}}
	})
}

// pack wraps a message of our extension, and lists its type in the plan.
func (w *writer) pack(message proto.Message) *anypb.Any {
	packed, err := anypb.New(message)
	if err != nil {
		w.fail(fault.Unsupportedf("%s in Substrait: %v", proto.MessageName(message), err))
	}
	if !slices.Contains(w.out.ExpectedTypeUrls, packed.GetTypeUrl()) {
		w.out.ExpectedTypeUrls = append(w.out.ExpectedTypeUrls, packed.GetTypeUrl())
	}
	return packed
}

func (w *writer) enhancement(message proto.Message) *extensions.AdvancedExtension {
	return &extensions.AdvancedExtension{Enhancement: w.pack(message)}
}

// written is a relation, and the column in each of its fields: nil where the
// engine's node has no such column.
type written struct {
	rel     *pb.Rel
	common  *pb.RelCommon // nil for a reference, which has none
	columns []*plan.Column
}

func direct() *pb.RelCommon {
	return &pb.RelCommon{EmitKind: &pb.RelCommon_Direct_{Direct: &pb.RelCommon_Direct{}}}
}

// relation writes exactly the relation's columns, in order.
func (w *writer) relation(r plan.Relation) *pb.Rel { return w.emit(w.node(r.Node), r.Columns).rel }

// emit narrows and reorders a relation's fields.
func (w *writer) emit(r written, columns []*plan.Column) written {
	if slices.Equal(r.columns, columns) {
		return r
	}
	if r.common == nil { // a project must have an expression
		r = w.extend(r, []plan.Assignment{{Expr: plan.True}})
	}
	positions, before := plan.Positions(r.columns), r.common.GetEmit()
	mapping := make([]int32, len(columns))
	for i, column := range columns {
		position, found := positions[column]
		if !found {
			w.fail(fault.Internalf("column %s is not among a relation's", column.Name))
		} else if mapping[i] = int32(position); before != nil {
			mapping[i] = before.GetOutputMapping()[position]
		}
	}
	r.common.EmitKind = &pb.RelCommon_Emit_{Emit: &pb.RelCommon_Emit{OutputMapping: mapping}}
	r.columns = columns
	return r
}

// extend adds computed fields.
func (w *writer) extend(r written, items []plan.Assignment) written {
	if len(items) == 0 {
		return r
	}
	project := &pb.ProjectRel{Common: direct(), Input: r.rel}
	s := w.scope(r.columns)
	for _, item := range items {
		project.Expressions = append(project.Expressions, s.expr(item.Expr))
	}
	return written{&pb.Rel{RelType: &pb.Rel_Project{Project: project}}, project.Common, slices.Concat(r.columns, plan.Assigned(items))}
}

// fieldMaker finds the fields for expressions that our extension's messages
// refer to by position.
type fieldMaker struct {
	positions map[*plan.Column]int
	width     int
	added     []plan.Assignment
}

func fieldsOf(r written) *fieldMaker {
	return &fieldMaker{positions: plan.Positions(r.columns), width: len(r.columns)}
}

func (m *fieldMaker) field(e plan.Expr) int32 {
	if column, ok := e.(*plan.Column); ok {
		if position, found := m.positions[column]; found {
			return int32(position)
		}
	}
	m.added = append(m.added, plan.Assignment{Expr: e})
	return int32(m.width + len(m.added) - 1)
}
