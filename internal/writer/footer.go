package writer

import (
	"encoding/base64"
	"encoding/binary"
	"maps"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	arrowmemory "github.com/apache/arrow-go/v18/arrow/memory"

	"flightd/internal/vector/arrowconv"
)

// createdBy has the form without which parquet-java distrusts statistics. The
// version is that of this package's output.
const createdBy = "flightd version 1.0.0"

// groupRecord is what the footer says of a row group.
type groupRecord struct {
	rows   int64
	chunks []chunkRecord
}

type chunkRecord struct {
	extent
	codec                    Codec
	offset, pagesOffset      int64
	size, uncompressed       int64
	pages                    []pageRecord
	pagesIn                  [encodingDictionary + 1]int // by encoding
	columnIndex, offsetIndex span
}

func (c *chunkRecord) hasDictionary() bool { return c.pagesIn[encodingDictionary] > 0 }

type pageRecord struct {
	extent
	offset, size int // from the chunk's first data page on
	rows, slots  int
}

type span struct {
	offset int64
	size   int
}

// tail returns what follows the last row group: column indexes, offset indexes and the footer.
func (w *Writer) tail() ([]byte, error) {
	arrowSchema, err := w.arrowSchema()
	if err != nil {
		return nil, err
	}
	t := &thrift{}
	index := func(fields func(*thrift)) span {
		start := len(t.out)
		t.body(func() { fields(t) })
		return span{w.offset + int64(start), len(t.out) - start}
	}
	for chunk := range w.chunks {
		if chunk.hasPageRanges() {
			chunk.columnIndex = index(chunk.encodeColumnIndex)
		}
	}
	for chunk := range w.chunks {
		chunk.offsetIndex = index(chunk.encodeOffsetIndex)
	}
	footer := index(func(t *thrift) { w.encodeFooter(t, arrowSchema) })
	return append(binary.LittleEndian.AppendUint32(t.out, uint32(footer.size)), magic...), nil
}

func (w *Writer) chunks(yield func(*chunkRecord) bool) {
	for _, group := range w.groups {
		for i := range group.chunks {
			if !yield(&group.chunks[i]) {
				return
			}
		}
	}
}

// arrowSchema returns the value of the footer's ARROW:schema, or "" if none is needed.
func (w *Writer) arrowSchema() (string, error) {
	if len(w.fieldMetadata) == 0 {
		return "", nil
	}
	fields := arrowconv.Schema(w.fields).Fields()
	for i, metadata := range w.fieldMetadata {
		keys := slices.Sorted(maps.Keys(metadata))
		values := make([]string, len(keys))
		for k, key := range keys {
			values[k] = metadata[key]
		}
		fields[i].Metadata = arrow.NewMetadata(keys, values)
	}
	payload := ipc.GetSchemaPayload(arrow.NewSchema(fields, nil), arrowmemory.DefaultAllocator)
	defer payload.Release()
	var message strings.Builder
	_, err := payload.WritePayload(&message)
	return base64.StdEncoding.EncodeToString([]byte(message.String())), err
}

func (w *Writer) encodeFooter(t *thrift, arrowSchema string) {
	elements := []element{{name: "schema", children: len(w.fields)}}
	for _, root := range w.open.roots {
		elements = root.appendElements(elements)
	}
	t.int32(1, 1)
	t.list(2, thriftStruct, len(elements), func(i int) { elements[i].encode(t) })
	t.int64(3, w.rows)
	t.list(4, thriftStruct, len(w.groups), func(i int) { w.groups[i].encode(t, w.open.columns) })
	if arrowSchema != "" {
		t.list(5, thriftStruct, 1, func(int) {
			t.string(1, "ARROW:schema")
			t.string(2, arrowSchema)
		})
	}
	t.string(6, createdBy)
	t.list(7, thriftStruct, len(w.open.columns), func(int) { t.structure(1, func() {}) }) // the type's own order
}

func (g groupRecord) encode(t *thrift, columns []*column) {
	var size, uncompressed int64
	t.list(1, thriftStruct, len(g.chunks), func(i int) {
		chunk := &g.chunks[i]
		size, uncompressed = size+chunk.size, uncompressed+chunk.uncompressed
		t.int64(2, 0)
		t.structure(3, func() { chunk.encodeMetadata(t, columns[i]) })
		t.int64(4, chunk.offsetIndex.offset)
		t.int32(5, chunk.offsetIndex.size)
		if chunk.columnIndex.size > 0 {
			t.int64(6, chunk.columnIndex.offset)
			t.int32(7, chunk.columnIndex.size)
		}
	})
	t.int64(2, uncompressed)
	t.int64(3, g.rows)
	t.int64(5, g.chunks[0].offset)
	t.int64(6, size)
}

func (c *chunkRecord) encodeMetadata(t *thrift, leaf *column) {
	type usage struct{ kind, encoding, pages int }
	encodings, usages := []int64{encodingRLE}, []usage{}
	if c.hasDictionary() {
		encodings, usages = append(encodings, encodingPlain), append(usages, usage{dictionaryPage, encodingPlain, 1})
	}
	for encoding, pages := range c.pagesIn {
		if pages > 0 {
			encodings, usages = append(encodings, int64(encoding)), append(usages, usage{dataPage, encoding, pages})
		}
	}
	slices.Sort(encodings)
	encodings = slices.Compact(encodings)
	var slots int64
	for _, page := range c.pages {
		slots += int64(page.slots)
	}
	t.int32(1, int(leaf.physical))
	t.list(2, thriftInt32, len(encodings), func(i int) { t.number(encodings[i]) })
	t.list(3, thriftString, len(leaf.path), func(i int) { t.text(leaf.path[i]) })
	t.int32(4, codecs[c.codec].number)
	t.int64(5, slots)
	t.int64(6, c.uncompressed)
	t.int64(7, c.size)
	t.int64(9, c.pagesOffset)
	if c.hasDictionary() {
		t.int64(11, c.offset)
	}
	t.structure(12, func() { c.encodeStatistics(t, leaf.typ.IsFloat()) })
	t.list(13, thriftStruct, len(usages), func(i int) {
		t.int32(1, usages[i].kind)
		t.int32(2, usages[i].encoding)
		t.int32(3, usages[i].pages)
	})
}

func (e *extent) encodeStatistics(t *thrift, isFloat bool) {
	t.int64(3, e.nulls)
	if e.hasRange() {
		t.string(5, e.greatest.stored)
		t.string(6, e.least.stored)
		t.bool(7, !e.greatest.cut)
		t.bool(8, !e.least.cut)
	}
	if isFloat && !e.hasNaN {
		t.int64(9, 0)
	}
}

func (p *pageRecord) allNull() bool { return p.nulls == int64(p.slots) }

func (c *chunkRecord) hasPageRanges() bool {
	return !slices.ContainsFunc(c.pages, func(p pageRecord) bool { return !p.allNull() && !p.hasRange() })
}

func (c *chunkRecord) encodeColumnIndex(t *thrift) {
	const unordered = 0
	n := len(c.pages)
	t.list(1, thriftTrue, n, func(i int) { t.flag(c.pages[i].allNull()) })
	t.list(2, thriftString, n, func(i int) { t.text(c.pages[i].least.stored) })
	t.list(3, thriftString, n, func(i int) { t.text(c.pages[i].greatest.stored) })
	t.int32(4, unordered)
	t.list(5, thriftInt64, n, func(i int) { t.number(c.pages[i].nulls) })
}

func (c *chunkRecord) encodeOffsetIndex(t *thrift) {
	var row int64
	t.list(1, thriftStruct, len(c.pages), func(i int) {
		page := &c.pages[i]
		t.int64(1, c.pagesOffset+int64(page.offset))
		t.int32(2, page.size)
		t.int64(3, row)
		row += int64(page.rows)
	})
}
