package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"flightd/cmd/flightd/internal/client"
	"flightd/cmd/flightd/internal/config"
	"flightd/internal/engine"
)

func explainCommand() *cobra.Command {
	var from source
	var explain engine.Explain
	command := &cobra.Command{
		Use:     "explain (--lake LAKE | --server URI) (SQL | --file FILE | --plan FILE)",
		Short:   "Show a query's plan after the rules have rewritten it",
		Example: `  flightd explain --lake ./lake --analyze "select tags['host'] from metrics"`,
	}
	from.addFlags(command)
	command.Flags().BoolVar(&explain.Analyze, "analyze", false, "run the query, and show each operator's rows and time, and the bytes read and skipped")
	command.Flags().StringVar(&explain.Format, "format", "text", "`FORMAT` of the plan: text, json or substrait")
	return withConnection(command, func(command *cobra.Command, args []string, conn client.Conn) error {
		if !slices.Contains([]string{"text", "json", "substrait"}, explain.Format) {
			return fmt.Errorf("unknown --format %q: use text, json or substrait", explain.Format)
		}
		statements, err := from.read(command.InOrStdin(), args)
		if err != nil {
			return err
		}
		if len(statements) > 1 {
			return errors.New("explain takes one statement; give settings with --set")
		}
		ctx, stop := untilSignal(command.Context())
		defer stop()
		plan, err := client.Explain(ctx, conn, statements[0].Statement, explain)
		if err != nil {
			return statements[0].start.Locate(err)
		}
		_, err = fmt.Fprintln(command.OutOrStdout(), strings.TrimRight(plan, "\n"))
		return err
	}, config.WriteFlags)
}
