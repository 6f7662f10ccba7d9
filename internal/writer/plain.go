package writer

import (
	"encoding/binary"
	"math"
	"unsafe"

	"flightd/internal/fault"
	"flightd/internal/vector"
)

const (
	lengthWidth   = 4
	intervalWidth = 12
	wideWidth     = 16
	// maxPageBytes leaves room for levels and a codec's framing below the format's 2 GiB.
	maxPageBytes = 1 << 30
)

// plainEncoder appends values, none of them NULL, in the PLAIN encoding. A
// boolean takes a byte until its page ends.
type plainEncoder func(plain []byte, v *vector.Vector, positions []int32) ([]byte, error)

func sizeOf[T any]() int {
	var zero T
	return int(unsafe.Sizeof(zero))
}

func convert[From, To vector.Integer](plain []byte, v *vector.Vector, positions []int32) ([]byte, error) {
	from := vector.Values[From](v)
	to := vector.Reinterpret[To](extend(&plain, len(positions)*sizeOf[To]()))[:len(positions)]
	for i, position := range positions {
		to[i] = To(from[position])
	}
	return plain, nil
}

func isInfinite(count int64) bool { return count == math.MaxInt64 || count == -math.MaxInt64 }

// scaleBy encodes times and timestamps in a finer unit than they have.
func scaleBy(factor int64) plainEncoder {
	return func(plain []byte, v *vector.Vector, positions []int32) ([]byte, error) {
		for _, position := range positions {
			count := vector.Values[int64](v)[position]
			if !isInfinite(count) {
				if count > math.MaxInt64/factor || count < math.MinInt64/factor {
					return plain, fault.Invalidf("the %s %s is out of Parquet's range", v.Type, vector.IntValue(v.Type, count))
				}
				count *= factor
			}
			plain = binary.LittleEndian.AppendUint64(plain, uint64(count))
		}
		return plain, nil
	}
}

func appendStrings(plain []byte, v *vector.Vector, positions []int32) ([]byte, error) {
	views, size := vector.Values[vector.View](v), lengthWidth*len(positions)
	for _, position := range positions {
		size += int(views[position].Len)
	}
	if len(plain)+size > maxPageBytes {
		return plain, fault.Errorf(fault.Exhausted, "neighbouring strings take more than the %d GiB of a page", maxPageBytes>>30)
	}
	// A short view is its own PLAIN form with padding, which the next value overwrites.
	const viewWidth = lengthWidth + vector.MaxInline
	end, out := len(plain)+size, extend(&plain, size+viewWidth)
	for _, position := range positions {
		view := &views[position]
		*(*[viewWidth]byte)(out) = *(*[viewWidth]byte)(unsafe.Pointer(view))
		if view.Len > vector.MaxInline {
			copy(out[lengthWidth:], v.Buffers[view.Buffer][view.Offset:view.Offset+view.Len])
		}
		out = out[lengthWidth+view.Len:]
	}
	return plain[:end], nil
}

func appendUUIDs(plain []byte, v *vector.Vector, positions []int32) ([]byte, error) {
	views := vector.Values[vector.View](v)
	for _, position := range positions {
		plain = append(plain, views[position].Bytes(v.Buffers)...)
	}
	return plain, nil
}

func appendWideDecimals(plain []byte, v *vector.Vector, positions []int32) ([]byte, error) {
	values := vector.Values[vector.Int128](v)
	for _, position := range positions {
		plain = binary.BigEndian.AppendUint64(plain, uint64(values[position].Hi))
		plain = binary.BigEndian.AppendUint64(plain, values[position].Lo)
	}
	return plain, nil
}

func appendIntervals(plain []byte, v *vector.Vector, positions []int32) ([]byte, error) {
	for _, position := range positions {
		i := vector.Values[vector.Interval](v)[position]
		millis := i.Micros / 1000
		if i.Months < 0 || i.Days < 0 || i.Micros < 0 || i.Micros%1000 != 0 || millis > math.MaxUint32 {
			return plain, fault.Invalidf("Parquet cannot hold the interval %s: its parts must not be negative, "+
				"and its time must be whole milliseconds under 1193 hours; cast it", vector.Value{Type: v.Type, Interval: i})
		}
		for _, part := range [...]uint32{uint32(i.Months), uint32(i.Days), uint32(millis)} {
			plain = binary.LittleEndian.AppendUint32(plain, part)
		}
	}
	return plain, nil
}
