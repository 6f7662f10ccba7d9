package facts

import (
	"encoding/binary"
	"math"

	"flightd/internal/plan"
	"flightd/internal/vector"
)

// Numbering gives expressions that are written alike the same number, in time
// linear in their size. The zero value is ready for use.
type Numbering struct {
	byIdentity  map[plan.Expr]int
	bySignature map[string]int
	count       int
}

// Of returns e's number. Two volatile calls, or two lambdas, never share one.
func (n *Numbering) Of(e plan.Expr) int {
	if number, ok := n.byIdentity[e]; ok {
		return number
	}
	if n.byIdentity == nil {
		n.byIdentity, n.bySignature = map[plan.Expr]int{}, map[string]int{}
	}
	signature := n.signature(e)
	number, ok := n.bySignature[string(signature)]
	if !ok {
		number = n.count
		n.count++
		if signature != nil {
			n.bySignature[string(signature)] = number
		}
	}
	n.byIdentity[e] = number
	return number
}

// signature is nil for an expression that equals only itself.
func (n *Numbering) signature(e plan.Expr) []byte {
	switch e := e.(type) {
	case *plan.Literal:
		return AppendValue(appendText([]byte{'v'}, e.Type().String()), e.Value)
	case *plan.Call:
		if e.Volatile {
			return nil
		}
		signature := appendText(appendText([]byte{'c'}, e.Name), e.Result.String())
		for _, arg := range e.Args {
			signature = binary.AppendUvarint(signature, uint64(n.Of(arg)))
		}
		return signature
	}
	return nil
}

func appendText(signature []byte, text string) []byte {
	return append(binary.AppendUvarint(signature, uint64(len(text))), text...)
}

// AppendValue appends bytes that tell a value from all others of its type.
func AppendValue(signature []byte, value vector.Value) []byte {
	if value.Null {
		return append(signature, 0)
	}
	signature = append(signature, 1)
	switch value.Type.Layout() {
	case vector.LayoutView:
		return appendText(signature, value.Bytes)
	case vector.LayoutInt128, vector.LayoutInterval:
		return appendText(signature, value.String())
	case vector.LayoutFloat32, vector.LayoutFloat64:
		return binary.AppendUvarint(signature, math.Float64bits(value.Float))
	case vector.LayoutSpan, vector.LayoutStruct:
		signature = binary.AppendUvarint(signature, uint64(len(value.Items)))
		for _, item := range value.Items {
			signature = AppendValue(signature, item)
		}
		return signature
	}
	return binary.AppendVarint(signature, value.Int)
}

// Distinct returns the expressions without their repetitions. Volatile ones all stay.
func (n *Numbering) Distinct(exprs []plan.Expr) []plan.Expr {
	seen := make(map[int]bool, len(exprs))
	distinct := make([]plan.Expr, 0, len(exprs))
	for _, e := range exprs {
		if number := n.Of(e); !seen[number] || plan.IsVolatile(e) {
			seen[number], distinct = true, append(distinct, e)
		}
	}
	return distinct
}
