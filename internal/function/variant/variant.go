// Package variant holds the functions on VARIANT: its parts, and its comparisons.
package variant

import (
	"flightd/internal/fault"
	"flightd/internal/function/cast"
	_ "flightd/internal/function/compare" // whose kernels compare variants too
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

func init() {
	fn, variant := registry.Fn, vector.Variant
	registry.Define(plan.FuncVariantPart+" array_extract struct_extract",
		fn(variant, variant, vector.Text).Runs(parts(func(v vector.VariantValue, r *kernel.Row) vector.VariantValue {
			return v.Member(r.Text(1))
		})),
		fn(variant, variant, vector.Int64).Refined(countsFromOne).Runs(parts(func(v vector.VariantValue, r *kernel.Row) vector.VariantValue {
			return v.Element(r.Int(1))
		})))

	registry.DefineKernel(plan.FuncVariantOrder, fn(vector.Blob, variant).Runs(kernel.Strings(func(r *kernel.Row, key []byte) []byte {
		return vector.VariantOf(r.Bytes(0)).AppendComparable(key)
	})))
	for _, name := range []string{
		plan.FuncEqual, plan.FuncNotEqual, plan.FuncLess, plan.FuncLessEqual, plan.FuncGreater, plan.FuncGreaterEqual,
		plan.FuncNotDistinct, plan.FuncIn,
	} {
		comparison := registry.KernelOverloads(name)[0].Refined(byValue)
		for _, params := range [][]*vector.Type{{variant, registry.Any}, {registry.Any, variant}} {
			comparison.Params = params
			registry.DefineKernel(name, comparison)
		}
	}
}

func parts(find func(vector.VariantValue, *kernel.Row) vector.VariantValue) kernel.Prepare {
	return func(site *kernel.Site) (kernel.Func, error) {
		return kernel.Each(site, func(r *kernel.Row, out *vector.Vector) {
			out.SetVariant(r.Index, find(vector.VariantOf(r.Bytes(0)), r))
		}), nil
	}
}

func countsFromOne(s *registry.Signature) error {
	if position, ok := s.Literal(1); ok && position.Type.IsInteger() && position.Int < 1 {
		return fault.Invalidf("the positions in a variant's array count from 1")
	}
	return nil
}

// byValue makes every operand a variant, and lets numbers and moments of
// different types be equal.
func byValue(s *registry.Signature) (err error) {
	for i, arg := range s.Args {
		if arg, err = cast.To(arg, vector.Variant, false); err != nil {
			return err
		}
		if s.Args[i], err = registry.Bind(plan.FuncVariantOrder, arg); err != nil {
			return err
		}
		s.Params[i] = vector.Blob
	}
	return nil
}
