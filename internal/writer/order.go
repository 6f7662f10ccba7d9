package writer

import (
	"bytes"
	"encoding/binary"
	"math"

	"flightd/internal/vector"
)

// order compares the stored values of a type.
type order interface {
	// extremes returns the least and the greatest of one or more PLAIN values, a
	// string without its length. Both leave NaN out, and are nil if all are NaN.
	extremes(plain []byte) (least, greatest []byte, hasNaN bool)
	// value reads what extremes returned.
	value(t *vector.Type, stored []byte) vector.Value
}

func bytesOf[T vector.Number](value T) []byte { return vector.Reinterpret[byte]([]T{value}) }

type integerOrder[T vector.Integer] struct{}

func (integerOrder[T]) extremes(plain []byte) (least, greatest []byte, hasNaN bool) {
	values := vector.Reinterpret[T](plain)
	low, high := values[0], values[0]
	for _, value := range values {
		low, high = min(low, value), max(high, value)
	}
	return bytesOf(low), bytesOf(high), false
}

func (integerOrder[T]) value(t *vector.Type, stored []byte) vector.Value {
	return vector.IntValue(t, int64(vector.Reinterpret[T](stored)[0]))
}

// scaledOrder goes with scaleBy.
type scaledOrder struct {
	integerOrder[int64]
	factor int64
}

func (o scaledOrder) value(t *vector.Type, stored []byte) vector.Value {
	value := o.integerOrder.value(t, stored)
	if !isInfinite(value.Int) {
		value.Int /= o.factor
	}
	return value
}

type floatOrder[T vector.Float] struct{}

func (floatOrder[T]) extremes(plain []byte) (least, greatest []byte, hasNaN bool) {
	low, high := T(math.Inf(1)), T(math.Inf(-1))
	for _, value := range vector.Reinterpret[T](plain) {
		if value < low {
			low = value
		}
		if value > high {
			high = value
		}
		hasNaN = hasNaN || math.IsNaN(float64(value))
	}
	if low > high {
		return nil, nil, true
	}
	// The format asks that a range which ends at zero include both zeros.
	if low == 0 {
		low = T(math.Copysign(0, -1))
	}
	if high == 0 {
		high = 0
	}
	return bytesOf(low), bytesOf(high), hasNaN
}

func (floatOrder[T]) value(t *vector.Type, stored []byte) vector.Value {
	return vector.Value{Type: t, Float: float64(vector.Reinterpret[T](stored)[0])}
}

type stringOrder struct{}

func (stringOrder) extremes(plain []byte) (least, greatest []byte, hasNaN bool) {
	lowHead, highHead := uint64(math.MaxUint64), uint64(0)
	for len(plain) > 0 {
		end := lengthWidth + int(binary.LittleEndian.Uint32(plain))
		value := plain[lengthWidth:end]
		plain = plain[end:]
		head := headOf(value)
		if head <= lowHead && (least == nil || bytes.Compare(value, least) < 0) {
			least, lowHead = value, head
		}
		if head >= highHead && (greatest == nil || bytes.Compare(value, greatest) > 0) {
			greatest, highHead = value, head
		}
	}
	return least, greatest, false
}

// headOf returns the first eight bytes as a number, which settles most comparisons.
func headOf(value []byte) uint64 {
	if len(value) >= 8 {
		return binary.BigEndian.Uint64(value)
	}
	var padded [8]byte
	copy(padded[:], value)
	return binary.BigEndian.Uint64(padded[:])
}

func (stringOrder) value(t *vector.Type, stored []byte) vector.Value {
	return vector.Value{Type: t, Bytes: string(stored)}
}

// wideOrder orders big-endian numbers of 16 bytes: UUIDs, or decimals if signed.
type wideOrder struct{ signed bool }

func (o wideOrder) extremes(plain []byte) (least, greatest []byte, hasNaN bool) {
	least, greatest = plain[:wideWidth], plain[:wideWidth]
	for ; len(plain) > 0; plain = plain[wideWidth:] {
		if value := plain[:wideWidth]; o.less(value, least) {
			least = value
		} else if o.less(greatest, value) {
			greatest = value
		}
	}
	return least, greatest, false
}

func (o wideOrder) less(a, b []byte) bool {
	if o.signed && a[0] != b[0] {
		return int8(a[0]) < int8(b[0])
	}
	return bytes.Compare(a, b) < 0
}

func (o wideOrder) value(t *vector.Type, stored []byte) vector.Value {
	if !o.signed {
		return vector.Value{Type: t, Bytes: string(stored)}
	}
	return vector.DecimalValue(t, vector.Int128{Hi: int64(binary.BigEndian.Uint64(stored)), Lo: binary.BigEndian.Uint64(stored[8:])})
}
