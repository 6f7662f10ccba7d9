package values

import (
	"encoding/binary"
	"math"
	"math/big"

	"github.com/apache/arrow-go/v18/arrow/float16"

	"flightd/internal/fault"
	"flightd/internal/vector"
)

// step turns an array into values of a fixed width.
type step struct {
	width int
	run   func(dst []byte, src *Array) error
}

var errRange = fault.Corruptf("a value does not fit the column's type")

func widthOf[T any]() int { return len(vector.Reinterpret[byte](make([]T, 1))) }

// each makes a step of a function that reports whether its result is valid.
func each[From, To any](convert func(From) (To, bool)) step {
	return step{widthOf[To](), func(dst []byte, src *Array) error {
		out := vector.Reinterpret[To](dst)
		for i, x := range vector.Reinterpret[From](src.data)[:len(out)] {
			var ok bool
			if out[i], ok = convert(x); !ok {
				return errRange
			}
		}
		return nil
	}}
}

// eachString is each for values of any length.
func eachString[To any](convert func([]byte) (To, bool)) step {
	return step{widthOf[To](), func(dst []byte, src *Array) error {
		out := vector.Reinterpret[To](dst)
		for i := range out {
			var ok bool
			if out[i], ok = convert(src.bytes(i)); !ok {
				return errRange
			}
		}
		return nil
	}}
}

// cast converts as Go does.
func cast[From, To vector.Number]() step {
	return step{widthOf[To](), func(dst []byte, src *Array) error {
		out := vector.Reinterpret[To](dst)
		for i, x := range vector.Reinterpret[From](src.data)[:len(out)] {
			out[i] = To(x)
		}
		return nil
	}}
}

// narrow converts integers that must keep their value.
func narrow[To vector.Integer]() step {
	return step{widthOf[To](), func(dst []byte, src *Array) error {
		out := vector.Reinterpret[To](dst)
		for i, x := range vector.Reinterpret[int64](src.data)[:len(out)] {
			if out[i] = To(x); int64(out[i]) != x || (out[i] < 0) != (x < 0) {
				return errRange
			}
		}
		return nil
	}}
}

// multiply scales 64-bit integers up.
func multiply(factor int64) step {
	limit := math.MaxInt64 / factor
	return step{8, func(dst []byte, src *Array) error {
		out := vector.Reinterpret[int64](dst)
		for i, x := range vector.Reinterpret[int64](src.data)[:len(out)] {
			if out[i] = x * factor; x > limit || x < -limit {
				return errRange
			}
		}
		return nil
	}}
}

// divide scales 64-bit integers down, towards the past.
func divide(divisor int64) step {
	return each(func(x int64) (int64, bool) { return x/divisor + x%divisor>>63, true })
}

// fromInt96 reads the nanoseconds of a day and its Julian number. It wraps as
// Spark's writer does, so that dates far in the future come back.
func fromInt96(unit vector.Unit) step {
	const epochDay, secondsPerDay = 2_440_588, 86_400
	perDay, divisor := secondsPerDay*unit.PerSecond(), vector.Nano.PerSecond()/unit.PerSecond()
	return each(func(x [12]byte) (int64, bool) {
		days := int64(int32(binary.LittleEndian.Uint32(x[8:]))) - epochDay
		fits := unit != vector.Nano || max(days, -days) < math.MaxInt64/perDay
		return days*perDay + int64(binary.LittleEndian.Uint64(x[:]))/divisor, fits
	})
}

func fromHalf(bits uint16) (float32, bool) {
	const exponent, sign, smallest = 0x7c00, 0x8000, 1.0 / (1 << 24)
	if bits&exponent != 0 {
		return float16.FromBits(bits).Float32(), true
	}
	return float32(math.Copysign(float64(bits&^sign)*smallest, float64(int16(bits)))), true
}

func fromInterval(x [3]uint32) (vector.Interval, bool) {
	return vector.Interval{Months: int32(x[0]), Days: int32(x[1]), Micros: int64(x[2]) * 1000}, true
}

// fromBigEndian reads a two's complement integer of any length.
func fromBigEndian(s []byte) (vector.Int128, bool) {
	if len(s) == 0 {
		return vector.Int128{}, true
	}
	n := vector.Int128From(int64(int8(s[0])))
	for _, b := range s[1:] {
		if int64(int8(n.Hi>>55)) != n.Hi>>63 {
			return n, false
		}
		n = vector.Int128{Lo: n.Lo<<8 | uint64(b), Hi: n.Hi<<8 | int64(n.Lo>>56)}
	}
	return n, true
}

// fromHugeDecimal reads a decimal of more digits than our decimals hold.
func fromHugeDecimal(scale int) step {
	divisor := math.Pow10(scale)
	return eachString(func(s []byte) (float64, bool) {
		n := new(big.Int).SetBytes(s)
		if len(s) > 0 && int8(s[0]) < 0 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(s))))
		}
		f, _ := n.Float64()
		return f / divisor, true
	})
}
