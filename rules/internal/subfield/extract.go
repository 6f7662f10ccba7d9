package subfield

import (
	"slices"

	"flightd/internal/plan"
	"flightd/rules/internal/facts"
)

// Extract replaces each constant path into a table's column by a new column,
// which a projection directly on the read defines. It leaves the restricted
// columns alone.
func Extract(query *plan.Query, restricted plan.ColumnSet) (changed bool) {
	x := extractor{
		origins:     map[*plan.Column]origin{},
		grouped:     map[*plan.Aggregate][]origin{},
		definitions: map[*plan.Shared][]*plan.Column{},
		references:  map[*plan.Shared][]*plan.Reference{},
		requests:    map[*plan.Column][]plan.Assignment{},
		requested:   map[int]*plan.Column{},
	}
	x.trace(query.Node, restricted, false)
	query.Node = x.rewrite(query.Node)
	return x.changed
}

// origin describes a column that carries a table's nested value, or part of one.
type origin struct {
	column *plan.Column
	// padded is set below an outer join that may replace the column with NULL.
	padded bool
}

// extractor works from the root down. A node asks for a path of a column, and
// the node that defines the column answers, or asks its own input in turn.
type extractor struct {
	origins map[*plan.Column]origin
	// grouped are the keys of each aggregate, which are traced only below it.
	grouped     map[*plan.Aggregate][]origin
	definitions map[*plan.Shared][]*plan.Column
	references  map[*plan.Shared][]*plan.Reference
	// requests are the paths that are wanted of each column.
	requests  map[*plan.Column][]plan.Assignment
	requested map[int]*plan.Column
	numbers   facts.Numbering
	changed   bool
}

// trace finds the columns that come from a read by way of nodes that can carry
// further columns.
func (x *extractor) trace(n plan.Node, restricted plan.ColumnSet, padded bool) {
	for i, input := range n.Inputs() {
		join, isJoin := n.(*plan.Join)
		x.trace(*input, restricted, padded || isJoin && pads(join, i))
		if with, ok := n.(*plan.With); ok {
			x.definitions[with.Shared] = with.Definition.Columns
		}
	}
	found := func(column *plan.Column, comesFromRead bool) {
		if comesFromRead && column.Type().HasParts() {
			x.origins[column] = origin{column, padded}
		}
	}
	switch n := n.(type) {
	case *plan.Read:
		for _, column := range n.Columns {
			found(column.Column, !restricted[column.Column])
		}
	case *plan.Project:
		for _, item := range n.Items {
			if source, _, ok := plan.PathOf(item.Expr); ok && source != item.Column {
				found(item.Column, x.isTraced(source))
			}
		}
	case *plan.Aggregate:
		for _, key := range n.Keys {
			if x.isTraced(key.Column) {
				x.grouped[n] = append(x.grouped[n], x.origins[key.Column])
				delete(x.origins, key.Column)
			}
		}
	case *plan.Union:
		for _, branch := range n.Branches {
			for i, column := range branch.Columns {
				found(n.Columns[i], x.isTraced(column))
			}
		}
	case *plan.Reference:
		for i, column := range x.definitions[n.Shared] {
			found(n.Columns[i], x.isTraced(column))
		}
	}
}

func pads(join *plan.Join, input int) bool {
	if input == 0 {
		return join.Kind == plan.RightJoin || join.Kind == plan.FullJoin
	}
	return join.Kind == plan.LeftJoin || join.Kind == plan.SingleJoin || join.Kind == plan.FullJoin
}

func (x *extractor) isTraced(column *plan.Column) bool {
	_, ok := x.origins[column]
	return ok
}

func (x *extractor) rewrite(n plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.Read:
		return x.answerAtRead(n, nil)
	case *plan.Project:
		x.answerAtProject(n)
		if read, ok := n.Input.(*plan.Read); ok && onlyPaths(n) {
			return x.answerAtRead(read, n)
		}
		x.handDown(n.Items)
	case *plan.Aggregate:
		for _, key := range x.grouped[n] {
			x.origins[key.column] = key
		}
		if n.Sets == nil {
			x.handDown(n.Keys)
		}
	case *plan.Union:
		x.answerAtUnion(n)
	case *plan.Reference:
		x.references[n.Shared] = append(x.references[n.Shared], n)
	case *plan.With:
		n.Body = x.rewrite(n.Body)
		x.answerAtWith(n)
		n.Definition.Node = x.rewrite(n.Definition.Node)
		return n
	}
	for _, e := range n.Exprs() {
		*e = x.replacePaths(*e)
	}
	for _, input := range n.Inputs() {
		*input = x.rewrite(*input)
	}
	return n
}

// tracedPath recognizes a path that a read can produce. It is exact unless an
// outer join pads the answer with NULL where the answer should be TRUE.
func (x *extractor) tracedPath(e plan.Expr) (column *plan.Column, path plan.Path, isExact bool) {
	column, path, ok := plan.PathOf(e)
	if !ok || len(path) == 0 || !x.isTraced(column) {
		return nil, nil, false
	}
	return column, path, path[len(path)-1].Kind != plan.PresenceStep || !x.origins[column].padded
}

// request returns the column for a path of another. If none was asked for yet, it is the given one.
func (x *extractor) request(of *plan.Column, path plan.Assignment) *plan.Column {
	x.changed = true
	number := x.numbers.Of(path.Expr)
	if x.requested[number] == nil {
		x.requested[number], x.requests[of] = path.Column, append(x.requests[of], path)
	}
	return x.requested[number]
}

// handDown has the items that are paths defined further down, under their own columns.
func (x *extractor) handDown(items []plan.Assignment) {
	for i, item := range items {
		if column, _, isExact := x.tracedPath(item.Expr); isExact {
			items[i].Expr = x.request(column, item)
		}
	}
}

func (x *extractor) replacePaths(e plan.Expr) plan.Expr {
	column, path, isExact := x.tracedPath(e)
	if column == nil {
		return plan.MapParts(e, x.replacePaths)
	}
	answer := x.request(column, plan.Assign(column.Name+path.String(), e))
	if isExact {
		return answer
	}
	return plan.Predicate(plan.FuncCoalesce, answer, plan.True)
}

// rebased returns a request's path, starting from another value.
func rebased(request plan.Assignment, from *plan.Column, to plan.Expr) plan.Expr {
	return plan.Substitute(request.Expr, map[*plan.Column]plan.Expr{from: to})
}

// answerAtProject defines the paths that are wanted of a projection's columns.
// Those of a column that passes through pass through as well.
func (x *extractor) answerAtProject(project *plan.Project) {
	for _, item := range project.Items {
		for _, request := range x.requests[item.Column] {
			if facts.PassesThrough(item) {
				request.Expr = request.Column
			} else {
				request.Expr = rebased(request, item.Column, item.Expr)
			}
			project.Items = append(project.Items, request)
		}
	}
}

func onlyPaths(project *plan.Project) bool {
	for _, item := range project.Items {
		if _, _, ok := plan.PathOf(item.Expr); !ok {
			return false
		}
	}
	return true
}

// answerAtRead defines the wanted paths in a projection on the read. If there
// is one already, it holds them as columns that pass through.
func (x *extractor) answerAtRead(read *plan.Read, project *plan.Project) plan.Node {
	var requests []plan.Assignment
	for _, column := range read.Columns {
		requests = append(requests, x.requests[column.Column]...)
	}
	if project == nil {
		if len(requests) == 0 {
			return read
		}
		project = plan.Extend(read, requests...)
	}
	definitions, indexed := facts.Definitions(requests), plan.ColumnSet{}
	for i, item := range project.Items {
		if definition := definitions[item.Column]; definition != nil {
			project.Items[i].Expr = definition
		}
		if column, path, _ := plan.PathOf(project.Items[i].Expr); len(path) > 0 {
			indexed[column] = true
		}
	}
	for i, column := range read.Columns {
		if column.Subfields == nil && indexed[column.Column] {
			read.Columns[i].Subfields, x.changed = []plan.Path{{}}, true
		}
	}
	return project
}

func (x *extractor) answerAtUnion(union *plan.Union) {
	var requests []plan.Assignment
	for _, column := range union.Columns {
		requests = append(requests, x.requests[column]...)
	}
	if len(requests) == 0 {
		return
	}
	for i := range union.Branches {
		branch := &union.Branches[i]
		renaming := facts.Renaming(union.Columns, branch.Columns)
		items := make([]plan.Assignment, len(requests))
		for j, request := range requests {
			items[j] = plan.Assign(request.Column.Name, plan.Substitute(request.Expr, renaming))
		}
		widen(branch, items)
	}
	union.Columns = slices.Concat(union.Columns, plan.Assigned(requests))
}

// answerAtWith adds to a definition the paths that any of its references wants.
func (x *extractor) answerAtWith(with *plan.With) {
	var items []plan.Assignment
	positions := map[int]int{}
	references := x.references[with.Shared]
	wanted := make([]map[int]*plan.Column, len(references))
	for r, reference := range references {
		wanted[r] = map[int]*plan.Column{}
		for i, column := range reference.Columns {
			for _, request := range x.requests[column] {
				path := rebased(request, column, with.Definition.Columns[i])
				position, ok := positions[x.numbers.Of(path)]
				if !ok || wanted[r][position] != nil {
					position = len(items)
					positions[x.numbers.Of(path)], items = position, append(items, plan.Assign(request.Column.Name, path))
				}
				wanted[r][position] = request.Column
			}
		}
	}
	if len(items) == 0 {
		return
	}
	widen(&with.Definition, items)
	for r, reference := range references {
		columns := plan.FreshColumns(plan.Assigned(items))
		for position, column := range wanted[r] {
			columns[position] = column
		}
		reference.Columns = slices.Concat(reference.Columns, columns)
	}
}

func widen(relation *plan.Relation, items []plan.Assignment) {
	relation.Node = plan.Extend(relation.Node, items...)
	relation.Columns = slices.Concat(relation.Columns, plan.Assigned(items))
}
