// Package simplify rewrites expressions into cheaper ones with the same value.
// Each function returns its argument itself if it has nothing to change.
package simplify

import (
	"time"
	"unsafe"

	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// Fold replaces each part of e that uses no column by its value. A part that
// fails stays, to fail only if a row reaches it.
func Fold(e plan.Expr, env *function.Env) plan.Expr {
	return plan.Transform(e, func(part plan.Expr) plan.Expr {
		call, ok := part.(*plan.Call)
		if !ok || !hasConstantArgs(call) || growing[call.Name] {
			return part
		}
		if value, ok := evaluate(call, env); ok && !outgrows(value, call) {
			return value
		}
		return part
	})
}

// growing lists kernels whose result may be far larger than their arguments. As a
// literal it would take many times its size, outside the query's memory account.
var growing = map[string]bool{"range": true, "generate_series": true, "repeat": true, "list_resize": true, "lpad": true, "rpad": true}

// outgrows reports whether a call's value is too much larger than its arguments to stay in a plan.
func outgrows(value *plan.Literal, call *plan.Call) bool {
	const mostAddedBytes, mostBytes = 64 << 10, 32 << 20
	allowed := mostAddedBytes
	for _, arg := range call.Args {
		if literal, ok := arg.(*plan.Literal); ok {
			allowed += sizeOf(literal.Value)
		}
	}
	return sizeOf(value.Value) > min(allowed, mostBytes)
}

func sizeOf(value vector.Value) int {
	size := int(unsafe.Sizeof(value)) + len(value.Bytes)
	for _, item := range value.Items {
		size += sizeOf(item)
	}
	return size
}

// anyEnvs differ in all that a function can see of its environment.
var anyEnvs = [2]*function.Env{
	{Zone: time.UTC},
	{Now: time.Unix(1e9+1, 1e8), Zone: time.FixedZone("+13:37", (13*60+37)*60), User: "?", Catalog: "?", Schema: "?"},
}

// evaluate computes a constant. Without env it must not depend on one.
func evaluate(e plan.Expr, env *function.Env) (*plan.Literal, bool) {
	if env == nil {
		one, ok := evaluate(e, anyEnvs[0])
		other, otherOK := evaluate(e, anyEnvs[1])
		return one, ok && otherOK && plan.Equal(one, other)
	}
	value, err := function.Constant(e, env)
	value.Type = e.Type()
	return plan.Constant(value), err == nil
}

func hasConstantArgs(call *plan.Call) bool {
	for _, arg := range call.Args {
		switch arg := arg.(type) {
		case *plan.Literal:
		case *plan.Lambda:
			if !plan.IsConstant(arg) {
				return false
			}
		default:
			return false
		}
	}
	return !call.Volatile
}
