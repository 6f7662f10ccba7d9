package producer

import (
	"slices"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"
	"google.golang.org/protobuf/proto"

	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/substrait/internal/flightdpb"
)

// sharing says how the references to shared rows are written: as copies of the
// definition, as a work table, or else as a ReferenceRel.
type sharing struct {
	copyOf    *plan.Relation
	workTable uint32
	ordinal   int32
}

// mostCopies bounds how often a definition is written out. Copies are preferred
// because few consumers read a ReferenceRel; substrait-go does not.
const mostCopies = 4

func (w *writer) with(n *plan.With) written {
	shared := &sharing{}
	switch {
	case isRepeatable(n.Definition.Node) && references(n.Body, n.Shared) <= mostCopies && len(w.enclosing) == 0:
		shared.copyOf = &n.Definition
	case w.needsItsPlace(n.Definition.Node):
		return w.pair(n.Shared, n.Definition, plan.Relation{Node: n.Body, Columns: n.Outputs()}, func(id uint32) proto.Message {
			return &flightdpb.With{Id: id}
		})
	default:
		definition := w.relation(n.Definition)
		shared.ordinal = int32(len(w.out.Relations))
		w.out.Relations = append(w.out.Relations, &pb.PlanRel{RelType: &pb.PlanRel_Rel{Rel: definition}})
	}
	w.shared[n.Shared] = shared
	return w.node(n.Body)
}

// walk is plan.Walk that also enters subqueries.
func walk(root plan.Node, visit func(plan.Node)) {
	plan.Walk(root, func(n plan.Node) {
		visit(n)
		for _, e := range n.Exprs() {
			plan.Contains(*e, func(part plan.Expr) bool {
				if subquery, ok := part.(*plan.Subquery); ok {
					walk(subquery.Plan, visit)
				}
				return false
			})
		}
	})
}

func references(root plan.Node, shared *plan.Shared) (count int) {
	walk(root, func(n plan.Node) {
		if reference, ok := n.(*plan.Reference); ok && reference.Shared == shared {
			count++
		}
	})
	return count
}

// isRepeatable reports whether a plan gives the same rows each time, and shares
// nothing itself, so that copies of it stay few.
func isRepeatable(root plan.Node) bool {
	repeatable := true
	walk(root, func(node plan.Node) {
		switch n := node.(type) {
		case *plan.Read, *plan.Values, *plan.Series, *plan.Filter, *plan.Project, *plan.Union, *plan.Unnest:
		case *plan.Join:
			repeatable = repeatable && n.AsOf == nil
		case *plan.Aggregate:
			repeatable = repeatable && !slices.ContainsFunc(n.Measures, dependsOnOrder)
		default:
			repeatable = false
		}
		repeatable = repeatable && !slices.ContainsFunc(node.Exprs(), func(e *plan.Expr) bool { return plan.IsVolatile(*e) })
	})
	return repeatable
}

func dependsOnOrder(m plan.Measure) bool {
	switch m.Name {
	case "count", "min", "max":
		return false
	case "sum", "avg":
		return m.Args[0].Type().IsFloat()
	}
	return true
}

// needsItsPlace reports whether a plan reads something that is defined around it.
func (w *writer) needsItsPlace(root plan.Node) bool {
	needs := len(w.enclosing) > 0
	walk(root, func(n plan.Node) {
		if reference, ok := n.(*plan.Reference); ok && w.shared[reference.Shared] != nil {
			needs = needs || w.shared[reference.Shared].workTable != 0
		}
	})
	return needs
}

func (w *writer) recursive(n *plan.Recursive) written {
	result := w.pair(n.Shared, n.Anchor, n.Step, func(id uint32) proto.Message {
		return &flightdpb.Recursive{Id: id, Distinct: n.Distinct}
	})
	result.columns = n.Columns
	return result
}

// pair writes two relations, of which the second reads a work table.
func (w *writer) pair(shared *plan.Shared, first, second plan.Relation, detail func(id uint32) proto.Message) written {
	rel := &pb.ExtensionMultiRel{Common: direct(), Inputs: []*pb.Rel{w.relation(first)}}
	id := uint32(len(w.shared) + 1)
	w.shared[shared] = &sharing{workTable: id}
	rel.Inputs, rel.Detail = append(rel.Inputs, w.relation(second)), w.pack(detail(id))
	return written{&pb.Rel{RelType: &pb.Rel_ExtensionMulti{ExtensionMulti: rel}}, rel.Common, second.Columns}
}

func (w *writer) reference(n *plan.Reference) written {
	switch shared := w.shared[n.Shared]; {
	case shared == nil:
		w.fail(fault.Internalf("nothing defines %s", n.Shared.Name))
		return written{columns: n.Columns}
	case shared.workTable != 0:
		return w.extensionTable(&flightdpb.WorkTable{Id: shared.workTable}, n.Columns)
	case shared.copyOf != nil:
		copied := w.emit(w.node(shared.copyOf.Node), shared.copyOf.Columns)
		copied.columns = n.Columns
		return copied
	default:
		return written{rel: &pb.Rel{RelType: &pb.Rel_Reference{Reference: &pb.ReferenceRel{SubtreeOrdinal: shared.ordinal}}}, columns: n.Columns}
	}
}
