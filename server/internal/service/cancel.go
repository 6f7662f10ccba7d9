package service

import (
	"context"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight"

	"flightd/internal/fault"
	"flightd/server/internal/lease"
)

var errCancelled = fault.Errorf(fault.Cancelled, "the query was cancelled")

// running knows the queries that were cancelled while a ticket could start them.
type running struct{ cancelled *lease.Table[struct{}] }

func newRunning(ticketLifetime time.Duration) *running {
	return &running{lease.NewTable[struct{}](lease.Limits{Idle: ticketLifetime, Bytes: 4 << 20})}
}

// follow makes a call a part of its ticket's query.
func (r *running) follow(c *Caller, t *ticket) error {
	c.announceAs(t.ID, t.query)
	if r.isCancelled(t.ID) {
		return errCancelled
	}
	return nil
}

func (r *running) isCancelled(id string) bool {
	_, cancelled := r.cancelled.Get(id)
	return cancelled
}

func (s *sqlService) CancelFlightInfo(ctx context.Context, request *flight.CancelFlightInfoRequest) (flight.CancelFlightInfoResult, error) {
	endpoints := request.GetInfo().GetEndpoint()
	if len(endpoints) == 0 {
		return flight.CancelFlightInfoResult{}, fault.Invalidf("the FlightInfo to cancel has no endpoint")
	}
	for _, endpoint := range endpoints {
		t, sealID, err := s.ticketOf(callerOf(ctx), endpoint)
		if err != nil {
			return flight.CancelFlightInfoResult{}, err
		}
		if s.plans.Take(sealID); t.ID != "" { // else its work is done
			s.running.cancelled.Put("", t.ID, struct{}{}, 0)
			_ = s.engine.Cancel(ctx, t.ID) // it fails if nothing runs, which is as good
		}
	}
	return flight.CancelFlightInfoResult{Status: flight.CancelStatusCancelled}, nil
}
