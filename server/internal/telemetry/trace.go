package telemetry

import (
	"context"
	"net/http"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc/metadata"
)

// Tracer makes a span of each call, through OpenTelemetry's global provider.
type Tracer struct{ tracer trace.Tracer }

// NewTracer returns a tracer, which does nothing while no provider is set.
func NewTracer() Tracer { return Tracer{otel.Tracer("flightd")} }

// Start begins a call's span, below the one that its W3C headers name.
func (t Tracer) Start(ctx context.Context, method string, headers metadata.MD) context.Context {
	if parent := headers["traceparent"]; parent != nil {
		carrier := propagation.HeaderCarrier(http.Header{"Traceparent": parent, "Tracestate": headers["tracestate"]})
		ctx = propagation.TraceContext{}.Extract(ctx, carrier)
	}
	ctx, _ = t.tracer.Start(ctx, method, trace.WithSpanKind(trace.SpanKindServer))
	return ctx
}

// End ends the span of Start, with a child for the wait and one for the run.
func (t Tracer) End(ctx context.Context, o *Outcome) {
	span := trace.SpanFromContext(ctx)
	defer span.End()
	if !span.IsRecording() {
		return
	}
	span.SetAttributes(
		attribute.String("db.system.name", "flightd"), attribute.String("db.response.status_code", o.Code.String()),
		attribute.String("user.name", o.User), attribute.String("client.address", o.Client),
		attribute.String("flightd.query.id", o.ID),
	)
	if o.Text != "" {
		span.SetAttributes(attribute.String("db.query.text", o.Text))
	}
	if o.Cause != nil {
		span.SetStatus(codes.Error, o.Error)
	}
	if o.Admitted.IsZero() {
		return
	}
	_, wait := t.tracer.Start(ctx, "queue", trace.WithTimestamp(o.Admitted.Add(-o.Queued)))
	wait.End(trace.WithTimestamp(o.Admitted))
	_, run := t.tracer.Start(ctx, "execute", trace.WithTimestamp(o.Admitted), trace.WithAttributes(
		attribute.Int64("db.response.returned_rows", o.Rows), attribute.Int64("flightd.bytes_read", o.BytesRead),
		attribute.Int64("flightd.bytes_skipped", o.BytesSkipped()), attribute.Int64("flightd.peak_memory_bytes", o.PeakMemory),
	))
	run.End()
}
