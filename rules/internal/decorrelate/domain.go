package decorrelate

import (
	"slices"

	"flightd/internal/plan"
	"flightd/internal/vector"
	"flightd/rules/internal/facts"
)

// joinWithDomain is the general way, after Neumann and Kemper's "Unnesting
// Arbitrary Queries". The domain is the distinct values that the right input
// takes from the left. It is joined to the right input below the correlation,
// and each node above carries it along and treats each of its rows apart.
//
// The left input becomes the result's definition. The caller has the join read it.
func joinWithDomain(join *plan.Join) plan.Node {
	projectOuterPaths(join)
	columns := facts.Outputs(join.Left)
	with := &plan.With{
		Shared:     &plan.Shared{Name: "outer"},
		Definition: plan.Relation{Node: join.Left, Columns: columns},
		Body:       join,
	}
	d := domain{
		shared: with.Shared, left: columns, outer: correlation(join.Left, join.Right),
		correlated: map[plan.Node]bool{}, widened: map[*plan.Shared]bool{},
	}
	d.findCorrelated(join.Right, plan.SetOf(d.outer...))
	var carried []*plan.Column
	join.Right, carried = d.push(join.Right)
	join.Condition = plan.And(sameValues(d.outer, carried), join.Condition)
	return with
}

// projectOuterPaths has the left input compute each path that the right takes
// into its columns, so that the domain holds one value and not a whole map.
func projectOuterPaths(join *plan.Join) {
	left := facts.OutputSet(join.Left)
	var items []plan.Assignment
	var numbers facts.Numbering
	columns := map[int]*plan.Column{}
	var replace func(plan.Expr) plan.Expr
	replace = func(e plan.Expr) plan.Expr {
		column, path, ok := plan.PathOf(e)
		if !ok || len(path) == 0 || !left[column] {
			return plan.MapParts(e, replace)
		}
		number := numbers.Of(e)
		if columns[number] == nil {
			item := plan.Assign(column.Name+path.String(), e)
			columns[number], items = item.Column, append(items, item)
		}
		return columns[number]
	}
	plan.RewriteExprs(join.Right, replace)
	if len(items) > 0 {
		join.Left = plan.Extend(join.Left, items...)
	}
}

type domain struct {
	shared *plan.Shared
	// left is the columns of the shared left input, and outer those in the domain.
	left, outer []*plan.Column
	correlated  map[plan.Node]bool
	// widened is the shared relations that carry the domain.
	widened map[*plan.Shared]bool
}

func (d *domain) findCorrelated(n plan.Node, outer plan.ColumnSet) bool {
	found := puller{outer}.hasCorrelated(n)
	switch n := n.(type) {
	case *plan.Reference:
		found = d.widened[n.Shared]
	case *plan.With:
		d.widened[n.Shared] = d.findCorrelated(n.Definition.Node, outer)
		found = d.findCorrelated(n.Body, outer) || d.widened[n.Shared]
		d.correlated[n] = found
		return found
	case *plan.Recursive:
		if d.findCorrelated(n.Anchor.Node, outer) || d.findCorrelated(n.Step.Node, outer) {
			d.widened[n.Shared] = true
		}
	}
	for _, input := range n.Inputs() {
		found = d.findCorrelated(*input, outer) || found
	}
	d.correlated[n] = found
	return found
}

// read returns a new relation of the domain's rows.
func (d *domain) read() (plan.Node, []*plan.Column) {
	reference := &plan.Reference{Shared: d.shared, Columns: plan.FreshColumns(d.left)}
	positions := plan.Positions(d.left)
	columns := make([]*plan.Column, len(d.outer))
	for i, column := range d.outer {
		columns[i] = reference.Columns[positions[column]]
	}
	return plan.Distinct(reference, columns), columns
}

// bind has n's own expressions use the carried columns for the outer ones.
func (d *domain) bind(n plan.Node, carried []*plan.Column) {
	renaming := facts.Renaming(d.outer, carried)
	for _, e := range n.Exprs() {
		*e = plan.Substitute(*e, renaming)
	}
}

// push returns n's rows for every row of the domain, and the columns that
// carry the domain's values.
func (d *domain) push(n plan.Node) (_ plan.Node, carried []*plan.Column) {
	if !d.correlated[n] {
		values, carried := d.read()
		return &plan.Join{Left: n, Right: values, Condition: plan.True}, carried
	}
	switch n := n.(type) {
	case *plan.Join:
		return d.pushIntoJoin(n)
	case *plan.Values:
		expanded := valuesAsUnion(n)
		d.findCorrelated(expanded, plan.SetOf(d.outer...))
		return d.push(expanded)
	case *plan.Union:
		return n, d.pushIntoRelations(n, &n.Columns)
	case *plan.Recursive:
		return n, d.pushIntoRelations(n, &n.Columns)
	case *plan.Reference:
		return n, d.addColumns(&n.Columns)
	case *plan.With:
		if d.widened[n.Shared] {
			d.pushIntoRelation(&n.Definition)
		}
		n.Body, carried = d.push(n.Body)
		return n, carried
	}
	input := n.Inputs()[0]
	*input, carried = d.push(*input)
	d.bind(n, carried)
	switch n := n.(type) {
	case *plan.Project:
		n.Items = append(n.Items, plan.Keep(carried...)...)
	case *plan.Window:
		n.Partition = append(plan.AsExprs(carried), n.Partition...)
	case *plan.Limit:
		return limitEach(n, plan.AsExprs(carried)), carried
	case *plan.Aggregate:
		return d.group(n, carried)
	}
	return n, carried
}

func (d *domain) pushIntoRelation(relation *plan.Relation) {
	var carried []*plan.Column
	relation.Node, carried = d.push(relation.Node)
	relation.Columns = slices.Concat(relation.Columns, carried)
}

func (d *domain) pushIntoRelations(n plan.Node, columns *[]*plan.Column) []*plan.Column {
	for _, relation := range plan.Relations(n) {
		d.pushIntoRelation(relation)
	}
	return d.addColumns(columns)
}

func (d *domain) addColumns(columns *[]*plan.Column) []*plan.Column {
	carried := plan.FreshColumns(d.outer)
	*columns = slices.Concat(*columns, carried)
	return carried
}

func (d *domain) pushIntoJoin(join *plan.Join) (plan.Node, []*plan.Column) {
	// An input needs the domain if it is correlated, or if its rows are output
	// without a partner.
	needsRight := d.correlated[join.Right] || join.Kind == plan.RightJoin || join.Kind == plan.FullJoin
	needsLeft := d.correlated[join.Left] || !needsRight || join.AsOf != nil ||
		join.Kind != plan.InnerJoin && join.Kind != plan.RightJoin
	var left, right []*plan.Column
	if needsLeft {
		join.Left, left = d.push(join.Left)
	}
	if needsRight {
		join.Right, right = d.push(join.Right)
	}
	carried := left
	if !needsLeft || join.Kind == plan.RightJoin {
		carried = right
	}
	d.bind(join, carried)
	if needsLeft && needsRight {
		join.Condition = plan.And(sameValues(left, right), join.Condition)
	}
	if join.Kind != plan.FullJoin {
		return join, carried
	}
	either := coalesced(plan.FreshColumns(left), left, right)
	return plan.Extend(join, either...), plan.Assigned(either)
}

func sameValues(left, right []*plan.Column) plan.Expr {
	conditions := make([]plan.Expr, len(left))
	for i := range left {
		conditions[i] = plan.Predicate(plan.FuncNotDistinct, left[i], right[i])
	}
	return plan.And(conditions...)
}

func coalesced(columns, left, right []*plan.Column) []plan.Assignment {
	items := make([]plan.Assignment, len(columns))
	for i, column := range columns {
		items[i] = plan.Assignment{Column: column, Expr: coalesce(left[i], right[i])}
	}
	return items
}

// group adds the domain to an aggregate's keys. A grand total has a row even
// where it has no input, so those rows are joined back in.
func (d *domain) group(aggregate *plan.Aggregate, carried []*plan.Column) (plan.Node, []*plan.Column) {
	own := plan.Assigned(aggregate.Keys)
	keys := plan.FreshColumns(carried)
	var positions []int
	for i, column := range carried {
		positions = append(positions, len(aggregate.Keys))
		aggregate.Keys = append(aggregate.Keys, plan.Assignment{Column: keys[i], Expr: column})
	}
	var totals [][]plan.Expr
	for i, set := range aggregate.Sets {
		if len(set) == 0 {
			totals = append(totals, []plan.Expr{plan.Constant(vector.IntValue(vector.Int32, int64(i)))})
		}
		aggregate.Sets[i] = slices.Concat(set, positions)
	}
	switch {
	case len(totals) > 0:
		return d.addTotalsOfSets(aggregate, own, keys, totals)
	case len(own) == 0 && aggregate.Sets == nil:
		values, carried := d.read()
		measures := defaultMeasures(aggregate)
		join := &plan.Join{Kind: plan.LeftJoin, Left: values, Right: aggregate, Condition: sameValues(carried, keys)}
		return &plan.Project{Input: join, Items: append(measures, plan.Keep(carried...)...)}, carried
	}
	return aggregate, keys
}

// addTotalsOfSets supplies the rows of the empty grouping sets, whose positions
// are totals, for the domain's rows that have no input.
func (d *domain) addTotalsOfSets(aggregate *plan.Aggregate, own, keys []*plan.Column, totals [][]plan.Expr) (plan.Node, []*plan.Column) {
	setIndex := aggregate.SetIndex
	if setIndex == nil {
		setIndex = plan.NewColumn("set", vector.Int32)
	}
	aggregate.SetIndex = setIndex.Fresh()
	values, expected := d.read()
	sets := &plan.Values{Columns: []*plan.Column{setIndex.Fresh()}, Rows: totals}
	expected, keys = slices.Concat(expected, sets.Columns), append(keys, aggregate.SetIndex)
	measures := defaultMeasures(aggregate)
	join := &plan.Join{
		Kind: plan.FullJoin, Condition: sameValues(expected, keys),
		Left: &plan.Join{Left: values, Right: sets, Condition: plan.True}, Right: aggregate,
	}
	carried := plan.FreshColumns(d.outer)
	either := coalesced(append(slices.Clip(carried), setIndex), expected, keys)
	return &plan.Project{Input: join, Items: slices.Concat(plan.Keep(own...), measures, either)}, carried
}
