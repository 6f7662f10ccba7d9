package server

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"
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
	"flightd/server/internal/connections"
	"flightd/server/internal/rpc"
	"flightd/server/internal/service"
	"flightd/server/internal/session"
	"flightd/server/internal/telemetry"
)

// Large requests together may take a share of the memory limit, beside it.
const requestShare, leastRequestRoom = 4, 4 * rpc.MaxRequest

// gate stands before every call. On the way in it finds the caller and applies
// their limits; on the way out it reports the call, and turns an error or a
// panic into a status.
type gate struct {
	current     atomic.Pointer[generation]
	closed      atomic.Bool
	connections *connections.Counter
	requests    *rpc.Budget

	log      *slog.Logger
	refusals *rate.Limiter // keeps strangers from flooding the log
	metrics  *telemetry.Metrics
	tracer   telemetry.Tracer
}

func newGate(first *generation) *gate {
	g := &gate{
		connections: connections.NewCounter(),
		requests:    rpc.NewBudget(rpc.MaxRequest, max(leastRequestRoom, first.engine.Load().MemoryLimit/requestShare)),
		log:         first.config.Logger, refusals: rate.NewLimiter(10, 100), tracer: telemetry.NewTracer(),
	}
	g.current.Store(first)
	g.metrics = telemetry.NewMetrics(Version, func() telemetry.Load {
		now := g.current.Load()
		return telemetry.Load{Load: now.engine.Load(), Connections: g.connections.Open(), PreparedStatements: now.service.Prepared()}
	})
	return g
}

// arrival is a call as its transport, gRPC or HTTP, presents it.
type arrival struct {
	method  string
	address string // HOST:PORT
	headers metadata.MD
	tls     *tls.ConnectionState
	session func(auth.Identity) session.Keys
}

// admitted is a call that has passed the gate.
type admitted struct {
	*service.Caller
	limits  Limits
	service *service.Service
	request *rpc.Claim
}

// admit runs work as one call, and returns a status.
func (g *gate) admit(ctx context.Context, call arrival, work func(context.Context, *admitted) error) error {
	now := g.hold()
	if now == nil {
		return rpc.Status(errStopping, "")
	}
	defer now.calls.RUnlock()
	who, err := g.identify(ctx, now, call)
	if err != nil {
		return rpc.Status(err, "")
	}
	profile := now.profiles.of(who.Account)
	c := &admitted{
		Caller: &service.Caller{Identity: who, Rights: profile.Rights, Headers: call.headers, Session: call.session(who)},
		limits: profile.limits, service: now.service, request: g.requests.Claim(),
	}
	defer c.request.Release()
	ctx = g.tracer.Start(service.WithCaller(ctx, c.Caller), call.method, call.headers)
	ctx, c.Query = now.engine.Begin(ctx, activity.Caller{User: c.User, Client: call.address, IsAdmin: profile.isAdmin, Limits: c.limits.ofAdmission()})
	if err = g.connections.Admit(ctx, c.User, c.limits.Connections, now.config.Limits.Connections); err == nil {
		err = c.withinTime(func() error { return work(ctx, c) })
	}
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return g.report(ctx, call.method, c.Query, err)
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
	presented := auth.Credentials{Authorization: rpc.Header(call.headers, "authorization")}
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

func (c *admitted) withinTime(work func() error) (err error) {
	defer fault.Recover(&err)
	timeout := time.AfterFunc(c.limits.QueryTimeout, func() {
		c.Query.Stop(fault.Errorf(fault.TimedOut, "the query ran for %s, which is the limit (query_timeout)", c.limits.QueryTimeout))
	})
	defer timeout.Stop()
	return work()
}

// report ends a call's query.
func (g *gate) report(ctx context.Context, method string, query *activity.Query, err error) error {
	final, counts := query.End(err)
	reply := rpc.Status(err, final.ID)
	outcome := &telemetry.Outcome{Report: final, Method: method, Code: status.Code(reply), Cause: err}
	if counts {
		telemetry.Log(ctx, g.log, outcome)
		g.metrics.Count(outcome)
	}
	g.tracer.End(ctx, outcome)
	return reply
}

// guard puts the gate before each method of the Flight service.
func (g *gate) guard(description grpc.ServiceDesc) *grpc.ServiceDesc {
	return rpc.Intercepted(description, func(method grpc.StreamDesc, _ any, stream grpc.ServerStream) error {
		return g.admit(stream.Context(), arrivalOf(stream.Context(), method.StreamName), func(ctx context.Context, c *admitted) error {
			watched, done := watch(ctx, c, method, stream)
			defer done()
			return method.Handler(c.service, watched)
		})
	})
}

func arrivalOf(ctx context.Context, method string) arrival {
	headers, _ := metadata.FromIncomingContext(ctx)
	call := arrival{method: method, headers: headers, session: func(who auth.Identity) session.Keys { return session.OfCall(ctx, who, headers) }}
	if client, ok := peer.FromContext(ctx); ok {
		call.address = client.Addr.String()
		if secure, ok := client.AuthInfo.(credentials.TLSInfo); ok {
			call.tls = &secure.State
		}
	}
	return call
}
