// Package values decodes the values of a page, in any encoding but dictionary
// codes, into an array of the table's type that can be read at any position.
package values

import (
	"math"

	"flightd/internal/fault"
	"flightd/internal/vector"
	"flightd/reader/internal/format"
)

// Decoder reads one leaf's values as one type. It is safe for concurrent use.
type Decoder struct {
	Leaf  *format.Node
	Type  *vector.Type
	steps []step
}

// NewDecoder fails if the leaf's values cannot become values of the type.
func NewDecoder(leaf *format.Node, to *vector.Type) (*Decoder, error) {
	if !CanRead(leaf.Type, to) {
		return nil, fault.Invalidf("column %s is %s, which cannot be read as the table's %s", leaf.Path, leaf.Type, to)
	}
	d := &Decoder{Leaf: leaf, Type: to}
	switch from := leaf.Type; {
	case from.Kind == vector.KindInterval:
		d.add(each(fromInterval))
	case from.IsFloat():
		d.planFloats()
	case leaf.Physical == format.Int96:
		d.add(fromInt96(to.Unit))
	case from.Layout() != vector.LayoutView && from.Layout() != vector.LayoutBool && !d.isStoredAsIs():
		d.planIntegers()
	}
	return d, nil
}

// CanRead reports whether a leaf of one type can be read as another. A value
// that then does not fit is an error.
func CanRead(from, to *vector.Type) bool {
	switch {
	case to.HasParts() || from.HasParts():
		return false
	case from.IsInteger():
		return to.IsNumber()
	case from.Kind == vector.KindDecimal:
		return to.IsFloat() || to.Kind == vector.KindDecimal && to.Scale >= from.Scale
	case from.IsFloat():
		return to.Kind == from.Kind || to.Kind == vector.KindFloat64
	case from.Layout() == vector.LayoutView:
		return to.Kind == from.Kind || to.Kind == vector.KindBlob || from.Kind == vector.KindBlob && to.Layout() == vector.LayoutView
	}
	return from.Kind == to.Kind || from.Kind == vector.KindDate && to.Kind == vector.KindTimestamp
}

func (d *Decoder) add(steps ...step) { d.steps = append(d.steps, steps...) }

// storedWidth returns the bytes of a plain value, or zero for strings.
func (d *Decoder) storedWidth() int {
	return [...]int{
		format.Boolean: 1, format.Int32: 4, format.Int64: 8, format.Int96: 12, format.Float: 4, format.Double: 8,
		format.ByteArray: 0, format.FixedByteArray: d.Leaf.Length,
	}[d.Leaf.Physical]
}

func (d *Decoder) isStoredAsInteger() bool {
	return d.Leaf.Physical == format.Int32 || d.Leaf.Physical == format.Int64
}

// isStoredAsIs reports whether a page's integers are already the vector's.
func (d *Decoder) isStoredAsIs() bool {
	return d.isStoredAsInteger() && d.storedWidth() == d.Type.Width() && d.digitsGained() == 0 &&
		d.Leaf.Type.Layout() == d.Type.Layout() && d.Leaf.Type.Kind == d.Type.Kind
}

// digitsGained returns the power of ten between a stored integer and ours.
func (d *Decoder) digitsGained() int {
	return d.Type.Scale + int(d.Type.Unit) - d.Leaf.Scale - int(d.Leaf.Unit)
}

func (d *Decoder) planFloats() {
	switch {
	case d.Leaf.Logical == format.LogicalFloat16:
		d.add(each(fromHalf))
	case d.Leaf.Logical == format.LogicalDecimal && d.isStoredAsInteger():
		d.planIntegers()
	case d.Leaf.Logical == format.LogicalDecimal:
		d.add(fromHugeDecimal(d.Leaf.Scale))
	}
	if d.Leaf.Type.Kind != d.Type.Kind {
		d.add(cast[float32, float64]())
	}
}

// planIntegers goes by way of 64 bits, or of 128 where those may not do.
func (d *Decoder) planIntegers() {
	leaf := d.Leaf
	switch {
	case !d.isStoredAsInteger():
		d.add(eachString(fromBigEndian))
		d.planFromWide()
		return
	case leaf.Physical == format.Int64 && leaf.Unsigned:
		d.add(each(func(x uint64) (vector.Int128, bool) { return vector.Int128{Lo: x}, true }))
		d.planFromWide()
		return
	case leaf.Physical == format.Int32 && leaf.Unsigned:
		d.add(cast[uint32, int64]())
	case leaf.Physical == format.Int32:
		d.add(cast[int32, int64]())
	}
	if d.Type.Layout() == vector.LayoutInt128 || d.Type.IsFloat() {
		d.add(each(func(x int64) (vector.Int128, bool) { return vector.Int128From(x), true }))
		d.planFromWide()
		return
	}
	switch digits := d.digitsGained(); {
	case leaf.Type.Kind == vector.KindDate && d.Type.Kind == vector.KindTimestamp:
		d.add(multiply(86_400 * d.Type.Unit.PerSecond()))
	case digits > 0:
		d.add(multiply(int64(vector.Pow10(digits).Lo)))
	case digits < 0:
		d.add(divide(int64(vector.Pow10(-digits).Lo)))
	}
	d.planFromInt64()
}

func (d *Decoder) planFromWide() {
	if d.Type.IsFloat() {
		divisor := math.Pow10(d.Leaf.Scale)
		d.add(each(func(x vector.Int128) (float64, bool) { return x.Float64() / divisor, true }))
		if d.Type.Kind == vector.KindFloat32 {
			d.add(cast[float64, float32]())
		}
		return
	}
	if digits := d.digitsGained(); digits > 0 {
		d.add(each(vector.Pow10(digits).Mul))
	}
	if d.Type.Layout() != vector.LayoutInt128 {
		d.add(each(vector.Int128.Int64))
		d.planFromInt64()
	}
}

var narrowings = map[vector.Layout]step{
	vector.LayoutInt8: narrow[int8](), vector.LayoutInt16: narrow[int16](), vector.LayoutInt32: narrow[int32](),
	vector.LayoutUint8: narrow[uint8](), vector.LayoutUint16: narrow[uint16](),
	vector.LayoutUint32: narrow[uint32](), vector.LayoutUint64: narrow[uint64](),
}

func (d *Decoder) planFromInt64() {
	if last, ok := narrowings[d.Type.Layout()]; ok {
		d.add(last)
	}
}
