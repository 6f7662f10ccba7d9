package typename

import (
	"strings"

	"github.com/sqlc-dev/darkwing/ast"

	"flightd/internal/fault"
	"flightd/internal/sql/syntax"
	"flightd/internal/vector"
)

// ParseFields reads names and types as CREATE TABLE lists them, such as
// "id BIGINT, tags MAP(VARCHAR, VARCHAR)".
func ParseFields(text string) ([]vector.Field, error) {
	if strings.TrimSpace(text) == "" {
		return nil, fault.Invalidf("the list of fields is empty")
	}
	// The fields start a line, so that an error's column is the user's.
	tree, err := syntax.Parse("SELECT CAST(NULL AS STRUCT(\n" + strings.TrimRight(text, ", \t\r\n") + "\n))")
	if err != nil {
		_, cause, _ := strings.Cut(err.Error(), ": ")
		return nil, fault.Invalidf("%s; write NAME TYPE, NAME TYPE, with double quotes around a name that is a keyword", cause)
	}
	query, _ := tree.(*ast.SelectStatement).Node.(*ast.SelectNode)
	if query == nil || len(query.SelectList) != 1 {
		return nil, errNotFields
	}
	cast, _ := query.SelectList[0].(*ast.CastExpression)
	if _, hasNoTable := query.FromTable.(*ast.EmptyTableRef); cast == nil || cast.CastType == nil || !hasNoTable {
		return nil, errNotFields
	}
	t, err := Resolve(cast.CastType)
	if err != nil {
		return nil, err
	} else if t.Kind != vector.KindStruct {
		return nil, errNotFields
	}
	return t.Fields, checkNames(t)
}

var errNotFields = fault.Invalidf("write the fields as NAME TYPE, NAME TYPE")

func checkNames(t *vector.Type) error {
	seen := map[string]bool{}
	for _, field := range t.Fields {
		if field.Name == "" {
			return errNotFields
		} else if seen[strings.ToLower(field.Name)] {
			return fault.Invalidf("there are two fields named %s", syntax.Identifier(field.Name))
		}
		seen[strings.ToLower(field.Name)] = true
		if err := checkNames(field.Type); err != nil {
			return err
		}
	}
	return nil
}

// FormatFields is the inverse of ParseFields.
func FormatFields(fields []vector.Field, separator string) string {
	parts := make([]string, len(fields))
	for i, field := range fields {
		parts[i] = syntax.Identifier(field.Name) + " " + formatType(field.Type)
	}
	return strings.Join(parts, separator)
}

func formatType(t *vector.Type) string {
	switch t.Kind {
	case vector.KindNull:
		return `"NULL"`
	case vector.KindList:
		return formatType(t.Element()) + "[]"
	case vector.KindMap:
		return "MAP(" + formatType(t.Key()) + ", " + formatType(t.Element()) + ")"
	case vector.KindStruct:
		return "STRUCT(" + FormatFields(t.Fields, ", ") + ")"
	}
	return t.String()
}
