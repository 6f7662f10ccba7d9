package vector

// Layout is the Go type in which a flat vector holds its values. Kernels
// switch on it, so that DATE shares the code of INTEGER.
type Layout uint8

// The layouts.
const (
	LayoutBool Layout = iota
	LayoutInt8
	LayoutInt16
	LayoutInt32
	LayoutInt64
	LayoutUint8
	LayoutUint16
	LayoutUint32
	LayoutUint64
	LayoutFloat32
	LayoutFloat64
	LayoutInt128
	LayoutInterval
	LayoutView
	LayoutSpan
	LayoutStruct // no values of its own
)

var kindLayouts = [...]Layout{
	KindNull: LayoutBool, KindBool: LayoutBool,
	KindInt8: LayoutInt8, KindInt16: LayoutInt16, KindInt32: LayoutInt32, KindInt64: LayoutInt64,
	KindUint8: LayoutUint8, KindUint16: LayoutUint16, KindUint32: LayoutUint32, KindUint64: LayoutUint64,
	KindFloat32: LayoutFloat32, KindFloat64: LayoutFloat64, KindDecimal: LayoutInt64,
	KindText: LayoutView, KindBlob: LayoutView, KindUUID: LayoutView, KindVariant: LayoutView,
	KindDate: LayoutInt32, KindTime: LayoutInt64, KindTimestamp: LayoutInt64, KindInterval: LayoutInterval,
	KindList: LayoutSpan, KindStruct: LayoutStruct, KindMap: LayoutSpan,
}

var layoutWidths = [...]int{
	LayoutBool: 1, LayoutInt8: 1, LayoutInt16: 2, LayoutInt32: 4, LayoutInt64: 8,
	LayoutUint8: 1, LayoutUint16: 2, LayoutUint32: 4, LayoutUint64: 8, LayoutFloat32: 4, LayoutFloat64: 8,
	LayoutInt128: 16, LayoutInterval: 16, LayoutView: 16, LayoutSpan: 8, LayoutStruct: 0,
}

// Layout returns how the type's values are held.
func (t *Type) Layout() Layout {
	if t.Precision > MaxShortPrecision {
		return LayoutInt128
	}
	return kindLayouts[t.Kind]
}

// Width returns the bytes that a row takes in a flat vector's Data.
func (t *Type) Width() int { return layoutWidths[t.Layout()] }

// Span is one list or map: a range of rows of the vector's children. Spans may
// overlap, repeat and leave gaps, so picking rows never moves elements.
type Span struct{ Offset, Len int32 }

// End returns the position after the span's last element.
func (s Span) End() int32 { return s.Offset + s.Len }

// Interval is a length of time in three units that do not convert exactly.
type Interval struct {
	Months, Days int32
	Micros       int64
}

// MicrosPerDay is the length of a day without a change of clocks.
const MicrosPerDay = 86_400_000_000

// Length orders intervals: it counts microseconds, with 30 days to the month.
func (i Interval) Length() Int128 {
	days, _ := Int128From(int64(i.Months)*30 + int64(i.Days)).Mul(Int128From(MicrosPerDay))
	total, _ := days.Add(Int128From(i.Micros))
	return total
}

// Signed is the set of signed integer layouts.
type Signed interface {
	int8 | int16 | int32 | int64
}

// Unsigned is the set of unsigned integer layouts.
type Unsigned interface {
	uint8 | uint16 | uint32 | uint64
}

// Integer is the set of integer layouts.
type Integer interface{ Signed | Unsigned }

// Float is the set of floating-point layouts.
type Float interface{ float32 | float64 }

// Number is the set of layouts with Go's own arithmetic.
type Number interface{ Integer | Float }
