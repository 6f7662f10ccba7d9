package syntax

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/sqlc-dev/darkwing/ast"
	"github.com/sqlc-dev/darkwing/token"
)

// longestText bounds printed text, which shared subtrees could make exponential.
const longestText = 64 << 10

// Name returns the name of the result column that e makes.
func Name(e ast.Expr) string {
	if alias := e.GetAlias(); alias != "" {
		return alias
	}
	if column, ok := e.(*ast.ColumnRefExpression); ok {
		return column.ColumnNames[len(column.ColumnNames)-1]
	}
	return Text(e)
}

// Text spells an expression as DuckDB does, without its alias.
func Text(e ast.Expr) string {
	var p printer
	p.expr(e)
	return p.String()
}

var plainWord = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// Identifier quotes a name unless it is a plain word and no keyword.
func Identifier(name string) string {
	if plainWord.MatchString(name) && !token.IsKeyword(name) {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// String returns a string literal.
func String(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

type printer struct{ strings.Builder }

// write prints strings, expressions, and lists of expressions or sort keys.
func (p *printer) write(parts ...any) {
	for _, part := range parts {
		if p.Len() > longestText {
			return
		}
		switch part := part.(type) {
		case string:
			p.WriteString(part)
		case ast.Expr:
			p.expr(part)
		case ast.QueryNode:
			p.query(part)
		case ast.TableRef:
			p.table(part)
		case []ast.Expr:
			separated(p, part, ", ", func(e ast.Expr) { p.write(e) })
		case []ast.FunctionArgument:
			separated(p, part, ", ", p.argument)
		case []ast.OrderByNode:
			separated(p, part, ", ", p.sortKey)
		case []string:
			separated(p, part, ", ", func(name string) { p.write(Identifier(name)) })
		}
	}
}

func (p *printer) when(condition bool, parts ...any) {
	if condition {
		p.write(parts...)
	}
}

func separated[T any](p *printer, items []T, separator string, print func(T)) {
	for i, item := range items {
		p.when(i > 0, separator)
		print(item)
	}
}

func (p *printer) qualified(parts ...string) {
	for len(parts) > 1 && parts[0] == "" {
		parts = parts[1:]
	}
	separated(p, parts, ".", func(name string) { p.write(Identifier(name)) })
}

var comparisons = map[ast.ExpressionType]string{
	ast.CompareEqual: "=", ast.CompareNotEqual: "!=",
	ast.CompareLessThan: "<", ast.CompareLessThanOrEqual: "<=",
	ast.CompareGreaterThan: ">", ast.CompareGreaterThanOrEqual: ">=",
	ast.CompareDistinctFrom: "IS DISTINCT FROM", ast.CompareNotDistinctFrom: "IS NOT DISTINCT FROM",
}

func (p *printer) expr(e ast.Expr) {
	switch e := e.(type) {
	case *ast.ColumnRefExpression:
		p.qualified(e.ColumnNames...)
	case *ast.ConstantExpression:
		p.literal(e.Literal)
	case *ast.ParameterExpression:
		p.write("$", e.Identifier())
	case *ast.PositionalReferenceExpression:
		p.write("#", strconv.FormatUint(e.Index, 10))
	case *ast.FunctionExpression:
		p.function(e)
	case *ast.WindowExpression:
		p.window(e)
	case *ast.OperatorExpression:
		p.operator(e)
	case *ast.ComparisonExpression:
		p.write("(", e.Left, " ", comparisons[e.Type], " ", e.Right, ")")
	case *ast.ConjunctionExpression:
		p.write("(")
		separated(p, e.Operands, " "+strings.TrimPrefix(string(e.Type), "CONJUNCTION_")+" ", func(e ast.Expr) { p.write(e) })
		p.write(")")
	case *ast.BetweenExpression:
		p.write("(", e.Input, " BETWEEN ", e.Lower, " AND ", e.Upper, ")")
	case *ast.CastExpression:
		p.cast(e)
	case *ast.TypeExpression:
		p.typeName(e)
	case *ast.CaseExpression:
		p.write("CASE ")
		for _, check := range e.CaseChecks {
			p.write(" WHEN (", check.When, ") THEN (", check.Then, ")")
		}
		p.write(" ELSE ", e.ElseExpr, " END")
	case *ast.CollateExpression:
		p.write(e.Child, " COLLATE ", Identifier(e.Collation))
	case *ast.LambdaExpression:
		p.lambda(e)
	case *ast.SubqueryExpression:
		p.subquery(e)
	case *ast.StarExpression:
		p.star(e)
	default:
		p.write("DEFAULT")
	}
}

func (p *printer) literal(l ast.Literal) {
	switch l.Kind {
	case ast.LiteralNull:
		p.write("NULL")
	case ast.LiteralString:
		p.write(String(l.Text))
	case ast.LiteralHex:
		p.write("X", String(l.Text))
	case ast.LiteralBit:
		p.write("B", String(l.Text))
	default:
		p.write(l.Text)
	}
}

func (p *printer) argument(a ast.FunctionArgument) {
	p.when(a.Name != "", Identifier(a.Name), " := ")
	p.write(a.Expr)
}

func (p *printer) sortKey(key ast.OrderByNode) {
	p.write(key.Expression)
	p.when(key.Type == ast.OrderAscending, " ASC")
	p.when(key.Type == ast.OrderDescending, " DESC")
	p.when(key.NullOrder != ast.NullOrderDefault, " ", string(key.NullOrder))
}

func (p *printer) function(f *ast.FunctionExpression) {
	if f.IsOperator && !plainWord.MatchString(f.FunctionName) {
		if len(f.Arguments) == 1 {
			p.write("(", f.FunctionName, "(", f.Arguments, "))")
			return
		}
		if len(f.Arguments) == 2 {
			p.write("(", f.Arguments[0].Expr, " ", f.FunctionName, " ", f.Arguments[1].Expr, ")")
			return
		}
	}
	p.qualified(f.Catalog, f.Schema, f.FunctionName)
	p.write("(")
	p.when(f.Distinct, "DISTINCT ")
	p.write(f.Arguments)
	if len(f.OrderBys) > 0 {
		p.when(len(f.Arguments) == 0, ") WITHIN GROUP (")
		p.write(" ORDER BY ", f.OrderBys)
	}
	p.write(")")
	p.when(f.Filter != nil, " FILTER (WHERE ", f.Filter, ")")
}

func (p *printer) operator(e *ast.OperatorExpression) {
	args := e.Operands
	switch e.Type {
	case ast.OperatorNot:
		p.write("(NOT ", args, ")")
	case ast.OperatorIsNull:
		p.write("(", args, " IS NULL)")
	case ast.OperatorIsNotNull:
		p.write("(", args, " IS NOT NULL)")
	case ast.CompareIn:
		p.write("(", args[0], " IN (", args[1:], "))")
	case ast.ArrayConstructor:
		p.write("(ARRAY[", args, "])")
	case ast.StructExtract:
		p.write("(", args[0], ").", Identifier(args[1].(*ast.ConstantExpression).Value.Str))
	case ast.ArrayExtract, ast.ArraySlice:
		p.write(args[0], "[")
		for i, bound := range args[1:] {
			p.when(i > 0, ":")
			p.when(e.Type == ast.ArrayExtract || !IsOmitted(bound), bound)
			p.when(i == 1 && len(args) == 4 && IsOmitted(bound), "-")
		}
		p.write("]")
	case ast.GroupingFunction:
		p.write("GROUPING(", args, ")")
	default:
		p.write(strings.TrimPrefix(string(e.Type), "OPERATOR_"), "(", args, ")")
	}
}

func (p *printer) cast(e *ast.CastExpression) {
	p.when(e.TryCast, "TRY_")
	p.write("CAST(", e.Child, " AS ", e.ResolvedType)
	p.when(e.CastType != nil, e.CastType)
	p.write(")")
}

func (p *printer) typeName(t *ast.TypeExpression) {
	switch {
	case t.TypeName == "list" && len(t.Args) == 1:
		p.write(t.Args[0], "[]")
		return
	case t.TypeName == "array" && len(t.Args) == 2:
		p.write(t.Args[0], "[", t.Args[1], "]")
		return
	case strings.EqualFold(t.TypeName, "json"):
		p.write(Identifier(t.TypeName))
	default:
		p.write(t.TypeName)
	}
	if len(t.Args) > 0 {
		p.write("(")
		separated(p, t.Args, ", ", func(arg ast.Expr) {
			p.when(arg.GetAlias() != "", Identifier(arg.GetAlias()), " ")
			p.write(arg)
		})
		p.write(")")
	}
}

func (p *printer) lambda(e *ast.LambdaExpression) {
	if e.SyntaxType == ast.LambdaKeyword {
		p.write("(lambda ", Row(e.LHS), ": ", e.Expr, ")")
	} else {
		p.write("(", e.LHS, " -> ", e.Expr, ")")
	}
}

func (p *printer) subquery(e *ast.SubqueryExpression) {
	switch e.SubqueryType {
	case ast.SubqueryAny:
		p.write("(", e.Child, " ", comparisons[e.ComparisonType], " ANY(", e.Subquery.Node, "))")
	case ast.SubqueryExists:
		p.write("EXISTS(", e.Subquery.Node, ")")
	default:
		p.write("(", e.Subquery.Node, ")")
	}
}

func (p *printer) star(e *ast.StarExpression) {
	p.when(e.Columns, "COLUMNS(")
	if e.Expr != nil {
		p.write(e.Expr)
	} else {
		p.when(e.RelationName != "", Identifier(e.RelationName), ".")
		p.write("*")
		p.when(len(e.ExcludeList) > 0, " EXCLUDE (", e.ExcludeList, ")")
	}
	p.when(e.Columns, ")")
}

func (p *printer) window(w *ast.WindowExpression) {
	p.when(w.Schema != "", w.Schema, ".")
	p.write(w.FunctionName, "(")
	p.when(w.Distinct, "DISTINCT ")
	p.write(w.Arguments)
	p.when(len(w.ArgOrders) > 0, " ORDER BY ", w.ArgOrders)
	p.when(w.IgnoreNulls, " IGNORE NULLS")
	p.write(")")
	p.when(w.FilterExpr != nil, " FILTER (WHERE ", w.FilterExpr, ")")
	p.write(" OVER (")
	start := p.Len()
	p.when(len(w.Partitions) > 0, "PARTITION BY ", w.Partitions)
	if len(w.Orders) > 0 {
		p.when(p.Len() > start, " ")
		p.write("ORDER BY ", w.Orders)
	}
	excludes := w.ExcludeClause != ast.WindowExcludeNoOther
	if excludes || w.FrameStart != ast.WindowUnboundedPreceding || w.FrameEnd != ast.WindowCurrentRowRange {
		p.when(p.Len() > start, " ")
		p.write(FrameUnit(w), " BETWEEN ")
		p.bound(w.FrameStart, w.StartExpr)
		p.write(" AND ")
		p.bound(w.FrameEnd, w.EndExpr)
		p.when(excludes, " EXCLUDE ", strings.ReplaceAll(string(w.ExcludeClause), "_", " "))
	}
	p.write(")")
}

// FrameUnit returns ROWS, RANGE or GROUPS.
func FrameUnit(w *ast.WindowExpression) string {
	for _, unit := range []string{"RANGE", "GROUPS"} {
		if strings.HasSuffix(string(w.FrameStart), unit) || strings.HasSuffix(string(w.FrameEnd), unit) {
			return unit
		}
	}
	return "ROWS"
}

func (p *printer) bound(kind ast.WindowBoundary, offset ast.Expr) {
	words := strings.Split(string(kind), "_")
	if offset != nil {
		p.write(offset, " ", words[1])
	} else {
		p.write(words[0], " ", words[1])
	}
}
