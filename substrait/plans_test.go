package substrait_test

import (
	"fmt"
	"strings"
	"testing"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/substrait"
)

// Pieces of JSON plans.
const (
	i64       = `{"i64": {}}`
	readTable = `{"read": {"namedTable": {"names": ["t"]}, "baseSchema": {"names": ["a", "b"], "struct": {"types": [{"i64": {}}, {"i64": {}}]}}}}`
)

// planOf wraps a relation. The functions get the anchors 0, 1 and so on.
func planOf(rel string, functions ...string) string {
	declarations := make([]string, len(functions))
	for i, name := range functions {
		declarations[i] = fmt.Sprintf(`{"extensionFunction": {"functionAnchor": %d, "name": %q}}`, i, name)
	}
	return fmt.Sprintf(`{"extensions": [%s], "relations": [{"root": {"input": %s}}]}`, strings.Join(declarations, ","), rel)
}

func field(position int) string {
	return fmt.Sprintf(`{"selection": {"directReference": {"structField": {"field": %d}}, "rootReference": {}}}`, position)
}

func call(anchor int, args ...string) string {
	return fmt.Sprintf(`{"scalarFunction": {"functionReference": %d, "arguments": [{"value": %s}]}}`, anchor, strings.Join(args, `}, {"value": `))
}

// project adds expressions to readTable.
func project(expressions ...string) string {
	return fmt.Sprintf(`{"project": {"input": %s, "expressions": [%s]}}`, readTable, strings.Join(expressions, ","))
}

// bind takes the tables from the plan itself.
func bind(t testing.TB, data []byte) (*plan.Query, error) {
	t.Helper()
	decoded, err := substrait.Decode(data)
	if err != nil {
		return nil, err
	}
	query, _, err := substrait.Bind(t.Context(), decoded, substrait.Options{Env: &function.Env{}})
	return query, err
}

func expectError(t *testing.T, err error, kind fault.Kind, message string) {
	t.Helper()
	if err == nil || fault.KindOf(err) != kind || !strings.Contains(err.Error(), message) {
		t.Errorf("got %.300v (kind %d), want kind %d with %q", err, fault.KindOf(err), kind, message)
	}
}
