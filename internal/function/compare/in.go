package compare

import (
	"math/bits"

	"github.com/zeebo/xxh3"

	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

func init() {
	registry.Define(plan.FuncIn, registry.Fn(vector.Bool, registry.Any, registry.Any).Repeating().Refined(operands).
		RunsRaw(prepareIn).Tests(func(site *kernel.Site) kernel.Test {
		items, _, _ := splitItems(site)
		return Member(site.Type(0), items)
	}))
}

func splitItems(site *kernel.Site) (constants []vector.Value, others []int, hasNull bool) {
	for i := 1; i < len(site.Constants); i++ {
		switch item := site.Constants[i]; {
		case item == nil:
			others = append(others, i)
		case item.Null:
			hasNull = true
		default:
			constants = append(constants, *item)
		}
	}
	return constants, others, hasNull
}

// prepareIn serves lists with NULLs, or with items that are not constant.
func prepareIn(site *kernel.Site) (kernel.Func, error) {
	constants, others, hasNull := splitItems(site)
	member := kernel.NewCaller(kernel.FromTest(Member(site.Type(0), constants)), kernel.Strict, vector.Bool, 1)
	return func(args []*vector.Vector, out *vector.Vector) error {
		found, err := member.Call(args[:1], out.Len)
		if err != nil {
			return err
		}
		for row := range out.Len {
			if found.IsNull(row) {
				out.SetNull(row)
				continue
			}
			matched, unknown := kernel.At[bool](found, row), hasNull
			for _, item := range others {
				unknown = unknown || args[item].IsNull(row)
				matched = matched || vector.Compare(args[0], row, args[item], row) == 0
			}
			if out.Data[row] = byte(kernel.Bit(matched)); unknown && !matched {
				out.SetNull(row)
			}
		}
		return nil
	}, nil
}

// Member returns the test for being one of some values of a type, none NULL.
func Member(t *vector.Type, items []vector.Value) kernel.Test {
	values := vector.FromValues(t, items...)
	switch layout := t.Layout(); {
	case layout == vector.LayoutView:
		return viewMember(values)
	case layout > vector.LayoutUint64 || len(items) == 0:
		return keyMember(values)
	case t.Width() == 1:
		return integerMember(values.Data)
	case t.Width() == 2:
		return integerMember(vector.Values[uint16](values))
	case t.Width() == 4:
		return integerMember(vector.Values[uint32](values))
	}
	return integerMember(vector.Values[uint64](values))
}

const goldenRatio = 0x9E3779B97F4A7C15

// tableBits makes hash tables sparse, so that most misses end at the first slot.
func tableBits(items int) int { return max(8, bits.Len(uint(items))+2) }

// integerMember fills the empty slots of its table with an item that belongs
// elsewhere, so that a probe needs no other mark for them.
func integerMember[T vector.Unsigned](items []T) kernel.Test {
	size := tableBits(len(items))
	table, shift, filler := make([]T, 1<<size), uint(64-size)&63, items[0]
	mask := uint64(len(table) - 1)
	for i := range table {
		table[i] = filler
	}
	find := func(x T) *T {
		slot := uint64(x) * goldenRatio >> shift
		for table[slot] != x && table[slot] != filler {
			slot = (slot + 1) & mask
		}
		return &table[slot]
	}
	collides := false
	for _, x := range items {
		*find(x) = x
		collides = collides || table[uint64(x)*goldenRatio>>shift] != x
	}
	return func(v *vector.Vector, rows, passed []int32) (n int) {
		values, table, shift := vector.Values[T](v), table, shift
		if collides {
			for _, row := range rows {
				passed[n] = row
				n += kernel.Bit(*find(values[row]) == values[row]) | kernel.Bit(values[row] == filler)
			}
			return n
		}
		for _, row := range rows {
			passed[n] = row
			n += kernel.Bit(table[uint64(values[row])*goldenRatio>>(shift&63)] == values[row])
		}
		return n
	}
}

func hashView(view *vector.View, buffers [][]byte) uint64 {
	if view.Len > vector.MaxInline {
		return xxh3.Hash(view.Bytes(buffers))
	}
	head, tail := uint64(view.Len)<<32|uint64(view.Prefix), uint64(view.Offset)<<32|uint64(view.Buffer)
	return (head ^ bits.RotateLeft64(tail*goldenRatio, 32)) * goldenRatio
}

func viewMember(items *vector.Vector) kernel.Test {
	size, wanted := tableBits(items.Len), vector.Values[vector.View](items)
	table, shift := make([]int32, 1<<size), 64-size // of positions from 1
	var lengths uint64                              // a bit for each, modulo 64
	find := func(view *vector.View, buffers [][]byte) *int32 {
		slot := int(hashView(view, buffers) >> shift)
		for table[slot] != 0 && !vector.EqualViews(view, buffers, &wanted[table[slot]-1], items.Buffers) {
			slot = (slot + 1) & (len(table) - 1)
		}
		return &table[slot]
	}
	for i := range wanted {
		*find(&wanted[i], items.Buffers) = int32(i + 1)
		lengths |= 1 << (wanted[i].Len & 63)
	}
	return func(v *vector.Vector, rows, passed []int32) (n int) {
		views := vector.Values[vector.View](v)
		for _, row := range rows {
			passed[n] = row
			n += kernel.Bit(lengths>>(views[row].Len&63)&1 != 0 && *find(&views[row], v.Buffers) != 0)
		}
		return n
	}
}

func keyMember(items *vector.Vector) kernel.Test {
	keys := make(map[string]bool, items.Len)
	var key []byte
	for i := range items.Len {
		key = vector.AppendKey(key[:0], items, i)
		keys[string(key)] = true
	}
	return func(v *vector.Vector, rows, passed []int32) (n int) {
		for _, row := range rows {
			key = vector.AppendKey(key[:0], v, int(row))
			passed[n] = row
			n += kernel.Bit(keys[string(key)])
		}
		return n
	}
}
