package server

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"strings"

	"golang.org/x/time/rate"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"

	"flightd/internal/engine"
	"flightd/internal/fault"
	"flightd/server/internal/auth"
)

// gate stands before every call. On the way in it finds the caller; on the way
// out it turns an error or a panic into a status.
type gate struct {
	authenticator *auth.Authenticator
	profiles      map[string]profile
	sessions      *sessions
	log           *slog.Logger
	refusals      *rate.Limiter // keeps strangers from flooding the log
}

// profile is what the configuration says of a user. The zero profile, for a
// server without users, may do everything.
type profile struct {
	mayRead  func(schema, table string) bool // nil allows all
	readOnly bool
	settings engine.Settings
}

// caller is who makes a call, and how.
type caller struct {
	auth.Identity
	profile
	session sessionKeys
	headers metadata.MD
}

type callerKey struct{}

// callerOf returns the caller that the gate admitted.
func callerOf(ctx context.Context) *caller {
	c, _ := ctx.Value(callerKey{}).(*caller)
	return c
}

func newGate(config Config) (*gate, error) {
	authenticator, err := auth.New(config.authentication())
	if err != nil {
		return nil, err
	}
	g := &gate{
		authenticator: authenticator, profiles: map[string]profile{}, sessions: newSessions(config.IdleTimeout),
		log: config.Logger, refusals: rate.NewLimiter(10, 100),
	}
	for name, user := range config.Users {
		if name == "" || strings.Contains(name, ":") {
			return nil, fmt.Errorf("user %q: a name cannot be empty or hold a colon", name)
		}
		settings, err := canonicalSettings(user.Settings)
		if err != nil {
			return nil, fmt.Errorf("user %q: %w", name, err)
		}
		g.profiles[name] = profile{mayRead: grantsOf(user), readOnly: !user.Write, settings: settings}
	}
	return g, nil
}

// grantsOf compares names exactly, since a lake can hold two that differ only in case.
func grantsOf(user User) func(schema, table string) bool {
	if user.Schemas == nil && user.Tables == nil {
		return nil
	}
	schemas, tables := slices.Clone(user.Schemas), map[[2]string]bool{}
	for _, name := range user.Tables {
		schema, table, qualified := strings.Cut(name, ".")
		if !qualified {
			schema, table = "main", name
		}
		tables[[2]string{schema, table}] = true
	}
	return func(schema, table string) bool {
		return tables[[2]string{schema, table}] || slices.Contains(schemas, schema)
	}
}

// guard puts the gate before each method of a service. Unary methods become
// streams of one message, which is the same on the wire: gRPC reads a unary
// request before any interceptor runs, and we read nothing large from a stranger.
func (g *gate) guard(service grpc.ServiceDesc) *grpc.ServiceDesc {
	service.Streams = slices.Clone(service.Streams)
	for _, method := range service.Methods {
		service.Streams = append(service.Streams, asStream(method))
	}
	service.Methods = nil
	for i, method := range service.Streams {
		service.Streams[i].Handler = func(implementation any, stream grpc.ServerStream) error {
			return g.admit(method, implementation, stream)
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

type admittedStream struct {
	grpc.ServerStream
	ctx context.Context
}

func (s admittedStream) Context() context.Context { return s.ctx }

func (g *gate) admit(method grpc.StreamDesc, implementation any, stream grpc.ServerStream) (err error) {
	ctx := stream.Context()
	defer func() { err = toStatus(ctx, g.log, method.StreamName, err) }()
	defer fault.Recover(&err)
	headers, _ := metadata.FromIncomingContext(ctx)
	presented := credentialsOf(ctx, headers)
	who, err := g.authenticator.Identify(ctx, presented)
	if err != nil {
		if g.refusals.Allow() {
			// Not even the user's name: people type passwords into that field.
			g.log.Warn("login refused", "from", presented.Host, "reason", status.Convert(err).Message())
		}
		return err
	}
	admitted := &caller{Identity: who, profile: g.profiles[who.Account], headers: headers, session: identifySession(ctx, who, headers)}
	return method.Handler(implementation, admittedStream{stream, context.WithValue(ctx, callerKey{}, admitted)})
}

func credentialsOf(ctx context.Context, headers metadata.MD) auth.Credentials {
	presented := auth.Credentials{Authorization: lastHeader(headers, "authorization")}
	client, ok := peer.FromContext(ctx)
	if !ok {
		return presented
	}
	if address, ok := client.Addr.(*net.TCPAddr); ok {
		presented.Host = address.IP.String()
	}
	if session, ok := client.AuthInfo.(credentials.TLSInfo); ok && len(session.State.VerifiedChains) > 0 {
		presented.CommonName = session.State.VerifiedChains[0][0].Subject.CommonName
	}
	return presented
}

func lastHeader(headers metadata.MD, name string) string {
	if values := headers[name]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}
