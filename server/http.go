package server

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"golang.org/x/net/netutil"
	"google.golang.org/grpc/metadata"

	"flightd/server/internal/auth"
	"flightd/server/internal/console"
)

const (
	maxWebConnections = 1000
	webHeaderTimeout  = 10 * time.Second
	webIdleTimeout    = 2 * time.Minute
)

func (s *Server) routes(mux *http.ServeMux) {
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if s.stopping.Err() != nil {
			http.Error(w, "shutting down", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ready")
	})
	console.Mount(mux, consoleServer{s.gate})
	mux.Handle("GET /metrics", s.gate.metrics)
}

func (s *Server) newWebServer() *http.Server {
	mux := http.NewServeMux()
	s.routes(mux)
	return &http.Server{
		Handler: mux, ReadHeaderTimeout: webHeaderTimeout, IdleTimeout: webIdleTimeout, MaxHeaderBytes: maxHeaders,
		// Probes that hang up fill this with failed handshakes.
		ErrorLog: slog.NewLogLogger(s.gate.log.Handler(), slog.LevelDebug),
	}
}

// ServeWeb answers HTTP on a listener until Shutdown, and closes it: /healthz,
// /readyz, /metrics and the console. If the server has TLS, it is HTTPS.
func (s *Server) ServeWeb(listener net.Listener) error {
	if err := s.CheckAddress(listener.Addr()); err != nil {
		return errors.Join(err, listener.Close())
	}
	listener = netutil.LimitListener(listener, maxWebConnections)
	if s.gate.current.Load().config.TLS != nil {
		listener = tls.NewListener(listener, s.currentTLS(func(config *tls.Config) {
			// A probe has no certificate. The gate still asks for one.
			if config.ClientAuth == tls.RequireAndVerifyClientCert {
				config.ClientAuth = tls.VerifyClientCertIfGiven
			}
		}))
	}
	if err := s.web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// admitHTTP runs work as the user of a request, just as a call over gRPC, and
// returns a gRPC status. Its session is that of its login token, if it has one.
func (g *gate) admitHTTP(request *http.Request, work func(context.Context, *sqlService) error) error {
	call := arrival{method: request.URL.Path, address: request.RemoteAddr, headers: metadata.MD{}, tls: request.TLS}
	for name, values := range request.Header {
		call.headers[strings.ToLower(name)] = values
	}
	call.session = func(who auth.Identity) sessionKeys {
		if who.Login == "" {
			return sessionKeys{current: sessionKey(who.User, "request", rand.Text())}
		}
		return sessionKeys{current: sessionKey(who.User, "login", who.Login)}
	}
	return g.admit(request.Context(), call, func(ctx context.Context, now *generation) error { return work(ctx, now.service.sql) })
}
