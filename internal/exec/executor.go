package exec

import (
	"slices"

	"flightd/internal/exec/compute"
	"flightd/internal/exec/pipeline"
	"flightd/internal/fault"
	"flightd/internal/plan"
)

// executor is the state of one run. Only the query's own goroutine uses it.
type executor struct {
	Options
	query  *pipeline.Query
	shared map[*plan.Shared]sharedRows
	loop   *loop // of the innermost recursive step
}

// demand is what a node's consumer wants of it.
type demand struct {
	// columns are exactly the columns of each batch, in order, none twice.
	columns []*plan.Column
	// rows, unless zero, says that only the first so many rows are wanted.
	rows  int64
	hints hints
	// serial asks a sort to emit from one lane, for an aggregate such as list.
	serial bool
}

// run pushes the rows of a node into a sink.
func (e *executor) run(node plan.Node, want demand, sink pipeline.Sink) error {
	if err := e.query.Err(); err != nil {
		return err
	}
	if e.Profile != nil {
		main := e.query.Main()
		meter := e.Profile.meter(node)
		consumer := main.Charge(meter)
		defer main.Charge(consumer)
		sink = &metered{sink, meter, consumer}
	}
	if fused, ok := fuseScan(node); ok {
		return e.scan(fused, want, sink)
	}
	switch node := node.(type) {
	case *plan.Values:
		return e.values(node, want, sink)
	case *plan.Series:
		return e.series(node, want, sink)
	case *plan.Filter:
		return e.filter(node, want, sink)
	case *plan.Project:
		return e.project(node, want, sink)
	case *plan.Limit:
		return e.limit(node, want, sink)
	case *plan.Unnest:
		return e.unnest(node, want, sink)
	case *plan.Union:
		return e.union(node, want, sink)
	case *plan.Join:
		return e.join(node, want, sink)
	case *plan.Aggregate:
		return e.aggregate(node, want, sink)
	case *plan.Sort:
		return e.sort(node, want, sink)
	case *plan.Window:
		return e.window(node, want, sink)
	case *plan.With:
		return e.with(node, want, sink)
	case *plan.Reference:
		return e.reference(node, want, sink)
	case *plan.Recursive:
		return e.recursive(node, want, sink)
	case *arrival:
		return e.arrival(node, want, sink)
	}
	return fault.Unsupportedf("running a %T", node)
}

// evaluate pushes a column for each expression over the rows of a node. It
// takes the hints of want, and works out the columns itself.
func (e *executor) evaluate(node plan.Node, exprs []plan.Expr, want demand, sink pipeline.Sink) error {
	columns := make([]*plan.Column, 0, len(exprs))
	for _, expr := range exprs {
		if column, ok := expr.(*plan.Column); ok {
			columns = append(columns, column)
		}
	}
	if want.columns = plan.Unique(columns); len(want.columns) == len(exprs) {
		return e.run(node, want, sink)
	}
	projection := e.loop.compiled(compiledKey{above: node}, func() compiled {
		inputs := compute.With(want.columns, exprs...)
		return compiled{inputs, compute.NewScope(e.Env, inputs).Project(e.query, exprs)}
	})
	want.columns = projection.inputs
	return e.run(node, want, projection.stage(sink))
}

// fill pushes exactly the columns of a relation.
func (e *executor) fill(relation plan.Relation, sink pipeline.Sink) error {
	return e.evaluate(relation.Node, plan.AsExprs(relation.Columns), demand{}, sink)
}

// arranged returns a sink that takes batches of the given columns, and passes
// on the wanted ones.
func (e *executor) arranged(columns []*plan.Column, want demand, sink pipeline.Sink) pipeline.Sink {
	if slices.Equal(columns, want.columns) {
		return sink
	}
	return compute.NewScope(e.Env, columns).Project(e.query, plan.AsExprs(want.columns))(sink)
}

func (e *executor) filter(node *plan.Filter, want demand, sink pipeline.Sink) error {
	filter := e.loop.compiled(compiledKey{filter: node}, func() compiled {
		inputs := compute.With(want.columns, node.Condition)
		return compiled{inputs, compute.NewScope(e.Env, inputs).Filter(e.query, node.Condition, len(want.columns))}
	})
	return e.run(node.Input, demand{columns: filter.inputs, hints: want.hints.indirect(), serial: want.serial}, filter.stage(sink))
}

func (e *executor) project(node *plan.Project, want demand, sink pipeline.Sink) error {
	definitions := definitionsOf(node.Items)
	exprs := make([]plan.Expr, len(want.columns))
	for i, column := range want.columns {
		exprs[i] = definitions[column]
	}
	want.hints = want.hints.through(func(column *plan.Column) plan.Expr { return definitions[column] })
	return e.evaluate(node.Input, exprs, want, sink)
}

func (e *executor) union(node *plan.Union, want demand, sink pipeline.Sink) error {
	positions := plan.Positions(node.Columns)
	for _, branch := range node.Branches {
		inBranch := func(column *plan.Column) plan.Expr { return branch.Columns[positions[column]] }
		exprs, input := make([]plan.Expr, len(want.columns)), want
		for i, column := range want.columns {
			exprs[i] = inBranch(column)
		}
		input.hints = want.hints.through(inBranch)
		if err := e.evaluate(branch.Node, exprs, input, sink); err != nil {
			return err
		}
	}
	return nil
}

func definitionsOf(items []plan.Assignment) map[*plan.Column]plan.Expr {
	definitions := make(map[*plan.Column]plan.Expr, len(items))
	for _, item := range items {
		definitions[item.Column] = item.Expr
	}
	return definitions
}

// except returns the columns that are not among the others.
func except(columns []*plan.Column, others ...*plan.Column) []*plan.Column {
	unwanted := plan.SetOf(others...)
	return slices.DeleteFunc(slices.Clone(columns), func(column *plan.Column) bool { return unwanted[column] })
}
