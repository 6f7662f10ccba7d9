package service

import (
	"context"
	"errors"
	"io"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"github.com/apache/arrow-go/v18/arrow/memory"
	grpcmetadata "google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	"flightd/server/internal/command"
	"flightd/server/internal/metadata"
	"flightd/server/internal/wire"
)

// Handshake trades the credentials that the gate accepted for a login token.
// It goes in a header, because Java does not look for it in a trailer.
func (s *Service) Handshake(stream flight.FlightService_HandshakeServer) error {
	token, err := s.authenticator.LogIn(callerOf(stream.Context()).Identity)
	if err != nil {
		return err
	}
	if err := stream.SendHeader(grpcmetadata.Pairs("authorization", "Bearer "+token)); err != nil {
		return err
	}
	// A client may fail if the call ends before it has sent its part.
	if _, err := stream.Recv(); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// GetFlightInfo returns one endpoint unless the client asks for partitions:
// some read only the first.
func (s *Service) GetFlightInfo(ctx context.Context, descriptor *flight.FlightDescriptor) (*flight.FlightInfo, error) {
	asked, err := command.OfDescriptor(descriptor)
	if err != nil {
		return nil, err
	}
	if schema := metadata.SchemaOf(asked); schema != nil {
		return flightInfo(descriptor, schema, &flight.FlightEndpoint{Ticket: &flight.Ticket{Ticket: descriptor.GetCmd()}}), nil
	}
	e, err := s.sql.startCommand(ctx, asked)
	if err != nil {
		return nil, err
	}
	info := flightInfo(descriptor, e.schema())
	if e.first.HasEffect() {
		info.TotalRecords = e.rows // which ADBC reports as the row count
	}
	return info, s.sql.offer(ctx, e, info)
}

// maxEcho is the longest command that a FlightInfo repeats. Its ticket holds
// the statement already, and both must fit in one message.
const maxEcho = 64 << 10

func flightInfo(descriptor *flight.FlightDescriptor, schema *arrow.Schema, endpoints ...*flight.FlightEndpoint) *flight.FlightInfo {
	if len(descriptor.GetCmd()) > maxEcho {
		descriptor = &flight.FlightDescriptor{Type: flight.DescriptorCMD}
	}
	return &flight.FlightInfo{
		FlightDescriptor: descriptor, Schema: flight.SerializeSchema(schema, memory.DefaultAllocator),
		Endpoint: endpoints, Ordered: true, TotalRecords: -1, TotalBytes: -1,
	}
}

// PollFlightInfo is complete at once, since a query runs only as it is fetched.
func (s *Service) PollFlightInfo(ctx context.Context, descriptor *flight.FlightDescriptor) (*flight.PollInfo, error) {
	info, err := s.GetFlightInfo(ctx, descriptor)
	if err != nil {
		return nil, err
	}
	return &flight.PollInfo{Info: info, Progress: new(1.0)}, nil
}

// GetSchema plans a statement, and has no side effect.
func (s *Service) GetSchema(ctx context.Context, descriptor *flight.FlightDescriptor) (*flight.SchemaResult, error) {
	asked, err := command.OfDescriptor(descriptor)
	if err != nil {
		return nil, err
	}
	schema := metadata.SchemaOf(asked)
	if schema == nil {
		q, err := s.sql.queryOf(ctx, asked)
		if err != nil {
			return nil, err
		}
		e, err := s.sql.inspect(ctx, q)
		if err != nil {
			return nil, err
		}
		schema = e.schema()
	}
	return &flight.SchemaResult{Schema: flight.SerializeSchema(schema, memory.DefaultAllocator)}, nil
}

// DoGet takes a ticket from GetFlightInfo, or any command in place of one.
func (s *Service) DoGet(ticket *flight.Ticket, stream flight.FlightService_DoGetServer) error {
	ctx := stream.Context()
	asked, err := command.Decode(ticket.GetTicket())
	if err != nil {
		return err
	}
	if wrapped, ok := asked.(*pb.TicketStatementQuery); ok {
		return s.sql.redeem(ctx, wrapped.GetStatementHandle(), stream)
	}
	if metadata.SchemaOf(asked) != nil {
		return s.streamMetadata(ctx, asked, stream)
	}
	e, err := s.sql.startCommand(ctx, asked)
	if err != nil {
		return err
	}
	return s.sql.stream(ctx, e, stream)
}

func (s *Service) streamMetadata(ctx context.Context, asked proto.Message, to wire.Sender) error {
	lake, err := s.sql.lakeOf(callerOf(ctx))
	if err != nil {
		return err
	}
	// An empty record could keep the stream alive, but ADBC reads only the first.
	record, err := metadata.Answer(ctx, lake, asked)
	if err != nil {
		return err
	}
	return wire.Stream(ctx, to, record.Schema(), math.MaxInt64, func(_ context.Context, emit func(arrow.RecordBatch) error) error {
		return emit(record)
	})
}

// ListFlights lists the tables and views whose names match the criteria, a LIKE pattern.
func (s *Service) ListFlights(criteria *flight.Criteria, stream flight.FlightService_ListFlightsServer) error {
	ctx := stream.Context()
	lake, err := s.sql.lakeOf(callerOf(ctx))
	if err != nil {
		return err
	}
	var asked pb.CommandGetTables
	if pattern := string(criteria.GetExpression()); pattern != "" {
		asked.TableNameFilterPattern = &pattern
	}
	tables, err := metadata.FindTables(ctx, lake, &asked)
	if err != nil {
		return err
	}
	for _, table := range tables {
		schema, err := metadata.SchemaOfTable(ctx, lake, table)
		if err != nil {
			return err
		}
		path := []string{table.Schema, table.Name}
		endpoint := &flight.FlightEndpoint{Ticket: &flight.Ticket{Ticket: []byte(command.SelectAll(path))}}
		if err := stream.Send(flightInfo(&flight.FlightDescriptor{Type: flight.DescriptorPATH, Path: path}, schema, endpoint)); err != nil {
			return err
		}
	}
	return nil
}

// ListActions names the actions that are supported.
func (s *Service) ListActions(_ *flight.Empty, stream flight.FlightService_ListActionsServer) error {
	for _, action := range []string{
		flightsql.CreatePreparedStatementActionType, flightsql.CreatePreparedSubstraitPlanActionType, flightsql.ClosePreparedStatementActionType,
		flightsql.BeginTransactionActionType, flightsql.EndTransactionActionType,
		flight.CancelFlightInfoActionType, flightsql.CancelQueryActionType, flight.RenewFlightEndpointActionType,
		flight.SetSessionOptionsActionType, flight.GetSessionOptionsActionType, flight.CloseSessionActionType,
	} {
		if err := stream.Send(&flight.ActionType{Type: action}); err != nil {
			return err
		}
	}
	return nil
}
