package plan

import "slices"

// Clone returns a copy of a relation in which every column that it defines is
// new. Outer columns, and references to what is shared outside it, stay.
func Clone(r Relation) Relation {
	c := cloner{columns: map[*Column]*Column{}, shared: map[*Shared]*Shared{}}
	node := c.node(r.Node)
	return Relation{node, c.list(r.Columns)}
}

type cloner struct {
	columns map[*Column]*Column
	shared  map[*Shared]*Shared
}

func (c cloner) node(original Node) Node {
	n := c.shallow(original)
	for _, input := range n.Inputs() {
		*input = c.node(*input)
	}
	for _, slot := range definitions(n) {
		c.columns[*slot] = (*slot).Fresh()
		*slot = c.columns[*slot]
	}
	for _, e := range n.Exprs() {
		*e = c.expr(*e)
	}
	for _, relation := range Relations(n) {
		relation.Columns = c.list(relation.Columns)
	}
	switch n := n.(type) {
	case *Project:
		c.passThrough(n.Items)
	case *Aggregate:
		c.passThrough(n.Keys)
	}
	return n
}

func (c cloner) passThrough(items []Assignment) {
	for i := range items {
		items[i].Column = c.column(items[i].Column)
	}
}

func (c cloner) column(column *Column) *Column {
	if renamed, ok := c.columns[column]; ok {
		return renamed
	}
	return column
}

func (c cloner) list(columns []*Column) []*Column {
	renamed := make([]*Column, len(columns))
	for i, column := range columns {
		renamed[i] = c.column(column)
	}
	return renamed
}

func (c cloner) expr(e Expr) Expr {
	switch e := e.(type) {
	case *Column:
		return c.column(e)
	case *Subquery:
		plan := c.node(e.Plan)
		return &Subquery{e.Kind, plan, c.expr(e.Value)}
	}
	return MapParts(e, c.expr)
}

// shallow copies a node and its slices, but not its inputs or expressions.
func (c cloner) shallow(n Node) Node {
	switch n := n.(type) {
	case *Read:
		return &Read{Table: n.Table, Columns: slices.Clone(n.Columns)}
	case *Values:
		rows := make([][]Expr, len(n.Rows))
		for i, row := range n.Rows {
			rows[i] = slices.Clone(row)
		}
		return &Values{Columns: slices.Clone(n.Columns), Rows: rows}
	case *Series:
		return new(*n)
	case *Filter:
		return new(*n)
	case *Limit:
		return new(*n)
	case *Join:
		return new(*n)
	case *Project:
		return &Project{n.Input, slices.Clone(n.Items)}
	case *Sort:
		return &Sort{n.Input, slices.Clone(n.Keys)}
	case *Unnest:
		return &Unnest{n.Input, slices.Clone(n.Lists), n.Ordinal, n.Outer}
	case *Aggregate:
		measures := slices.Clone(n.Measures)
		for i := range measures {
			measures[i].detach()
		}
		return &Aggregate{n.Input, slices.Clone(n.Keys), measures, slices.Clone(n.Sets), n.SetIndex}
	case *Window:
		calls := slices.Clone(n.Calls)
		for i := range calls {
			calls[i].detach()
		}
		return &Window{n.Input, slices.Clone(n.Partition), slices.Clone(n.Order), calls}
	case *Union:
		return &Union{Branches: slices.Clone(n.Branches), Columns: slices.Clone(n.Columns)}
	case *With:
		return &With{Shared: c.share(n.Shared), Definition: n.Definition, Body: n.Body}
	case *Recursive:
		recursive := *n
		recursive.Shared, recursive.Columns = c.share(n.Shared), slices.Clone(n.Columns)
		return &recursive
	case *Reference:
		reference := &Reference{Shared: n.Shared, Columns: slices.Clone(n.Columns)}
		if renamed, ok := c.shared[n.Shared]; ok {
			reference.Shared = renamed
		}
		return reference
	}
	panic("plan: Clone does not know this node")
}

func (c cloner) share(original *Shared) *Shared {
	c.shared[original] = new(*original)
	return c.shared[original]
}

func (m *Measure) detach() { m.Args, m.Order = slices.Clone(m.Args), slices.Clone(m.Order) }
