package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"flightd/catalog"
	"flightd/cmd/flightd/internal/config"
	"flightd/cmd/flightd/internal/output"
	"flightd/internal/engine"
	"flightd/internal/ingest"
	"flightd/internal/memory"
	"flightd/internal/sql/typename"
	"flightd/internal/vector"
	"flightd/internal/vector/arrowconv"
)

const (
	// previewRows is how many rows --dry-run shows.
	previewRows = 10
	// A load keeps large buffers without pointers, so to collect often costs
	// little, and a long load then takes no more memory than a short one.
	ingestGCPercent = 25
)

func ingestCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "ingest --lake LAKE TABLE SOURCE...",
		Short: "Load files, standard input or a Kafka topic into a table",
		Long: "Load records into a Delta table, which is created if need be. SOURCE is files, - for standard input, or kafka://HOST:PORT/TOPIC. " +
			"A transform is a query over the table __input__. Files are loaded whole or not at all, and each record of a topic exactly once.",
		Example: `  flightd ingest --lake ./lake events day1.jsonl.gz day2.jsonl.gz
  flightd ingest --lake ./lake sales kafka://localhost:9092/orders \
    --transform "select id, item.sku from __input__, unnest(items) as u(item) where item.qty > 0"`,
		Args: cobra.MinimumNArgs(2),
	}
	given := addIngestFlags(command)
	return withLake(command, func(ctx context.Context, command *cobra.Command, args []string, settings *config.Config) error {
		job, err := given.config(command, args[0], args[1:])
		if err != nil {
			return err
		}
		job.Threads, settings.Writable = cmp.Or(settings.Threads, runtime.GOMAXPROCS(0)), true
		if os.Getenv("GOGC") == "" {
			debug.SetGCPercent(ingestGCPercent)
		}
		lake, err := engine.Open(ctx, settings.EngineConfig())
		if err != nil {
			return err
		}
		defer lake.Close()
		report := ingestReport{to: command.ErrOrStderr(), onTerminal: isTerminal(command.ErrOrStderr())}
		if job.Format.Notice = report.notice; job.CommitInterval > 0 && !report.onTerminal {
			job.OnCommit = report.committed
		}
		load, err := ingest.Open(ctx, lake, job)
		if err != nil {
			return err
		}
		defer load.Close()
		if given.dryRun {
			return printPreview(ctx, command.OutOrStdout(), load, lake.NewAccount())
		}
		began := time.Now()
		if err := report.watch(ctx, load, job.OnCommit == nil); err != nil {
			return err
		}
		return printCounts(command.OutOrStdout(), load.Counts(), time.Since(began), given.json)
	}, config.QueryFlags)
}

// ingestReport writes to standard error while a load runs.
type ingestReport struct {
	to         io.Writer
	onTerminal bool
}

func (r ingestReport) notice(format string, args ...any) {
	if r.onTerminal {
		fmt.Fprint(r.to, "\r\x1b[K") // over the progress
	}
	fmt.Fprintln(r.to, "flightd:", output.Printable(fmt.Sprintf(format, args...)))
}

func (r ingestReport) committed(c catalog.Committed) {
	fmt.Fprintf(r.to, "%s committed version %d: %s, %s\n", time.Now().UTC().Format(time.RFC3339), c.Version,
		output.CountRows(c.Rows), output.Bytes(c.Bytes))
}

// watch runs the load.
func (r ingestReport) watch(ctx context.Context, load *ingest.Load, showsProgress bool) error {
	running, finish := context.WithCancel(context.Background())
	status := output.StartStatus(r.to, r.onTerminal, func() string {
		if !showsProgress || running.Err() != nil && !r.onTerminal {
			return ""
		}
		counts := load.Counts()
		text := output.Count(counts.Records, "record") + ", " + output.CountRows(counts.Rows) + ", " + humanize.Comma(counts.Rejected) + " rejected"
		if fraction, ok := load.Fraction(); ok {
			text = fmt.Sprintf("%.0f%%, %s", 100*min(fraction, 1), text)
		}
		return text
	})
	defer status.Stop()
	defer finish()
	return load.Run(ctx)
}

func printCounts(to io.Writer, counts ingest.Counts, took time.Duration, asJSON bool) error {
	if asJSON {
		fields := map[string]int64{"records_read": counts.Records, "rows_written": counts.Rows, "records_rejected": counts.Rejected}
		if !counts.Across {
			fields["records_without_rows"] = counts.Barren
		}
		return json.NewEncoder(to).Encode(fields)
	}
	barren := ""
	if !counts.Across {
		barren = output.Count(counts.Barren, "record") + " gave no row, "
	}
	_, err := fmt.Fprintf(to, "%s read, %s written, %s%s rejected, in %.1f s.\n",
		output.Count(counts.Records, "record"), output.CountRows(counts.Rows), barren, output.Count(counts.Rejected, "record"), took.Seconds())
	return err
}

func printPreview(ctx context.Context, to io.Writer, load *ingest.Load, account *memory.Account) error {
	defer account.Close()
	preview, err := load.Preview(ctx, previewRows)
	if err != nil {
		return err
	} else if preview.Input == nil {
		_, err := fmt.Fprintln(to, "The source has no records.")
		return err
	}
	fmt.Fprintf(to, "Schema of the records:\n%s\nSchema of the rows:\n%s\nFirst rows:\n", listFields(preview.Input), listFields(preview.Output))
	packer := arrowconv.NewPacker(preview.Output, account)
	defer packer.Close()
	_, err = output.Table.Write(to, arrowconv.Schema(preview.Output), func(write func(arrow.RecordBatch) error) error {
		if err := packer.Append(preview.Rows); err != nil {
			return err
		}
		rows := packer.Flush()
		defer rows.Release()
		return write(rows)
	})
	return err
}

// listFields spells fields as --schema takes them.
func listFields(fields []vector.Field) (text string) {
	for i := range fields {
		text += "  " + output.Printable(typename.FormatFields(fields[i:i+1], "")) + ",\n"
	}
	return text[:len(text)-len(",\n")] + "\n"
}
