package server

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	"flightd/internal/fault"
	"flightd/server/internal/rpc"
)

// watchedStream ends a call whose client has gone quiet, and frees a handler
// that waits for the client of a query that was stopped.
type watchedStream struct {
	grpc.ServerStream
	ctx     context.Context
	call    *admitted
	method  grpc.StreamDesc
	waiting atomic.Int32 // sends and receives in progress
	replied bool
}

// watch returns the stream of an admitted call, and the end of the watch.
func watch(ctx context.Context, call *admitted, method grpc.StreamDesc, stream grpc.ServerStream) (_ *watchedStream, done func() bool) {
	s := &watchedStream{ServerStream: stream, ctx: ctx, call: call, method: method}
	return s, context.AfterFunc(ctx, func() {
		// A handler that is at work answers by itself, and may yet have committed.
		for stream.Context().Err() == nil {
			if time.Sleep(hangUpDelay); s.waiting.Load() > 0 {
				rpc.HangUp(ctx, rpc.Status(context.Cause(ctx), call.Query.ID()))
			}
		}
	})
}

// hangUpDelay is how long a stopped query has to send its own status.
const hangUpDelay = 20 * time.Millisecond

func (s *watchedStream) Context() context.Context { return s.ctx }

// idHeader tells a client the id of its query.
const idHeader = "flightd-query-id"

func (s *watchedStream) SendMsg(message any) error {
	if !s.replied {
		if id := s.call.Announced(); id != "" {
			_ = s.SetHeader(metadata.Pairs(idHeader, id)) // fails if the handler has sent its own
		}
		s.replied = true
	}
	err := s.await(s.ServerStream.SendMsg, message, "read")
	if err != nil {
		// The stream is over, and gRPC may say so in other words before it ends the context.
		s.call.Query.Stop(context.Canceled)
	}
	return err
}

func (s *watchedStream) RecvMsg(message any) error {
	err := s.await(s.receive, message, "sent")
	if _, isRefusal := errors.AsType[*fault.Error](err); isRefusal {
		s.call.Query.Stop(err) // arrow-go would give it another code
	}
	return err
}

func (s *watchedStream) receive(message any) error {
	return s.call.request.Receive(s.ctx, s.method, message)
}

func (s *watchedStream) await(transfer func(any) error, message any, verb string) error {
	c := s.call
	timeout := time.AfterFunc(c.limits.StreamTimeout, func() {
		c.Query.Stop(fault.Errorf(fault.TimedOut, "the client %s nothing for %s, which is the limit (stream_timeout)", verb, c.limits.StreamTimeout))
	})
	defer timeout.Stop()
	s.waiting.Add(1)
	defer s.waiting.Add(-1)
	return transfer(message)
}
