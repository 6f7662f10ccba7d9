package engine

import (
	"slices"

	"flightd/internal/function"
	"flightd/internal/function/aggregate"
	"flightd/internal/sql/syntax"
)

// Identifier spells a name as a query must, in quotes only if it needs them.
func Identifier(name string) string { return syntax.Identifier(name) }

// Literal spells text as a query must.
func Literal(text string) string { return syntax.String(text) }

// Functions lists the names that a query can call, in order.
func Functions() []string {
	names := slices.Concat(function.Names(), aggregate.Names(), aggregate.WindowNames())
	slices.Sort(names)
	return slices.Compact(names)
}
