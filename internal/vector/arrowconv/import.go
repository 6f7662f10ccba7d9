package arrowconv

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"flightd/internal/fault"
	"flightd/internal/vector"
)

// VectorOf copies an Arrow array into a flat vector of TypeOf's type.
func VectorOf(from arrow.Array) (*vector.Vector, error) {
	t, err := TypeOf(from.DataType())
	if err != nil {
		return nil, err
	}
	v := vector.New(t, from.Len())
	if from.Len() == 0 || t.Kind == vector.KindNull {
		return v, nil
	}
	if extension, ok := from.(array.ExtensionArray); ok {
		from = extension.Storage()
	}
	if dictionary, ok := from.(*array.Dictionary); ok {
		return decodeArrowDictionary(dictionary)
	}
	for row := range from.Len() {
		if from.IsNull(row) {
			v.SetNull(row)
		}
	}
	if t.IsNested() {
		return v, importNested(v, from)
	}
	return v, importScalars(v, from)
}

func decodeArrowDictionary(from *array.Dictionary) (*vector.Vector, error) {
	entries, err := VectorOf(from.Dictionary())
	if err != nil {
		return nil, err
	}
	v := vector.New(entries.Type, 0)
	for row := range from.Len() {
		if from.IsNull(row) {
			v.AppendNulls(1)
		} else if code := from.GetValueIndex(row); code >= 0 && code < entries.Len {
			v.AppendRow(entries, code)
		} else {
			return nil, fault.Invalidf("Arrow dictionary index %d is outside its %d entries", code, entries.Len)
		}
	}
	return v, nil
}

func importNested(v *vector.Vector, from arrow.Array) (err error) {
	var children []arrow.Array
	switch from := from.(type) {
	case *array.Struct:
		for i := range from.NumField() {
			children = append(children, from.Field(i))
		}
	case *array.Map:
		children = []arrow.Array{from.Keys(), from.Items()}
	case array.ListLike:
		children = []arrow.Array{from.ListValues()}
	}
	if list, ok := from.(array.ListLike); ok {
		fill(v, func(row int) vector.Span {
			start, end := list.ValueOffsets(row)
			return vector.Span{Offset: int32(start), Len: int32(end - start)}
		})
	}
	for i, child := range children {
		if v.Children[i], err = VectorOf(child); err != nil {
			return err
		}
	}
	return nil
}

func importScalars(v *vector.Vector, from arrow.Array) error {
	switch from := from.(type) {
	case *array.Boolean:
		fill(v, from.Value)
	case *array.Float16:
		fill(v, func(row int) float32 { return from.Value(row).Float32() })
	case interface{ Value(int) string }:
		fill(v, func(row int) vector.View { return v.Store([]byte(from.Value(row))) })
	case interface{ Value(int) []byte }:
		fill(v, func(row int) vector.View { return v.Store(from.Value(row)) })
	case *array.Date64:
		fill(v, func(row int) arrow.Date32 { return arrow.Date32FromTime(from.Value(row).ToTime()) })
	case *array.Time32:
		micros := from.DataType().(*arrow.Time32Type).Unit.Multiplier().Microseconds()
		fill(v, func(row int) int64 { return int64(from.Value(row)) * micros })
	case *array.Duration:
		return importDurations(v, from)
	case *array.MonthInterval:
		fill(v, func(row int) vector.Interval { return vector.Interval{Months: int32(from.Value(row))} })
	case *array.DayTimeInterval:
		fill(v, func(row int) vector.Interval {
			return vector.Interval{Days: from.Value(row).Days, Micros: int64(from.Value(row).Milliseconds) * 1000}
		})
	case *array.MonthDayNanoInterval:
		fill(v, func(row int) vector.Interval {
			i := from.Value(row)
			return vector.Interval{Months: i.Months, Days: i.Days, Micros: i.Nanoseconds / 1000}
		})
	default:
		return importFixedWidth(v, from)
	}
	return nil
}

func importDurations(v *vector.Vector, from *array.Duration) (err error) {
	perSecond := vector.Int128From(unitFromArrow(from.DataType().(*arrow.DurationType).Unit).PerSecond())
	fill(v, func(row int) vector.Interval {
		wide, _ := vector.Mul64(int64(from.Value(row)), 1e6).QuoRem(perSecond)
		micros, fits := wide.Int64()
		if !fits {
			err = fault.Invalidf("the Arrow duration %s is too long for an INTERVAL", from.ValueStr(row))
		}
		return vector.Interval{Micros: micros}
	})
	return err
}

// importFixedWidth copies little-endian integers or floats. Only decimals
// differ in width, and their precision says that they fit.
func importFixedWidth(v *vector.Vector, from arrow.Array) error {
	fromWidth, width := from.DataType().(arrow.FixedWidthDataType).Bytes(), v.Type.Width()
	data := from.Data().Buffers()[1].Bytes()[from.Data().Offset()*fromWidth:]
	switch {
	case len(data) < v.Len*fromWidth:
		return fault.Invalidf("an Arrow array of %d %s values has only %d bytes", v.Len, from.DataType(), len(data))
	case fromWidth == width:
		copy(v.Data, data)
	case fromWidth < width:
		fill(v, func(row int) int64 { return int64(vector.Reinterpret[int32](data)[row]) })
	default:
		for row := range v.Len {
			copy(v.Data[row*width:][:width], data[row*fromWidth:])
		}
	}
	return nil
}

func fill[T any](v *vector.Vector, valueOf func(row int) T) {
	for row, values := 0, vector.Values[T](v); row < len(values); row++ {
		if !v.IsNull(row) {
			values[row] = valueOf(row)
		}
	}
}
