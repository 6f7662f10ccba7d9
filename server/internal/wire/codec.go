// Package wire sends Arrow records as FlightData without copying them: gRPC
// reads each record's own buffers, and releases the record when it is done.
package wire

import (
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"
)

// Codec returns the codec that a server needs for Stream. It leaves all other
// messages to the standard one.
func Codec() encoding.CodecV2 { return codec{encoding.GetCodecV2(proto.Name)} }

type codec struct{ encoding.CodecV2 }

func (c codec) Marshal(v any) (mem.BufferSlice, error) {
	if m, ok := v.(*message); ok {
		// gRPC frees what Marshal returns, and the sender its own reference.
		m.pieces.Ref()
		return m.pieces, nil
	}
	return c.CodecV2.Marshal(v)
}

// The fields of FlightData that hold an IPC message.
const (
	dataHeaderField = 2
	dataBodyField   = 1000
)

// bodyAlignment lets a client use the buffers where they land.
const bodyAlignment = 16

// message is an encoded FlightData:
//
//	pieces[0]                                    pieces[1:]
//	| tag | size | header, padding | tag | size | buffer | buffer | ...
//
// It poses as the pool of the buffers that it borrows, to learn when gRPC has
// written them, which can be after SendMsg returns.
type message struct {
	payload  ipc.Payload
	release  func() // ends the life of the memory that the payload points into
	pieces   mem.BufferSlice
	bodySize int
	borrowed atomic.Int32
}

// newMessage takes over a payload and its release. The caller must call free.
func newMessage(payload ipc.Payload, release func()) (*message, error) {
	m := &message{payload: payload, release: release, pieces: mem.BufferSlice{mem.SliceBuffer(nil)}}
	m.borrowed.Store(1)
	if err := payload.SerializeBody(m); err != nil {
		m.free()
		return nil, err
	}
	header := payload.Meta()
	defer header.Release()
	m.pieces[0] = mem.SliceBuffer(prefix(header.Bytes(), m.bodySize))
	return m, nil
}

// prefix encodes all that precedes the body. A flatbuffer ignores what follows
// it, so the header takes the padding.
func prefix(header []byte, bodySize int) []byte {
	framing := protowire.SizeTag(dataHeaderField) + protowire.SizeTag(dataBodyField) + protowire.SizeVarint(uint64(bodySize))
	padded := len(header)
	for bodySize > 0 && (framing+protowire.SizeBytes(padded))%bodyAlignment != 0 {
		padded++
	}
	out := make([]byte, 0, framing+protowire.SizeBytes(padded))
	out = protowire.AppendVarint(protowire.AppendTag(out, dataHeaderField, protowire.BytesType), uint64(padded))
	out = append(out, header...)[:len(out)+padded]
	if bodySize == 0 {
		return out
	}
	return protowire.AppendVarint(protowire.AppendTag(out, dataBodyField, protowire.BytesType), uint64(bodySize))
}

// Write adds a piece of the body. gRPC does not tell when it is done with a
// small buffer, so those are copied.
func (m *message) Write(piece []byte) (int, error) {
	m.bodySize += len(piece)
	last := len(m.pieces) - 1
	if !mem.IsBelowBufferPoolingThreshold(len(piece)) {
		m.borrowed.Add(1)
		m.pieces = append(m.pieces, mem.NewBuffer(&piece, m))
	} else if copied, ok := m.pieces[last].(mem.SliceBuffer); ok && last > 0 {
		m.pieces[last] = append(copied, piece...)
	} else {
		m.pieces = append(m.pieces, append(mem.SliceBuffer(nil), piece...))
	}
	return len(piece), nil
}

// Get completes mem.BufferPool; gRPC never calls it on a buffer's own pool.
func (m *message) Get(length int) *[]byte { return mem.NopBufferPool{}.Get(length) }

// Put learns that gRPC is done with one borrowed buffer.
func (m *message) Put(*[]byte) {
	if m.borrowed.Add(-1) == 0 {
		m.payload.Release()
		m.release()
	}
}

func (m *message) free() {
	m.pieces.Free()
	m.Put(nil)
}
