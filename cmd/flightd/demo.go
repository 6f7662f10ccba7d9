package main

import (
	"github.com/spf13/cobra"

	"flightd/cmd/flightd/internal/config"
	"flightd/cmd/flightd/internal/demo"
)

func demoCommand() *cobra.Command {
	var options demo.Options
	command := &cobra.Command{
		Use:   "demo",
		Short: "Show what the rules do, on a sample lake",
		Long: `Write a sample lake into a temporary folder and serve it. Then, through a Flight
SQL client, run a map query in SQL and a semi join in Substrait, with each
rule on and off. The folder is removed at the end.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			options.MemoryLimit = int64(config.DefaultMemoryLimit())
			tuneRuntime(options.MemoryLimit)
			ctx, stop := untilSignal(command.Context())
			defer stop()
			return demo.Run(ctx, options, command.OutOrStdout())
		},
	}
	command.Flags().BoolVar(&options.Serve, "serve", false, "keep serving until Ctrl-C, with a console in the browser, and print how to connect")
	command.Flags().IntVar(&options.Port, "port", 0, "`PORT` to listen on, on loopback (default: a free one)")
	command.Flags().IntVar(&options.HTTPPort, "http-port", 0, "`PORT` of the console, on loopback (default: a free one)")
	return command
}
