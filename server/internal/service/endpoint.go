package service

import (
	"cmp"
	"context"
	"hash/crc32"
	"math"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"flightd/server/internal/turn"
)

const (
	// maxFlightInfo bounds a partitioned result's FlightInfo. Every ticket holds
	// the statement, so a very long one gets fewer parts.
	maxFlightInfo = 1 << 20
	// partBytes is the most that a part adds to an endpoint.
	partBytes = 160
	// locationsPerEndpoint are a replica to read from, and those to fall back on.
	locationsPerEndpoint = 3
)

// replicas is where, and for how long, the parts of a result can be fetched.
type replicas struct {
	locations []*flight.Location
	lifetime  time.Duration
}

func newReplicas(config Config) replicas {
	r := replicas{lifetime: config.PartitionLifetime}
	for _, uri := range config.Replicas {
		r.locations = append(r.locations, &flight.Location{Uri: uri})
	}
	return r
}

// locationsOf deals a query's parts to the replicas in turn. Each query starts
// at its own replica, so that a repeat finds the footers that it cached.
func (r replicas) locationsOf(q query, part int) []*flight.Location {
	first := int(crc32.Update(crc32.ChecksumIEEE(q.Plan), crc32.IEEETable, []byte(q.SQL)) >> 1)
	locations := make([]*flight.Location, min(len(r.locations), locationsPerEndpoint))
	for i := range locations {
		locations[i] = r.locations[(first%len(r.locations)+part+i)%len(r.locations)]
	}
	return locations
}

// endpoint seals a ticket. With no locations the client comes back by the way
// that it came, through whatever proxy that is.
func (s *sqlService) endpoint(t *ticket, locations []*flight.Location) (_ *flight.FlightEndpoint, id string, err error) {
	brief := *t
	brief.Settings = t.Settings.Brief()
	sealed, id, err := s.tickets.Seal(&brief)
	if err != nil {
		return nil, "", err
	}
	wrapped, err := flightsql.CreateStatementQueryTicket(sealed)
	return &flight.FlightEndpoint{Ticket: &flight.Ticket{Ticket: wrapped}, Location: locations, ExpirationTime: timestamppb.New(t.Expires)}, id, err
}

// offer adds the endpoints of a planned query to its FlightInfo.
func (s *sqlService) offer(ctx context.Context, e *execution, info *flight.FlightInfo) error {
	t := e.ticket
	// With several rows of parameters each has its own plan, which is yet to be made.
	isPlanned := !e.idle && len(e.rest) == 0
	if isPlanned {
		if err := e.first.Pin(ctx); err != nil {
			return err
		}
	}
	travels := !t.Done && t.Settings.Partitions() > 1 && e.first.IsPortable()
	var locations []*flight.Location
	if travels {
		t.Expires, locations = t.Now.Add(s.lifetimeOf(t)), s.replicas.locationsOf(t.query, 0)
	}
	whole, id, err := s.endpoint(t, locations)
	if err != nil {
		return err
	}
	if travels && isPlanned {
		if err := s.offerParts(ctx, e, info, whole); err != nil || len(info.Endpoint) > 0 {
			return err
		}
	}
	if info.Endpoint = []*flight.FlightEndpoint{whole}; !t.Done {
		s.plans.Put("", id, e.first, t.size())
	}
	return nil
}

// offerParts adds no endpoint for a result that cannot be divided.
func (s *sqlService) offerParts(ctx context.Context, e *execution, info *flight.FlightInfo, whole *flight.FlightEndpoint) error {
	room := (maxFlightInfo - proto.Size(info)) / (proto.Size(whole) + partBytes)
	parts, err := e.first.Divide(ctx, min(e.ticket.Settings.Partitions(), room))
	if err != nil {
		return err
	}
	for i := range parts {
		t := *e.ticket
		t.Part = &parts[i]
		endpoint, _, err := s.endpoint(&t, s.replicas.locationsOf(t.query, i))
		if err != nil {
			return err
		}
		info.Endpoint, info.Ordered = append(info.Endpoint, endpoint), t.Settings.PreservesOrder()
	}
	return nil
}

// lifetimeOf lets the parts of a result wait their turn in a cluster's queue.
func (s *sqlService) lifetimeOf(t *ticket) time.Duration {
	if t.Settings.Partitions() > 1 {
		return s.replicas.lifetime
	}
	return s.ticketLifetime
}

// lineUp keeps the parts that a session has started within the memory and the queue.
func (s *sqlService) lineUp(c *Caller, t *ticket) *turn.Turn {
	room := min(s.engine.Room(), cmp.Or(c.Query.Report().Limits.Queued, math.MaxInt))
	return s.parts.Join(t.ID+" "+c.Session.Name(), max(1, room/2), t.Part.From.File, t.Part.From.Group)
}

// replan returns the execution of a ticket whose plan is not at hand.
func (s *sqlService) replan(ctx context.Context, t *ticket) (*execution, error) {
	e, values, err := bind(t)
	if err != nil {
		return nil, err
	}
	e.first, err = s.engine.Resume(ctx, s.requestOf(t, callerOf(ctx), values), t.Part)
	return e, err
}
