package rules

import (
	"context"
	"slices"

	"github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/names"
	"flightd/substrait"
)

// Rewrite returns a plan that gives source's answer, made by every rule but the
// disabled ones. It leaves source as it is, and needs no data: a table's schema
// is its read's base_schema, and its size the read's row count hint.
//
// The result has no subqueries. Each read that needs only parts of a nested
// column names them in a RequiredSubfieldsExtension. Nothing is computed that
// depends on when, where or for whom the plan runs.
func Rewrite(ctx context.Context, source *substraitpb.Plan, disabled ...string) (*substraitpb.Plan, error) {
	known := Names()
	for _, name := range disabled {
		if !slices.Contains(known, name) {
			return nil, fault.Invalidf("there is no rule %q%s", name, names.Hint(name, known))
		}
	}
	query, _, err := substrait.Bind(ctx, source, substrait.Options{Env: &function.Env{}})
	if err != nil {
		return nil, err
	}
	if _, err := Apply(ctx, query, Options{Disabled: func(name string) bool { return slices.Contains(disabled, name) }}); err != nil {
		return nil, err
	}
	return substrait.Write(query)
}
