package variant

import (
	"encoding/binary"
	"math"
	"unicode/utf8"

	"flightd/internal/fault"
	"flightd/internal/vector"
)

// An encoded value begins with a byte whose low two bits are one of these, and
// whose others are a primitive's type, a string's length or a container's widths.
const (
	basicPrimitive = iota
	basicShortString
	basicObject
	basicArray
)

// The primitives that are more than a number of a fixed width.
const (
	typeNull      = 0
	typeTrue      = 1
	typeFalse     = 2
	typeDecimal4  = 8
	typeDecimal16 = 10
	typeBinary    = 15
	typeString    = 16
	typeUUID      = 20
)

// fixedTypes are the other primitives, by their numbers.
var fixedTypes = [64]*vector.Type{
	3: vector.Int8, 4: vector.Int16, 5: vector.Int32, 6: vector.Int64, 7: vector.Float64,
	11: vector.Date, 12: vector.TimestampTZ, 13: vector.Timestamp, 14: vector.Float32, 17: vector.Time,
	18: vector.TimestampOf(vector.Nano, true), 19: vector.TimestampOf(vector.Nano, false),
}

var (
	errShort    = damaged("a value is shorter than it claims")
	errMetadata = damaged("its metadata is shorter than it claims, or lacks a key")
	errNotUTF8  = damaged("a string is not valid UTF-8")
)

func damaged(format string, args ...any) error {
	return fault.Corruptf("a variant is damaged: "+format, args...)
}

// unsigned reads a little-endian integer of up to eight bytes.
func unsigned(data []byte) (n uint64) {
	for i, b := range data {
		n |= uint64(b) << (8 * i)
	}
	return n
}

func signed(data []byte) int64 {
	unused := 64 - 8*len(data)
	return int64(unsigned(data)) << unused >> unused
}

// table is integers of one width.
type table struct {
	data  []byte
	width int
}

func (t table) at(i int) int { return int(unsigned(t.data[i*t.width:][:t.width])) }

// cutTable splits n integers off data, and reports whether there are so many.
func cutTable(data *[]byte, n, width int) (table, bool) {
	if n*width > len(*data) {
		return table{}, false
	}
	t := table{(*data)[:n*width], width}
	*data = (*data)[n*width:]
	return t, true
}

// dictionary is a variant's metadata: the keys of its objects.
//
//	| version, width | count | count+1 offsets | text |
type dictionary struct {
	count   int
	offsets table
	text    []byte
}

func parseDictionary(data []byte) (d dictionary, _ error) {
	if len(data) == 0 {
		return d, errMetadata
	}
	if version := data[0] & 0x0f; version != 1 {
		return d, fault.Unsupportedf("version %d of the variant encoding", version)
	}
	width := int(data[0]>>6) + 1
	d.text = data[1:]
	count, ok := cutTable(&d.text, 1, width)
	if ok {
		d.count = count.at(0)
		d.offsets, ok = cutTable(&d.text, d.count+1, width)
	}
	if !ok {
		return d, errMetadata
	}
	return d, nil
}

func (d *dictionary) key(id int) ([]byte, error) {
	if id >= d.count {
		return nil, errMetadata
	}
	start, end := d.offsets.at(id), d.offsets.at(id+1)
	if start > end || end > len(d.text) {
		return nil, errMetadata
	}
	return d.text[start:end], nil
}

// container is an object or an array, which has no ids.
//
//	| header | count | count ids | count+1 offsets | values |
type container struct {
	count        int
	ids, offsets table
	values       []byte
}

func basicType(value []byte) int { return int(value[0] & 3) }

func parseContainer(value []byte) (c container, _ error) {
	header := int(value[0] >> 2)
	offsetWidth, idWidth, isLarge := header&3+1, 0, header>>2&1
	if basicType(value) == basicObject {
		idWidth, isLarge = header>>2&3+1, header>>4&1
	}
	rest := value[1:]
	count, ok := cutTable(&rest, 1, 1+3*isLarge)
	if ok {
		c.count = count.at(0)
		c.ids, ok = cutTable(&rest, c.count, idWidth)
	}
	if ok {
		c.offsets, ok = cutTable(&rest, c.count+1, offsetWidth)
	}
	if !ok || c.offsets.at(c.count) > len(rest) {
		return container{}, errShort
	}
	c.values = rest[:c.offsets.at(c.count)]
	return c, nil
}

// item returns bytes that begin with a value, of which there is one at least.
func (c *container) item(i int) ([]byte, error) {
	if offset := c.offsets.at(i); offset < len(c.values) {
		return c.values[offset:], nil
	}
	return nil, errShort
}

// writeScalar adds a value that is no container.
func writeScalar(w *vector.VariantWriter, value []byte) error {
	kind, data := int(value[0]>>2), value[1:]
	switch {
	case basicType(value) == basicShortString:
		return writeBytes(w, typeString, data, kind)
	case kind == typeNull:
		w.Null()
	case kind == typeTrue || kind == typeFalse:
		w.Value(vector.BoolValue(kind == typeTrue))
	case kind == typeUUID:
		return writeBytes(w, kind, data, 16)
	case kind == typeBinary || kind == typeString:
		length, ok := cutTable(&data, 1, 4)
		if !ok {
			return errShort
		}
		return writeBytes(w, kind, data, length.at(0))
	case kind >= typeDecimal4 && kind <= typeDecimal16:
		return writeDecimal(w, data, 4<<(kind-typeDecimal4))
	case fixedTypes[kind] == nil:
		return fault.Unsupportedf("the primitive type %d in a variant", kind)
	default:
		return writeFixed(w, fixedTypes[kind], data)
	}
	return nil
}

func writeBytes(w *vector.VariantWriter, kind int, data []byte, length int) error {
	switch {
	case length > len(data):
		return errShort
	case kind == typeUUID:
		w.UUID(data[:length])
	case kind == typeBinary:
		w.Blob(data[:length])
	case !utf8.Valid(data[:length]):
		return errNotUTF8
	default:
		w.Text(data[:length])
	}
	return nil
}

func writeDecimal(w *vector.VariantWriter, data []byte, width int) error {
	if 1+width > len(data) {
		return errShort
	}
	scale, digits := int(data[0]), data[1:][:width]
	unscaled := vector.Int128From(signed(digits[:min(width, 8)]))
	if width > 8 {
		unscaled.Hi = signed(digits[8:])
	}
	if scale > vector.MaxPrecision || !unscaled.Fits(vector.MaxPrecision) {
		return damaged("a decimal has more than %d digits", vector.MaxPrecision)
	}
	w.Exact(unscaled, scale)
	return nil
}

func writeFixed(w *vector.VariantWriter, t *vector.Type, data []byte) error {
	if t.Width() > len(data) {
		return errShort
	}
	x := vector.Value{Type: t}
	switch t.Kind {
	case vector.KindFloat32:
		x.Float = float64(math.Float32frombits(binary.LittleEndian.Uint32(data)))
	case vector.KindFloat64:
		x.Float = math.Float64frombits(binary.LittleEndian.Uint64(data))
	default:
		x.Int = signed(data[:t.Width()])
	}
	w.Value(x)
	return nil
}
