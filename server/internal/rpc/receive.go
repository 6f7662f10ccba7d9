package rpc

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/status"

	"flightd/internal/fault"
)

// Receive is a stream's RecvMsg that makes room for a message before it reads
// it. What it holds against the request is a *fault.Error.
func (c *Claim) Receive(ctx context.Context, method grpc.StreamDesc, message any) error {
	transport, ok := transportOf(ctx)
	if !ok {
		return fault.Internalf("this release of gRPC hides the size of a request")
	}
	var header frameHeader
	if err := transport.ReadMessageHeader(header[:]); errors.Is(err, io.EOF) && !method.ClientStreams {
		return fault.Invalidf("the call has no request")
	} else if err != nil {
		return broken(err)
	}
	if err := c.decode(transport, header, message); err != nil || method.ClientStreams {
		return err
	}
	// A client may fail if its call ends before it has closed its side.
	if err := transport.ReadMessageHeader(header[:]); err == nil {
		return fault.Invalidf("the call takes one request, and has more")
	} else if !errors.Is(err, io.EOF) {
		return broken(err)
	}
	return nil
}

// frameHeader says whether a message is compressed, and then its size.
type frameHeader [5]byte

func (c *Claim) decode(transport transportStream, header frameHeader, message any) error {
	size := binary.BigEndian.Uint32(header[1:])
	if err := c.Hold(int64(size)); err != nil {
		return err
	}
	body, err := transport.Read(int(size))
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return broken(err)
	}
	defer body.Free()
	if header[0] != 0 {
		if body, err = c.inflate(transport.RecvCompress(), body); err != nil {
			return err
		}
	}
	if err := encoding.GetCodecV2(proto.Name).Unmarshal(body, message); err != nil {
		return fault.Invalidf("the request is damaged: %w", err)
	}
	return nil
}

func (c *Claim) inflate(algorithm string, body mem.BufferSlice) (mem.BufferSlice, error) {
	compressor := encoding.GetCompressor(algorithm)
	if compressor == nil {
		return nil, fault.Unsupportedf("requests compressed with %q", algorithm)
	}
	var inflated bytes.Buffer
	from, err := compressor.Decompress(bytes.NewReader(body.Materialize()))
	for err == nil {
		_, err = io.CopyN(&inflated, from, smallRequest)
		if err := c.Hold(int64(max(inflated.Len(), body.Len()))); err != nil {
			return nil, err
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, fault.Invalidf("the compressed request is damaged: %w", err)
	}
	return mem.BufferSlice{mem.SliceBuffer(inflated.Bytes())}, nil
}

// broken returns the transport's error as a status, or io.EOF.
func broken(err error) error {
	switch _, isStatus := status.FromError(err); {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fault.Invalidf("the request was cut short")
	case isStatus || errors.Is(err, io.EOF):
		return err
	}
	return status.Error(codes.Unavailable, err.Error())
}
