package iceberg

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"time"

	"flightd/catalog/internal/table"
	"flightd/internal/fault"
	"flightd/internal/scan"
	"flightd/internal/vector"
)

// spec says how some of a table's files are partitioned.
type spec struct {
	ID     int32       `json:"spec-id"`
	Fields []specField `json:"fields"`
}

type specField struct {
	Source    int32   `json:"source-id"`
	Sources   []int32 `json:"source-ids"` // in its place, for a transform of several columns
	Name      string  `json:"name"`
	Transform string  `json:"transform"`
}

func (s *spec) isUnpartitioned() bool {
	return find(s.Fields, func(f *specField) bool { return f.Transform != "void" }) == nil
}

// partitionOf undoes a spec's transforms: it tells what a tuple of partition
// values says about the columns that they came from.
func (s *schema) partitionOf(of *spec, tuple []any) (*table.Partition, error) {
	p := &table.Partition{}
	for i, field := range of.Fields {
		if len(field.Sources) == 1 {
			field.Source = field.Sources[0]
		}
		source, isRead := s.leaves[field.Source]
		if !isRead || len(field.Sources) > 1 {
			continue
		}
		var buckets int64
		switch t := source.slot.Type; {
		case field.Transform == "identity":
			switch value := valueOf(tuple[i], t); {
			case value.Type == nil:
				return nil, fault.Corruptf("the value %v of partition %q is no %s", tuple[i], field.Name, t)
			case source.Path == "":
				p.Constants = append(p.Constants, table.Constant{Field: source.Field, Value: value})
			default:
				p.Ranges = append(p.Ranges, table.Range{Leaf: source.Leaf, Bounds: scan.Exactly(value)})
			}
		case hasParameter(field.Transform, "bucket", &buckets) && tuple[i] != nil:
			if number := valueOf(tuple[i], vector.Int32); number.Type != nil {
				holds := func(x vector.Value) bool { return int64(hashOf(x)&math.MaxInt32)%buckets == number.Int }
				p.Buckets = append(p.Buckets, table.Bucket{Leaf: source.Leaf, Holds: holds})
			}
		default:
			p.Ranges = append(p.Ranges, table.Range{Leaf: source.Leaf, Bounds: rangeOf(field.Transform, tuple[i], t)})
		}
	}
	return p, nil
}

func hasParameter(transform, name string, parameter *int64) bool {
	_, err := fmt.Sscanf(transform, name+"[%d]", parameter)
	return err == nil && *parameter > 0
}

// periodStarts give the start of the nth period since 1970.
var periodStarts = map[string]func(n int) time.Time{
	"year":  func(n int) time.Time { return time.Date(1970+n, 1, 1, 0, 0, 0, 0, time.UTC) },
	"month": func(n int) time.Time { return time.Date(1970, time.Month(1+n), 1, 0, 0, 0, 0, time.UTC) },
	"day":   func(n int) time.Time { return time.Date(1970, 1, 1+n, 0, 0, 0, 0, time.UTC) },
	"hour":  func(n int) time.Time { return time.Date(1970, 1, 1, n, 0, 0, 0, time.UTC) },
}

// rangeOf bounds the values that a transform takes to a result. Of void, and of
// a transform that we do not know, it says nothing.
func rangeOf(transform string, result any, t *vector.Type) scan.Bounds {
	var width int64
	startOf, isTruncation := periodStarts[transform], hasParameter(transform, "truncate", &width)
	switch {
	case startOf == nil && !isTruncation:
		return scan.Bounds{}
	case result == nil:
		return scan.Exactly(vector.NullValue(t))
	case isTruncation:
		return truncatedTo(valueOf(result, t), width)
	}
	period := valueOf(result, vector.Date)
	if period.Type == nil || t.Kind != vector.KindDate && t.Kind != vector.KindTimestamp {
		return scan.Bounds{}
	}
	first := int(period.Int)
	if first <= 0 {
		first-- // early writers rounded times before 1970 up
	}
	return scan.Bounds{Min: table.Instant(startOf(first), t), Max: table.Instant(startOf(int(period.Int)+1).Add(-1), t), NoNulls: true}
}

func truncatedTo(low vector.Value, width int64) scan.Bounds {
	bounds := scan.Bounds{Min: low, NoNulls: true}
	switch t := low.Type; {
	case t == nil || t.Kind == vector.KindBlob:
	case t.Kind == vector.KindText:
		bounds.Max = table.AfterPrefix(low)
	case t.Kind == vector.KindDecimal:
		if high, _ := low.Unscaled().Add(vector.Int128From(width - 1)); high.Fits(t.Precision) {
			bounds.Max = vector.DecimalValue(t, high)
		}
	case t.Kind == vector.KindInt64 && low.Int <= math.MaxInt64-width, t.Kind == vector.KindInt32 && low.Int <= math.MaxInt32-width:
		bounds.Max = vector.IntValue(t, low.Int+width-1)
	default: // the least integers wrap around to here
		bounds.Min = vector.Value{}
	}
	return bounds
}

// hashOf is the specification's hash of a value for bucketing.
func hashOf(x vector.Value) uint32 {
	switch t := x.Type; {
	case t.Layout() == vector.LayoutView:
		return murmur3([]byte(x.Bytes))
	case t.Kind == vector.KindDecimal:
		n := x.Unscaled()
		digits := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, uint64(n.Hi)), n.Lo)
		for len(digits) > 1 && int8(digits[0]) == int8(digits[1])>>7 {
			digits = digits[1:]
		}
		return murmur3(digits)
	case t.Unit == vector.Nano:
		x.Int = time.Unix(0, x.Int).UnixMicro()
	}
	return murmur3(binary.LittleEndian.AppendUint64(nil, uint64(x.Int)))
}

// murmur3 is MurmurHash3's x86 32-bit form, with seed 0.
func murmur3(data []byte) uint32 {
	scramble := func(word uint32) uint32 { return bits.RotateLeft32(word*0xcc9e2d51, 15) * 0x1b873593 }
	var hash uint32
	rest := data
	for ; len(rest) >= 4; rest = rest[4:] {
		hash = bits.RotateLeft32(hash^scramble(binary.LittleEndian.Uint32(rest)), 13)*5 + 0xe6546b64
	}
	var tail [4]byte
	copy(tail[:], rest)
	hash ^= scramble(binary.LittleEndian.Uint32(tail[:])) ^ uint32(len(data))
	hash = (hash ^ hash>>16) * 0x85ebca6b
	hash = (hash ^ hash>>13) * 0xc2b2ae35
	return hash ^ hash>>16
}
