// Package rpc is what flightd needs of gRPC beyond its usual ways: a look at a
// call before its request is read, an end to a call that waits for its client,
// and a status for each kind of error.
package rpc

import (
	"context"
	"slices"

	"google.golang.org/grpc"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

// Intercepted gives every call of a service to handle. Unary methods become
// streams of one message, which is the same on the wire: gRPC reads a unary
// request before any interceptor runs, and we read nothing large from a stranger.
func Intercepted(service grpc.ServiceDesc, handle func(method grpc.StreamDesc, implementation any, stream grpc.ServerStream) error) *grpc.ServiceDesc {
	service.Streams = slices.Clone(service.Streams)
	for _, method := range service.Methods {
		service.Streams = append(service.Streams, asStream(method))
	}
	service.Methods = nil
	for i, method := range service.Streams {
		service.Streams[i].Handler = func(implementation any, stream grpc.ServerStream) error {
			return handle(method, implementation, stream)
		}
	}
	return &service
}

func asStream(method grpc.MethodDesc) grpc.StreamDesc {
	return grpc.StreamDesc{StreamName: method.MethodName, Handler: func(implementation any, stream grpc.ServerStream) error {
		reply, err := method.Handler(implementation, stream.Context(), stream.RecvMsg, nil)
		if err != nil {
			return err
		}
		return stream.SendMsg(reply)
	}}
}

// transportStream is what gRPC's stream can do beyond its public interface.
// Nothing public ends a send that waits for its client, or tells the size of a
// request before reading it. Tests fail if a release of gRPC drops these.
type transportStream interface {
	WriteStatus(*status.Status) error
	ReadMessageHeader(header []byte) error
	Read(bytes int) (mem.BufferSlice, error)
	RecvCompress() string
}

func transportOf(ctx context.Context) (transportStream, bool) {
	stream, ok := grpc.ServerTransportStreamFromContext(ctx).(transportStream)
	return stream, ok
}

// HangUp ends a call with a status, though its handler may be sending or receiving.
func HangUp(ctx context.Context, reason error) {
	if transport, ok := transportOf(ctx); ok {
		_ = transport.WriteStatus(status.Convert(reason)) // fails only if the call has ended
	}
}

// Header returns the last value of a header, or "".
func Header(headers metadata.MD, name string) string {
	if values := headers[name]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}
