package main

import (
	"context"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/spf13/cobra"

	"flightd/cmd/flightd/internal/client"
	"flightd/cmd/flightd/internal/config"
	"flightd/cmd/flightd/internal/output"
)

func queryCommand() *cobra.Command {
	var from source
	var formatName, path string
	command := &cobra.Command{
		Use:   "query (--lake LAKE | --server URI) (SQL | --file FILE | --plan FILE)",
		Short: "Run SQL or a Substrait plan",
		Long:  "Run SQL or a Substrait plan, and stream the result. SQL may hold several statements, and may come from standard input.",
		Example: `  flightd query --lake ./lake "select tags['host'], count(*) from metrics group by 1"
  flightd query --server grpc://127.0.0.1:32010 --file report.sql --output report.parquet`,
	}
	from.addFlags(command)
	command.Flags().StringVar(&formatName, "format", "", "`FORMAT` of the result: table, csv, json, arrow or parquet (default: by the ending of --output, else table)")
	command.Flags().StringVarP(&path, "output", "o", "", "write the result to `FILE`, which appears only once it is whole")
	return withConnection(command, func(command *cobra.Command, args []string, conn client.Conn) error {
		format, err := output.Choose(formatName, path)
		if err != nil {
			return err
		}
		statements, err := from.read(command.InOrStdin(), args)
		if err != nil {
			return err
		}
		ctx, stop := untilSignal(command.Context())
		defer stop()
		run := queryRun{conn: conn, format: format}
		if isTerminal(command.ErrOrStderr()) && (path != "" || !isTerminal(command.OutOrStdout())) {
			run.progress = output.StartProgress(command.ErrOrStderr())
			defer run.progress.Stop()
		}
		if path == "" {
			if format.Binary && isTerminal(command.OutOrStdout()) {
				return fmt.Errorf("%s is a binary format: redirect it, or use --output FILE", format.Name)
			}
			return run.all(ctx, statements, command.OutOrStdout())
		}
		return output.ToFile(path, func(file io.Writer) error { return run.all(ctx, statements, file) })
	}, config.WriteFlags)
}

// queryRun runs statements in order, and writes the result of each that has one.
type queryRun struct {
	conn     client.Conn
	format   output.Format
	progress *output.Progress // nil unless on a terminal
}

func (r queryRun) all(ctx context.Context, statements []statement, to io.Writer) error {
	written := false
	for _, statement := range statements {
		result, err := r.conn.Query(ctx, statement.Statement)
		switch {
		case err != nil:
			return statement.start.Locate(err)
		case result.Schema.NumFields() == 0:
			continue
		case written && r.format.Binary:
			return fmt.Errorf("the %s format holds one result, and the SQL has more than one query", r.format.Name)
		}
		written = true
		if err := r.one(ctx, result, to); err != nil {
			return statement.start.Locate(err)
		}
	}
	return nil
}

func (r queryRun) one(ctx context.Context, result *client.Result, to io.Writer) error {
	_, err := r.format.Write(r.progress.Watch(to), result.Schema, func(write func(arrow.RecordBatch) error) error {
		return result.Each(ctx, func(record arrow.RecordBatch) error {
			r.progress.AddRows(record.NumRows())
			return write(record)
		})
	})
	return err
}
