package compare

import (
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

func init() {
	extreme := registry.Fn(nil, registry.Any, registry.Any).Repeating().Refined(registry.Alike)
	registry.Define("greatest", extreme.RunsRaw(above.extreme))
	registry.Define("least", extreme.RunsRaw(below.extreme))
	registry.Define("nullif", registry.Fn(nil, registry.Any, registry.Any).Means(registry.Macro(nullIf)))
	registry.DefineKernel("null_when_equal", registry.Fn(nil, registry.Any, registry.Any).Refined(registry.Alike).RunsRaw(prepareNullWhenEqual))
}

// extreme prepares greatest or least, which ignore NULLs.
func (o outcomes) extreme(site *kernel.Site) (kernel.Func, error) {
	better := o.caller(site.Type(0))
	var both, verdicts vector.Vector
	var picks []int32
	return func(args []*vector.Vector, out *vector.Vector) error {
		n, best := out.Len, args[0]
		out.Alias(best)
		picks = vector.Resized(picks, n)
		for _, arg := range args[1:] {
			wins, err := better.Call([]*vector.Vector{arg, best}, n)
			if err != nil {
				return err
			}
			wins = wins.Flatten(&verdicts)
			for row := range picks {
				won := wins.Data[row] != 0
				if wins.Valid != nil && !wins.Valid.Get(row) {
					won = best.IsNull(row)
				}
				picks[row] = int32(row + n*kernel.Bit(won))
			}
			if best == out && out.Type.Layout() >= vector.LayoutView {
				best = out.Clone() // out borrows from both, which is about to be overwritten
			}
			both.Reset(out.Type, 0)
			both.Append(best, vector.Rows(n))
			both.Append(arg, vector.Rows(n))
			out.Take(&both, picks)
			best = out
		}
		return nil
	}, nil
}

// nullIf evaluates its first argument once, unless the comparison needs it in another type.
func nullIf(b *registry.Builder, args []plan.Expr) plan.Expr {
	equal := b.Call(plan.FuncEqual, args...)
	if call, ok := equal.(*plan.Call); ok && call.Args[0].Type().Equal(args[0].Type()) {
		return b.Call("null_when_equal", call.Args...)
	}
	return b.Call(plan.FuncCase, equal, registry.Null(vector.Null), args[0])
}

func prepareNullWhenEqual(site *kernel.Site) (kernel.Func, error) {
	equal := same.caller(site.Type(0))
	var flat, verdicts vector.Vector
	return func(args []*vector.Vector, out *vector.Vector) error {
		matches, err := equal.Call(args, out.Len)
		if err != nil {
			return err
		}
		out.Alias(args[0].Flatten(&flat))
		out.ID = 0
		for row, match := range matches.Flatten(&verdicts).Data {
			if match != 0 && !matches.IsNull(row) {
				out.SetNull(row)
			}
		}
		return nil
	}, nil
}
