package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	"go.opentelemetry.io/otel/sdk/trace"

	"flightd/server"
)

// flushTimeout is how long the last spans have to reach the collector.
const flushTimeout = 3 * time.Second

// startTracing sends spans to a collector, if the endpoint or OpenTelemetry's
// own variables name one.
func startTracing(ctx context.Context, endpoint string, log *slog.Logger) (stop func(), err error) {
	if endpoint+otlpVariable("ENDPOINT") == "" {
		return func() {}, nil
	}
	exporter, err := newExporter(ctx, endpoint)
	if err != nil {
		return nil, err
	}
	service := resource.WithAttributes(attribute.String("service.name", "flightd"), attribute.String("service.version", server.Version))
	source, err := resource.New(ctx, service, resource.WithHost(), resource.WithFromEnv())
	if err != nil {
		return nil, err
	}
	provider := trace.NewTracerProvider(trace.WithBatcher(exporter), trace.WithResource(source))
	otel.SetTracerProvider(provider)
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { log.Warn("traces were not delivered", "error", err) }))
	return func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
		defer cancel()
		if err := provider.Shutdown(ctx); err != nil {
			otel.Handle(err)
		}
	}, nil
}

func otlpVariable(name string) string {
	return cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name))
}

// newExporter leaves an empty endpoint to the library, which reads the variables.
func newExporter(ctx context.Context, endpoint string) (trace.SpanExporter, error) {
	var overGRPC []otlptracegrpc.Option
	var overHTTP []otlptracehttp.Option
	if endpoint != "" {
		if parsed, err := url.Parse(endpoint); err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
			return nil, fmt.Errorf("--otlp-endpoint takes a URL such as http://collector:4318, not %q", endpoint)
		}
		const path = "/v1/traces"
		overGRPC = append(overGRPC, otlptracegrpc.WithEndpointURL(endpoint))
		overHTTP = append(overHTTP, otlptracehttp.WithEndpointURL(strings.TrimSuffix(strings.TrimSuffix(endpoint, "/"), path)+path))
	}
	switch protocol := otlpVariable("PROTOCOL"); protocol {
	case "grpc":
		return otlptracegrpc.New(ctx, overGRPC...)
	case "", "http/protobuf":
		return otlptracehttp.New(ctx, overHTTP...)
	default:
		return nil, fmt.Errorf("OTEL_EXPORTER_OTLP_PROTOCOL is http/protobuf or grpc, not %q", protocol)
	}
}
