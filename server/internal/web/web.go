// Package web is a server's HTTP side: its probes, its metrics and the console.
package web

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"flightd/server/internal/console"
	"flightd/server/internal/rpc"
)

const (
	// MaxConnections are open at once; more wait.
	MaxConnections = 1000

	headerTimeout = 10 * time.Second
	idleTimeout   = 2 * time.Minute
)

// NewServer returns a server that is ready until stopping ends.
func NewServer(stopping context.Context, gate console.Server, metrics http.Handler, log *slog.Logger) *http.Server {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if stopping.Err() != nil {
			http.Error(w, "shutting down", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ready")
	})
	mux.Handle("GET /metrics", metrics)
	console.Mount(mux, gate)
	return &http.Server{
		Handler: mux, ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: rpc.MaxHeaders,
		// Probes that hang up fill this with failed handshakes.
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelDebug),
	}
}
