package facts

import "flightd/internal/plan"

// The kernels that the rules know, besides those that package plan names.
const (
	FuncTry         = "try"          // its argument, or NULL if that fails
	FuncStruct      = "named_struct" // a name, a value, a name, a value...
	FuncList        = "list_value"
	FuncFromEntries = "map_from_entries"
	FuncTransform   = "list_transform"
	FuncFilter      = "list_filter"
	FuncSlice       = "list_slice"
	FuncReverse     = "list_reverse"
)

// strict lists kernels that give NULL if any argument is NULL.
var strict = map[string]bool{
	plan.FuncEqual: true, plan.FuncNotEqual: true, plan.FuncLess: true, plan.FuncLessEqual: true,
	plan.FuncGreater: true, plan.FuncGreaterEqual: true, plan.FuncNot: true, plan.FuncCast: true, plan.FuncTryCast: true,
	plan.FuncField: true, plan.FuncMapValue: true, plan.FuncListElement: true, plan.FuncEntriesValue: true,
	plan.FuncCardinality: true,
	"add":                true, "subtract": true, "multiply": true, "divide": true, "fraction": true, "modulo": true, "decimal_divide": true,
	"negate": true, "abs": true,
	"like": true, "ilike": true, "starts_with": true, "ends_with": true, "contains": true, "regexp_matches": true,
	"lower": true, "upper": true, "length": true, "substring": true, "round": true,
	"year": true, "month": true, "day": true, "date_trunc": true,
}
