package main

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"flightd/catalog"
	"flightd/cmd/flightd/internal/config"
	"flightd/cmd/flightd/internal/output"
	"flightd/internal/fault"
	"flightd/internal/memory"
	"flightd/internal/shred"
)

func shredCommand() *cobra.Command {
	request := shred.Request{Progress: &shred.Progress{}}
	command := &cobra.Command{
		Use:   "shred --lake LAKE SOURCE TARGET --column COLUMN",
		Short: "Copy a table, with a map's keys stored as columns",
		Long: "Copy the table SOURCE to a new table TARGET, in which each frequent key of a map is stored as a column of its own. " +
			"Queries stay the same. TARGET appears whole or not at all, and SOURCE is never changed.",
		Example: `  flightd shred --lake ./lake metrics metrics_fast --column tags
  flightd shred --lake ./lake metrics metrics_fast --update`,
		Args: cobra.ExactArgs(2),
	}
	flags := command.Flags()
	flags.StringArrayVar(&request.Columns, "column", nil, "the `COLUMN` to shred: a map, a list of keys and values, or JSON objects as text (repeatable)")
	flags.StringArrayVar(&request.Keys, "key", nil, "give `KEY` a slot of its own, however rare it is (repeatable)")
	flags.IntVar(&request.MaxColumns, "max-columns", 0, fmt.Sprintf("use at most `N` slots (default %d)", shred.DefaultMaxColumns))
	flags.StringVar(&request.Format, "format", "", "`FORMAT` of TARGET: parquet or paimon (default: parquet on disk, paimon in object storage)")
	flags.StringVar(&request.Codec, "codec", "", "`CODEC` of the pages: zstd, snappy, gzip, lz4 or none (default zstd)")
	flags.BoolVar(&request.Update, "update", false, "add the files that are new in SOURCE since the last run, with that run's options")
	flags.BoolVar(&request.KeepRemoved, "keep-removed", false, "with --update, go on although files have left SOURCE, and keep their rows")
	return withLake(command, func(ctx context.Context, command *cobra.Command, args []string, settings *config.Config) error {
		if flags.Changed("max-columns") && request.MaxColumns == 0 {
			return fault.Invalidf("--max-columns must be from 1 to %d", shred.MostColumns)
		}
		pool := memory.NewPool(int64(settings.MemoryLimit))
		lake, err := catalog.Open(ctx, settings.LakeConfig(), pool)
		if err != nil {
			return err
		}
		defer lake.Close()
		request.Source, request.Target, request.Threads = args[0], args[1], settings.Threads
		began := time.Now()
		status := output.StartStatus(command.ErrOrStderr(), isTerminal(command.ErrOrStderr()), func() string { return shredStatus(request.Progress) })
		result, err := shred.Run(ctx, lake, pool, request)
		if status.Stop(); err != nil {
			return err
		}
		return printShredded(command.OutOrStdout(), result, time.Since(began))
	})
}

func shredStatus(p *shred.Progress) string {
	rows, total := p.Rows.Load(), p.TotalRows.Load()
	if total == 0 {
		return ""
	}
	return fmt.Sprintf("%d%%, %s of %s, %s written", 100*rows/total, humanize.Comma(rows), output.CountRows(total), output.Bytes(p.Bytes.Load()))
}

func printShredded(to io.Writer, r *shred.Result, took time.Duration) error {
	source, target := output.Printable(r.Source.String()), output.Printable(r.Target.String())
	if r.Before.Files == 0 && r.FilesBefore > 0 {
		_, err := fmt.Fprintf(to, "%s is up to date: %s has no new files.\n", target, source)
		return err
	}
	fmt.Fprintf(to, "Shredded %s from %s into %s in %.1f s.\n", output.CountRows(r.Rows), source, target, took.Seconds())
	for _, c := range r.Columns {
		fmt.Fprintf(to, "%s: %s; %s alone in a slot, %s sharing one, %s in the overflow; from %s to %s.\n", output.Printable(c.Name),
			output.Count(int64(c.Slots), "slot"), output.Count(int64(c.Alone), "key"), humanize.Comma(int64(c.Sharing)),
			humanize.Comma(int64(c.Overflowing)), output.Bytes(c.Before), output.Bytes(c.After))
	}
	_, err := fmt.Fprintf(to, "Size before: %s in %s. Size after: %s in %s.\n",
		output.Bytes(r.Before.Bytes), output.Count(int64(r.Before.Files), "file"), output.Bytes(r.After.Bytes), output.Count(int64(r.After.Files), "file"))
	return err
}
