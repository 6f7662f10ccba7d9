// Package standard holds the kernels that Substrait's standard functions need
// and SQL's do not: other answers to overflow, other result types and
// roundings, and ICU's regular expressions. None of them has a name in SQL.
package standard

import "flightd/internal/function/registry"

// Short names for the definitions of this package.
var (
	define = registry.DefineKernel
	fn     = registry.Fn
)
