package server

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"

	"flightd/internal/engine/activity"
	"flightd/internal/fault"
	"flightd/server/internal/auth"
	"flightd/server/internal/telemetry"
)

// gate stands before every call. On the way in it finds the caller and applies
// their limits; on the way out it reports the call, and turns an error or a
// panic into a status.
type gate struct {
	current     atomic.Pointer[generation]
	closed      atomic.Bool
	connections *connections

	log      *slog.Logger
	refusals *rate.Limiter // keeps strangers from flooding the log
	metrics  *telemetry.Metrics
	tracer   telemetry.Tracer
}

func newGate(first *generation) *gate {
	g := &gate{connections: newConnections(), log: first.config.Logger, refusals: rate.NewLimiter(10, 100), tracer: telemetry.NewTracer()}
	g.current.Store(first)
	g.metrics = telemetry.NewMetrics(Version, func() telemetry.Load {
		sql := g.current.Load().service.sql
		return telemetry.Load{Load: sql.engine.Load(), Connections: g.connections.count(), PreparedStatements: sql.prepared.Len()}
	})
	return g
}

// arrival is a call as its transport, gRPC or HTTP, presents it.
type arrival struct {
	method  string
	address string // HOST:PORT
	headers metadata.MD
	tls     *tls.ConnectionState
	session func(auth.Identity) sessionKeys
}

// caller is who makes a call, and how.
type caller struct {
	auth.Identity
	profile
	session sessionKeys
	headers metadata.MD
	query   *activity.Query
	// announced is the query's id, once the call is known to hold a statement.
	announced string
}

type callerKey struct{}

// callerOf returns the caller that the gate admitted.
func callerOf(ctx context.Context) *caller {
	c, _ := ctx.Value(callerKey{}).(*caller)
	return c
}

// admit runs work as one call, and returns a status.
func (g *gate) admit(ctx context.Context, call arrival, work func(context.Context, *generation) error) error {
	now := g.hold()
	if now == nil {
		return toStatus(errStopping, "")
	}
	defer now.calls.RUnlock()
	who, err := g.identify(ctx, now, call)
	if err != nil {
		return toStatus(err, "")
	}
	c := &caller{Identity: who, profile: now.profiles.of(who.Account), headers: call.headers, session: call.session(who)}
	ctx = g.tracer.Start(context.WithValue(ctx, callerKey{}, c), call.method, call.headers)
	ctx, c.query = now.engine().Begin(ctx, activity.Caller{User: c.User, Client: call.address, IsAdmin: c.isAdmin, Limits: c.limits.ofAdmission()})
	if err = g.connections.admit(ctx, c.User, c.limits.Connections, now.config.Limits.Connections); err == nil {
		err = c.withinTime(func() error { return work(ctx, now) })
	}
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return g.report(ctx, call.method, c.query, err)
}

// hold returns the current generation, or nil once the gate is closed. The caller must unlock its calls.
func (g *gate) hold() *generation {
	for !g.closed.Load() {
		if now := g.current.Load(); now.calls.TryRLock() { // else it has just been replaced
			return now
		}
	}
	return nil
}

func (g *gate) identify(ctx context.Context, now *generation, call arrival) (who auth.Identity, err error) {
	defer fault.Recover(&err)
	presented := auth.Credentials{Authorization: lastHeader(call.headers, "authorization")}
	presented.Host, _, _ = net.SplitHostPort(call.address) // a Unix socket has none
	if presented.Certified = call.tls != nil && len(call.tls.VerifiedChains) > 0; presented.Certified {
		presented.CommonName = call.tls.VerifiedChains[0][0].Subject.CommonName
	}
	if who, err = now.authenticator.Identify(ctx, presented); err != nil {
		if g.metrics.RefusedLogins.Inc(); g.refusals.Allow() {
			// Not even the user's name: people type passwords into that field.
			g.log.Warn("login refused", "from", presented.Host, "reason", status.Convert(err).Message())
		}
	}
	return who, err
}

func (c *caller) withinTime(work func() error) (err error) {
	defer fault.Recover(&err)
	timeout := time.AfterFunc(c.limits.QueryTimeout, func() {
		c.query.Stop(fault.Errorf(fault.TimedOut, "the query ran for %s, which is the limit (query_timeout)", c.limits.QueryTimeout))
	})
	defer timeout.Stop()
	return work()
}

// report ends a call's query.
func (g *gate) report(ctx context.Context, method string, query *activity.Query, err error) error {
	final, counts := query.End(err)
	reply := toStatus(err, final.ID)
	outcome := &telemetry.Outcome{Report: final, Method: method, Code: status.Code(reply), Cause: err}
	if counts {
		telemetry.Log(ctx, g.log, outcome)
		g.metrics.Count(outcome)
	}
	g.tracer.End(ctx, outcome)
	return reply
}

// guard puts the gate before each method of the Flight service.
func (g *gate) guard(service grpc.ServiceDesc) *grpc.ServiceDesc {
	return intercepted(service, func(method grpc.StreamDesc, _ any, stream grpc.ServerStream) error {
		return g.admit(stream.Context(), arrivalOf(stream.Context(), method.StreamName), func(ctx context.Context, now *generation) error {
			watched, done := watch(ctx, stream)
			defer done()
			return method.Handler(now.service, watched)
		})
	})
}

// intercepted gives every call of a service to handle. Unary methods become
// streams of one message, which is the same on the wire: gRPC reads a unary
// request before any interceptor runs, and we read nothing large from a stranger.
func intercepted(service grpc.ServiceDesc, handle func(method grpc.StreamDesc, implementation any, stream grpc.ServerStream) error) *grpc.ServiceDesc {
	service.Streams = slices.Clone(service.Streams)
	for _, method := range service.Methods {
		service.Streams = append(service.Streams, asStream(method))
	}
	service.Methods = nil
	for i, method := range service.Streams {
		service.Streams[i].Handler = func(implementation any, stream grpc.ServerStream) error {
			return handle(method, implementation, stream)
		}
	}
	return &service
}

func asStream(method grpc.MethodDesc) grpc.StreamDesc {
	return grpc.StreamDesc{StreamName: method.MethodName, Handler: func(implementation any, stream grpc.ServerStream) error {
		reply, err := method.Handler(implementation, stream.Context(), stream.RecvMsg, nil)
		if err != nil {
			return err
		}
		return stream.SendMsg(reply)
	}}
}

func arrivalOf(ctx context.Context, method string) arrival {
	headers, _ := metadata.FromIncomingContext(ctx)
	call := arrival{method: method, headers: headers, session: func(who auth.Identity) sessionKeys { return identifySession(ctx, who, headers) }}
	if client, ok := peer.FromContext(ctx); ok {
		call.address = client.Addr.String()
		if secure, ok := client.AuthInfo.(credentials.TLSInfo); ok {
			call.tls = &secure.State
		}
	}
	return call
}

func lastHeader(headers metadata.MD, name string) string {
	if values := headers[name]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}
