package server

import (
	"context"
	"encoding/binary"
	"time"

	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

// A health request needs no login, so it must be short and prompt.
const (
	maxHealthRequest     = 1 << 10
	healthRequestTimeout = 10 * time.Second
)

// healthService is gRPC's standard one. Unlike the library's, it ends its
// watches when the server stops, which would else wait for them.
type healthService struct {
	healthpb.UnimplementedHealthServer
	stopping context.Context
}

func registerHealth(stopping context.Context, server *grpc.Server) {
	server.RegisterService(intercepted(healthpb.Health_ServiceDesc, func(method grpc.StreamDesc, service any, stream grpc.ServerStream) error {
		return method.Handler(service, strangerStream{stream})
	}), &healthService{stopping: stopping})
}

func (h *healthService) statusOf(service string) *healthpb.HealthCheckResponse {
	switch {
	case service != "" && service != pb.FlightService_ServiceDesc.ServiceName:
		return &healthpb.HealthCheckResponse{Status: healthpb.HealthCheckResponse_SERVICE_UNKNOWN}
	case h.stopping.Err() != nil:
		return &healthpb.HealthCheckResponse{Status: healthpb.HealthCheckResponse_NOT_SERVING}
	}
	return &healthpb.HealthCheckResponse{Status: healthpb.HealthCheckResponse_SERVING}
}

func (h *healthService) Check(_ context.Context, request *healthpb.HealthCheckRequest) (*healthpb.HealthCheckResponse, error) {
	reply := h.statusOf(request.GetService())
	if reply.GetStatus() == healthpb.HealthCheckResponse_SERVICE_UNKNOWN {
		return nil, status.Errorf(codes.NotFound, "unknown service %q", request.GetService())
	}
	return reply, nil
}

func (h *healthService) List(context.Context, *healthpb.HealthListRequest) (*healthpb.HealthListResponse, error) {
	return &healthpb.HealthListResponse{Statuses: map[string]*healthpb.HealthCheckResponse{
		"": h.statusOf(""), pb.FlightService_ServiceDesc.ServiceName: h.statusOf(""),
	}}, nil
}

func (h *healthService) Watch(request *healthpb.HealthCheckRequest, stream healthpb.Health_WatchServer) error {
	if err := stream.Send(h.statusOf(request.GetService())); err != nil {
		return err
	}
	select {
	case <-h.stopping.Done():
		return stream.Send(h.statusOf(request.GetService()))
	case <-stream.Context().Done():
		return status.FromContextError(stream.Context().Err()).Err()
	}
}

// strangerStream looks at the size of a request before it reads it.
type strangerStream struct{ grpc.ServerStream }

func (s strangerStream) RecvMsg(message any) error {
	transport, isOurs := transportOf(s.Context())
	request, isProto := message.(proto.Message)
	if !isOurs || !isProto {
		return s.ServerStream.RecvMsg(message)
	}
	timeout := time.AfterFunc(healthRequestTimeout, func() {
		_ = transport.WriteStatus(status.New(codes.DeadlineExceeded, "the health request did not arrive")) // fails if it has ended
	})
	defer timeout.Stop()
	var header [5]byte // whether it is compressed, and its size
	if err := transport.ReadMessageHeader(header[:]); err != nil {
		return err
	}
	size := binary.BigEndian.Uint32(header[1:])
	if header[0] != 0 || size > maxHealthRequest {
		return status.Errorf(codes.ResourceExhausted, "a health request is at most %d bytes, uncompressed", maxHealthRequest)
	}
	body, err := transport.Read(int(size))
	if err != nil {
		return err
	}
	defer body.Free()
	return proto.Unmarshal(body.Materialize(), request)
}
