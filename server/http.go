package server

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"strings"

	"golang.org/x/net/netutil"
	"google.golang.org/grpc/metadata"

	"flightd/server/internal/console"
	"flightd/server/internal/session"
	"flightd/server/internal/web"
)

// ServeWeb answers HTTP on a listener until Shutdown, and closes it: /healthz,
// /readyz, /metrics and the console. If the server has TLS, it is HTTPS.
func (s *Server) ServeWeb(listener net.Listener) error {
	if err := s.CheckAddress(listener.Addr()); err != nil {
		return errors.Join(err, listener.Close())
	}
	listener = netutil.LimitListener(listener, web.MaxConnections)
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

// consoleGate lets the console's calls in by the gate, like those over gRPC.
type consoleGate struct{ *gate }

func (g consoleGate) IsOpen() bool { return !g.current.Load().authenticator.Required() }

func (g consoleGate) Admit(request *http.Request, bytes int64, work func(context.Context, console.Caller) error) error {
	call := arrival{method: request.URL.Path, address: request.RemoteAddr, headers: metadata.MD{}, tls: request.TLS, session: session.OfLogin}
	for name, values := range request.Header {
		call.headers[strings.ToLower(name)] = values
	}
	return g.admit(request.Context(), call, func(ctx context.Context, c *admitted) error {
		if err := c.request.Hold(bytes); err != nil {
			return err
		}
		return work(ctx, c.service.Console(ctx))
	})
}
