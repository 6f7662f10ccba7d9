package compare

import (
	"math"

	"flightd/internal/function/kernel"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// test compares with a constant.
func (o outcomes) test(site *kernel.Site) kernel.Test {
	x, _ := site.Constant(1)
	switch layout := x.Type.Layout(); {
	case layout <= vector.LayoutUint64 && o == below|above:
		return rangeTest(x.Type, uint64(x.Int)+1, math.MaxUint64-1)
	case layout <= vector.LayoutUint64:
		return o.bounds(x).test(x.Type)
	case layout == vector.LayoutFloat64 && !math.IsNaN(x.Float):
		return o.doubleTest(x.Float)
	case layout == vector.LayoutView:
		return o.viewTest([]byte(x.Bytes))
	}
	return nil
}

// closedRange is the integers from low to high.
type closedRange struct{ low, high vector.Int128 }

// bounds returns the values for which a comparison other than <> holds.
func (o outcomes) bounds(x vector.Value) closedRange {
	all, step := kernel.BoundsOf(x.Type), vector.Int128From(int64(kernel.Bit(o&same == 0)))
	r := closedRange{all.Min, all.Max}
	if o&below == 0 {
		r.low, _ = x.Unscaled().Add(step)
	}
	if o&above == 0 {
		r.high, _ = x.Unscaled().Sub(step)
	}
	return r
}

func (r closedRange) test(t *vector.Type) kernel.Test {
	if r.low.Cmp(r.high) > 0 {
		return func(*vector.Vector, []int32, []int32) int { return 0 }
	}
	return rangeTest(t, r.low.Lo, r.high.Lo-r.low.Lo)
}

// Between returns one test for two comparisons of the same integers, decimals
// or moments with literals, and nil for other conditions.
func Between(a, b plan.Expr) kernel.Test {
	subject, r, ok := asRange(a)
	other, s, alsoOK := asRange(b)
	if !ok || !alsoOK || !plan.Equal(subject, other) || plan.IsVolatile(subject) {
		return nil
	}
	if s.low.Cmp(r.low) > 0 {
		r.low = s.low
	}
	if s.high.Cmp(r.high) < 0 {
		r.high = s.high
	}
	return r.test(subject.Type())
}

func asRange(e plan.Expr) (subject plan.Expr, r closedRange, ok bool) {
	call, ok := e.(*plan.Call)
	if !ok || comparisons[call.Name] == 0 || call.Name == plan.FuncNotEqual {
		return nil, r, false
	}
	literal, ok := call.Args[1].(*plan.Literal)
	if !ok || literal.Value.Null || literal.Type().Layout() > vector.LayoutUint64 {
		return nil, r, false
	}
	return call.Args[0], comparisons[call.Name].bounds(literal.Value), true
}

// rangeTest passes the values from low to low+width. They wrap around, so that
// one unsigned comparison serves every operator and both signs.
func rangeTest(t *vector.Type, low, width uint64) kernel.Test {
	switch t.Width() {
	case 1:
		return within(uint8(low), uint8(width))
	case 2:
		return within(uint16(low), uint16(width))
	case 4:
		return within(uint32(low), uint32(width))
	}
	return within(low, width)
}

func within[T vector.Unsigned](low, width T) kernel.Test {
	return func(v *vector.Vector, rows, passed []int32) int {
		return selectWithin(vector.Values[T](v), low, width, rows, passed)
	}
}

func selectWithin[T vector.Unsigned](values []T, low, width T, rows, passed []int32) (n int) {
	if len(rows) == len(values) {
		for row, x := range values {
			passed[n] = int32(row)
			n += kernel.Bit(x-low <= width)
		}
		return n
	}
	for _, row := range rows {
		passed[n] = row
		n += kernel.Bit(values[row]-low <= width)
	}
	return n
}

// doubleTest passes the values inside a range, or those outside it. NaN is
// inside none, and so above every number.
func (o outcomes) doubleTest(x float64) kernel.Test {
	outside := kernel.Bit(o&above != 0)
	if outside == 1 {
		o ^= below | same | above
	}
	low, high := x, x
	if o&below != 0 {
		low = math.Inf(-1)
	}
	if o&same == 0 {
		if high = math.Nextafter(x, low); x == low {
			high = math.NaN()
		}
	}
	return func(v *vector.Vector, rows, passed []int32) (n int) {
		values, low, high, outside := vector.Values[float64](v), low, high, outside
		for _, row := range rows {
			passed[n] = row
			n += kernel.Bit(values[row] >= low)&kernel.Bit(values[row] <= high) ^ outside
		}
		return n
	}
}

func (o outcomes) viewTest(s []byte) kernel.Test {
	x, buffers := vector.ViewOf(s, 0, 0), [][]byte{s}
	isEquality, flip := o == same || o == below|above, kernel.Bit(o != same)
	return func(v *vector.Vector, rows, passed []int32) (n int) {
		views := vector.Values[vector.View](v)
		switch {
		case !isEquality:
			for _, row := range rows {
				passed[n] = row
				n += int(o.admit(orderViews(&views[row], v.Buffers, &x, buffers)))
			}
		case x.Len <= vector.MaxInline:
			words, want := vector.Values[vector.Int128](v), vector.Reinterpret[vector.Int128]([]vector.View{x})[0]
			for _, row := range rows {
				passed[n] = row
				n += kernel.Bit((words[row].Lo^want.Lo)|uint64(words[row].Hi^want.Hi) == 0) ^ flip
			}
		default:
			for _, row := range rows {
				view := &views[row]
				passed[n] = row
				n += kernel.Bit(view.Len == x.Len && view.Prefix == x.Prefix && string(view.Bytes(v.Buffers)) == string(s)) ^ flip
			}
		}
		return n
	}
}
