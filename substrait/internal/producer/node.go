package producer

import (
	"slices"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/substrait/internal/flightdpb"
)

// node writes a relation that has the node's columns, and perhaps others.
func (w *writer) node(node plan.Node) written {
	switch n := node.(type) {
	case *plan.Read:
		return w.read(n)
	case *plan.Values:
		return w.values(n)
	case *plan.Series:
		return w.extensionTable(&flightdpb.Series{Start: n.Start, Step: n.Step, Count: n.Count}, n.Outputs())
	case *plan.Filter:
		return w.filter(n)
	case *plan.Project:
		computed := slices.DeleteFunc(slices.Clone(n.Items), func(item plan.Assignment) bool { return item.Expr == plan.Expr(item.Column) })
		return w.emit(w.extend(w.node(n.Input), computed), n.Outputs())
	case *plan.Sort:
		return w.sort(n)
	case *plan.Limit:
		return w.limit(n)
	case *plan.Unnest:
		return w.unnest(n)
	case *plan.Join:
		return w.join(n)
	case *plan.Aggregate:
		return w.aggregate(n)
	case *plan.Window:
		return w.window(n)
	case *plan.Union:
		return w.union(n)
	case *plan.With:
		return w.with(n)
	case *plan.Recursive:
		return w.recursive(n)
	case *plan.Reference:
		return w.reference(n)
	}
	w.fail(fault.Unsupportedf("%T in Substrait", node))
	return written{common: direct(), columns: node.Outputs()}
}

func (w *writer) filter(n *plan.Filter) written {
	input := w.node(n.Input)
	rel := &pb.FilterRel{Common: direct(), Input: input.rel, Condition: w.scope(input.columns).expr(n.Condition)}
	return written{&pb.Rel{RelType: &pb.Rel_Filter{Filter: rel}}, rel.Common, input.columns}
}

func (w *writer) sort(n *plan.Sort) written {
	input := w.node(n.Input)
	if len(n.Keys) == 0 {
		return input
	}
	rel := &pb.SortRel{Common: direct(), Input: input.rel, Sorts: w.scope(input.columns).sorts(n.Keys)}
	return written{&pb.Rel{RelType: &pb.Rel_Sort{Sort: rel}}, rel.Common, input.columns}
}

// limit uses the older, plain numbers, which are all that substrait-go reads.
func (w *writer) limit(n *plan.Limit) written {
	input := w.node(n.Input)
	rel := &pb.FetchRel{Common: direct(), Input: input.rel, OffsetMode: &pb.FetchRel_Offset{Offset: n.Offset}, CountMode: &pb.FetchRel_Count{Count: n.Count}}
	return written{&pb.Rel{RelType: &pb.Rel_Fetch{Fetch: rel}}, rel.Common, input.columns}
}

func (w *writer) unnest(n *plan.Unnest) written {
	input := w.node(n.Input)
	fields := fieldsOf(input)
	detail := &flightdpb.Unnest{Ordinal: n.Ordinal != nil, Outer: n.Outer}
	for _, list := range n.Lists {
		detail.ListFields = append(detail.ListFields, fields.field(list.Expr))
	}
	input = w.extend(input, fields.added)
	columns := slices.Concat(input.columns, plan.Assigned(n.Lists))
	if n.Ordinal != nil {
		columns = append(columns, n.Ordinal)
	}
	rel := &pb.ExtensionSingleRel{Common: direct(), Input: input.rel, Detail: w.pack(detail)}
	return w.emit(written{&pb.Rel{RelType: &pb.Rel_ExtensionSingle{ExtensionSingle: rel}}, rel.Common, columns}, n.Outputs())
}

func (w *writer) union(n *plan.Union) written {
	if len(n.Branches) == 1 {
		only := w.emit(w.node(n.Branches[0].Node), n.Branches[0].Columns)
		only.columns = n.Columns
		return only
	}
	rel := &pb.SetRel{Common: direct(), Op: pb.SetRel_SET_OP_UNION_ALL}
	for _, branch := range n.Branches {
		rel.Inputs = append(rel.Inputs, w.relation(branch))
	}
	return written{&pb.Rel{RelType: &pb.Rel_Set{Set: rel}}, rel.Common, n.Columns}
}

var joinTypes = map[plan.JoinKind]pb.JoinRel_JoinType{
	plan.InnerJoin: pb.JoinRel_JOIN_TYPE_INNER, plan.FullJoin: pb.JoinRel_JOIN_TYPE_OUTER,
	plan.LeftJoin: pb.JoinRel_JOIN_TYPE_LEFT, plan.RightJoin: pb.JoinRel_JOIN_TYPE_RIGHT,
	plan.SemiJoin: pb.JoinRel_JOIN_TYPE_LEFT_SEMI, plan.AntiJoin: pb.JoinRel_JOIN_TYPE_LEFT_ANTI,
	plan.SingleJoin: pb.JoinRel_JOIN_TYPE_LEFT_SINGLE, plan.MarkJoin: pb.JoinRel_JOIN_TYPE_LEFT_MARK,
}

func (w *writer) join(n *plan.Join) written {
	if n.Dependent {
		w.fail(fault.Unsupportedf("a lateral join in Substrait, before the rules have removed it"))
	}
	left, right := w.node(n.Left), w.node(n.Right)
	columns := slices.Concat(left.columns, right.columns)
	if n.Kind == plan.InnerJoin && n.AsOf == nil && len(plan.Conjuncts(n.Condition)) == 0 {
		rel := &pb.CrossRel{Common: direct(), Left: left.rel, Right: right.rel}
		return written{&pb.Rel{RelType: &pb.Rel_Cross{Cross: rel}}, rel.Common, columns}
	}
	rel := &pb.JoinRel{Common: direct(), Left: left.rel, Right: right.rel, Type: joinTypes[n.Kind]}
	rel.Expression = w.scope(columns).expr(joinExpression(n))
	if n.AsOf != nil {
		rel.AdvancedExtension = w.enhancement(&flightdpb.AsOfJoin{})
	}
	if !n.Kind.KeepsRight() {
		columns = left.columns
	}
	if n.Kind == plan.MarkJoin {
		columns = append(slices.Clip(columns), n.Mark)
	}
	return written{&pb.Rel{RelType: &pb.Rel_Join{Join: rel}}, rel.Common, columns}
}

// joinExpression folds a join's Test into its condition. Substrait's mark is NULL
// wherever the expression is, and its anti join lets such rows through.
func joinExpression(n *plan.Join) plan.Expr {
	terms := plan.Conjuncts(n.Condition)
	for i, term := range terms {
		if _, neverNull := plan.AsCall(term, plan.FuncNotDistinct); n.Kind == plan.MarkJoin && !neverNull {
			terms[i] = plan.Predicate(plan.FuncNotDistinct, term, plan.True)
		}
	}
	test := n.Test
	if test != nil && n.Kind == plan.AntiJoin {
		test = plan.Not(plan.Predicate(plan.FuncNotDistinct, test, plan.False))
	}
	return plan.And(append(terms, test, n.AsOf)...)
}
