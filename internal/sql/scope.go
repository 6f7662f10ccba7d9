package sql

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sqlc-dev/darkwing/ast"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/names"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// scope is what an expression can see and may contain. It is passed by value,
// so a clause narrows its own copy.
type scope struct {
	*binder
	outer  *scope
	ctes   *cte
	from   *source // nil where no column is visible
	block  *block  // nil outside a SELECT's own clauses
	clause clause
	// params are the parameters of the enclosing lambdas, the innermost first.
	params []*plan.Column
	// star is the column that COLUMNS(...) stands for at the moment.
	star *starColumn
	// aliases is how many items of the select list may be named by their aliases.
	aliases int
}

// clause says what may stand in a part of a query.
type clause struct {
	name                         string
	aggregates, windows, unnests bool
	// prefersGroups resolves a name to an alias if its column is not grouped.
	prefersGroups bool
}

func (s scope) in(c clause) scope {
	s.clause = c
	return s
}

// nested returns the scope of a query inside s.
func (s scope) nested() scope { return scope{binder: s.binder, outer: &s, ctes: s.ctes} }

// over returns a scope in which a clause sees the columns of from.
func (s scope) over(from *source, name string) scope {
	s.from, s.clause = from, clause{name: name}
	return s
}

// niladic are the functions that SQL calls without parentheses.
var niladic = map[string]string{
	"current_date": "current_date", "current_time": "get_current_time", "current_timestamp": "now",
	"localtime": "current_localtime", "localtimestamp": "current_localtimestamp",
	"current_user": "current_user", "current_role": "current_user", "session_user": "current_user", "user": "current_user",
	"current_catalog": "current_database", "current_schema": "current_schema",
}

// column resolves a dotted name, from the innermost query outwards.
func (s scope) column(path []string) (plan.Expr, error) {
	var noMember error // A column without the member does not hide an outer table of its name.
	for level := &s; level != nil; level = level.outer {
		value, rest, err := level.lookup(path)
		if err != nil {
			return nil, err
		}
		if value == nil {
			continue
		}
		if value, err = s.members(value, rest); err == nil {
			return value, nil
		}
		noMember = cmp.Or(noMember, err)
	}
	if noMember != nil {
		return nil, noMember
	}
	if name, ok := niladic[fold(path[0])]; ok && len(path) == 1 {
		return function.BindSQL(name)
	}
	return nil, s.unknownColumn(path)
}

// lookup resolves the start of a name in s alone, and returns the other parts.
func (s scope) lookup(path []string) (plan.Expr, []string, error) {
	if i := names.Find(s.params, path[0], func(c *plan.Column) string { return c.Name }); i >= 0 {
		return s.params[i], path[1:], nil
	}
	if s.from == nil {
		return nil, nil, nil
	}
	for parts := min(len(path)-1, 3); parts >= 0; parts-- {
		f, err := s.from.field(path[:parts], path[parts])
		if err != nil {
			if _, aliased := s.alias(path[0]); parts == 0 && aliased && s.clause.prefersGroups {
				break
			}
			return nil, nil, err
		}
		if f == nil {
			continue
		}
		value := f.value
		if parts == 0 {
			value = f.bare
			if _, aliased := s.alias(path[0]); aliased && s.clause.prefersGroups && s.block.hides(value) {
				break
			}
		}
		s.from.uses++
		return value, path[parts+1:], nil
	}
	if len(path) > 1 && strings.EqualFold(path[0], "alias") {
		path = path[1:]
	}
	if item, ok := s.alias(path[0]); ok {
		value, err := s.repeatItem(item)
		return value, path[1:], err
	}
	return s.wholeRow(path)
}

// wholeRow resolves a table's name to its row as a struct.
func (s scope) wholeRow(path []string) (plan.Expr, []string, error) {
	if len(path) > 1 {
		return nil, nil, nil
	}
	t, err := s.from.table(path)
	if t == nil {
		return nil, nil, err
	}
	s.from.uses++
	fields := slices.DeleteFunc(slices.Clone(t.fields), func(f *field) bool { return f.hidden })
	values := make([]plan.Expr, len(fields))
	for i, f := range fields {
		values[i] = f.value
	}
	row, err := function.StructOf(namesOf(fields), values)
	return row, nil, err
}

// alias returns the position of the visible select item with that alias.
func (s scope) alias(name string) (int, bool) {
	if s.aliases == 0 {
		return 0, false
	}
	for _, item := range slices.Backward(s.block.aliases[fold(name)]) {
		if item < s.aliases {
			return item, true
		}
	}
	return 0, false
}

// repeatItem binds a select item again where its alias is used.
func (s scope) repeatItem(position int) (plan.Expr, error) {
	item := s.block.items[position]
	if item.key != nil && s.clause.aggregates {
		return item.key, nil
	}
	s.params, s.clause.prefersGroups = nil, false
	value, err := s.item(item)
	if err == nil && plan.IsVolatile(value) {
		return nil, fault.Unsupportedf("reusing the alias %q, whose value differs each time it is computed; select it in a subquery", item.name)
	}
	return value, err
}

// members follows the names after a dot into structs, maps, variants and JSON.
func (s scope) members(value plan.Expr, path []string) (_ plan.Expr, err error) {
	for _, name := range path {
		key := &plan.Literal{Value: vector.TextValue(name), Loose: true}
		switch t := value.Type(); {
		case t.Kind == vector.KindStruct:
			value, err = structField(value, name)
		case t.Kind == vector.KindMap:
			value, err = function.BindSQL("map_extract_value", value, key)
		case t.Kind == vector.KindVariant:
			value, err = function.Bind(plan.FuncVariantPart, value, key)
		case t.IsJSON:
			value, err = function.BindSQL("json_extract", value, varchar(`$."`+name+`"`))
		case t.Kind != vector.KindNull:
			err = fault.Invalidf("cannot take the field %q of a value of type %s", name, t)
		}
		if err != nil {
			return nil, err
		}
	}
	return value, nil
}

func structField(value plan.Expr, name string) (plan.Expr, error) {
	fields := value.Type().Fields
	if i := vector.FindField(fields, name); i >= 0 {
		return plan.Field(value, i), nil
	}
	known := make([]string, len(fields))
	for i, f := range fields {
		known[i] = f.Name
	}
	return nil, fault.Invalidf("the struct has no field %q%s", name, names.Hint(name, known))
}

func (s scope) unknownColumn(path []string) error {
	var known []string
	for level := &s; level != nil; level = level.outer {
		if level.from == nil {
			continue
		}
		if t, _ := level.from.table(path[:1]); t != nil && len(path) > 1 {
			return fault.Invalidf("table %q has no column %q%s", t.name(), path[1], names.Hint(path[1], namesOf(t.fields)))
		}
		if level.block != nil && len(level.block.aliases[fold(path[0])]) > 0 {
			return fault.Invalidf("the alias %q is used before it is defined", path[0])
		}
		known = append(known, namesOf(level.from.fields)...)
		for _, tables := range level.from.tables {
			if len(path) > 1 {
				known = append(known, tables[0].name())
			}
		}
	}
	if len(path) > 1 {
		return fault.Invalidf("unknown table or column %q%s", path[0], names.Hint(path[0], known))
	}
	return fault.Invalidf("unknown column %q%s", path[0], names.Hint(path[0], known))
}

// positional resolves #n.
func (s scope) positional(e *ast.PositionalReferenceExpression) (plan.Expr, error) {
	if s.from == nil || e.Index > uint64(len(s.from.fields)) {
		return nil, fault.Invalidf("the FROM clause has no column #%d", e.Index)
	}
	return s.from.fields[e.Index-1].value, nil
}
