package sql

import (
	"math"
	"slices"
	"strconv"

	"github.com/sqlc-dev/darkwing/ast"

	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/internal/sql/shape"
	"flightd/internal/sql/tablefunc"
	"flightd/internal/vector"
)

// unnests is the part of a block that makes its Unnest nodes. The lists of one
// level advance together; a recursive UNNEST adds levels before the last.
type unnests struct {
	levels   []*plan.Unnest // the last to run comes first
	elements shape.Table[*plan.Column]
}

// spread is how UNNEST turns structs into columns.
type spread struct {
	levels      int
	keepParents bool // names a column parent.field
}

func isUnnest(e *ast.FunctionExpression) bool {
	return e.FunctionName == "unnest" || e.FunctionName == "unlist"
}

func (u *unnests) addUnnest(list plan.Expr, level int) *plan.Column {
	for len(u.levels) <= level {
		u.levels = append(u.levels, &plan.Unnest{})
	}
	return u.elements.Intern(func() *plan.Column {
		element := plan.NewColumn("unnest", list.Type().Element())
		u.levels[level].Lists = append(u.levels[level].Lists, plan.Assignment{Column: element, Expr: list})
		return element
	}, strconv.Itoa(level), list)
}

// takeUnnests returns the nodes collected so far, in the order in which they run.
func (u *unnests) takeUnnests() []*plan.Unnest {
	levels := slices.DeleteFunc(u.levels, func(level *plan.Unnest) bool { return len(level.Lists) == 0 })
	slices.Reverse(levels)
	u.levels = nil
	return levels
}

func (u *unnests) unnestsUse(columns plan.ColumnSet) bool {
	for _, level := range u.levels {
		for _, list := range level.Lists {
			if plan.Uses(list.Expr).Meets(columns) {
				return true
			}
		}
	}
	return false
}

// unnestFirst makes the unnests so far a part of the FROM clause, so that they can be grouped.
func (b *block) unnestFirst() {
	for _, unnest := range b.takeUnnests() {
		unnest.Input, b.from.node = b.from.node, unnest
		for _, list := range unnest.Lists {
			b.from.columns[list.Column] = true
		}
	}
}

// unnest binds UNNEST in an expression. It returns the element, and what is left
// to do with the structs in it.
func (s scope) unnest(e *ast.FunctionExpression) (value plan.Expr, rest spread, err error) {
	if !s.clause.unnests || len(s.params) > 0 {
		return nil, rest, fault.Invalidf("UNNEST cannot stand in %s; use it in FROM, or with recursive := true", s.clause.name)
	}
	trees := arguments(e)
	if len(trees) == 0 {
		return nil, rest, fault.Invalidf("UNNEST takes one argument")
	}
	if rest, err = s.unnestOptions(trees[1:]); err != nil {
		return nil, rest, err
	}
	s.clause.unnests, s.clause.name = false, "another UNNEST"
	if value, err = s.expr(trees[0]); err != nil || value.Type().Kind == vector.KindStruct {
		return value, rest, err
	}
	if value, err = tablefunc.AsList(value); err != nil {
		return nil, rest, err
	}
	lists := 0
	for t := value.Type(); t.Kind == vector.KindList && lists < rest.levels; t = t.Element() {
		lists++
	}
	for level := lists - 1; level >= 0; level-- {
		value = s.block.addUnnest(value, level)
	}
	rest.levels -= lists
	return value, rest, nil
}

func (s scope) unnestOptions(options []ast.Expr) (spread, error) {
	how, limited := spread{levels: 1}, false
	for _, option := range options {
		value, _, err := s.constant("an option of UNNEST", option, vector.Int64)
		switch name := fold(option.GetAlias()); {
		case err != nil:
			return how, err
		case name == "max_depth" && value.Int > 0:
			how.levels, limited = int(value.Int), true
		case name == "keep_parent_names":
			how.keepParents = value.Int != 0
		case name != "recursive":
			return how, fault.Invalidf("UNNEST takes one value, and the options recursive, keep_parent_names and max_depth (1 or more)")
		case value.Int != 0 && !limited:
			how.levels = math.MaxInt32
		}
	}
	return how, nil
}

func (s scope) singleUnnest(e *ast.FunctionExpression) (plan.Expr, error) {
	value, rest, err := s.unnest(e)
	if err == nil && rest.levels > 0 && value.Type().Kind == vector.KindStruct {
		return nil, fault.Invalidf("UNNEST of a struct makes several columns, so it must be a whole item of the select list")
	}
	return value, err
}

// subscripts binds generate_subscripts(list, 1).
func (s scope) subscripts(list plan.Expr, dimension ast.Expr) (plan.Expr, error) {
	if !s.clause.unnests {
		return nil, fault.Invalidf("generate_subscripts cannot stand in %s", s.clause.name)
	}
	if value, _, err := s.constant("a dimension", dimension, vector.Int64); err != nil || value.Int != 1 {
		return nil, fault.Unsupportedf("generate_subscripts of a dimension other than 1")
	}
	var b builder
	positions := b.call("generate_series", bigint(1), b.call("len", list))
	if b.err != nil {
		return nil, b.err
	}
	return s.block.addUnnest(positions, 0), nil
}

// fieldName names a struct's field as a column.
func fieldName(f vector.Field, position int) string {
	if f.Name == "" {
		return "element" + strconv.Itoa(position+1)
	}
	return f.Name
}
