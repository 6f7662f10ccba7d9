package function

import (
	"flightd/internal/fault"
	"flightd/internal/function/cast"
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

const funcTry = "try"

// The evaluator runs most of these itself, since they decide which rows reach their arguments.
func init() {
	fn, anything := registry.Fn, registry.Any
	connective := fn(vector.Bool, anything, anything, anything).Repeating().Refined(conditions)
	registry.Define(plan.FuncAnd, connective)
	registry.Define(plan.FuncOr, connective)
	registry.Define(plan.FuncNot, fn(vector.Bool, anything).Refined(conditions).RunsBlind(kernel.Stateless(not)))
	registry.Define(plan.FuncIsNull, fn(vector.Bool, anything))
	registry.DefineKernel(plan.FuncCase, fn(nil, anything, anything, anything).Repeating().Refined(branches))
	registry.Define(plan.FuncCoalesce, fn(nil, anything, anything).Repeating().Refined(registry.Alike))
	registry.Define(funcTry, fn(nil, anything).Refined(func(s *registry.Signature) error {
		if plan.IsVolatile(s.Args[0]) {
			return fault.Invalidf("TRY cannot hold a volatile function")
		}
		return nil
	}))
	registry.Define("ifnull", fn(nil, anything, anything).Means(func(args []plan.Expr) (plan.Expr, error) {
		return Bind(plan.FuncCoalesce, args...)
	}))
	registry.Define("if", fn(nil, anything, anything, anything).Means(func(args []plan.Expr) (plan.Expr, error) {
		return Bind(plan.FuncCase, args...)
	}))
}

func conditions(s *registry.Signature) error {
	for i := range s.Params {
		s.Params[i] = vector.Bool
	}
	return nil
}

func branches(s *registry.Signature) (err error) {
	if len(s.Args)%2 == 0 {
		s.Args, s.Params = append(s.Args, registry.Null(vector.Null)), append(s.Params, nil)
	}
	var results []int
	for i := 1; i < len(s.Args); i += 2 {
		s.Params[i-1], results = vector.Bool, append(results, i)
	}
	s.Result, err = s.Unify(cast.Common, append(results, len(s.Args)-1)...)
	return err
}

func not(args []*vector.Vector, out *vector.Vector) error {
	for i, value := range args[0].Data {
		out.Data[i] = value ^ 1
	}
	return nil
}
