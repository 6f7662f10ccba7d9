package consumer

import (
	"math"
	"slices"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/vector"
	"flightd/substrait/internal/versionspb"
)

// unary is a relation with one input.
type unary interface {
	operator
	GetInput() *pb.Rel
}

// input binds a relation's input, and returns the scope of its own expressions.
func (b *binder) input(op unary) (relation, *scope, error) {
	input, err := b.rel(op.GetInput())
	return input, b.scopeOf(op, input), err
}

func (b *binder) filter(op *pb.FilterRel) (relation, error) {
	input, s, err := b.input(op)
	if err != nil {
		return relation{}, err
	}
	condition, err := s.condition(op.GetCondition())
	if err != nil {
		return relation{}, err
	}
	input.node = plan.Where(input.node, condition)
	return input, nil
}

func (b *binder) project(op *pb.ProjectRel) (relation, error) {
	if b.reading.expressionsOnly && op.GetCommon().GetEmit() != nil {
		return relation{}, errOtherReading
	}
	input, s, err := b.input(op)
	if err != nil {
		return relation{}, err
	}
	s.windows = &windows{top: input.node}
	values, err := s.values(op.GetExpressions())
	if err != nil {
		return relation{}, err
	}
	if !b.reading.expressionsOnly {
		values = slices.Concat(input.fields, values)
	}
	return b.compute(relation{node: s.windows.top, fields: values}), b.spend(len(values))
}

// compute projects a relation whose fields are any expressions over its node.
// The casts of base_schema stay put off.
func (b *binder) compute(r relation) relation {
	available := plan.SetOf(r.node.Outputs()...)
	project := &plan.Project{Input: r.node}
	fields := make([]plan.Expr, len(r.fields))
	kept := plan.ColumnSet{}
	for i, field := range r.fields {
		column, isColumn := b.underlying(field).(*plan.Column)
		switch {
		case !isColumn || !available[column]:
			item := plan.Assign(nameOf(field, i), field)
			project.Items, field = append(project.Items, item), item.Column
		case !kept[column]:
			kept[column] = true
			project.Items = append(project.Items, plan.Keep(column)...)
		}
		fields[i] = field
	}
	return relation{node: project, fields: fields}
}

func (b *binder) sort(op *pb.SortRel) (relation, error) {
	input, s, err := b.input(op)
	if err != nil {
		return relation{}, err
	}
	keys, err := s.sortKeys(op.GetSorts())
	if len(keys) > 0 {
		input.node = &plan.Sort{Input: input.node, Keys: keys}
	}
	return input, err
}

var directions = map[pb.SortField_SortDirection]vector.Direction{
	pb.SortField_SORT_DIRECTION_ASC_NULLS_FIRST:  {NullsFirst: true},
	pb.SortField_SORT_DIRECTION_ASC_NULLS_LAST:   {},
	pb.SortField_SORT_DIRECTION_DESC_NULLS_FIRST: {Descending: true, NullsFirst: true},
	pb.SortField_SORT_DIRECTION_DESC_NULLS_LAST:  {Descending: true},
	pb.SortField_SORT_DIRECTION_CLUSTERED:        {},
}

func (s *scope) sortKeys(sorts []*pb.SortField) ([]plan.SortKey, error) {
	var keys []plan.SortKey
	for _, sort := range sorts {
		if _, custom := sort.GetSortKind().(*pb.SortField_ComparisonFunctionReference); custom {
			return nil, fault.Unsupportedf("sorting by a comparison function")
		}
		direction, known := directions[sort.GetDirection()]
		if !known {
			return nil, fault.Invalidf("a sort field has no direction")
		}
		e, err := s.value(sort.GetExpr())
		if err != nil {
			return nil, err
		}
		keys = append(keys, plan.SortKey{Expr: e, Direction: direction})
	}
	return keys, nil
}

//nolint:staticcheck // most plans still use the deprecated offset and count
func (b *binder) fetch(op *pb.FetchRel) (relation, error) {
	input, err := b.rel(op.GetInput())
	if err != nil {
		return relation{}, err
	}
	limit := &plan.Limit{Input: input.node, Offset: op.GetOffset(), Count: plan.NoLimit}
	if _, given := op.GetCountMode().(*pb.FetchRel_Count); given || op.GetCountMode() == nil && b.missingCountIsZero() {
		limit.Count = op.GetCount()
	}
	if limit.Offset < 0 || limit.Count < plan.NoLimit {
		return relation{}, fault.Invalidf("a fetch has offset %d and count %d", limit.Offset, limit.Count)
	}
	input.node = limit
	return input, b.limitBy(limit, op.GetOffsetExpr(), op.GetCountExpr())
}

// limitBy sets a limit's numbers from expressions, unless they are nil or NULL.
func (b *binder) limitBy(limit *plan.Limit, offset, count *pb.Expression) error {
	for _, part := range []struct {
		name string
		from *pb.Expression
		into *int64
	}{{"offset", offset, &limit.Offset}, {"count", count, &limit.Count}} {
		if part.from == nil {
			continue
		}
		e, err := (&scope{binder: b}).value(part.from)
		if err != nil {
			return err
		}
		if hasParameter(e) && b.Catalog != nil {
			continue // the plan is only being described
		}
		value, err := b.constant(e, vector.Int64)
		switch {
		case err != nil:
			return err
		case value.Null:
		case value.Int < 0:
			return fault.Invalidf("a fetch has the negative %s %d", part.name, value.Int)
		default:
			*part.into = value.Int
		}
	}
	return nil
}

func (b *binder) topN(op *versionspb.TopNRel) (relation, error) {
	input, s, err := b.input(op)
	if err != nil {
		return relation{}, err
	}
	sort := &plan.Sort{Input: input.node}
	if sort.Keys, err = s.sortKeys(op.GetSorts()); err != nil {
		return relation{}, err
	}
	if len(sort.Keys) == 0 {
		return relation{}, fault.Invalidf("a top-N has no sort field")
	}
	limit := &plan.Limit{Input: sort, Count: plan.NoLimit}
	if err := b.limitBy(limit, op.GetOffset(), op.GetCount()); err != nil {
		return relation{}, err
	}
	if op.GetMode() == versionspb.TopNRel_FETCH_MODE_WITH_TIES && limit.Count > 0 {
		if slices.ContainsFunc(sort.Keys, func(key plan.SortKey) bool { return mustBeUnique(key.Expr) }) {
			return relation{}, fault.Unsupportedf("a top-N with ties that sorts by a subquery or a volatile function")
		}
		keepTies(sort, limit)
	}
	input.node = limit
	return input, nil
}

// keepTies replaces a limit's count with a filter on the rank.
func keepTies(sort *plan.Sort, limit *plan.Limit) {
	rank := plan.NewColumn("rank", vector.Int64)
	ranked := &plan.Window{Input: sort.Input, Order: slices.Clone(sort.Keys), Calls: []plan.WindowCall{{Measure: plan.Measure{Column: rank, Name: "rank"}}}}
	last := vector.IntValue(vector.Int64, limit.Offset+min(limit.Count, math.MaxInt64-limit.Offset))
	sort.Input = plan.Where(ranked, plan.Predicate(plan.FuncLessEqual, rank, plan.Constant(last)))
	limit.Count = plan.NoLimit
}

// exchange passes on rows that would each go to exactly one partition.
func (b *binder) exchange(op *pb.ExchangeRel) (relation, error) {
	if op.GetBroadcast() != nil || op.GetMultiTarget() != nil || len(op.GetTargets()) > 0 {
		return relation{}, fault.Unsupportedf("an exchange that repeats rows or has targets")
	}
	return b.rel(op.GetInput())
}

// expand pairs each row with the number of each duplicate, which then picks the
// value of every switching field.
func (b *binder) expand(op *pb.ExpandRel) (relation, error) {
	input, s, err := b.input(op)
	if err != nil {
		return relation{}, err
	}
	index := plan.NewColumn("duplicate", vector.Int32)
	numbers := &plan.Values{Columns: []*plan.Column{index}, Rows: [][]plan.Expr{{int32Literal(0)}}}
	var fields []plan.Expr
	for _, field := range op.GetFields() {
		var value plan.Expr
		if switching := field.GetSwitchingField(); switching != nil {
			value, err = s.switching(switching.GetDuplicates(), index)
			for n := len(numbers.Rows); n < len(switching.GetDuplicates()); n++ {
				numbers.Rows = append(numbers.Rows, []plan.Expr{int32Literal(n)})
			}
		} else {
			value, err = s.value(field.GetConsistentField())
		}
		if err != nil {
			return relation{}, err
		}
		fields = append(fields, value)
	}
	fields = append(append(fields, input.fields[min(len(fields), len(input.fields)):]...), index)
	return b.compute(relation{node: &plan.Join{Left: input.node, Right: numbers, Condition: plan.True}, fields: fields}), nil
}

func (s *scope) switching(duplicates []*pb.Expression, index *plan.Column) (plan.Expr, error) {
	values, err := s.values(duplicates)
	if err != nil {
		return nil, err
	}
	var args []plan.Expr
	for i, value := range values {
		args = append(args, plan.Predicate(plan.FuncEqual, index, int32Literal(i)), value)
	}
	return function.Bind(plan.FuncCase, append(args, untypedNull)...)
}

var untypedNull = plan.Constant(vector.NullValue(vector.Null))

func int32Literal(n int) plan.Expr { return plan.Constant(vector.IntValue(vector.Int32, int64(n))) }
