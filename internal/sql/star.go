package sql

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sqlc-dev/darkwing/ast"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/names"
	"flightd/internal/plan"
	"flightd/internal/sql/syntax"
	"flightd/internal/vector"
)

// starColumn is one of the columns that * or COLUMNS(...) stands for.
type starColumn struct {
	table       *table // nil for a struct's field
	name        string
	value       plan.Expr
	replacement ast.Expr
	// groups are the name and what a pattern captured of it, for \1 in an alias.
	groups []string
}

// expand returns an expression once for each column of the star in it, or else once.
func (s scope) expand(tree ast.Expr) ([]*item, error) {
	columns, tree, found, err := s.starOf(tree)
	if err != nil {
		return nil, s.blame(tree, err)
	}
	if !found {
		return []*item{{name: syntax.Name(tree), tree: tree, aliases: s.aliases}}, nil
	}
	if len(columns) == 0 {
		return nil, s.blame(tree, fault.Invalidf("no column is left"))
	}
	items := make([]*item, len(columns))
	for i, column := range columns {
		items[i] = &item{name: column.outputName(tree.GetAlias()), tree: tree, star: column, aliases: s.aliases}
	}
	return items, s.spend(len(items))
}

// namePatterns are the operators by which * LIKE 'a%' and its kin pick columns.
var namePatterns = []string{"~~", "!~~", "~~*", "!~~*", "~~~", "like_escape", "ilike_escape", "regexp_full_match", "regexp_matches"}

// starOf returns the columns of tree's star, and the tree to bind for each.
func (s scope) starOf(tree ast.Expr) (columns []*starColumn, each ast.Expr, found bool, err error) {
	if star, ok := tree.(*ast.StarExpression); ok {
		columns, err = s.starColumns(star)
		return columns, tree, true, err
	}
	if star := patternedStar(tree); star != nil {
		columns, err = s.pickColumns(star, func(s scope, name plan.Expr) (plan.Expr, error) {
			s.star = &starColumn{value: name}
			return s.condition(tree)
		})
		aliased := *star
		aliased.Alias = tree.GetAlias()
		return columns, &aliased, true, err
	}
	for _, node := range syntax.Find(tree, func(n ast.Node) bool { return isColumnsStar(n) || isUnpack(n) }) {
		if isUnpack(node) {
			continue
		}
		more, err := s.starColumns(node.(*ast.StarExpression))
		if err != nil {
			return nil, tree, true, err
		}
		if found && !slices.EqualFunc(columns, more, func(a, b *starColumn) bool { return plan.Equal(a.value, b.value) }) {
			return nil, tree, true, fault.Invalidf("each COLUMNS(...) in one expression must pick the same columns")
		}
		columns, found = more, true
	}
	return columns, tree, found, nil
}

func isColumnsStar(n ast.Node) bool {
	star, ok := n.(*ast.StarExpression)
	return ok && star.Columns
}

func isUnpack(n ast.Node) bool {
	operator, ok := n.(*ast.OperatorExpression)
	return ok && operator.Type == ast.OperatorUnpack
}

// patternedStar returns the star of * LIKE pattern, or nil.
func patternedStar(tree ast.Expr) *ast.StarExpression {
	if not, ok := tree.(*ast.OperatorExpression); ok && not.Type == ast.OperatorNot {
		tree = not.Operands[0]
	}
	if call, ok := tree.(*ast.FunctionExpression); ok && len(call.Arguments) > 1 && slices.Contains(namePatterns, call.FunctionName) {
		if star, ok := call.Arguments[0].Expr.(*ast.StarExpression); ok && !star.Columns {
			return star
		}
	}
	return nil
}

var groupReference = regexp.MustCompile(`\\\d`)

func (c *starColumn) outputName(alias string) string {
	if alias == "" {
		return c.name
	}
	groups := append([]string{c.name}, c.groups...)
	return groupReference.ReplaceAllStringFunc(alias, func(reference string) string {
		if n := int(reference[1] - '0'); n < len(groups) {
			return groups[n]
		}
		return ""
	})
}

// starValue binds a star while the expression around it is bound for one column.
func (s scope) starValue(*ast.StarExpression) (plan.Expr, error) {
	column := s.star
	switch {
	case column == nil:
		return nil, fault.Invalidf("* cannot stand here; COLUMNS(*) repeats an expression for each column")
	case column.replacement != nil:
		s.star = nil
		return s.expr(column.replacement)
	}
	return column.value, nil
}

// unpacked binds arguments, each *COLUMNS(...) among them as several, and
// tells the name that each would give a field.
func (s scope) unpacked(trees []ast.Expr) (args []plan.Expr, labels []string, err error) {
	for _, tree := range trees {
		if !isUnpack(tree) {
			arg, err := s.expr(tree)
			if err != nil {
				return nil, nil, err
			}
			label := tree.GetAlias()
			if _, isColumn := tree.(*ast.ColumnRefExpression); isColumn {
				label = syntax.Name(tree)
			}
			args, labels = append(args, arg), append(labels, label)
			continue
		}
		items, err := s.expand(tree.(*ast.OperatorExpression).Operands[0])
		if err != nil {
			return nil, nil, err
		}
		for _, it := range items {
			arg, err := s.item(it)
			if err != nil {
				return nil, nil, err
			}
			args, labels = append(args, arg), append(labels, it.name)
		}
	}
	return args, labels, nil
}

func (s scope) starColumns(star *ast.StarExpression) ([]*starColumn, error) {
	if star.Expr != nil {
		return s.chosenColumns(star.Expr)
	}
	columns, err := s.allColumns(star.RelationName)
	if err != nil || len(star.ExcludeList)+len(star.QualifiedExcludeList)+len(star.ReplaceList)+len(star.RenameList) == 0 {
		return columns, err
	}
	index := indexColumns(columns)
	excluded := map[*starColumn]bool{}
	change := func(path []string, apply func(*starColumn)) {
		matches, missing := index.find(path)
		if err == nil {
			err = missing
		}
		for _, column := range matches {
			apply(column)
		}
	}
	for _, name := range star.ExcludeList {
		change([]string{name}, func(c *starColumn) { excluded[c] = true })
	}
	for _, name := range star.QualifiedExcludeList {
		change(name.Path, func(c *starColumn) { excluded[c] = true })
	}
	for _, entry := range star.ReplaceList {
		change([]string{entry.Key}, func(c *starColumn) { c.name, c.replacement = entry.Key, entry.Expr })
	}
	for _, entry := range star.RenameList {
		change(entry.Key.Path, func(c *starColumn) { c.name = entry.Name })
	}
	return slices.DeleteFunc(columns, func(c *starColumn) bool { return excluded[c] }), err
}

type columnIndex map[string][]*starColumn

func indexColumns(columns []*starColumn) columnIndex {
	index := columnIndex{}
	for _, column := range columns {
		index[fold(column.name)] = append(index[fold(column.name)], column)
	}
	return index
}

func (index columnIndex) find(path []string) ([]*starColumn, error) {
	qualifier, name := path[:len(path)-1], path[len(path)-1]
	matches := slices.DeleteFunc(slices.Clone(index[fold(name)]), func(c *starColumn) bool {
		return len(qualifier) > 0 && (c.table == nil || !c.table.answersTo(qualifier))
	})
	if len(matches) > 0 {
		return matches, nil
	}
	var known []string
	for _, columns := range index {
		known = append(known, columns[0].name)
	}
	return nil, fault.Invalidf("unknown column %q%s", strings.Join(path, "."), names.Hint(name, known))
}

// allColumns lists the columns of *, table.* or struct.*.
func (s scope) allColumns(relation string) (columns []*starColumn, err error) {
	if s.from == nil || len(s.from.fields) == 0 && relation == "" {
		return nil, fault.Invalidf("* needs a FROM clause")
	}
	if relation == "" {
		for _, f := range s.from.visible() {
			columns = append(columns, &starColumn{table: f.table, name: f.name, value: f.bare})
		}
		return columns, nil
	}
	// The parser joins the parts with dots, which a quoted name may hold too.
	path := []string{relation}
	if len(s.from.tables[fold(relation)])+len(s.from.byName[fold(relation)]) == 0 {
		path = strings.Split(relation, ".")
	}
	t, err := s.from.table(path)
	if err != nil {
		return nil, err
	}
	if t == nil {
		return s.structColumns(path)
	}
	for _, f := range t.fields {
		if !f.hidden {
			columns = append(columns, &starColumn{table: t, name: f.name, value: f.value})
		}
	}
	return columns, nil
}

func (s scope) structColumns(path []string) (columns []*starColumn, err error) {
	value, err := s.column(path)
	if err != nil {
		return nil, err
	}
	if value.Type().Kind != vector.KindStruct {
		return nil, fault.Invalidf("%s is neither a table nor a struct, but %s", strings.Join(path, "."), value.Type())
	}
	for i, f := range value.Type().Fields {
		columns = append(columns, &starColumn{name: fieldName(f, i), value: plan.Field(value, i)})
	}
	return columns, nil
}

// chosenColumns lists the columns of COLUMNS(pattern), COLUMNS(list) or COLUMNS(lambda).
func (s scope) chosenColumns(choice ast.Expr) ([]*starColumn, error) {
	if star := patternedStar(choice); star != nil {
		columns, _, _, err := s.starOf(choice)
		return columns, err
	}
	if args, ok := syntax.Call(choice, "list_filter"); ok && len(args) == 2 {
		star, isStar := args[0].(*ast.StarExpression)
		if lambda, isLambda := args[1].(*ast.LambdaExpression); isStar && isLambda {
			return s.pickColumns(star, func(s scope, name plan.Expr) (plan.Expr, error) {
				test, err := s.lambda(syntax.Row(lambda.LHS), []*vector.Type{vector.Text}, lambda.Expr)
				if err != nil {
					return nil, err
				}
				bound := test.(*plan.Lambda)
				return function.Cast(plan.Substitute(bound.Body, map[*plan.Column]plan.Expr{bound.Params[0]: name}), vector.Bool, false)
			})
		}
	}
	value, known, err := s.constant("COLUMNS", choice, nil)
	if err != nil {
		return nil, err
	}
	columns, err := s.allColumns("")
	switch {
	case err != nil:
		return nil, err
	case known && !value.Null && value.Type.Kind == vector.KindText:
		return matchingColumns(columns, value.Bytes)
	case known && value.Type.Kind == vector.KindList && holdsText(value.Type):
		index, listed := indexColumns(columns), map[*starColumn]bool{}
		for _, name := range value.Items {
			matches, err := index.find([]string{name.Bytes})
			if err != nil {
				return nil, err
			}
			for _, column := range matches {
				listed[column] = true
			}
		}
		return slices.DeleteFunc(columns, func(c *starColumn) bool { return !listed[c] }), nil
	}
	return nil, fault.Invalidf("COLUMNS takes *, a lambda, a constant pattern or a constant list of names")
}

func matchingColumns(columns []*starColumn, expression string) ([]*starColumn, error) {
	pattern, err := regexp.Compile(expression)
	if err != nil {
		return nil, fault.Invalidf("%v", err)
	}
	return slices.DeleteFunc(columns, func(c *starColumn) bool {
		match := pattern.FindStringSubmatch(c.name)
		if match != nil {
			c.groups = match[1:]
		}
		return match == nil
	}), nil
}

// pickColumns keeps a star's columns whose names pass a test.
func (s scope) pickColumns(star *ast.StarExpression, test func(s scope, name plan.Expr) (plan.Expr, error)) (picked []*starColumn, err error) {
	columns, err := s.starColumns(star)
	if err != nil {
		return nil, err
	}
	alone := scope{binder: s.binder, clause: clause{name: "COLUMNS"}}
	for _, column := range columns {
		condition, err := test(alone, varchar(column.name))
		if err != nil {
			return nil, err
		}
		if !plan.IsConstant(condition) {
			return nil, fault.Invalidf("columns must be picked by a constant test of their names")
		}
		passes, err := function.Constant(condition, s.options.Env)
		if err != nil {
			return nil, err
		}
		if passes.Int != 0 {
			picked = append(picked, column)
		}
	}
	return picked, nil
}
