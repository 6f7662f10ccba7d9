package main

import (
	"context"
	"log/slog"
	"net"
	"testing"
	"time"

	"go.opentelemetry.io/otel"
	collect "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/grpc"
)

// Traces over HTTP, and what they hold, are tested in integration/test_operations.py.

type collector struct {
	collect.UnimplementedTraceServiceServer
	names chan string
}

func (c *collector) Export(_ context.Context, request *collect.ExportTraceServiceRequest) (*collect.ExportTraceServiceResponse, error) {
	c.names <- request.GetResourceSpans()[0].GetScopeSpans()[0].GetSpans()[0].GetName()
	return &collect.ExportTraceServiceResponse{}, nil
}

func TestTracesGoOverGRPC(t *testing.T) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server, received, url := grpc.NewServer(), &collector{names: make(chan string, 10)}, "http://"+listener.Addr().String()
	collect.RegisterTraceServiceServer(server, received)
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()

	t.Setenv("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc")
	t.Setenv("OTEL_BSP_SCHEDULE_DELAY", "10")
	for name, given := range map[string]struct{ flag, variable string }{"by flag": {flag: url}, "by variable": {variable: url}} {
		t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", given.variable)
		stop, err := startTracing(t.Context(), given.flag, slog.New(slog.DiscardHandler))
		if err != nil {
			t.Fatal(err)
		}
		_, span := otel.Tracer("test").Start(t.Context(), name)
		span.End()
		select {
		case got := <-received.names:
			if got != name {
				t.Errorf("the collector got the span %q, want %q", got, name)
			}
		case <-time.After(time.Minute):
			t.Errorf("%s: no span arrived", name)
		}
		stop()
	}
}
