package server

import (
	"context"
	"sync"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"flightd/internal/fault"
	"flightd/server/internal/lease"
)

var errCancelled = status.Error(codes.Canceled, "the query was cancelled")

// running knows the streams of each ticket, so that another call can end them.
type running struct {
	mu        sync.Mutex
	streams   map[*stream]bool
	cancelled *lease.Table[struct{}] // tickets that must not start
}

type stream struct {
	ticket string
	cancel context.CancelCauseFunc
}

func newRunning(ticketLifetime time.Duration) *running {
	return &running{streams: map[*stream]bool{}, cancelled: lease.NewTable[struct{}](lease.Limits{Idle: ticketLifetime, Bytes: 4 << 20})}
}

// run calls work with a context that cancel ends.
func (r *running) run(ctx context.Context, ticket string, work func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	started := &stream{ticket, cancel}
	r.mu.Lock()
	r.streams[started] = true
	r.mu.Unlock()
	defer func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.streams, started)
	}()
	if r.isCancelled(ticket) {
		return errCancelled
	}
	err := work(ctx)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (r *running) isCancelled(ticket string) bool {
	_, cancelled := r.cancelled.Get(ticket)
	return cancelled
}

func (r *running) cancel(ticket string) {
	r.cancelled.Put("", ticket, struct{}{}, 0)
	r.mu.Lock()
	defer r.mu.Unlock()
	for s := range r.streams {
		if s.ticket == ticket {
			s.cancel(errCancelled)
		}
	}
}

func (s *sqlService) CancelFlightInfo(ctx context.Context, request *flight.CancelFlightInfoRequest) (flight.CancelFlightInfoResult, error) {
	endpoints := request.GetInfo().GetEndpoint()
	if len(endpoints) == 0 {
		return flight.CancelFlightInfoResult{}, fault.Invalidf("the FlightInfo to cancel has no endpoint")
	}
	for _, endpoint := range endpoints {
		_, id, err := s.ticketOf(callerOf(ctx), endpoint)
		if err != nil {
			return flight.CancelFlightInfoResult{}, err
		}
		s.plans.Take(id)
		s.running.cancel(id)
	}
	return flight.CancelFlightInfoResult{Status: flight.CancelStatusCancelled}, nil
}
