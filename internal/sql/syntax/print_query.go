package syntax

import (
	"strings"

	"github.com/sqlc-dev/darkwing/ast"
)

func (p *printer) query(q ast.QueryNode) {
	p.with(q.CTEMapRef().Entries)
	switch q := q.(type) {
	case *ast.SelectNode:
		p.selectNode(q)
	case *ast.SetOperationNode:
		operator, byName := strings.CutSuffix(string(q.SetOpType), "_BY_NAME")
		for i, input := range q.Inputs {
			if i > 0 {
				p.write(" ", operator)
				p.when(q.SetOpAll, " ALL")
				p.when(byName, " BY NAME")
				p.write(" ")
			}
			p.write("(", input, ")")
		}
	case *ast.RecursiveCTENode:
		p.write("(", q.Left, ") UNION ")
		p.when(q.UnionAll, " ALL ")
		p.write("(", q.Right, ")")
	}
	for _, modifier := range *q.ModifiersRef() {
		switch m := modifier.(type) {
		case *ast.OrderModifier:
			p.write(" ORDER BY ", m.Orders)
		case *ast.LimitModifier:
			p.when(m.Limit != nil, " LIMIT ", m.Limit)
			p.when(m.LimitType == ast.LimitPercentage, " %")
			p.when(m.Offset != nil, " OFFSET ", m.Offset)
		}
	}
}

func (p *printer) with(entries []ast.CTEMapEntry) {
	if len(entries) == 0 {
		return
	}
	p.write("WITH ")
	separated(p, entries, ", ", func(entry ast.CTEMapEntry) {
		p.write(Identifier(entry.Name))
		p.when(len(entry.CTE.Aliases) > 0, " (", entry.CTE.Aliases, ")")
		p.write(" AS (", entry.CTE.Query, ")")
	})
	p.write(" ")
}

func (p *printer) selectNode(q *ast.SelectNode) {
	p.write("SELECT ")
	for _, modifier := range q.Modifiers {
		if distinct, ok := modifier.(*ast.DistinctModifier); ok {
			p.write("DISTINCT ")
			p.when(len(distinct.DistinctOnTargets) > 0, "ON (", distinct.DistinctOnTargets, ") ")
		}
	}
	separated(p, q.SelectList, ", ", func(item ast.Expr) {
		p.write(item)
		p.when(item.GetAlias() != "", " AS ", Identifier(item.GetAlias()))
	})
	_, noTable := q.FromTable.(*ast.EmptyTableRef)
	p.when(!noTable, " FROM ", q.FromTable)
	p.when(q.Where != nil, " WHERE ", q.Where)
	p.when(q.AggregateHandling == ast.ForceAggregates, " GROUP BY ALL")
	p.when(len(q.GroupSets) == 1, " GROUP BY ", q.GroupExpressions)
	if len(q.GroupSets) > 1 {
		p.write(" GROUP BY GROUPING SETS (")
		separated(p, q.GroupSets, ",", func(set ast.GroupingSet) {
			p.write("(")
			separated(p, set, ", ", func(key int) { p.write(q.GroupExpressions[key]) })
			p.write(")")
		})
		p.write(")")
	}
	p.when(q.Having != nil, " HAVING ", q.Having)
	p.when(q.Qualify != nil, " QUALIFY ", q.Qualify)
}

func (p *printer) table(t ast.TableRef) {
	switch t := t.(type) {
	case *ast.BaseTableRef:
		p.qualified(t.CatalogName, t.SchemaName, t.TableName)
		p.alias(t.Alias, t.ColumnNameAlias)
	case *ast.SubqueryRef:
		p.write("(", t.Subquery.Node, ")")
		p.alias(t.Alias, t.ColumnNameAlias)
	case *ast.TableFunctionRef:
		p.write(t.Function)
		p.when(t.WithOrdinality, " WITH ORDINALITY")
		p.alias(t.Alias, t.ColumnNameAlias)
	case *ast.ExpressionListRef:
		p.write("(VALUES ")
		separated(p, t.Values, ", ", func(row []ast.Expr) { p.write("(", row, ")") })
		p.write(")")
		p.alias(t.Alias, t.ExpectedNames)
	case *ast.JoinRef:
		p.join(t)
	default:
		p.write("...")
	}
}

func (p *printer) alias(name string, columns []string) {
	p.when(name != "", " AS ", Identifier(name))
	p.when(len(columns) > 0, "(", columns, ")")
}

func (p *printer) join(j *ast.JoinRef) {
	if j.IsImplicit {
		p.write(j.Left, " , ", j.Right)
		return
	}
	p.write("(", j.Left, " ")
	p.when(j.RefType != ast.JoinRefRegular, string(j.RefType), " ")
	p.when(j.RefType != ast.JoinRefCross && j.RefType != ast.JoinRefPositional, string(j.JoinType), " ")
	p.write("JOIN ", j.Right)
	p.when(j.Condition != nil, " ON (", j.Condition, ")")
	p.when(len(j.UsingColumns) > 0, " USING (", j.UsingColumns, ")")
	p.write(")")
}
