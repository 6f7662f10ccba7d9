package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"flightd/catalog"
	"flightd/cmd/flightd/internal/config"
	"flightd/cmd/flightd/internal/output"
	"flightd/internal/engine"
)

func compactCommand() *cobra.Command {
	var options catalog.CompactOptions
	fileSize := config.Size(catalog.DefaultFileBytes)
	command := &cobra.Command{
		Use:   "compact --lake LAKE TABLE...",
		Short: "Merge a Delta table's small files, and remove those that it no longer needs",
		Long: `Merge the files of each partition that have under half of --file-size, and remove
the files that left the table longer ago than --retention. Queries and writers
may run meanwhile.`,
		Args: cobra.MinimumNArgs(1),
	}
	command.Flags().Var(&fileSize, "file-size", "`SIZE` to merge files up to")
	command.Flags().DurationVar(&options.Retention, "retention", 7*24*time.Hour, "how long a file is kept for running queries and time travel")
	command.Flags().Var(&options.Codec, "codec", "compression: zstd, snappy, gzip, lz4 or none")
	return withLake(command, func(ctx context.Context, command *cobra.Command, args []string, settings *config.Config) error {
		if options.Retention < 0 {
			return errors.New("--retention cannot be negative")
		}
		settings.Writable = true
		options.FileBytes, options.Threads = int64(fileSize), cmp.Or(settings.Threads, runtime.GOMAXPROCS(0))
		opened, err := engine.Open(ctx, settings.EngineConfig())
		if err != nil {
			return err
		}
		defer opened.Close()
		var failures []error
		for _, table := range args {
			failures = append(failures, compact(ctx, opened.Lake(), table, options, command.OutOrStdout()))
		}
		return errors.Join(failures...)
	})
}

func compact(ctx context.Context, lake *catalog.Lake, table string, options catalog.CompactOptions, report io.Writer) error {
	name, err := lake.FindTable(ctx, table)
	if err != nil {
		return err
	}
	done, err := lake.Compact(ctx, name, options)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(report, "%s: merged %d files into %d, and removed %d unused files (%s)\n",
		name, done.Merged, done.Written, done.Removed.Files, output.Bytes(done.Removed.Bytes))
	return err
}
