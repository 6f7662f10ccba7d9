// Package ipcguard checks Arrow IPC data from outside, which arrow-go trusts:
// its headers, how far its buffers inflate, and its records.
package ipcguard

import (
	flatbuffers "github.com/google/flatbuffers/go"

	"flightd/internal/fault"
)

// MaxTypeDepth is the deepest nesting of a type in a schema.
const MaxTypeDepth = 64

// Where Arrow's Message.fbs and Schema.fbs put what Check follows.
const (
	messageHeaderType, messageHeader, messageMetadata = 6, 8, 12
	schemaFields, schemaMetadata                      = 6, 8
	fieldName, fieldChildren, fieldMetadata           = 4, 14, 16
	fieldType, fieldDictionary, encodingID            = 8, 12, 4
	dictionaryID, dictionaryRecord                    = 4, 6
	recordVariadicCounts                              = 12

	headerSchema, headerDictionary, headerRecord = 1, 2, 3
	typeBinaryView, typeStringView               = 23, 24
)

// Headers checks the headers of one stream, in order. The zero value is ready.
type Headers struct {
	// views counts the view columns of each kind of batch. arrow-go reads a number
	// of buffers for each, even past the end of the header's list.
	views map[batchKind]int
}

// batchKind is a dictionary's batch or, as the zero value, a record's.
type batchKind struct {
	isDictionary bool
	id           int64
}

// Check refuses an IPC header that would end the process.
// arrow-go allocates by the counts in a header and recurses through its fields
// before it checks either, and Go recovers from neither kind of excess.
func (h *Headers) Check(header []byte) (err error) {
	if len(header) == 0 {
		return nil
	}
	defer func() {
		if recover() != nil { // flatbuffers reports an offset out of range in this way
			err = errDamagedHeader
		}
	}()
	check := headerCheck{Headers: h, budget: 2 * len(header)}
	root := flatbuffers.Table{Bytes: header, Pos: flatbuffers.GetUOffsetT(header)}
	check.vector(root, messageMetadata)
	switch root.GetByteSlot(messageHeaderType, 0) {
	case headerSchema:
		schema := child(root, messageHeader)
		check.vector(schema, schemaMetadata)
		if h.views == nil {
			h.views = map[batchKind]int{}
		}
		check.fields(schema, schemaFields, batchKind{}, 0)
	case headerDictionary:
		dictionary := child(root, messageHeader)
		check.record(child(dictionary, dictionaryRecord), batchKind{true, dictionary.GetInt64Slot(dictionaryID, 0)})
	case headerRecord:
		check.record(child(root, messageHeader), batchKind{})
	}
	return check.err
}

var errDamagedHeader = fault.Invalidf("the Arrow stream has a damaged header")

// headerCheck charges each count to a budget that an honest header cannot exceed.
type headerCheck struct {
	*Headers
	budget int
	err    error
}

func child(table flatbuffers.Table, slot flatbuffers.VOffsetT) (found flatbuffers.Table) {
	table.Union(&found, flatbuffers.UOffsetT(table.Offset(slot)))
	return found
}

func (c *headerCheck) spend(count int) bool {
	if c.err == nil && (count < 0 || count > c.budget) {
		c.err = errDamagedHeader
	}
	c.budget -= count
	return c.err == nil
}

// vector returns the place and length of a table's vector or string.
func (c *headerCheck) vector(table flatbuffers.Table, slot flatbuffers.VOffsetT) (start flatbuffers.UOffsetT, length int) {
	offset := flatbuffers.UOffsetT(table.Offset(slot))
	if offset == 0 || !c.spend(table.VectorLen(offset)) {
		return 0, 0
	}
	return table.Vector(offset), table.VectorLen(offset)
}

func (c *headerCheck) fields(parent flatbuffers.Table, slot flatbuffers.VOffsetT, in batchKind, depth int) {
	start, count := c.vector(parent, slot)
	if count > 0 && depth >= MaxTypeDepth {
		c.err = fault.Invalidf("the Arrow stream has a type nested more than %d deep", MaxTypeDepth)
	}
	for i := 0; i < count && c.err == nil; i++ {
		field := flatbuffers.Table{Bytes: parent.Bytes, Pos: parent.Indirect(start + flatbuffers.UOffsetT(i*flatbuffers.SizeUOffsetT))}
		c.vector(field, fieldName)
		c.vector(field, fieldMetadata)
		kind := in
		if field.Offset(fieldDictionary) != 0 {
			encoding := child(field, fieldDictionary)
			kind = batchKind{true, encoding.GetInt64Slot(encodingID, 0)}
		}
		if t := field.GetByteSlot(fieldType, 0); t == typeBinaryView || t == typeStringView {
			c.views[kind]++
		}
		c.fields(field, fieldChildren, kind, depth+1)
	}
}

func (c *headerCheck) record(record flatbuffers.Table, kind batchKind) {
	start, count := c.vector(record, recordVariadicCounts)
	if start != 0 && count < c.views[kind] {
		c.err = errDamagedHeader
	}
	for i := range count {
		c.spend(int(record.GetInt64(start + flatbuffers.UOffsetT(i*flatbuffers.SizeInt64))))
	}
}
