// Package server serves a lake over Arrow Flight SQL, and over plain Flight
// for clients that have no Flight SQL layer.
//
//	srv, err := server.New(ctx, server.Config{Lake: catalog.Config{Root: "/data/lake"}})
//	...
//	go srv.Serve(listener)
//	defer srv.Shutdown(ctx)
package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"runtime"
	"time"

	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"

	"flightd/internal/engine"
	"flightd/server/internal/auth"
	"flightd/server/internal/wire"
)

const (
	// maxRequest is the largest message that a client may send.
	maxRequest = 64 << 20
	// maxHeaders leaves room for a JWT with many claims.
	maxHeaders = 64 << 10
	// maxStreams is the number of calls in progress on one connection; more wait.
	maxStreams = 1024
	// writeBuffer makes a result leave in a few large writes, yet fits in cache.
	writeBuffer = 256 << 10

	shortestSigningKey = 32
)

// ErrInsecure is returned by Serve for an address that anyone could read the lake from.
var ErrInsecure = errors.New("a server with no authentication listens only on loopback")

// Server is a Flight SQL server over one lake.
type Server struct {
	grpc         *grpc.Server
	engine       *engine.Engine
	loopbackOnly bool
}

// New checks a configuration and opens its lake. The caller must call Shutdown.
func New(ctx context.Context, config Config) (*Server, error) {
	if err := config.complete(); err != nil {
		return nil, err
	}
	gate, err := newGate(config)
	if err != nil {
		return nil, err
	}
	settings, err := canonicalSettings(config.Settings)
	if err != nil {
		return nil, err
	}
	lake, err := engine.Open(ctx, engine.Config{
		Lake: config.Lake, Views: config.Views, Settings: settings,
		Threads: config.Threads, MemoryLimit: config.MemoryLimit,
		SpillFolder: config.SpillFolder, SpillLimit: config.SpillLimit,
	})
	if err != nil {
		return nil, err
	}
	service, err := newSQLService(config, lake, gate.sessions)
	if err != nil {
		lake.Close()
		return nil, err
	}
	s := &Server{
		grpc:         grpc.NewServer(grpcOptions(config.TLS, gate.sessions)...),
		engine:       lake,
		loopbackOnly: !gate.authenticator.Required() && !config.Insecure,
	}
	s.grpc.RegisterService(gate.guard(pb.FlightService_ServiceDesc), newFlightService(service, gate.authenticator))
	return s, nil
}

// complete fills in the defaults.
func (c *Config) complete() error {
	if len(c.SigningKey) == 0 {
		c.SigningKey = []byte(rand.Text() + rand.Text())
	}
	if len(c.SigningKey) < shortestSigningKey {
		return fmt.Errorf("the signing key has %d bytes, and needs at least %d", len(c.SigningKey), shortestSigningKey)
	}
	if min(c.TicketLifetime, c.IdleTimeout, c.KeepAlive) < 0 {
		return errors.New("the ticket lifetime, idle timeout and keep-alive cannot be negative")
	}
	c.TicketLifetime = cmp.Or(c.TicketLifetime, 10*time.Minute)
	c.IdleTimeout = cmp.Or(c.IdleTimeout, 12*time.Hour)
	c.KeepAlive = cmp.Or(c.KeepAlive, 5*time.Second)
	c.Logger = cmp.Or(c.Logger, slog.Default())
	c.Lake.Log = cmp.Or(c.Lake.Log, c.Logger)
	return nil
}

func (c *Config) authentication() auth.Config {
	accounts := make(map[string]auth.Account, len(c.Users))
	for name, user := range c.Users {
		accounts[name] = auth.Account{PasswordHash: user.PasswordHash, Tokens: user.Tokens}
	}
	return auth.Config{
		Accounts: accounts, JWT: (*auth.JWTConfig)(c.JWT), Secret: c.SigningKey, Idle: c.IdleTimeout,
		Certificates: c.TLS != nil && c.TLS.ClientAuth == tls.RequireAndVerifyClientCert,
	}
}

func grpcOptions(security *tls.Config, sessions *sessions) []grpc.ServerOption {
	options := []grpc.ServerOption{
		grpc.ForceServerCodecV2(wire.Codec()),
		grpc.StatsHandler(sessions),
		grpc.MaxRecvMsgSize(maxRequest),
		grpc.MaxHeaderListSize(maxHeaders),
		grpc.MaxConcurrentStreams(maxStreams),
		grpc.WriteBufferSize(writeBuffer),
		// Workers keep the stacks that planning has grown.
		grpc.NumStreamWorkers(uint32(runtime.GOMAXPROCS(0))),
		grpc.WaitForHandlers(true),
		// Pings find a client that vanished, and end its queries.
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: time.Minute, Timeout: 5 * time.Minute}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: time.Second, PermitWithoutStream: true}),
	}
	if security != nil {
		options = append(options, grpc.Creds(credentials.NewTLS(security)))
	}
	return options
}

// CheckAddress returns ErrInsecure if Serve would refuse a listener's address.
func (s *Server) CheckAddress(address net.Addr) error {
	if tcp, ok := address.(*net.TCPAddr); ok && s.loopbackOnly && !tcp.IP.IsLoopback() {
		return ErrInsecure
	}
	return nil
}

// Serve answers a listener's connections until Shutdown, and closes it.
func (s *Server) Serve(listener net.Listener) error {
	if err := s.CheckAddress(listener.Addr()); err != nil {
		return errors.Join(err, listener.Close())
	}
	if err := s.grpc.Serve(listener); !errors.Is(err, grpc.ErrServerStopped) {
		return err
	}
	return nil
}

// Shutdown refuses new calls, lets those in progress finish until ctx ends,
// cancels the rest, and closes the lake.
func (s *Server) Shutdown(ctx context.Context) {
	defer context.AfterFunc(ctx, s.grpc.Stop)()
	s.grpc.GracefulStop()
	s.engine.Close()
}
