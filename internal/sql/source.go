package sql

import (
	"slices"
	"strconv"
	"strings"

	"flightd/internal/fault"
	"flightd/internal/names"
	"flightd/internal/plan"
)

// source is a bound FROM clause, or a part of one: its rows and their names.
type source struct {
	node    plan.Node
	tables  map[string][]*table // by folded name
	fields  []*field            // in the order of *
	byName  map[string][]*field // by folded name
	columns plan.ColumnSet
	// uses counts the names resolved here, which tells a join that its right side is lateral.
	uses int
}

// table is one named item of a FROM clause.
type table struct {
	path   []string // its name, after its catalog and schema if it has no alias
	fields []*field
}

// field is a column as a query names it.
type field struct {
	table *table
	name  string
	value plan.Expr
	// bare is what the name means without its table: for a column in USING the
	// merged value on the left, and nil on the right.
	bare   plan.Expr
	hidden bool
}

// unnamed is the name of a subquery without an alias. Several may share it.
const unnamed = "unnamed_subquery"

func fold(name string) string { return strings.ToLower(name) }

// newSource makes a table of values, which are expressions over node's columns.
func newSource(node plan.Node, path []string, names []string, values []plan.Expr) *source {
	t := &table{path: path}
	s := &source{
		node:    node,
		tables:  map[string][]*table{fold(t.name()): {t}},
		byName:  make(map[string][]*field, len(names)),
		columns: plan.SetOf(node.Outputs()...),
	}
	for i, name := range names {
		s.add(t, name, values[i])
	}
	return s
}

func (s *source) add(t *table, name string, value plan.Expr) *field {
	f := &field{table: t, name: name, value: value, bare: value}
	t.fields, s.fields = append(t.fields, f), append(s.fields, f)
	s.byName[fold(name)] = append(s.byName[fold(name)], f)
	return f
}

// sourceOf names a query's result as a table.
func sourceOf(q *plan.Query, alias string, columnAliases []string) (*source, error) {
	if alias == "" {
		alias = unnamed
	}
	names, err := renamed(q.Names, alias, columnAliases)
	if err != nil {
		return nil, err
	}
	return newSource(q.Node, []string{alias}, distinctNames(names), plan.AsExprs(q.Columns)), nil
}

func renamed(names []string, table string, aliases []string) ([]string, error) {
	if len(aliases) > len(names) {
		return nil, fault.Invalidf("table %q has %d columns, but %d names are given for them", table, len(names), len(aliases))
	}
	return slices.Concat(aliases, names[len(aliases):]), nil
}

// distinctNames makes the second "a" "a_1", and so on.
func distinctNames(names []string) []string {
	distinct, repeats := make([]string, len(names)), make(map[string]int, len(names))
	for i, name := range names {
		distinct[i] = name
		for repeats[fold(distinct[i])] > 0 {
			distinct[i] = name + "_" + strconv.Itoa(repeats[fold(name)])
			repeats[fold(name)]++
		}
		repeats[fold(distinct[i])]++
	}
	return distinct
}

// absorb adds another source's names after s's own.
func (s *source) absorb(other *source) {
	s.fields = append(s.fields, other.fields...)
	for name, tables := range other.tables {
		s.tables[name] = append(s.tables[name], tables...)
	}
	for name, fields := range other.byName {
		s.byName[name] = append(s.byName[name], fields...)
	}
	for column := range other.columns {
		s.columns[column] = true
	}
}

// with returns the names of two sources, and changes neither.
func (s *source) with(other *source) *source {
	both := &source{tables: map[string][]*table{}, byName: map[string][]*field{}, columns: plan.ColumnSet{}}
	both.absorb(s)
	both.absorb(other)
	return both
}

// visible lists the fields of *.
func (s *source) visible() []*field {
	return slices.DeleteFunc(slices.Clone(s.fields), func(f *field) bool { return f.hidden || f.bare == nil })
}

func (t *table) name() string { return t.path[len(t.path)-1] }

// answersTo reports whether a qualifier such as schema.table names t.
func (t *table) answersTo(qualifier []string) bool {
	if len(qualifier) == 2 && len(t.path) == 3 && strings.EqualFold(qualifier[0], t.path[0]) {
		qualifier = qualifier[1:] // catalog.table
	}
	return len(qualifier) <= len(t.path) && slices.EqualFunc(t.path[len(t.path)-len(qualifier):], qualifier, strings.EqualFold)
}

// table returns the table that a qualifier names, or nil.
func (s *source) table(qualifier []string) (*table, error) {
	var found *table
	for _, t := range s.tables[fold(qualifier[len(qualifier)-1])] {
		if !t.answersTo(qualifier) {
			continue
		}
		if found != nil {
			return nil, fault.Invalidf("the table name %q is ambiguous; give each table an alias of its own", t.name())
		}
		found = t
	}
	return found, nil
}

// field returns the field that a name means after a qualifier, which may be empty, or nil.
func (s *source) field(qualifier []string, name string) (*field, error) {
	var matches []*field
	for _, f := range s.byName[fold(name)] {
		if len(qualifier) == 0 && f.bare != nil || len(qualifier) > 0 && f.table.answersTo(qualifier) {
			matches = append(matches, f)
		}
	}
	if slices.ContainsFunc(matches, func(f *field) bool { return !f.hidden }) {
		matches = slices.DeleteFunc(matches, func(f *field) bool { return f.hidden })
	}
	if len(matches) == 0 {
		return nil, nil
	}
	first, last := matches[0].table, matches[len(matches)-1].table
	switch {
	case first == last:
		return matches[names.Find(matches, name, func(f *field) string { return f.name })], nil
	case strings.EqualFold(first.name(), last.name()):
		return nil, fault.Invalidf("the column %q is ambiguous: two tables are named %q, so give each an alias of its own", name, first.name())
	}
	return nil, fault.Invalidf("the column %q is ambiguous: write %s.%s or %s.%[3]s", name, names.Quote(first.name()), names.Quote(name), names.Quote(last.name()))
}

// spelling returns the last part of a dotted name, as its table spells it if it is a column.
func (s *source) spelling(path []string) string {
	qualifier, name := path[:len(path)-1], path[len(path)-1]
	if f, _ := s.field(qualifier, name); f != nil {
		return f.name
	}
	return name
}

func namesOf(fields []*field) []string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.name
	}
	return names
}

// addHidden adds a name that * leaves out to a source of one table.
func (s *source) addHidden(name string, value plan.Expr) {
	for _, tables := range s.tables {
		s.add(tables[0], name, value).hidden = true
	}
}
