package server

import (
	"context"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"flightd/internal/fault"
)

// transportStream is what gRPC's stream can do beyond its public interface.
// Nothing public ends a send that waits for its client, or tells the size of a
// request before reading it. Tests fail if a release of gRPC drops these.
type transportStream interface {
	WriteStatus(*status.Status) error
	ReadMessageHeader(header []byte) error
	Read(bytes int) (mem.BufferSlice, error)
}

func transportOf(ctx context.Context) (transportStream, bool) {
	stream, ok := grpc.ServerTransportStreamFromContext(ctx).(transportStream)
	return stream, ok
}

// watchedStream ends a call whose client has gone quiet, and frees a handler
// that waits for the client of a query that was stopped.
type watchedStream struct {
	grpc.ServerStream
	ctx     context.Context
	waiting atomic.Int32 // sends and receives in progress
	replied bool
}

// watch returns the stream of an admitted call, and the end of the watch.
func watch(ctx context.Context, stream grpc.ServerStream) (_ *watchedStream, done func() bool) {
	s := &watchedStream{ServerStream: stream, ctx: ctx}
	return s, context.AfterFunc(ctx, func() {
		// A handler that is at work answers by itself, and may yet have committed.
		for stream.Context().Err() == nil {
			if time.Sleep(hangUpDelay); s.waiting.Load() > 0 {
				s.hangUp()
			}
		}
	})
}

// hangUpDelay is how long a stopped query has to send its own status.
const hangUpDelay = 20 * time.Millisecond

func (s *watchedStream) hangUp() {
	if transport, ok := transportOf(s.ctx); ok {
		// It fails only if the stream has ended meanwhile.
		_ = transport.WriteStatus(status.Convert(toStatus(context.Cause(s.ctx), callerOf(s.ctx).query.ID())))
	}
}

func (s *watchedStream) Context() context.Context { return s.ctx }

// idHeader tells a client the id of its query.
const idHeader = "flightd-query-id"

func (s *watchedStream) SendMsg(message any) error {
	if !s.replied {
		if id := callerOf(s.ctx).announced; id != "" {
			_ = s.SetHeader(metadata.Pairs(idHeader, id)) // fails if the handler has sent its own
		}
		s.replied = true
	}
	err := s.await(s.ServerStream.SendMsg, message, "read")
	if err != nil {
		// The stream is over, and gRPC may say so in other words before it ends the context.
		callerOf(s.ctx).query.Stop(context.Canceled)
	}
	return err
}

func (s *watchedStream) RecvMsg(message any) error {
	return s.await(s.ServerStream.RecvMsg, message, "sent")
}

func (s *watchedStream) await(transfer func(any) error, message any, verb string) error {
	c := callerOf(s.ctx)
	timeout := time.AfterFunc(c.limits.StreamTimeout, func() {
		c.query.Stop(fault.Errorf(fault.TimedOut, "the client %s nothing for %s, which is the limit (stream_timeout)", verb, c.limits.StreamTimeout))
	})
	defer timeout.Stop()
	s.waiting.Add(1)
	defer s.waiting.Add(-1)
	return transfer(message)
}
