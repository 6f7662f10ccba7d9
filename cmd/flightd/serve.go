package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/spf13/cobra"

	"flightd/cmd/flightd/internal/config"
	"flightd/server"
)

// shutdownGrace is how long queries in progress have after a signal.
const shutdownGrace = 5 * time.Second

func serveCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "serve LAKE",
		Short: "Serve a lake over Flight SQL",
		Long: `Serve a folder or an s3:// prefix of Parquet over Arrow Flight SQL.

Flags override FLIGHTD_* variables, such as FLIGHTD_MEMORY_LIMIT, which
override the configuration file.`,
		Example: "  flightd serve ./lake\n  flightd serve --config flightd.toml --listen 0.0.0.0:32010",
		Args:    cobra.MaximumNArgs(1),
	}
	loader := config.AddFlags(command.Flags(), config.EngineFlags, config.ServerFlags)
	command.RunE = func(command *cobra.Command, args []string) error {
		settings, err := loader.Load()
		if err != nil {
			return err
		}
		if len(args) > 0 {
			settings.Lake = args[0]
		}
		if !settings.HasLake() {
			return errors.New("name the lake to serve: flightd serve LAKE")
		}
		tuneRuntime(int64(settings.MemoryLimit))
		ctx, stop := untilSignal(command.Context())
		defer stop()
		return profiled(settings.CPUProfile, func() error { return serve(ctx, settings, command.OutOrStdout()) })
	}
	return command
}

func serve(ctx context.Context, settings *config.Config, out io.Writer) error {
	serverConfig, err := settings.ServerConfig()
	if err != nil {
		return err
	}
	srv, err := server.New(ctx, serverConfig)
	if err != nil {
		return err
	}
	defer func() {
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
		defer cancel()
		srv.Shutdown(grace)
	}()
	listener, err := listen(ctx, srv, settings.Listen)
	if err != nil {
		return err
	}
	scheme := "grpc+tls"
	if serverConfig.TLS == nil {
		scheme = "grpc"
		if address, ok := listener.Addr().(*net.TCPAddr); ok && !address.IP.IsLoopback() {
			serverConfig.Logger.Warn("TLS is off: credentials and results cross the network in the clear")
		}
	}
	fmt.Fprintf(out, "listening on %s://%s\n", scheme, listener.Addr())

	failed := make(chan error, 1)
	go func() { failed <- srv.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return nil
	}
}

// listen checks the address before it binds it.
func listen(ctx context.Context, srv *server.Server, address string) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("--listen takes HOST:PORT: %w", err)
	}
	if err := srv.CheckAddress(resolved); err != nil {
		return nil, fmt.Errorf("--listen %s: %w; configure users, or pass --insecure", address, err)
	}
	return new(net.ListenConfig).Listen(ctx, "tcp", resolved.String())
}
