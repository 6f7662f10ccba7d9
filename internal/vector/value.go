package vector

// Value is one boxed value: a literal, a statistic or a setting. It is too
// slow to stand for each row of a hot loop. Its type's Layout picks the field.
type Value struct {
	Type     *Type
	Null     bool
	Int      int64 // every integer layout; 0 or 1 for a boolean; the bits of a uint64
	Float    float64
	Wide     Int128
	Interval Interval
	Bytes    string
	// Items are a list's elements, a struct's fields, or a map's keys and
	// values in turns.
	Items []Value
}

// NullValue returns the NULL of a type.
func NullValue(t *Type) Value { return Value{Type: t, Null: true} }

// IntValue returns a value of a type with an integer layout.
func IntValue(t *Type, n int64) Value { return Value{Type: t, Int: n} }

// TextValue returns a VARCHAR.
func TextValue(s string) Value { return Value{Type: Text, Bytes: s} }

// DoubleValue returns a DOUBLE.
func DoubleValue(f float64) Value { return Value{Type: Float64, Float: f} }

// BoolValue returns a BOOLEAN.
func BoolValue(b bool) Value {
	if b {
		return Value{Type: Bool, Int: 1}
	}
	return Value{Type: Bool}
}

// DecimalValue returns the decimal with the given digits, which must fit t.
func DecimalValue(t *Type, unscaled Int128) Value {
	if t.Layout() == LayoutInt128 {
		return Value{Type: t, Wide: unscaled}
	}
	return Value{Type: t, Int: int64(unscaled.Lo)}
}

// Unscaled returns an integer, or the digits of a decimal of either width.
func (x Value) Unscaled() Int128 {
	switch x.Type.Layout() {
	case LayoutInt128:
		return x.Wide
	case LayoutUint64:
		return Int128{Lo: uint64(x.Int)}
	}
	return Int128From(x.Int)
}

// Value boxes a row of a vector of any form. The result borrows nothing.
func (v *Vector) Value(row int) Value {
	x := Value{Type: v.Type, Null: v.IsNull(row)}
	if x.Null {
		return x
	}
	v, row = v.Locate(row)
	switch v.Type.Layout() {
	case LayoutFloat32, LayoutFloat64:
		x.Float = v.float(row)
	case LayoutInt128:
		x.Wide = Values[Int128](v)[row]
	case LayoutInterval:
		x.Interval = Values[Interval](v)[row]
	case LayoutView:
		x.Bytes = string(v.Bytes(row))
	case LayoutSpan, LayoutStruct:
		for span, i := v.span(row), int32(0); i < span.Len; i++ {
			for _, child := range v.Children {
				x.Items = append(x.Items, child.Value(int(span.Offset+i)))
			}
		}
	default:
		x.Int = v.integer(row)
	}
	return x
}

// span returns the rows of the children that make up a nested value.
func (v *Vector) span(position int) Span {
	if v.Type.Kind == KindStruct {
		return Span{int32(position), 1}
	}
	return Values[Span](v)[position]
}

func (v *Vector) float(position int) float64 {
	if v.Type.Kind == KindFloat32 {
		return float64(Values[float32](v)[position])
	}
	return Values[float64](v)[position]
}

func (v *Vector) integer(position int) int64 {
	switch v.Type.Layout() {
	case LayoutInt8:
		return int64(int8(v.Data[position]))
	case LayoutInt16:
		return int64(Values[int16](v)[position])
	case LayoutInt32:
		return int64(Values[int32](v)[position])
	case LayoutBool, LayoutUint8:
		return int64(v.Data[position])
	case LayoutUint16:
		return int64(Values[uint16](v)[position])
	case LayoutUint32:
		return int64(Values[uint32](v)[position])
	}
	return Values[int64](v)[position]
}

// AppendValue adds a row. x must be NULL or have v's type.
func (v *Vector) AppendValue(x Value) {
	if x.Null {
		v.AppendNulls(1)
		return
	}
	row := v.extendTop(1)
	switch v.Type.Layout() {
	case LayoutBool, LayoutInt8, LayoutUint8:
		v.Data[row] = byte(x.Int)
	case LayoutInt16, LayoutUint16:
		Values[int16](v)[row] = int16(x.Int)
	case LayoutInt32, LayoutUint32:
		Values[int32](v)[row] = int32(x.Int)
	case LayoutInt64, LayoutUint64:
		Values[int64](v)[row] = x.Int
	case LayoutFloat32:
		Values[float32](v)[row] = float32(x.Float)
	case LayoutFloat64:
		Values[float64](v)[row] = x.Float
	case LayoutInt128:
		Values[Int128](v)[row] = x.Wide
	case LayoutInterval:
		Values[Interval](v)[row] = x.Interval
	case LayoutView:
		v.SetBytes(row, []byte(x.Bytes))
	case LayoutSpan:
		Values[Span](v)[row] = Span{int32(v.Children[0].Len), int32(len(x.Items) / len(v.Children))}
	case LayoutStruct:
	}
	for i, item := range x.Items {
		v.Children[i%len(v.Children)].AppendValue(item)
	}
}

// ResetConstant makes v n rows of x.
func (v *Vector) ResetConstant(x Value, n int) {
	v.Reset(x.Type, 0)
	v.AppendValue(x)
	v.Repeat(n)
}

// FromValues returns a flat vector of the given values.
func FromValues(t *Type, values ...Value) *Vector {
	v := New(t, 0)
	for _, x := range values {
		v.AppendValue(x)
	}
	return v
}
