package typed

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"flightd/internal/fault"
	"flightd/internal/ingest/infer"
	"flightd/internal/ingest/record"
	"flightd/internal/ipcguard"
	"flightd/internal/vector"
	"flightd/internal/vector/arrowconv"
)

// The limits of one Arrow record batch.
const (
	maxHeaderBytes = 16 << 20
	maxBatchBytes  = 1 << 30
	maxBatchValues = 1 << 27
	// rowBytes is what a row takes here, even if it has no column, or only NULLs.
	rowBytes = 8
)

// ArrowStreamMagic starts each message of a stream.
const ArrowStreamMagic = "\xff\xff\xff\xff"

// arrowStream gives a chunk for each record batch.
type arrowStream struct {
	origin  record.Origin
	from    *bufio.Reader
	records *ipc.Reader // nil between streams
	fields  []vector.Field
	rows    int64
	room    int // for the batches that are in memory at once
}

// SplitArrow returns the chunks of IPC streams one after another.
func SplitArrow(name string, from io.Reader, options record.Options) record.Splitter {
	return newArrowStream(record.Origin{Name: name, Unit: record.Row}, from, options)
}

func newArrowStream(origin record.Origin, from io.Reader, options record.Options) *arrowStream {
	return &arrowStream{origin: origin, from: bufio.NewReader(from), room: int(options.Memory.Pool().Limit() / 2)}
}

// Next implements record.Splitter. Each stream starts with an empty chunk, for its schema.
func (s *arrowStream) Next(context.Context, int) (record.Chunk, error) {
	batch, err := s.next()
	if batch == nil {
		return nil, err
	}
	return batch, nil
}

func (s *arrowStream) next() (_ *arrowBatch, err error) {
	batch := &arrowBatch{origin: s.origin, fields: s.fields, position: record.Position{Number: s.rows + 1}}
	if s.records != nil && s.records.Next() {
		batch.record = s.records.RecordBatch()
		if rows := batch.record.NumRows(); rows > int64(s.room/rowBytes) {
			return nil, fault.Errorf(fault.Exhausted, "the record batch after row %d has %d rows, more than fit the memory limit (--memory-limit)", s.rows, rows)
		}
		batch.record.Retain()
		s.rows += batch.record.NumRows()
		return batch, nil
	}
	if s.records != nil {
		err = s.records.Err()
		s.records.Release()
		s.records = nil
	}
	if err != nil {
		return nil, fault.Invalidf("the Arrow data is damaged after row %d: %w", s.rows, err)
	}
	if _, err := s.from.Peek(1); err == io.EOF { // a wrapped EOF is damage
		return nil, nil
	}
	if err := s.open(); err != nil {
		return nil, err
	}
	batch.fields = s.fields
	return batch, nil
}

func (s *arrowStream) open() error {
	allocator := ipc.WithAllocator(ipcguard.BoundedAllocator(s.room))
	messages := &checkedMessages{from: s.from}
	messages.MessageReader = ipc.NewMessageReader(messages, allocator, ipc.WithBodySizeLimit(maxBatchBytes))
	records, err := ipc.NewReaderFromMessageReader(messages, allocator)
	if err != nil {
		return fault.Invalidf("this is not Arrow IPC data: %w", err)
	}
	t, err := arrowconv.TypeOf(arrow.StructOf(records.Schema().Fields()...))
	if err != nil {
		records.Release()
		return err
	}
	s.records, s.fields = records, t.Fields
	return nil
}

// checkedMessages looks at each header before arrow-go does.
type checkedMessages struct {
	ipc.MessageReader
	from    *bufio.Reader
	header  bytes.Buffer // checked, and not yet passed on
	headers ipcguard.Headers
}

func (m *checkedMessages) Read(into []byte) (int, error) {
	if m.header.Len() > 0 {
		return m.header.Read(into)
	}
	return m.from.Read(into)
}

func (m *checkedMessages) Message() (*ipc.Message, error) {
	const prefixBytes = 8 // the magic and a length
	prefix, err := m.from.Peek(prefixBytes)
	switch {
	case len(prefix) == 0:
		return nil, err
	case len(prefix) < prefixBytes:
		return nil, io.ErrUnexpectedEOF
	case string(prefix[:len(ArrowStreamMagic)]) != ArrowStreamMagic:
		return nil, fault.Invalidf("a message lacks its marker")
	}
	length := int64(binary.LittleEndian.Uint32(prefix[len(ArrowStreamMagic):]))
	if length > maxHeaderBytes {
		return nil, fault.Errorf(fault.Exhausted, "a message's header is longer than the limit of %d MiB", maxHeaderBytes>>20)
	}
	if _, err := io.CopyN(&m.header, m.from, prefixBytes+length); err != nil {
		return nil, io.ErrUnexpectedEOF
	}
	if err := m.headers.Check(m.header.Bytes()[prefixBytes:]); err != nil {
		return nil, err
	}
	return m.MessageReader.Message()
}

type arrowBatch struct {
	origin   record.Origin
	position record.Position // of its first row, or of its message
	fields   []vector.Field
	record   arrow.RecordBatch // nil for no rows
}

func (b *arrowBatch) Size() (bytes int) {
	for i := 0; b.record != nil && i < len(b.fields); i++ {
		bytes += int(b.record.Column(i).Data().SizeInBytes())
	}
	return bytes
}

func (b *arrowBatch) Fields() []vector.Field     { return b.fields }
func (b *arrowBatch) Survey(records *infer.Node) { survey(b.fields, records) }

func (b *arrowBatch) Release() {
	if b.record != nil {
		b.record.Release()
		b.record = nil
	}
}

func (b *arrowBatch) bad(flaw record.Flaw, reason string) *record.Bad {
	return &record.Bad{Origin: b.origin, Position: b.position, Flaw: flaw, Reason: reason}
}

func (b *arrowBatch) Decode(_ context.Context, into *record.Assembler) error {
	emit, bad := b.prepare(into)
	if bad != nil {
		return refuseFile(into, bad)
	}
	return emit()
}

// prepare does all that can fail for the batch as a whole.
func (b *arrowBatch) prepare(into *record.Assembler) (emit func() error, _ *record.Bad) {
	c, flaw, reason := newConverter(into, b.origin, b.fields)
	if flaw != 0 {
		return nil, b.bad(flaw, reason)
	}
	if b.record == nil || b.record.NumRows() == 0 {
		return func() error { return nil }, nil
	}
	tally := ipcguard.Tally{
		Most:    ipcguard.Size{Rows: maxBatchValues, Values: maxBatchValues, Bytes: maxBatchBytes},
		Refusal: fault.Errorf(fault.Exhausted, "a record batch has more than the limit of %d values or %d MiB", maxBatchValues, maxBatchBytes>>20),
	}
	err := tally.Add(b.record)
	columns := make([]*vector.Vector, len(b.fields))
	for _, r := range c.routes {
		if r.column >= 0 && err == nil {
			columns[r.column], err = arrowconv.VectorOf(b.record.Column(r.column))
		}
	}
	if err != nil {
		return nil, b.bad(record.Malformed, err.Error())
	}
	return func() error { return c.emit(columns, int(b.record.NumRows()), b.positionOf) }, nil
}

func (b *arrowBatch) positionOf(row int32) record.Position {
	if b.origin.Unit == record.Offset {
		return b.position
	}
	return record.Position{Number: b.position.Number + int64(row)}
}
