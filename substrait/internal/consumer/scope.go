package consumer

import (
	"slices"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/internal/vector"
	"flightd/substrait/internal/functions"
	"flightd/substrait/internal/types"
)

// scope is what the expressions of one relation can refer to.
type scope struct {
	*binder
	fields []plan.Expr
	// anchored has the fields that an outer reference finds by a relation's anchor.
	anchored map[uint32][]plan.Expr
	// lateral marks the left side of a lateral join, which is no subquery boundary.
	lateral bool
	// lambdas has the parameters of each lambda around, the outermost first.
	lambdas [][]plan.Expr
	// windows is nil where window functions are not allowed.
	windows *windows
}

// scopeOf returns the scope of a relation over its inputs. An outer reference
// may name the relation, or one of those inputs.
func (b *binder) scopeOf(op operator, inputs ...relation) *scope {
	s := &scope{binder: b, anchored: map[uint32][]plan.Expr{}}
	for _, input := range inputs {
		s.anchored[input.anchor] = input.fields
		if s.fields == nil {
			s.fields = input.fields
		} else {
			s.fields = slices.Concat(s.fields, input.fields)
		}
	}
	s.anchored[anchorOf(op)] = s.fields
	delete(s.anchored, 0)
	return s
}

// value binds one of a relation's own expressions.
func (s *scope) value(expression *pb.Expression) (plan.Expr, error) {
	e, err := s.expr(expression)
	if err != nil {
		return nil, err
	}
	return s.finish(e)
}

func (s *scope) values(expressions []*pb.Expression) ([]plan.Expr, error) {
	return each(expressions, s.value)
}

func each[From, To any](items []From, convert func(From) (To, error)) ([]To, error) {
	converted := make([]To, len(items))
	for i, item := range items {
		var err error
		if converted[i], err = convert(item); err != nil {
			return nil, err
		}
	}
	return converted, nil
}

// condition is value for an expression that must be a boolean.
func (s *scope) condition(expression *pb.Expression) (plan.Expr, error) {
	e, err := s.value(expression)
	if err != nil {
		return nil, err
	}
	return asCondition(e)
}

func asCondition(e plan.Expr) (plan.Expr, error) {
	if kind := e.Type().Kind; kind != vector.KindBool && kind != vector.KindNull {
		return nil, fault.Invalidf("the condition %s is %s, not BOOLEAN", plan.FormatExpr(e), e.Type())
	}
	return functions.Convert(e, vector.Bool)
}

// Shorthands such as between use an argument twice. Nested, they can double an
// expression at each level, so every expression is measured as it is made.

// measured checks the size of a new expression and of its type.
func (b *binder) measured(e plan.Expr) (plan.Expr, error) {
	if b.size(e) > maxWork {
		return nil, b.spend(b.size(e))
	}
	if _, isColumn := e.(*plan.Column); !isColumn && e.Type().IsNested() {
		return e, types.CheckSize(e.Type())
	}
	return e, nil
}

func (b *binder) size(e plan.Expr) int {
	switch e := e.(type) {
	case *plan.Lambda:
		return 1 + b.size(e.Body)
	case *plan.Subquery:
		return 1 + b.size(e.Value)
	case *plan.Call:
		size, known := b.sizes[e]
		if !known {
			size = 1
			for _, arg := range e.Args {
				size += b.size(arg)
			}
			b.sizes[e], b.unique = size, b.unique || e.Volatile
		}
		return size
	}
	return 1
}

// finish pays for a whole expression, and undoes the sharing of its parts that
// the engine does not allow.
func (b *binder) finish(e plan.Expr) (plan.Expr, error) {
	if err := b.spend(b.size(e)); err != nil || !b.unique {
		return e, err
	}
	var err error
	seen := map[plan.Expr]bool{}
	var unshare func(plan.Expr) plan.Expr
	unshare = func(part plan.Expr) plan.Expr {
		again := seen[part]
		seen[part] = true
		if call, ok := part.(*plan.Call); ok && again && call.Volatile {
			err = fault.Unsupportedf("the volatile function %s in an argument that is used twice", call.Name)
		}
		subquery, ok := part.(*plan.Subquery)
		switch {
		case err != nil:
			return part
		case ok && again:
			err = b.spend(b.sizes[subquery])
			return copySubquery(subquery)
		case ok && subquery.Value != nil:
			subquery.Value = unshare(subquery.Value)
		}
		return plan.MapParts(part, unshare)
	}
	e = unshare(e)
	return e, err
}

func copySubquery(subquery *plan.Subquery) plan.Expr {
	holder := plan.Clone(plan.Relation{Node: &plan.Filter{Input: plan.OneRow(), Condition: subquery}})
	return *holder.Node.Exprs()[0]
}

// mustBeUnique reports whether e has a part that may stand only once in a plan.
func mustBeUnique(e plan.Expr) bool {
	return plan.IsVolatile(e) || plan.Contains(e, func(part plan.Expr) bool {
		_, isSubquery := part.(*plan.Subquery)
		return isSubquery
	})
}
