package service

import (
	"errors"
	"io"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"google.golang.org/protobuf/proto"

	"flightd/internal/fault"
	"flightd/internal/ipcguard"
	"flightd/server/internal/command"
	"flightd/server/internal/parameters"
	"flightd/server/internal/rpc"
	"flightd/server/internal/upload"
)

// DoPut checks an upload before arrow-go reads it. A bulk ingest may be of any
// length, since it is never held whole.
func (s *Service) DoPut(stream flight.FlightService_DoPutServer) error {
	first, err := stream.Recv()
	switch {
	case errors.Is(err, io.EOF): // as ADBC ends a stream without batches
		return fault.Invalidf("the upload is empty, without even a command: to ingest no rows, send a batch that has none")
	case err != nil:
		return err
	case len(first.GetFlightDescriptor().GetCmd()) == 0:
		return fault.Invalidf("an upload must start with a Flight SQL command")
	}
	checked, inflated := &checkedUpload{FlightService_DoPutServer: stream, first: first}, 2*parameters.MaxBytes
	asked, _ := command.Decode(first.GetFlightDescriptor().GetCmd()) // arrow-go reports a damaged one
	if _, checked.isEndless = asked.(*pb.CommandStatementIngest); checked.isEndless {
		inflated = upload.MaxRecordBytes
	}
	return flightsql.NewFlightServerWithAllocator(s.sql, ipcguard.BoundedAllocator(inflated)).DoPut(checked)
}

type checkedUpload struct {
	flight.FlightService_DoPutServer
	first     *flight.FlightData // received, and not yet passed on
	headers   ipcguard.Headers
	isEndless bool
	bytes     int
}

func (u *checkedUpload) Recv() (data *flight.FlightData, err error) {
	if data, u.first = u.first, nil; data == nil {
		if data, err = u.FlightService_DoPutServer.Recv(); err != nil {
			return nil, err
		}
	}
	if u.bytes += proto.Size(data); u.bytes > rpc.MaxRequest && !u.isEndless {
		return nil, fault.Errorf(fault.Exhausted, "the upload is larger than the limit of %d MiB", rpc.MaxRequest>>20)
	}
	return data, u.headers.Check(data.GetDataHeader())
}
