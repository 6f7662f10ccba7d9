package typed

import (
	"bytes"
	"encoding/binary"
	"io"

	flatbuffers "github.com/google/flatbuffers/go"

	"flightd/internal/fault"
)

// ArrowFileMagic starts Arrow's file format:
//
//	magic | schema | dictionaries and record batches | footer | its length | ARROW1
const ArrowFileMagic = "ARROW1\x00\x00"

// Where Arrow's File.fbs puts the lists of blocks, and the parts of a block.
const (
	footerDictionaries, footerBatches   = 8, 10
	blockHeader, blockBody, blockLength = 8, 16, 24
)

var errDamagedFooter = fault.Invalidf("the Arrow file is cut short, or its footer is damaged")

// ArrowFileAsStream returns a file's messages in the order of a stream, so that
// they pass the same checks. Polars stores dictionaries after the batches that use them.
func ArrowFileAsStream(file io.ReaderAt, size int64) (io.Reader, error) {
	const closer = "ARROW1"
	var tail [4 + len(closer)]byte
	end := size - int64(len(tail))
	if _, err := file.ReadAt(tail[:], end); err != nil || string(tail[4:]) != closer {
		return nil, errDamagedFooter
	}
	footerStart := end - int64(binary.LittleEndian.Uint32(tail[:]))
	footer, err := readPart(file, footerStart, end)
	if err != nil {
		return nil, err
	}
	blocks, schemaEnd, err := blocksOf(file, footer, footerStart)
	if err != nil {
		return nil, err
	}
	schema, err := readPart(file, int64(len(ArrowFileMagic)), schemaEnd)
	return io.MultiReader(append([]io.Reader{bytes.NewReader(framed(schema))}, blocks...)...), err
}

func readPart(file io.ReaderAt, start, end int64) ([]byte, error) {
	if start < 0 || end < start || end-start > maxHeaderBytes {
		return nil, errDamagedFooter
	}
	part := make([]byte, end-start)
	_, err := io.ReadFull(io.NewSectionReader(file, start, end-start), part)
	return part, err
}

// blocksOf also returns where the first block starts.
func blocksOf(file io.ReaderAt, footer []byte, footerStart int64) (blocks []io.Reader, first int64, err error) {
	defer func() {
		if recover() != nil { // flatbuffers reports an offset out of range in this way
			err = errDamagedFooter
		}
	}()
	first, room := footerStart, footerStart
	table := flatbuffers.Table{Bytes: footer, Pos: flatbuffers.GetUOffsetT(footer)}
	for _, slot := range []flatbuffers.VOffsetT{footerDictionaries, footerBatches} {
		list := flatbuffers.UOffsetT(table.Offset(slot))
		for i := 0; list != 0 && i < table.VectorLen(list); i++ {
			at := table.Vector(list) + flatbuffers.UOffsetT(i*blockLength)
			start, length := table.GetInt64(at), int64(table.GetInt32(at+blockHeader))+table.GetInt64(at+blockBody)
			if room -= length; start < 0 || length <= 0 || room < 0 || start > footerStart-length {
				return nil, 0, errDamagedFooter
			}
			blocks, first = append(blocks, io.NewSectionReader(file, start, length)), min(first, start)
		}
	}
	return blocks, first, nil
}

// framed drops the padding that some writers put before the schema, and adds
// the prefix that Polars leaves out.
func framed(schema []byte) []byte {
	for bytes.HasPrefix(schema, []byte{0, 0, 0, 0}) {
		schema = schema[4:]
	}
	if bytes.HasPrefix(schema, []byte(ArrowStreamMagic)) {
		return schema
	}
	return append(binary.LittleEndian.AppendUint32([]byte(ArrowStreamMagic), uint32(len(schema))), schema...)
}
