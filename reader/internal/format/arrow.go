package format

import (
	"encoding/base64"
	"encoding/binary"

	"flightd/internal/fault"
)

// arrowSchemaEntry names the footer's entry that holds an Arrow IPC schema.
const arrowSchemaEntry = "ARROW:schema"

// The numbers of the FlatBuffers fields that lead to a column's metadata.
const (
	messageHeader        = 2
	schemaFields         = 1
	fieldName            = 0
	fieldMetadata        = 6
	entryKey, entryValue = 0, 1
)

var errArrowSchema = fault.Corruptf("the footer's %s is damaged", arrowSchemaEntry)

// arrowMetadata returns the metadata of the top-level fields of an encoded
// schema, by name. Arrow's own reader would believe the lengths in it.
func arrowMetadata(encoded []byte) (map[string]map[string]string, error) {
	data, err := base64.StdEncoding.AppendDecode(nil, encoded)
	const lengthSize, continuation = 4, "\xff\xff\xff\xff"
	if err != nil || len(data) < 2*lengthSize {
		return nil, errArrowSchema
	}
	if string(data[:lengthSize]) == continuation {
		data = data[lengthSize:]
	}
	b := flatBuffer{data: data[lengthSize:], budget: 2 * len(data)}
	byName := map[string]map[string]string{}
	for _, field := range b.tables(b.field(b.follow(0), messageHeader), schemaFields) {
		metadata := map[string]string{}
		for _, entry := range b.tables(field, fieldMetadata) {
			metadata[b.text(entry, entryKey)] = b.text(entry, entryValue)
		}
		byName[b.text(field, fieldName)] = metadata
	}
	if b.isDamaged {
		return nil, errArrowSchema
	}
	return byName, nil
}

// flatBuffer reads FlatBuffers by position. Once it has met damage, all is empty.
type flatBuffer struct {
	data []byte
	// budget is how many more bytes may be returned, since parts can overlap.
	budget    int
	isDamaged bool
}

func (b *flatBuffer) bytes(at, n int) []byte {
	if b.isDamaged = b.isDamaged || at < 0 || at+n > len(b.data); b.isDamaged {
		return nil
	}
	return b.data[at : at+n]
}

func (b *flatBuffer) number(at, size int) int {
	var word [4]byte
	copy(word[:], b.bytes(at, size))
	return int(binary.LittleEndian.Uint32(word[:]))
}

// follow returns where the offset at a position points.
func (b *flatBuffer) follow(at int) int { return at + b.number(at, 4) }

// field returns where a table's field points, or zero if it is absent.
func (b *flatBuffer) field(table, number int) int {
	offsets := table - int(int32(b.number(table, 4)))
	if entry := 4 + 2*number; entry < b.number(offsets, 2) {
		if offset := b.number(offsets+entry, 2); offset != 0 {
			return b.follow(table + offset)
		}
	}
	return 0
}

// vector returns the start and the bytes of a field's items of some size.
func (b *flatBuffer) vector(table, number, itemSize int) (int, []byte) {
	at := b.field(table, number)
	if at == 0 {
		return 0, nil
	}
	size := b.number(at, 4) * itemSize
	b.budget -= size
	b.isDamaged = b.isDamaged || b.budget < 0
	return at + 4, b.bytes(at+4, size)
}

func (b *flatBuffer) text(table, number int) string {
	_, text := b.vector(table, number, 1)
	return string(text)
}

func (b *flatBuffer) tables(table, number int) []int {
	first, offsets := b.vector(table, number, 4)
	tables := make([]int, len(offsets)/4)
	for i := range tables {
		tables[i] = b.follow(first + 4*i)
	}
	return tables
}
