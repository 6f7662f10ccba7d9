// Package ipcguard checks Arrow IPC data from outside, which arrow-go trusts:
// its headers, how far its buffers inflate, and its records.
package ipcguard

import (
	flatbuffers "github.com/google/flatbuffers/go"

	"flightd/internal/fault"
)

// MaxTypeDepth is the deepest nesting of a type in a schema.
const MaxTypeDepth = 64

// Where Arrow's Message.fbs and Schema.fbs put what CheckHeader follows.
const (
	messageHeaderType, messageHeader, messageMetadata = 6, 8, 12
	schemaFields, schemaMetadata                      = 6, 8
	fieldName, fieldChildren, fieldMetadata           = 4, 14, 16
	dictionaryRecord                                  = 6
	recordVariadicCounts                              = 12

	headerSchema, headerDictionary, headerRecord = 1, 2, 3
)

// CheckHeader refuses an IPC header that would end the process.
// arrow-go allocates by the counts in a header and recurses through its fields
// before it checks either, and Go recovers from neither kind of excess.
func CheckHeader(header []byte) (err error) {
	if len(header) == 0 {
		return nil
	}
	defer func() {
		if recover() != nil { // flatbuffers reports an offset out of range in this way
			err = errDamagedHeader
		}
	}()
	check := headerCheck{budget: 2 * len(header)}
	root := flatbuffers.Table{Bytes: header, Pos: flatbuffers.GetUOffsetT(header)}
	check.vector(root, messageMetadata)
	switch root.GetByteSlot(messageHeaderType, 0) {
	case headerSchema:
		schema := child(root, messageHeader)
		check.vector(schema, schemaMetadata)
		check.fields(schema, schemaFields, 0)
	case headerDictionary:
		check.record(child(child(root, messageHeader), dictionaryRecord))
	case headerRecord:
		check.record(child(root, messageHeader))
	}
	return check.err
}

var errDamagedHeader = fault.Invalidf("the Arrow stream has a damaged header")

// headerCheck charges each count to a budget that an honest header cannot exceed.
type headerCheck struct {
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

func (c *headerCheck) fields(parent flatbuffers.Table, slot flatbuffers.VOffsetT, depth int) {
	start, count := c.vector(parent, slot)
	if count > 0 && depth >= MaxTypeDepth {
		c.err = fault.Invalidf("the Arrow stream has a type nested more than %d deep", MaxTypeDepth)
	}
	for i := 0; i < count && c.err == nil; i++ {
		field := flatbuffers.Table{Bytes: parent.Bytes, Pos: parent.Indirect(start + flatbuffers.UOffsetT(i*flatbuffers.SizeUOffsetT))}
		c.vector(field, fieldName)
		c.vector(field, fieldMetadata)
		c.fields(field, fieldChildren, depth+1)
	}
}

func (c *headerCheck) record(record flatbuffers.Table) {
	start, count := c.vector(record, recordVariadicCounts)
	for i := range count {
		c.spend(int(record.GetInt64(start + flatbuffers.UOffsetT(i*flatbuffers.SizeInt64))))
	}
}
