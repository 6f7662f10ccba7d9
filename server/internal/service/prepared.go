package service

import (
	"context"
	"crypto/rand"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"flightd/internal/fault"
	"flightd/server/internal/parameters"
)

const (
	preparedPerSession = 2048
	preparedBytes      = 64 << 20
	// JDBC leaks a handle each time that a plain Statement runs. Statements with
	// parameters are the ones that get reused, so they are counted apart.
	withParameters = "parameters "
)

// prepared is a prepared statement, which is replaced and never changed. It
// keeps no plan: each run is planned with its values, as if they were literals.
type prepared struct {
	query
	user, group string
}

var errUnknownHandle = status.Error(codes.NotFound, "the prepared statement is closed, has expired, or was not made by this user on this server: prepare it again")

func (s *sqlService) CreatePreparedStatement(ctx context.Context, request flightsql.ActionCreatePreparedStatementRequest) (flightsql.ActionCreatePreparedStatementResult, error) {
	return s.prepare(ctx, query{SQL: request.GetQuery()}, request.GetTransactionId())
}

func (s *sqlService) CreatePreparedSubstraitPlan(ctx context.Context, request flightsql.ActionCreatePreparedSubstraitPlanRequest) (none flightsql.ActionCreatePreparedStatementResult, err error) {
	q, err := planQuery(request.GetPlan().Plan)
	if err != nil {
		return none, err
	}
	return s.prepare(ctx, q, request.GetTransactionId())
}

func (s *sqlService) prepare(ctx context.Context, q query, transaction []byte) (result flightsql.ActionCreatePreparedStatementResult, err error) {
	c := callerOf(ctx)
	if err := s.checkTransaction(c, transaction); err != nil {
		return result, err
	}
	e, err := s.inspect(ctx, q)
	if err != nil {
		return result, err
	}
	statement := &prepared{query: q, user: c.User, group: c.Session.Name()}
	if len(e.first.ParameterTypes) > 0 {
		statement.group = withParameters + statement.group
	}
	handle := rand.Text()
	s.prepared.Put(statement.group, handle, statement, q.size())
	schema := e.schema()
	return flightsql.ActionCreatePreparedStatementResult{
		Handle: []byte(handle), DatasetSchema: schema, IsUpdate: new(schema.NumFields() == 0),
		ParameterSchema: parameters.Schema(e.first.ParameterTypes),
	}, nil
}

// inspect plans a query for its types alone, and has no side effect.
func (s *sqlService) inspect(ctx context.Context, q query) (*execution, error) {
	t, err := s.newTicket(callerOf(ctx), q)
	if err != nil {
		return nil, err
	}
	return s.describe(ctx, t)
}

// findPrepared does not tell another user's handle from one that never was.
func (s *sqlService) findPrepared(ctx context.Context, handle []byte) (*prepared, error) {
	statement, ok := s.prepared.Get(string(handle))
	if !ok || statement.user != callerOf(ctx).User {
		return nil, errUnknownHandle
	}
	return statement, nil
}

// ClosePreparedStatement lets a client close a handle that has already expired.
func (s *sqlService) ClosePreparedStatement(ctx context.Context, request flightsql.ActionClosePreparedStatementRequest) error {
	handle := string(request.GetPreparedStatementHandle())
	if statement, ok := s.prepared.Get(handle); ok && statement.user != callerOf(ctx).User {
		return fault.Errorf(fault.Denied, "the prepared statement belongs to another user")
	}
	s.prepared.Take(handle)
	return nil
}

// withValues returns a copy of a prepared statement with the uploaded parameters.
func (s *sqlService) withValues(ctx context.Context, handle []byte, upload flight.MessageReader) (*prepared, error) {
	statement, err := s.findPrepared(ctx, handle)
	if err != nil {
		return nil, err
	}
	bound := *statement
	bound.Parameters, err = parameters.Encode(upload)
	return &bound, err
}

// DoPutPreparedStatementQuery returns the same handle: some drivers go on with
// the old one whatever they are given.
func (s *sqlService) DoPutPreparedStatementQuery(ctx context.Context, command flightsql.PreparedStatementQuery, upload flight.MessageReader, _ flight.MetadataWriter) ([]byte, error) {
	handle := command.GetPreparedStatementHandle()
	bound, err := s.withValues(ctx, handle, upload)
	if err != nil {
		return nil, err
	}
	s.prepared.Put(bound.group, string(handle), bound, bound.size())
	return handle, nil
}

// startCommand starts a command's query, and uses up the values bound to it.
func (s *sqlService) startCommand(ctx context.Context, command proto.Message) (*execution, error) {
	q, err := s.queryOf(ctx, command)
	if err != nil {
		return nil, err
	}
	if bound, ok := command.(*pb.CommandPreparedStatementQuery); ok && q.Parameters != nil {
		s.unbind(string(bound.GetPreparedStatementHandle()))
	}
	return s.start(ctx, q)
}

// unbind forgets a statement's values. Drivers send them before every run, but
// send nothing for a batch without rows, which must not repeat the last run.
func (s *sqlService) unbind(handle string) {
	if statement, ok := s.prepared.Get(handle); ok {
		bare := *statement
		bare.Parameters = nil
		s.prepared.Put(bare.group, handle, &bare, bare.size())
	}
}

func (s *sqlService) DoPutPreparedStatementUpdate(ctx context.Context, command flightsql.PreparedStatementUpdate, upload flight.MessageReader) (int64, error) {
	bound, err := s.withValues(ctx, command.GetPreparedStatementHandle(), upload)
	if err != nil {
		return 0, err
	}
	return s.update(ctx, bound.query, nil)
}
