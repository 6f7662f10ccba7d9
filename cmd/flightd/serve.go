package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"flightd/cmd/flightd/internal/config"
	"flightd/server"
)

func serveCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "serve LAKE",
		Short: "Serve a lake over Flight SQL",
		Long: `Serve a folder or an s3:// prefix of Parquet over Arrow Flight SQL.

Flags override FLIGHTD_* variables, such as FLIGHTD_MEMORY_LIMIT, which
override the configuration file. SIGHUP reads the file and the certificates
again. SIGTERM lets running queries finish, and then exits.`,
		Example: "  flightd serve ./lake\n  flightd serve --config flightd.toml --listen 0.0.0.0:32010 --http 0.0.0.0:32011",
		Args:    cobra.MaximumNArgs(1),
	}
	loader := config.AddFlags(command.Flags(), config.ServerFlags, config.WriteFlags, config.QueryFlags)
	check := command.Flags().Bool("check", false, "check the configuration and open the lake, but do not serve")
	command.RunE = func(command *cobra.Command, args []string) error {
		d := &daemon{loader: loader, args: args, out: command.OutOrStdout()}
		var err error
		if d.settings, err = d.load(); err != nil {
			return err
		}
		tuneRuntime(int64(d.settings.MemoryLimit))
		ctx, stop := untilSignal(command.Context())
		defer stop()
		return profiled(d.settings.CPUProfile, func() error { return d.run(ctx, *check) })
	}
	return command
}

// daemon is a server as a process: its configuration, listeners and signals.
type daemon struct {
	loader *config.Loader
	args   []string
	out    io.Writer

	settings *config.Config // at the start
	server   *server.Server
}

func (d *daemon) load() (*config.Config, error) {
	settings, err := d.loader.Load()
	if err != nil {
		return nil, err
	}
	if len(d.args) > 0 {
		settings.Lake = d.args[0]
	}
	if !settings.HasLake() {
		return nil, errors.New("name the lake to serve: flightd serve LAKE")
	}
	return settings, nil
}

func (d *daemon) run(ctx context.Context, onlyCheck bool) error {
	// A hang-up during a slow start must not end the process.
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP)
	serverConfig, err := d.settings.ServerConfig()
	if err != nil {
		return err
	}
	serverConfig.Threads = spareProcessor(serverConfig.Threads)
	stopTracing, err := startTracing(ctx, d.settings.OTLPEndpoint, d.settings.Log)
	if err != nil {
		return err
	}
	defer stopTracing()
	if d.server, err = server.New(ctx, serverConfig); err != nil {
		return err
	}
	defer d.shutDown(context.WithoutCancel(ctx))
	doors, err := d.doors(serverConfig.TLS != nil)
	if err != nil || onlyCheck {
		return err
	}
	failed, err := d.open(ctx, doors)
	for err == nil {
		select {
		case err = <-failed:
		case <-hangUps:
			d.reload(ctx)
		case <-ctx.Done():
			d.settings.Log.Info("shutting down", "grace", d.settings.ShutdownGrace.String())
			return nil
		}
	}
	return err
}

// door is an address to serve on.
type door struct {
	flag, given string
	greeting    string // is followed by the address
	serve       func(net.Listener) error
	address     *net.TCPAddr
}

// doors checks the addresses before any is bound. The last greeting says that all is ready.
func (d *daemon) doors(secure bool) (doors []door, err error) {
	web, flight := "http", "grpc"
	if secure {
		web, flight = "https", "grpc+tls"
	}
	if d.settings.HTTP != "" {
		doors = append(doors, door{flag: "--http", given: d.settings.HTTP, greeting: "console and metrics on " + web, serve: d.server.ServeWeb})
	}
	doors = append(doors, door{flag: "--listen", given: d.settings.Listen, greeting: "listening on " + flight, serve: d.server.Serve})
	for i := range doors {
		each := &doors[i]
		if each.address, err = net.ResolveTCPAddr("tcp", each.given); err != nil {
			return nil, fmt.Errorf("%s takes HOST:PORT: %w", each.flag, err)
		}
		if err := d.server.CheckAddress(each.address); err != nil {
			return nil, fmt.Errorf("%s %s: %w; configure users, or pass --insecure", each.flag, each.given, err)
		}
		if !secure && !each.address.IP.IsLoopback() {
			d.settings.Log.Warn("TLS is off: credentials and results cross the network in the clear", "address", each.given)
		}
	}
	return doors, nil
}

func (d *daemon) open(ctx context.Context, doors []door) (failed chan error, _ error) {
	failed = make(chan error, len(doors))
	for _, each := range doors {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", each.address.String())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", each.flag, err)
		}
		go func() { failed <- each.serve(listener) }()
		fmt.Fprintf(d.out, "%s://%s\n", each.greeting, listener.Addr())
	}
	return failed, nil
}

func (d *daemon) reload(ctx context.Context) {
	log := d.settings.Log
	next, err := d.load()
	var serverConfig server.Config
	if err == nil {
		next.Log = log
		serverConfig, err = next.ServerConfig()
	}
	if err == nil {
		err = d.server.Reload(ctx, serverConfig)
	}
	if err != nil {
		log.Error("the configuration was not reloaded, and the old one stays", "error", err)
		return
	}
	if keys := d.settings.NeedRestart(next); keys != nil {
		log.Warn("some changes need a restart", "keys", strings.Join(keys, ", "))
	}
	log.Info("the configuration was reloaded")
}

func (d *daemon) shutDown(ctx context.Context) {
	grace, cancel := context.WithTimeout(ctx, d.settings.ShutdownGrace.Duration)
	defer cancel()
	d.server.Shutdown(grace)
}
