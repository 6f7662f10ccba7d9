// Package server serves a lake over Arrow Flight SQL, and over plain Flight
// for clients that have no Flight SQL layer.
package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"runtime"
	"sync"
	"time"

	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"

	"flightd/internal/fault"
	"flightd/server/internal/health"
	"flightd/server/internal/rpc"
	"flightd/server/internal/session"
	"flightd/server/internal/web"
	"flightd/server/internal/wire"
)

const (
	// maxStreams is the number of calls in progress on one connection; more wait.
	maxStreams = 1024
	// writeBuffer makes a result leave in a few large writes, yet fits in cache.
	writeBuffer = 256 << 10
	// handshakeTimeout is how long a new connection has to speak TLS and HTTP/2.
	handshakeTimeout = 20 * time.Second
)

// ErrInsecure is returned by Serve for an address that anyone could read the lake from.
var ErrInsecure = errors.New("a server with no authentication listens only on loopback")

var errStopping = fault.Errorf(fault.Unavailable, "the server is shutting down")

// Server is a Flight SQL server over one lake.
type Server struct {
	gate *gate
	grpc *grpc.Server
	web  *http.Server

	stopping context.Context // ends when Shutdown begins
	stop     context.CancelFunc
	changing sync.Mutex // held by Reload and Shutdown
	retiring sync.WaitGroup
}

// New checks a configuration and opens its lake. The caller must call Shutdown.
func New(ctx context.Context, config Config) (*Server, error) {
	if err := config.complete(); err != nil {
		return nil, err
	}
	sessions := session.NewStore(config.IdleTimeout)
	first, err := firstGeneration(ctx, config, sessions)
	if err != nil {
		return nil, err
	}
	s := &Server{gate: newGate(first)}
	s.stopping, s.stop = context.WithCancel(context.Background())
	options := append(grpcOptions(config.IdleTimeout), grpc.StatsHandler(sessions), grpc.StatsHandler(s.gate.connections))
	if config.TLS != nil {
		options = append(options, grpc.Creds(credentials.NewTLS(s.currentTLS(func(*tls.Config) {}))))
	}
	s.grpc, s.web = grpc.NewServer(options...), web.NewServer(s.stopping, consoleGate{s.gate}, s.gate.metrics, s.gate.log)
	s.grpc.RegisterService(s.gate.guard(pb.FlightService_ServiceDesc), nil)
	health.Register(s.stopping, s.grpc)
	return s, nil
}

func grpcOptions(idle time.Duration) []grpc.ServerOption {
	return []grpc.ServerOption{
		grpc.ForceServerCodecV2(wire.Codec()),
		grpc.MaxHeaderListSize(rpc.MaxHeaders),
		grpc.MaxConcurrentStreams(maxStreams),
		grpc.ConnectionTimeout(handshakeTimeout),
		grpc.WriteBufferSize(writeBuffer),
		// Workers keep the stacks that planning has grown.
		grpc.NumStreamWorkers(uint32(runtime.GOMAXPROCS(0))),
		grpc.WaitForHandlers(true),
		// Pings find a client that vanished, and end its queries.
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: time.Minute, Timeout: 5 * time.Minute, MaxConnectionIdle: idle}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: time.Second, PermitWithoutStream: true}),
	}
}

// currentTLS gives each new connection an adapted copy of the latest configuration.
func (s *Server) currentTLS(adapt func(*tls.Config)) *tls.Config {
	return &tls.Config{GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		config := s.gate.current.Load().config.TLS
		if choose := config.GetConfigForClient; choose != nil {
			chosen, err := choose(hello)
			if err != nil {
				return nil, err
			}
			config = cmp.Or(chosen, config)
		}
		config = config.Clone()
		adapt(config)
		return config, nil
	}}
}

// CheckAddress returns ErrInsecure if Serve would refuse a listener's address.
func (s *Server) CheckAddress(address net.Addr) error {
	now := s.gate.current.Load()
	if tcp, ok := address.(*net.TCPAddr); ok && !tcp.IP.IsLoopback() && !now.authenticator.Required() && !now.config.Insecure {
		return ErrInsecure
	}
	return nil
}

// Serve answers a listener's connections until Shutdown, and closes it.
func (s *Server) Serve(listener net.Listener) error {
	if err := s.CheckAddress(listener.Addr()); err != nil {
		return errors.Join(err, listener.Close())
	}
	limit := func() int { return s.gate.current.Load().config.Limits.Connections }
	if err := s.grpc.Serve(s.gate.connections.Bound(listener, limit)); !errors.Is(err, grpc.ErrServerStopped) {
		return err
	}
	return nil
}

// Shutdown refuses new calls, lets those in progress finish until ctx ends,
// cancels the rest, and closes the lake. Until then /readyz says that it stops.
func (s *Server) Shutdown(ctx context.Context) {
	s.changing.Lock()
	defer s.changing.Unlock()
	if s.stopping.Err() != nil {
		return
	}
	s.gate.closed.Store(true)
	s.stop()
	s.retiring.Go(s.gate.current.Load().retire)
	defer context.AfterFunc(ctx, func() {
		_ = s.web.Close() // its error is that of a listener which is done with
		s.grpc.Stop()
	})()
	s.grpc.GracefulStop()
	s.retiring.Wait()
	if s.web.Shutdown(ctx) != nil {
		_ = s.web.Close()
	}
}
