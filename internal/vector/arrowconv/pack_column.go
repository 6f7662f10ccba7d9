package arrowconv

import (
	"math"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	arrowmemory "github.com/apache/arrow-go/v18/arrow/memory"

	"flightd/internal/fault"
	"flightd/internal/vector"
)

// packedColumn builds one Arrow array.
type packedColumn struct {
	*Packer
	typ       *vector.Type
	arrowType arrow.DataType
	len       int
	nulls     int

	valid    packedBits // empty until the first NULL
	bools    packedBits
	offsets  packedBuffer
	values   packedBuffer
	children []*packedColumn

	flat, part, masked vector.Vector
	bits               vector.Bitmap
	picked             []int32
	text               []byte
}

func (p *Packer) newColumn(t *vector.Type, arrowType arrow.DataType) *packedColumn {
	c := &packedColumn{Packer: p, typ: t, arrowType: arrowType}
	if t.Kind == vector.KindMap {
		arrowType = arrowType.(*arrow.MapType).Elem()
	}
	if nested, ok := arrowType.(arrow.NestedType); ok {
		for i, field := range nested.Fields() {
			c.children = append(c.children, p.newColumn(t.Fields[i].Type, field.Type))
		}
	}
	return c
}

func (c *packedColumn) bytes() int {
	size := len(c.valid.data) + len(c.bools.data) + len(c.offsets.data) + len(c.values.data)
	for _, child := range c.children {
		size += child.bytes()
	}
	return size
}

func (c *packedColumn) append(v *vector.Vector) error {
	if v.Len == 0 {
		return nil
	}
	if c.typ.Kind == vector.KindText || c.typ.Kind == vector.KindBlob {
		return c.appendStrings(v)
	}
	v = v.Flatten(&c.flat)
	if err := c.appendValidity(v.Valid, v.Len); err != nil {
		return err
	}
	switch c.typ.Kind {
	case vector.KindBool:
		return c.appendBools(vector.Values[bool](v))
	case vector.KindUUID:
		return c.appendSpelled(v, vector.AppendUUID)
	case vector.KindVariant:
		return c.appendSpelled(v, func(text, s []byte) []byte { return vector.VariantOf(s).AppendJSON(text, time.UTC) })
	case vector.KindList, vector.KindMap:
		return c.appendSpans(v)
	case vector.KindStruct:
		return c.appendFields(v)
	}
	return c.appendFixedWidth(v)
}

// appendValidity also counts the rows, so every append calls it once.
func (c *packedColumn) appendValidity(valid vector.Bitmap, n int) error {
	before := c.len
	c.len += n
	if valid != nil {
		c.nulls += n - valid.Count(n)
	}
	if c.nulls == 0 {
		return nil
	}
	if err := c.valid.append(c.account, nil, before-c.valid.n); err != nil {
		return err
	}
	return c.valid.append(c.account, valid, n)
}

func (c *packedColumn) appendBools(values []bool) error {
	c.bits = vector.Resized(c.bits, vector.Words(len(values)))
	clear(c.bits)
	for i, b := range vector.Reinterpret[byte](values) {
		c.bits[i>>6] |= uint64(b&1) << (uint(i) & 63)
	}
	return c.bools.append(c.account, c.bits, len(values))
}

func (c *packedColumn) appendFixedWidth(v *vector.Vector) error {
	width := c.arrowType.(arrow.FixedWidthDataType).Bytes()
	dst, err := c.values.extend(c.account, v.Len*width)
	if err != nil {
		return err
	}
	switch t := c.typ; {
	case t.Kind == vector.KindDecimal && t.Layout() == vector.LayoutInt64:
		wide := vector.Reinterpret[vector.Int128](dst)
		for i, n := range vector.Values[int64](v) {
			wide[i] = vector.Int128From(n)
		}
	case t.Kind == vector.KindTime && t.Unit < vector.Micro:
		micros, factor := vector.Reinterpret[int64](dst), (vector.Micro - t.Unit).PerSecond()
		for i, n := range vector.Values[int64](v) {
			micros[i] = n * factor
		}
	case t.Kind == vector.KindInterval:
		if err := packIntervals(vector.Reinterpret[arrow.MonthDayNanoInterval](dst), v); err != nil {
			return err
		}
	default:
		copy(dst, v.Data)
	}
	// A NULL's slot may hold what an earlier query, of another user, left there.
	for _, row := range c.nullRows(v) {
		clear(dst[int(row)*width:][:width])
	}
	return nil
}

func (c *packedColumn) nullRows(v *vector.Vector) []int32 {
	if v.Valid == nil {
		return nil
	}
	c.bits = vector.Resized(c.bits, vector.Words(v.Len))
	for i := range c.bits {
		c.bits[i] = ^v.Valid[i]
	}
	c.picked = c.bits.AppendRows(c.picked[:0], v.Len)
	return c.picked
}

func packIntervals(dst []arrow.MonthDayNanoInterval, v *vector.Vector) error {
	for row, i := range vector.Values[vector.Interval](v) {
		nanos, fits := vector.Mul64(i.Micros, 1000).Int64()
		if !fits && !v.IsNull(row) {
			return fault.Invalidf("the interval %s is too long for Arrow's nanoseconds", v.Value(row))
		}
		dst[row] = arrow.MonthDayNanoInterval{Months: i.Months, Days: i.Days, Nanoseconds: nanos}
	}
	return nil
}

// extendOffsets returns the last offset so far, and n more to fill.
func (c *packedColumn) extendOffsets(n int) (last int, added []int32, err error) {
	isFirst := len(c.offsets.data) == 0
	size := 4 * n
	if isFirst {
		size += 4
	}
	if _, err := c.offsets.extend(c.account, size); err != nil {
		return 0, nil, err
	}
	all := vector.Reinterpret[int32](c.offsets.data)
	if isFirst {
		all[0] = 0
	}
	return int(all[len(all)-n-1]), all[len(all)-n:], nil
}

func checkOffset(end int) error {
	if end > math.MaxInt32 {
		return fault.Errorf(fault.Exhausted, "one batch of a result column is larger than Arrow's limit of 2 GiB")
	}
	return nil
}

func (c *packedColumn) appendSpans(v *vector.Vector) error {
	start, offsets, err := c.extendOffsets(v.Len)
	if err != nil {
		return err
	}
	spans, end := vector.Values[vector.Span](v), start
	first, isContiguous := 0, true
	for row, span := range spans {
		if span.Len > 0 && (v.Valid == nil || v.Valid.Get(row)) {
			if end == start {
				first = int(span.Offset)
			}
			isContiguous = isContiguous && int(span.Offset) == first+end-start
			end += int(span.Len)
		}
		offsets[row] = int32(end)
	}
	if err := checkOffset(end); err != nil || end == start {
		return err
	}
	if !isContiguous {
		c.pickElements(v)
	}
	for i, child := range c.children {
		if isContiguous {
			child.part.Slice(v.Children[i], first, end-start)
		} else {
			child.part.Take(v.Children[i], c.picked)
		}
		if err := child.append(&child.part); err != nil {
			return err
		}
	}
	return nil
}

func (c *packedColumn) pickElements(v *vector.Vector) {
	c.picked = c.picked[:0]
	for row, span := range vector.Values[vector.Span](v) {
		if v.Valid == nil || v.Valid.Get(row) {
			for element := span.Offset; element < span.End(); element++ {
				c.picked = append(c.picked, element)
			}
		}
	}
}

func (c *packedColumn) appendFields(v *vector.Vector) error {
	for i, child := range c.children {
		field := v.Children[i]
		if v.Valid != nil {
			child.masked.Alias(field.Flatten(&child.part))
			field = &child.masked
			for word, valid := 0, field.OwnValidity(); word < vector.Words(v.Len); word++ {
				valid[word] &= v.Valid[word]
			}
		}
		if err := child.append(field); err != nil {
			return err
		}
	}
	return nil
}

// noOffsets is the offsets of an array without rows.
var noOffsets = arrowmemory.NewBufferBytes(make([]byte, 4))

func (c *packedColumn) finish() arrow.ArrayData {
	buffers := []*arrowmemory.Buffer{c.valid.finish(c.account)}
	layout := c.typ.Layout()
	if layout == vector.LayoutView || layout == vector.LayoutSpan {
		offsets := c.offsets.finish(c.account, len(c.offsets.data))
		if offsets == nil {
			offsets = noOffsets
		}
		buffers = append(buffers, offsets)
	}
	if c.typ.Kind == vector.KindBool {
		buffers = append(buffers, c.bools.finish(c.account))
	} else if !c.typ.IsNested() {
		buffers = append(buffers, c.values.finish(c.account, len(c.values.data)))
	}
	children := make([]arrow.ArrayData, len(c.children))
	for i, child := range c.children {
		children[i] = child.finish()
	}
	if mapType, ok := c.arrowType.(*arrow.MapType); ok {
		entries := newArrayData(mapType.Elem(), children[0].Len(), 0, []*arrowmemory.Buffer{nil}, children)
		children = []arrow.ArrayData{entries}
	}
	data := newArrayData(c.arrowType, c.len, c.nulls, buffers, children)
	c.len, c.nulls = 0, 0
	return data
}

// newArrayData takes over the references to buffers and children.
func newArrayData(t arrow.DataType, n, nulls int, buffers []*arrowmemory.Buffer, children []arrow.ArrayData) arrow.ArrayData {
	data := array.NewData(t, n, buffers, children, nulls, 0)
	for _, buffer := range buffers {
		if buffer != nil {
			buffer.Release()
		}
	}
	for _, child := range children {
		child.Release()
	}
	return data
}
