package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"flightd/cmd/flightd/internal/client"
	"flightd/cmd/flightd/internal/config"
)

// withConnection gives a command the flags that name a lake or a server, and
// runs work on a connection to it.
func withConnection(command *cobra.Command, work func(command *cobra.Command, args []string, conn client.Conn) error, more ...config.FlagGroup) *cobra.Command {
	loader := config.AddFlags(command.Flags(), append([]config.FlagGroup{config.LakeFlags, config.ClientFlags, config.QueryFlags}, more...)...)
	command.MarkFlagsMutuallyExclusive("lake", "server")
	command.RunE = func(command *cobra.Command, args []string) error {
		settings, err := loader.Load()
		if err != nil {
			return err
		}
		if command.Flags().Changed("lake") {
			settings.Client.URI = ""
		}
		tuneRuntime(int64(settings.MemoryLimit))
		return profiled(settings.CPUProfile, func() error {
			conn, err := connect(command.Context(), settings, isTerminal(command.InOrStdin()))
			if err != nil {
				return err
			}
			defer conn.Close()
			return work(command, args, conn)
		})
	}
	return command
}

// withLake gives a command the flags that name a lake, and runs work in this
// process until a signal ends its context.
func withLake(command *cobra.Command, work func(ctx context.Context, command *cobra.Command, args []string, settings *config.Config) error, more ...config.FlagGroup) *cobra.Command {
	loader := config.AddFlags(command.Flags(), append([]config.FlagGroup{config.LakeFlags}, more...)...)
	command.RunE = func(command *cobra.Command, args []string) error {
		settings, err := loader.Load()
		if err != nil {
			return err
		}
		if !settings.HasLake() {
			return errors.New("name the lake, with --lake LAKE")
		}
		tuneRuntime(int64(settings.MemoryLimit))
		ctx, stop := untilSignal(command.Context())
		defer stop()
		return profiled(settings.CPUProfile, func() error { return work(ctx, command, args, settings) })
	}
	return command
}

func connect(ctx context.Context, settings *config.Config, canAsk bool) (client.Conn, error) {
	remote := settings.Client
	if remote.URI == "" {
		if !settings.HasLake() {
			return nil, errors.New("name what to query, with --lake LAKE or --server URI")
		}
		return client.Open(ctx, settings.EngineConfig())
	}
	if remote.User != "" && remote.Password == "" && remote.Token == "" {
		if !canAsk {
			return nil, errors.New("--user needs a password: set FLIGHTD_PASSWORD, or run on a terminal")
		}
		var err error
		if remote.Password, err = askPassword("Password: "); err != nil {
			return nil, err
		}
	}
	return client.Dial(ctx, remote, settings.Settings.Text())
}
