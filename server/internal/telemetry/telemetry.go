// Package telemetry tells operators what a server does: a line of log and a
// trace for each query, and Prometheus metrics for all of them together.
package telemetry

import (
	"context"
	"errors"
	"log/slog"

	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc/codes"

	"flightd/internal/engine/activity"
	"flightd/internal/fault"
)

// Outcome is how a call ended.
type Outcome struct {
	activity.Report
	Method string
	Code   codes.Code
	Cause  error
}

// Log writes an outcome as one line, which is an error only if the mistake is ours.
func Log(ctx context.Context, log *slog.Logger, o *Outcome) {
	level := slog.LevelInfo
	if o.Code == codes.Internal {
		level = slog.LevelError
	}
	if !log.Enabled(ctx, level) {
		return
	}
	attributes := []slog.Attr{
		slog.String("id", o.ID), slog.String("user", o.User), slog.String("client", o.Client),
		slog.String("call", o.Method), slog.String("state", string(o.State)),
		slog.Float64("ms", float64(o.Elapsed.Microseconds())/1000), slog.Float64("queued_ms", float64(o.Queued.Microseconds())/1000),
		slog.Int64("rows", o.Rows), slog.Int64("bytes_read", o.BytesRead), slog.Int64("bytes_skipped", o.BytesSkipped()),
		slog.Int64("peak_memory_bytes", o.PeakMemory), slog.String("query", o.Text),
	}
	if span := trace.SpanContextFromContext(ctx); span.HasTraceID() {
		attributes = append(attributes, slog.String("trace_id", span.TraceID().String()))
	}
	if o.Cause != nil {
		attributes = append(attributes, slog.String("code", o.Code.String()), slog.String("error", o.Error))
	}
	if known, ok := errors.AsType[*fault.Error](o.Cause); ok && known.Stack != nil {
		attributes = append(attributes, slog.String("stack", string(known.Stack)))
	}
	log.LogAttrs(ctx, level, "query", attributes...)
}
