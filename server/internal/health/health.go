// Package health is gRPC's standard health service, for callers without a login.
package health

import (
	"context"
	"time"

	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"flightd/server/internal/rpc"
)

// A health request needs no login, so it must be short and prompt.
const (
	maxRequest     = 1 << 10
	requestTimeout = 10 * time.Second
)

// service, unlike the library's, ends its watches when the server stops, which
// would else wait for them.
type service struct {
	healthpb.UnimplementedHealthServer
	stopping context.Context
}

// Register adds the service, which says SERVING until stopping ends.
func Register(stopping context.Context, server *grpc.Server) {
	requests := rpc.NewBudget(maxRequest, 0)
	server.RegisterService(rpc.Intercepted(healthpb.Health_ServiceDesc, func(method grpc.StreamDesc, implementation any, stream grpc.ServerStream) error {
		return method.Handler(implementation, strangerStream{stream, method, requests})
	}), &service{stopping: stopping})
}

func (h *service) statusOf(name string) *healthpb.HealthCheckResponse {
	switch {
	case name != "" && name != pb.FlightService_ServiceDesc.ServiceName:
		return &healthpb.HealthCheckResponse{Status: healthpb.HealthCheckResponse_SERVICE_UNKNOWN}
	case h.stopping.Err() != nil:
		return &healthpb.HealthCheckResponse{Status: healthpb.HealthCheckResponse_NOT_SERVING}
	}
	return &healthpb.HealthCheckResponse{Status: healthpb.HealthCheckResponse_SERVING}
}

func (h *service) Check(_ context.Context, request *healthpb.HealthCheckRequest) (*healthpb.HealthCheckResponse, error) {
	reply := h.statusOf(request.GetService())
	if reply.GetStatus() == healthpb.HealthCheckResponse_SERVICE_UNKNOWN {
		return nil, status.Errorf(codes.NotFound, "unknown service %q", request.GetService())
	}
	return reply, nil
}

func (h *service) List(context.Context, *healthpb.HealthListRequest) (*healthpb.HealthListResponse, error) {
	return &healthpb.HealthListResponse{Statuses: map[string]*healthpb.HealthCheckResponse{
		"": h.statusOf(""), pb.FlightService_ServiceDesc.ServiceName: h.statusOf(""),
	}}, nil
}

func (h *service) Watch(request *healthpb.HealthCheckRequest, stream healthpb.Health_WatchServer) error {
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

// strangerStream takes only a short and prompt request.
type strangerStream struct {
	grpc.ServerStream
	method   grpc.StreamDesc
	requests *rpc.Budget
}

func (s strangerStream) RecvMsg(message any) error {
	timeout := time.AfterFunc(requestTimeout, func() {
		rpc.HangUp(s.Context(), status.Error(codes.DeadlineExceeded, "the health request did not arrive"))
	})
	defer timeout.Stop()
	claim := s.requests.Claim()
	defer claim.Release()
	return rpc.Status(claim.Receive(s.Context(), s.method, message), "")
}
