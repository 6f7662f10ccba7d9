package metadata

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight"
	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"flightd/internal/fault"
)

const (
	typeTable = "TABLE"
	typeView  = "VIEW"
	// maxPattern is far above the longest name that a file system allows.
	maxPattern = 4096
)

// pattern is a LIKE pattern with backslash as its escape. Like all matching of
// names it ignores case.
type pattern struct {
	literal string // the name that it spells, if its wildcards are taken as they are
	matcher *regexp.Regexp
}

// compilePattern takes nil to match everything.
func compilePattern(like *string) (pattern, error) {
	if like == nil {
		return pattern{}, nil
	}
	if len(*like) > maxPattern {
		return pattern{}, fault.Invalidf("a name pattern of %d bytes is longer than the limit of %d", len(*like), maxPattern)
	}
	var expression, literal strings.Builder
	for rest := []rune(*like); len(rest) > 0; rest = rest[1:] {
		switch {
		case rest[0] == '%':
			expression.WriteString(".*")
		case rest[0] == '_':
			expression.WriteString(".")
		case rest[0] == '\\' && len(rest) > 1 && strings.ContainsRune(`%_\`, rest[1]):
			rest = rest[1:]
			fallthrough
		default:
			expression.WriteString(regexp.QuoteMeta(string(rest[0])))
		}
		literal.WriteRune(rest[0])
	}
	matcher, err := regexp.Compile("(?is)^" + expression.String() + "$")
	return pattern{literal: literal.String(), matcher: matcher}, err
}

func (p pattern) matches(name string) bool { return p.matcher == nil || p.matcher.MatchString(name) }

// rank puts the name that the pattern spells first: drivers pass a table's
// name as a pattern, and some take the first row for that table.
func (p pattern) rank(name string) int {
	switch {
	case name == p.literal:
		return 0
	case strings.EqualFold(name, p.literal):
		return 1
	}
	return 2
}

// inCatalog also accepts the empty name, which tools send when they have none.
func inCatalog(name string) bool { return name == "" || strings.EqualFold(name, CatalogName) }

func schemaRows(ctx context.Context, lake Lake, command *pb.CommandGetDbSchemas) ([]row, error) {
	filter, err := compilePattern(command.DbSchemaFilterPattern)
	if err != nil || !inCatalog(command.GetCatalog()) {
		return nil, err
	}
	schemas, err := lake.Schemas(ctx)
	var rows []row
	for _, schema := range slices.Sorted(slices.Values(schemas)) {
		if filter.matches(schema) {
			rows = append(rows, row{CatalogName, schema})
		}
	}
	return rows, err
}

// searchedSchemas are where a query finds a name without a schema. The last wins.
var searchedSchemas = []string{"main", "temp"}

// FindTables returns the tables that a command asks for, in the protocol's order.
func FindTables(ctx context.Context, lake Lake, command *pb.CommandGetTables) ([]Table, error) {
	schemas, err := compilePattern(command.DbSchemaFilterPattern)
	if err != nil {
		return nil, err
	}
	names, err := compilePattern(command.TableNameFilterPattern)
	if err != nil || !inCatalog(command.GetCatalog()) {
		return nil, err
	}
	tables, err := lake.Tables(ctx)
	tables = slices.DeleteFunc(tables, func(t Table) bool {
		return !schemas.matches(t.Schema) || !names.matches(t.Name) || !hasType(t, command.GetTableTypes())
	})
	rankSchema := schemas.rank
	if command.DbSchemaFilterPattern == nil && command.TableNameFilterPattern != nil {
		rankSchema = func(schema string) int { return -slices.Index(searchedSchemas, schema) }
	}
	slices.SortFunc(tables, func(a, b Table) int {
		return cmp.Or(
			cmp.Compare(names.rank(a.Name), names.rank(b.Name)),
			cmp.Compare(rankSchema(a.Schema), rankSchema(b.Schema)),
			cmp.Compare(a.Schema, b.Schema), cmp.Compare(a.Name, b.Name))
	})
	return tables, err
}

func typeOf(table Table) string {
	if table.IsView {
		return typeView
	}
	return typeTable
}

// hasType takes JDBC's TABLE and the SQL standard's BASE TABLE to be the same.
func hasType(table Table, types []string) bool {
	return len(types) == 0 || slices.ContainsFunc(types, func(wanted string) bool {
		return strings.TrimPrefix(strings.ToUpper(wanted), "BASE ") == typeOf(table)
	})
}

func tableRows(ctx context.Context, lake Lake, command *pb.CommandGetTables) ([]row, error) {
	tables, err := FindTables(ctx, lake, command)
	if err != nil {
		return nil, err
	}
	rows := make([]row, len(tables))
	for i, table := range tables {
		rows[i] = row{CatalogName, table.Schema, table.Name, typeOf(table)}
		if command.GetIncludeSchema() {
			schema, err := SchemaOfTable(ctx, lake, table)
			if err != nil {
				return nil, err
			}
			rows[i] = append(rows[i], flight.SerializeSchema(schema, memory.DefaultAllocator))
		}
	}
	return rows, nil
}

// SchemaOfTable describes a table's columns.
func SchemaOfTable(ctx context.Context, lake Lake, table Table) (*arrow.Schema, error) {
	fields, err := lake.Fields(ctx, table)
	if err != nil {
		return nil, err
	}
	return describeTable(table, fields), nil
}
