package arithmetic

import (
	"math/bits"

	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/vector"
)

func init() {
	for _, t := range registry.Integers {
		registry.Define("bitwise_and &", fn(t, t, t).RunsBlind(bytewise(func(a, b byte) byte { return a & b })))
		registry.Define("bitwise_or |", fn(t, t, t).RunsBlind(bytewise(func(a, b byte) byte { return a | b })))
		registry.Define("xor", fn(t, t, t).RunsBlind(bytewise(func(a, b byte) byte { return a ^ b })))
		registry.Define("bitwise_not ~", fn(t, t).RunsBlind(bytewise(func(a, _ byte) byte { return ^a })))
		registry.Define("shift_left <<", fn(t, t, t).MayFail().RunsBlind(shifting(shiftLeft)))
		registry.Define("shift_right >>", fn(t, t, t).RunsBlind(shifting(shiftRight)))
		registry.Define("bit_count", fn(vector.Int8, t).RunsBlind(kernel.Scalars(func(r *row) int8 {
			return int8(bits.OnesCount64(uint64(r.Int(0)) << (64 - 8*t.Width())))
		})))
	}
}

// bytewise tabulates an operation on two bits, and applies it to whole words of any type.
func bytewise(operation func(a, b byte) byte) kernel.Prepare {
	mask := func(a, b byte) uint64 { return -uint64(operation(a, b) & 1) }
	neither, first, second, both := mask(0, 0), mask(1, 0), mask(0, 1), mask(1, 1)
	return kernel.Stateless(func(args []*vector.Vector, out *vector.Vector) error {
		left, right := args[0], args[len(args)-1]
		a, b, results := vector.Values[uint64](left), vector.Values[uint64](right), vector.Values[uint64](out)
		for i := range results {
			results[i] = ^(a[i]|b[i])&neither | a[i]&^b[i]&first | b[i]&^a[i]&second | a[i]&b[i]&both
		}
		for i := 8 * len(results); i < len(out.Data); i++ {
			out.Data[i] = operation(left.Data[i], right.Data[i])
		}
		return nil
	})
}

func shifting(shift func(x, by int64, t *vector.Type) (int64, bool)) kernel.Prepare {
	return func(site *kernel.Site) (kernel.Func, error) {
		var left, right kernel.Widened
		return func(args []*vector.Vector, out *vector.Vector) error {
			counts := right.Int64s(args[1])
			for i, x := range left.Int64s(args[0]) {
				x, ok := shift(x, counts[i], out.Type)
				if kernel.SetUnscaled(out, i, vector.Int128From(x)); !ok {
					return site.RangeError(args, i)
				}
			}
			return nil
		}, nil
	}
}

func shiftLeft(x, by int64, t *vector.Type) (int64, bool) {
	room := 8*t.Width() - kernel.Bit(!t.IsUnsigned()) - bits.Len64(uint64(x))
	return x << uint64(by), by >= 0 && (x == 0 || by <= int64(room))
}

func shiftRight(x, by int64, t *vector.Type) (int64, bool) {
	switch {
	case uint64(by) >= uint64(8*t.Width()):
		return 0, true
	case t.IsUnsigned():
		return int64(uint64(x) >> by), true
	}
	return x >> by, true
}
