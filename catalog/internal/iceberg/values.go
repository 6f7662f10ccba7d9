package iceberg

import (
	"encoding/binary"
	"math"
	"math/big"
	"time"

	"github.com/google/uuid"

	"flightd/catalog/internal/table"
	"flightd/internal/vector"
)

// boundOf decodes a bound, which may have been written before its column was
// widened. The result has no Type if it cannot be used.
func boundOf(data []byte, t *vector.Type) vector.Value {
	x := vector.Value{Type: t}
	switch {
	case t.Kind == vector.KindText || t.Kind == vector.KindBlob:
		x.Bytes = string(data)
	case t.Kind == vector.KindDecimal:
		return table.Decimal(data, t)
	case t.Kind == vector.KindBool && len(data) == 1:
		x.Int = int64(min(data[0], 1))
	case t.IsFloat() && len(data) == 4:
		x.Float = float64(math.Float32frombits(binary.LittleEndian.Uint32(data)))
	case t.IsFloat() && len(data) == 8:
		x.Float = math.Float64frombits(binary.LittleEndian.Uint64(data))
	case (t.IsInteger() || t.Kind == vector.KindDate) && len(data) == 4:
		x.Int = int64(int32(binary.LittleEndian.Uint32(data)))
	case (t.Kind == vector.KindInt64 || t.Kind == vector.KindTime || t.Kind == vector.KindTimestamp) && len(data) == 8:
		x.Int = int64(binary.LittleEndian.Uint64(data))
	default: // also UUIDs, which writers order in different ways
		return vector.Value{}
	}
	return x
}

// valueOf converts what package avro decodes. The result has no Type if that does not suit t.
func valueOf(decoded any, t *vector.Type) vector.Value {
	switch x := decoded.(type) {
	case nil:
		return vector.NullValue(t)
	case bool:
		if t.Kind == vector.KindBool {
			return vector.BoolValue(x)
		}
	case int32:
		return valueOf(int64(x), t)
	case int64:
		if t.IsInteger() || t.Kind == vector.KindDate || t.Kind == vector.KindTime || t.Kind == vector.KindTimestamp {
			return vector.IntValue(t, x)
		}
	case float32:
		return valueOf(float64(x), t)
	case float64:
		if t.IsFloat() {
			return vector.Value{Type: t, Float: x}
		}
	case time.Time:
		if t.Kind == vector.KindDate || t.Kind == vector.KindTimestamp {
			return table.Instant(x, t)
		}
	case time.Duration:
		return valueOf(x.Microseconds(), t)
	case *big.Rat:
		return decimalOf(x, t)
	case [16]byte:
		return bytesOf(x[:], t)
	case []byte:
		return bytesOf(x, t)
	case string:
		if id, err := uuid.Parse(x); t.Kind == vector.KindUUID && err == nil {
			return bytesOf(id[:], t)
		}
		return bytesOf([]byte(x), t)
	}
	return vector.Value{}
}

func bytesOf(data []byte, t *vector.Type) vector.Value {
	switch {
	case t.Kind == vector.KindDecimal:
		return table.Decimal(data, t)
	case t.Kind == vector.KindText || t.Kind == vector.KindBlob || t.Kind == vector.KindUUID && len(data) == len(uuid.UUID{}):
		return vector.Value{Type: t, Bytes: string(data)}
	}
	return vector.Value{}
}

func decimalOf(x *big.Rat, t *vector.Type) vector.Value {
	scaled := new(big.Rat).Mul(x, new(big.Rat).SetInt(vector.Pow10(t.Scale).Big()))
	digits, ok := vector.Int128FromBig(scaled.Num())
	if t.Kind != vector.KindDecimal || !ok || !scaled.IsInt() || !digits.Fits(t.Precision) {
		return vector.Value{}
	}
	return vector.DecimalValue(t, digits)
}
