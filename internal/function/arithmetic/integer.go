package arithmetic

import (
	"math/bits"

	"flightd/internal/vector"
)

// The loops here return the first row that fails, or -1.

func (op operator) integers(args []*vector.Vector, out *vector.Vector) error {
	var row int
	switch out.Type.Kind {
	case vector.KindInt8:
		row = integerLoop[int8](op, args, out)
	case vector.KindInt16:
		row = integerLoop[int16](op, args, out)
	case vector.KindInt32:
		row = integerLoop[int32](op, args, out)
	case vector.KindInt64:
		row = integerLoop[int64](op, args, out)
	case vector.KindUint8:
		row = integerLoop[uint8](op, args, out)
	case vector.KindUint16:
		row = integerLoop[uint16](op, args, out)
	case vector.KindUint32:
		row = integerLoop[uint32](op, args, out)
	default:
		row = integerLoop[uint64](op, args, out)
	}
	return op.failure(args, out, row)
}

func integerLoop[T vector.Integer](op operator, args []*vector.Vector, out *vector.Vector) int {
	a, b, results := operandsOf[T](args, out)
	switch op {
	case add:
		for i := range results {
			sum := a[i] + b[i]
			if results[i] = sum; (sum < a[i]) != (b[i] < 0) {
				return i
			}
		}
	case subtract:
		for i := range results {
			difference := a[i] - b[i]
			if results[i] = difference; (difference > a[i]) != (b[i] < 0) {
				return i
			}
		}
	case multiply:
		return multiplyIntegers(a, b, results, out.Type)
	default:
		return divideIntegers(op, a, b, results)
	}
	return -1
}

func multiplyIntegers[T vector.Integer](a, b, results []T, t *vector.Type) int {
	switch t.Kind {
	case vector.KindInt64:
		for i := range results {
			product, fits := vector.Mul64(int64(a[i]), int64(b[i])).Int64()
			if results[i] = T(product); !fits {
				return i
			}
		}
	case vector.KindUint64:
		for i := range results {
			high, product := bits.Mul64(uint64(a[i]), uint64(b[i]))
			if results[i] = T(product); high != 0 {
				return i
			}
		}
	default:
		for i := range results {
			product := int64(a[i]) * int64(b[i])
			if results[i] = T(product); int64(T(product)) != product {
				return i
			}
		}
	}
	return -1
}

func divideIntegers[T vector.Integer](op operator, a, b, results []T) int {
	for i := range results {
		x, y := a[i], b[i]
		switch {
		case y == 0 || y+1 == 0 && x < 0 && -x < 0:
			return i
		case op == divide:
			results[i] = x / y
		default:
			results[i] = x % y
		}
	}
	return -1
}
