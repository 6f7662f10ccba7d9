// Flightd serves a lake of Parquet files over Arrow Flight SQL, and queries
// one from the terminal. Results go to standard output, and all else to
// standard error.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	_ "time/tzdata" // time zones work on a host that has none

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/spf13/cobra"

	"flightd/cmd/flightd/internal/client"
	"flightd/server"
)

// interruptedStatus is what shells report for a process that SIGINT ended.
const interruptedStatus = 130

func main() {
	if err := rootCommand().Execute(); client.IsCancelled(err) {
		fmt.Fprintln(os.Stderr, "flightd: cancelled")
		os.Exit(interruptedStatus)
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "flightd:", err)
		os.Exit(1)
	}
}

// commands are listed in this order.
var commands = []func() *cobra.Command{
	serveCommand, queryCommand, explainCommand, shellCommand, inspectCommand, shredCommand,
	ingestCommand, compactCommand, demoCommand, hashPasswordCommand, versionCommand,
}

func rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:           "flightd",
		Short:         "An Arrow Flight SQL server over Parquet lakes",
		Version:       server.Version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, command.CommandPath())
	})
	for _, command := range commands {
		root.AddCommand(withCompletion(withUsage(command())))
	}
	return root
}

// withUsage shows how to call a command when its arguments are wrong.
func withUsage(command *cobra.Command) *cobra.Command {
	check := command.Args
	command.Args = func(command *cobra.Command, args []string) error {
		if err := check(command, args); err != nil {
			return fmt.Errorf("%w\nusage: flightd %s", err, command.Use)
		}
		return nil
	}
	return command
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			_, err := fmt.Fprintf(command.OutOrStdout(), "flightd %s (%s %s/%s, arrow-go %s)\n",
				server.Version, runtime.Version(), runtime.GOOS, runtime.GOARCH, arrow.PkgVersion)
			return err
		},
	}
}

// untilSignal returns a context that SIGINT or SIGTERM ends. A second signal
// ends the process.
func untilSignal(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(parent, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
