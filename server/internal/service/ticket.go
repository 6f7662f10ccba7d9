package service

import (
	"context"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight"
	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"flightd/internal/engine"
	"flightd/internal/fault"
	"flightd/internal/vector"
	"flightd/server/internal/command"
)

// query is a statement as a client sent it.
type query struct {
	SQL        string `json:",omitempty"`
	Plan       []byte `json:",omitempty"`
	Parameters []byte `json:",omitempty"` // from parameters.Encode
	traced     bool   // for the console, which shows the plan too
}

func (q query) size() int { return len(q.SQL) + len(q.Plan) + len(q.Parameters) }

// ticket is all that any replica needs to plan a query again, and get the
// answer that this one would have given. Clients carry it sealed.
type ticket struct {
	query
	ID       string // of its query, in the log and in system.queries
	User     string
	Settings engine.Settings   `json:",omitempty"`
	Explain  *engine.Explain   `json:",omitempty"`
	Versions map[string]string // of each table and view
	Part     *engine.Part      `json:",omitempty"` // nil for the whole result
	Now      time.Time
	Expires  time.Time
	// Done marks a statement whose side effect has happened. It has no query.
	Done bool `json:",omitempty"`
}

// newTicket fixes everything about a query but the versions of its tables.
func (s *sqlService) newTicket(c *Caller, q query) (*ticket, error) {
	settings, err := s.settingsOf(c)
	if err != nil {
		return nil, err
	}
	explain, err := c.explain()
	now := time.Now()
	return &ticket{query: q, ID: c.announce(q), User: c.User, Settings: s.engine.Effective(settings), Explain: explain, Now: now, Expires: now.Add(s.ticketLifetime)}, err
}

// request asks the engine for the ticket's query, within the caller's grants of today.
func (t *ticket) request(c *Caller, values []vector.Value) engine.Request {
	return engine.Request{
		SQL: t.SQL, Plan: t.Plan, Parameters: values, Settings: t.Settings, Explain: t.Explain,
		User: c.User, MayRead: c.MayRead, Now: t.Now, Versions: t.Versions, Traced: t.traced,
	}
}

var errForgedTicket = fault.Invalidf("the ticket is damaged, or was signed with a key that this server does not have: run the statement again")

// openTicket returns a ticket of the caller's own, expired or not.
func (s *sqlService) openTicket(c *Caller, sealed []byte) (_ *ticket, id string, err error) {
	t, id, ok := s.tickets.Open(sealed)
	switch {
	case !ok:
		return nil, "", errForgedTicket
	case t.User != c.User:
		return nil, "", fault.Errorf(fault.Denied, "the ticket belongs to another user")
	}
	t.Settings = t.Settings.Complete()
	return t, id, nil
}

func (t *ticket) checkExpiry() error {
	if time.Now().After(t.Expires) {
		return status.Errorf(codes.NotFound, "the ticket expired at %s: run the statement again", t.Expires.UTC().Format(time.RFC3339))
	}
	return nil
}

// ticketOf opens an endpoint's ticket.
func (s *sqlService) ticketOf(c *Caller, endpoint *flight.FlightEndpoint) (_ *ticket, id string, err error) {
	asked, err := command.Decode(endpoint.GetTicket().GetTicket())
	wrapped, ok := asked.(*pb.TicketStatementQuery)
	if err != nil || !ok {
		return nil, "", errForgedTicket
	}
	return s.openTicket(c, wrapped.GetStatementHandle())
}

func (s *sqlService) RenewFlightEndpoint(ctx context.Context, request *flight.RenewFlightEndpointRequest) (*flight.FlightEndpoint, error) {
	t, _, err := s.ticketOf(callerOf(ctx), request.GetEndpoint())
	if err != nil {
		return nil, err
	}
	if err := t.checkExpiry(); err != nil {
		return nil, err
	}
	if s.running.isCancelled(t.ID) {
		return nil, errCancelled
	}
	t.Expires = time.Now().Add(s.lifetimeOf(t))
	renewed, _, err := s.endpoint(t, request.GetEndpoint().GetLocation())
	return renewed, err
}
