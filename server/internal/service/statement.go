package service

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"google.golang.org/protobuf/proto"

	"flightd/internal/engine"
	"flightd/internal/fault"
	"flightd/internal/vector"
	"flightd/server/internal/metadata"
	"flightd/server/internal/parameters"
	"flightd/server/internal/turn"
	"flightd/server/internal/wire"
)

// A plan waits in the cache from GetFlightInfo until DoGet, which is seldom
// long. A ticket whose plan is gone is planned again.
const (
	cachedPlans    = 64
	planCacheBytes = 16 << 20 // of the queries' text and parameters
	planLifetime   = time.Minute
)

var noColumns = arrow.NewSchema(nil, nil)

// execution is a query that is ready to run: once, or once for each row of its parameters.
type execution struct {
	ticket *ticket
	first  *engine.Statement
	rest   [][]vector.Value // the rows after the first
	idle   bool             // no rows were bound, so first only describes
	rows   int64            // that its effect wrote
	turn   *turn.Turn       // nil unless it is a part of a result
}

// describe plans a query, with its first row of parameters if it has any.
func (s *sqlService) describe(ctx context.Context, t *ticket) (*execution, error) {
	e, values, err := bind(t)
	if err != nil {
		return nil, err
	}
	if e.first, err = s.engine.Prepare(ctx, s.requestOf(t, callerOf(ctx), values)); err != nil {
		return nil, err
	}
	t.Versions = e.first.Versions
	return e, nil
}

// requestOf adds to a ticket's request what the caller has on this server alone.
func (s *sqlService) requestOf(t *ticket, c *Caller, values []vector.Value) engine.Request {
	request := t.request(c, values)
	request.MayWrite, request.Session = !c.ReadOnly, s.sessionOf(c)
	return request
}

// bind returns an execution that has yet to be planned, and the values to plan it with.
func bind(t *ticket) (*execution, []vector.Value, error) {
	if t.Parameters == nil {
		return &execution{ticket: t}, nil, nil
	}
	rows, err := parameters.Decode(t.Parameters)
	if len(rows) == 0 {
		return &execution{ticket: t, idle: true}, nil, err
	}
	return &execution{ticket: t, rest: rows[1:]}, rows[0], nil
}

// start plans a query, and makes its side effect happen if it has one.
func (s *sqlService) start(ctx context.Context, q query) (*execution, error) {
	c := callerOf(ctx)
	t, err := s.newTicket(c, q)
	if err != nil {
		return nil, err
	}
	e, err := s.describe(ctx, t)
	switch {
	case err != nil:
		return nil, err
	case q.Parameters == nil && len(e.first.ParameterTypes) > 0:
		return nil, fault.Invalidf("the statement takes %d parameters, and none were bound", len(e.first.ParameterTypes))
	case e.first.Change != nil:
		err = s.changeSession(c, *e.first.Change)
	case !e.first.HasEffect():
		return e, nil
	case !e.idle:
		e.rows, err = e.first.Apply(ctx, s.following(ctx, e))
	}
	e.ticket, e.idle = &ticket{User: t.User, Expires: t.Expires, Done: true}, true
	return e, err
}

// following plans a query with each row of parameters after the first. It is nil if there is none.
func (s *sqlService) following(ctx context.Context, e *execution) iter.Seq2[*engine.Statement, error] {
	if len(e.rest) == 0 {
		return nil
	}
	return func(yield func(*engine.Statement, error) bool) {
		for _, values := range e.rest {
			if !yield(s.engine.Prepare(ctx, s.requestOf(e.ticket, callerOf(ctx), values))) {
				return
			}
		}
	}
}

// resume returns the execution that a ticket stands for.
func (s *sqlService) resume(ctx context.Context, t *ticket, id string) (*execution, error) {
	cached, ok := s.plans.Take(id)
	switch {
	case t.Done:
		return &execution{ticket: t, idle: true}, nil
	case !ok:
		return s.replan(ctx, t)
	}
	e, _, err := bind(t)
	e.first = cached
	return e, err
}

// schema is the same in a prepared statement, a FlightInfo and a stream.
func (e *execution) schema() *arrow.Schema {
	if e.first == nil || e.first.Change != nil {
		return noColumns
	}
	return metadata.DescribeResult(e.first.Schema)
}

// run gives emit the results of all rows of parameters, one after another.
func (s *sqlService) run(ctx context.Context, e *execution, emit func(arrow.RecordBatch) error) error {
	if e.idle {
		return nil
	}
	// A part waits only now, since a client may want its schema before it reads another.
	if e.turn != nil {
		if err := e.turn.Wait(ctx); err != nil {
			return err
		}
	}
	if err := e.first.Run(ctx, emit); err != nil {
		return err
	}
	for i, values := range e.rest {
		next, err := s.engine.Prepare(ctx, s.requestOf(e.ticket, callerOf(ctx), values))
		if err == nil && !sameTypes(next.Schema, e.first.Schema) {
			err = fault.Invalidf("its result has other types than that of the first row: cast the parameters")
		}
		if err == nil {
			err = next.Run(ctx, emit)
		}
		if err != nil {
			return fmt.Errorf("row %d of the parameters: %w", i+2, err)
		}
	}
	return nil
}

func sameTypes(a, b *arrow.Schema) bool {
	return slices.EqualFunc(a.Fields(), b.Fields(), func(x, y arrow.Field) bool { return arrow.TypeEqual(x.Type, y.Type) })
}

// redeem streams the result that a sealed ticket stands for.
func (s *sqlService) redeem(ctx context.Context, sealed []byte, to wire.Sender) error {
	t, id, err := s.openTicket(callerOf(ctx), sealed)
	if err != nil {
		return err
	}
	if err := t.checkExpiry(); err != nil {
		return err
	}
	if err := s.running.follow(callerOf(ctx), t); err != nil {
		return err
	}
	var inLine *turn.Turn
	if t.Part != nil {
		inLine = s.lineUp(callerOf(ctx), t)
		defer inLine.Leave()
	}
	e, err := s.resume(ctx, t, id)
	if err != nil {
		return err
	}
	e.turn = inLine
	return s.stream(ctx, e, to)
}

func (s *sqlService) stream(ctx context.Context, e *execution, to wire.Sender) error {
	return wire.Stream(ctx, to, e.schema(), s.keepAlive, func(ctx context.Context, emit func(arrow.RecordBatch) error) error {
		return s.run(ctx, e, emit)
	})
}

// update runs a query for a client that wants no rows, and returns how many it wrote.
func (s *sqlService) update(ctx context.Context, q query, transaction []byte) (changed int64, err error) {
	if err := s.checkTransaction(callerOf(ctx), transaction); err != nil {
		return 0, err
	}
	e, err := s.start(ctx, q)
	if err != nil {
		return 0, err
	}
	return e.rows, s.run(ctx, e, func(record arrow.RecordBatch) error {
		record.Release()
		return nil
	})
}

func (s *sqlService) DoPutCommandStatementUpdate(ctx context.Context, command flightsql.StatementUpdate) (int64, error) {
	return s.update(ctx, query{SQL: command.GetQuery()}, command.GetTransactionId())
}

func (s *sqlService) DoPutCommandSubstraitPlan(ctx context.Context, command flightsql.StatementSubstraitPlan) (int64, error) {
	q, err := planQuery(command.GetPlan().Plan)
	if err != nil {
		return 0, err
	}
	return s.update(ctx, q, command.GetTransactionId())
}

// planQuery refuses an empty plan, which would pass for empty SQL.
func planQuery(plan []byte) (query, error) {
	if len(plan) == 0 {
		return query{}, fault.Invalidf("the Substrait plan is empty")
	}
	return query{Plan: plan}, nil
}

// queryOf returns the query that a command asks to run.
func (s *sqlService) queryOf(ctx context.Context, command proto.Message) (query, error) {
	if inside, ok := command.(interface{ GetTransactionId() []byte }); ok {
		if err := s.checkTransaction(callerOf(ctx), inside.GetTransactionId()); err != nil {
			return query{}, err
		}
	}
	switch command := command.(type) {
	case *pb.CommandStatementQuery:
		return query{SQL: command.GetQuery()}, nil
	case *pb.CommandStatementSubstraitPlan:
		return planQuery(command.GetPlan().GetPlan())
	case *pb.CommandPreparedStatementQuery:
		statement, err := s.findPrepared(ctx, command.GetPreparedStatementHandle())
		if err != nil {
			return query{}, err
		}
		return statement.query, nil
	}
	return query{}, fault.Invalidf("%s is not a command that returns rows", proto.MessageName(command).Name())
}
