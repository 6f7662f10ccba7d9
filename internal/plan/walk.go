package plan

import (
	"math"
	"slices"

	"flightd/internal/vector"
)

// Walk visits a node and then its descendants. It does not enter subqueries.
func Walk(n Node, visit func(Node)) {
	visit(n)
	for _, input := range n.Inputs() {
		Walk(*input, visit)
	}
}

// RewriteExprs replaces each expression of each node that Walk visits.
func RewriteExprs(root Node, rewrite func(Expr) Expr) {
	Walk(root, func(n Node) {
		for _, slot := range n.Exprs() {
			*slot = rewrite(*slot)
		}
	})
}

// Contains reports whether e or a part of it satisfies test. It enters
// lambdas and a subquery's Value, but not its Plan.
func Contains(e Expr, test func(Expr) bool) bool {
	if e == nil {
		return false
	}
	if test(e) {
		return true
	}
	switch e := e.(type) {
	case *Call:
		return slices.ContainsFunc(e.Args, func(arg Expr) bool { return Contains(arg, test) })
	case *Lambda:
		return Contains(e.Body, test)
	case *Subquery:
		return Contains(e.Value, test)
	}
	return false
}

// IsVolatile reports whether e may differ between two evaluations on one row.
func IsVolatile(e Expr) bool {
	return Contains(e, func(part Expr) bool {
		call, ok := part.(*Call)
		return ok && call.Volatile
	})
}

// IsMovable reports whether e may run on rows that would not have reached it.
func IsMovable(e Expr) bool {
	return !Contains(e, func(part Expr) bool {
		_, isSubquery := part.(*Subquery)
		call, isCall := part.(*Call)
		return isSubquery || isCall && (call.Fallible || call.Volatile)
	})
}

// IsConstant reports whether e can be computed before the query runs.
func IsConstant(e Expr) bool {
	dependsOnRun := Contains(e, func(part Expr) bool {
		switch part.(type) {
		case *Subquery, *Parameter:
			return true
		}
		return false
	})
	return !dependsOnRun && !IsVolatile(e) && len(Uses(e)) == 0
}

// MapParts returns e with each direct part replaced, or e itself if none
// changed. A subquery has no parts.
func MapParts(e Expr, replace func(Expr) Expr) Expr {
	switch e := e.(type) {
	case *Call:
		changed := e
		for i, arg := range e.Args {
			if replacement := replace(arg); replacement != arg {
				if changed == e {
					changed = new(*e)
					changed.Args = slices.Clone(e.Args)
				}
				changed.Args[i] = replacement
			}
		}
		return changed
	case *Lambda:
		if body := replace(e.Body); body != e.Body {
			return &Lambda{e.Params, body}
		}
	}
	return e
}

// Transform rewrites e from the leaves up.
func Transform(e Expr, rewrite func(Expr) Expr) Expr {
	return rewrite(MapParts(e, func(part Expr) Expr { return Transform(part, rewrite) }))
}

// Substitute replaces columns in e, outside its subqueries.
func Substitute(e Expr, with map[*Column]Expr) Expr {
	return Transform(e, func(part Expr) Expr {
		if column, ok := part.(*Column); ok && with[column] != nil {
			return with[column]
		}
		return part
	})
}

// Equal reports whether two expressions are written alike.
func Equal(a, b Expr) bool {
	if a == b {
		return true
	}
	switch a := a.(type) {
	case *Literal:
		b, ok := b.(*Literal)
		return ok && a.Type().Equal(b.Type()) && identical(a.Value, b.Value)
	case *Call:
		b, ok := AsCall(b, a.Name)
		return ok && a.Result.Equal(b.Result) && slices.EqualFunc(a.Args, b.Args, Equal)
	case *Lambda:
		b, ok := b.(*Lambda)
		if !ok || len(a.Params) != len(b.Params) {
			return false
		}
		renamed := map[*Column]Expr{}
		for i, param := range b.Params {
			renamed[param] = a.Params[i]
		}
		return Equal(a.Body, Substitute(b.Body, renamed))
	}
	return false
}

// identical is stricter than equal: it tells 0 from -0, and a month from 30 days.
func identical(a, b vector.Value) bool {
	return a.Null == b.Null && a.Int == b.Int && math.Float64bits(a.Float) == math.Float64bits(b.Float) &&
		a.Wide == b.Wide && a.Interval == b.Interval && a.Bytes == b.Bytes &&
		slices.EqualFunc(a.Items, b.Items, identical)
}
