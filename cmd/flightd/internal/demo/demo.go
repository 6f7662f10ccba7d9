// Package demo serves a sample lake, and shows through a Flight SQL client what
// subfield pruning and semi join pushdown do.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"

	"flightd/catalog"
	"flightd/cmd/flightd/internal/client"
	"flightd/server"
)

// Options say how the demo runs.
type Options struct {
	Serve       bool // go on serving until the context ends
	Port        int  // 0 picks a free one
	HTTPPort    int  // the same, for the console
	MemoryLimit int64
}

// Run runs the demo, and removes its lake.
func Run(ctx context.Context, options Options, out io.Writer) (err error) {
	listener, err := listen(ctx, options.Port)
	if err != nil {
		return err
	}
	defer listener.Close()
	web, err := listen(ctx, options.HTTPPort)
	if err != nil {
		return err
	}
	defer web.Close()
	folder, err := os.MkdirTemp("", "flightd-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()

	fmt.Fprintln(out, "Writing a sample lake to", folder)
	if err := writeLake(ctx, folder); err != nil {
		return err
	}
	warnings := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	srv, err := server.New(ctx, server.Config{Lake: catalog.Config{Root: folder}, MemoryLimit: options.MemoryLimit, Logger: warnings})
	if err != nil {
		return err
	}
	defer srv.Shutdown(ctx)
	failed := make(chan error, 2)
	go func() { failed <- srv.Serve(listener) }()
	fmt.Fprintf(out, "Serving it on grpc://%s\n", listener.Addr())

	if err := present(ctx, "grpc://"+listener.Addr().String(), out); err != nil {
		return err
	}
	if !options.Serve {
		_, err := fmt.Fprintln(out, "\nAdd --serve to keep this lake up, with a console in the browser. For your own files: flightd serve LAKE")
		return err
	}
	go func() { failed <- srv.ServeWeb(web) }()
	fmt.Fprintf(out, howToConnect, listener.Addr(), web.Addr())
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return nil
	}
}

func listen(ctx context.Context, port int) (net.Listener, error) {
	return new(net.ListenConfig).Listen(ctx, "tcp", fmt.Sprint("127.0.0.1:", port))
}

const howToConnect = `
== Connect, until Ctrl-C. The tables are metrics, orders, items and watchlist.

  Browser http://%[2]s
  Shell   go run ./cmd/flightd shell --server grpc://%[1]s
  JDBC    jdbc:arrow-flight-sql://%[1]s?useEncryption=false
  Python  pip install ./clients/python
          flightd.connect("grpc://%[1]s").query("select * from metrics limit 5").arrow()

listening on grpc://%[1]s
`

func present(ctx context.Context, uri string, out io.Writer) error {
	conn, err := client.Dial(ctx, client.Remote{URI: uri}, map[string]string{"runtime_filters": "false"})
	if err != nil {
		return err
	}
	defer conn.Close()
	exhibits, err := exhibits()
	if err != nil {
		return err
	}
	for _, e := range exhibits {
		if err := e.show(ctx, conn, out); err != nil {
			return err
		}
	}
	return nil
}
