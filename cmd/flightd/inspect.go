package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"flightd/cmd/flightd/internal/client"
	"flightd/cmd/flightd/internal/output"
	"flightd/internal/inspect"
	"flightd/internal/vector"
	"flightd/internal/vector/arrowconv"
)

func inspectCommand() *cobra.Command {
	var options inspect.Options
	var format string
	command := &cobra.Command{
		Use:   "inspect (--lake LAKE | --server URI) TABLE",
		Short: "Show a table's files, sizes and map keys",
		Long:  "Show a table's files, the sizes of its columns and the most frequent keys of each map, and say whether shredding would pay.",
		Example: `  flightd inspect --lake ./lake metrics
  flightd inspect --server grpc://127.0.0.1:32010 metrics --keys 0 --format json`,
		Args: cobra.ExactArgs(1),
	}
	command.Flags().IntVar(&options.Keys, "keys", 20, "list the `N` most frequent keys of each map; 0 lists all")
	command.Flags().IntVar(&options.Files, "files", 10, "list the first `N` files; 0 lists all")
	command.Flags().Int64Var(&options.Rows, "rows", 0, "count keys in only the first `N` rows (default: in all)")
	command.Flags().StringVar(&format, "format", "text", "`FORMAT` of the report: text or json")
	return withConnection(command, func(command *cobra.Command, args []string, conn client.Conn) error {
		switch {
		case format != "text" && format != "json":
			return fmt.Errorf("unknown format %q: use text or json", format)
		case options.Keys < 0 || options.Files < 0 || options.Rows < 0:
			return errors.New("--keys, --files and --rows must not be negative")
		}
		ctx, stop := untilSignal(command.Context())
		defer stop()
		report, err := inspect.Table(ctx, queryOn(conn), args[0], options)
		switch {
		case err != nil:
			return err
		case format == "json":
			return json.NewEncoder(command.OutOrStdout()).Encode(report)
		}
		_, err = io.WriteString(command.OutOrStdout(), spellReport(report))
		return err
	})
}

func queryOn(conn client.Conn) inspect.Query {
	return func(ctx context.Context, sql string) (fields []vector.Field, rows [][]vector.Value, err error) {
		result, err := conn.Query(ctx, client.Statement{SQL: sql})
		if err != nil {
			return nil, nil, err
		}
		if fields, err = arrowconv.FieldsOf(result.Schema); err != nil {
			return nil, nil, err
		}
		err = result.Each(ctx, func(record arrow.RecordBatch) error {
			return arrowconv.EachRow(record, func(row []vector.Value) error {
				rows = append(rows, slices.Clone(row))
				return nil
			})
		})
		return fields, rows, err
	}
}

func spellReport(r *inspect.Report) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s", output.Printable(r.Schema+"."+r.Table), output.CountRows(r.Rows))
	if r.IsView {
		text.WriteString(", a view\n")
	} else {
		fmt.Fprintf(&text, ", %s in %s\n", output.Bytes(r.Bytes), output.Count(r.FileCount, "file"))
		spellFiles(&text, r)
	}
	columns := [][]string{{"column", "type", "size", "share", "uncompressed"}}
	for _, c := range r.Columns {
		columns = append(columns, []string{c.Name, c.Type, output.Bytes(c.Bytes), percent(c.Bytes, r.Bytes), output.Bytes(c.UncompressedBytes)})
	}
	for i := 0; r.IsView && i < len(columns); i++ {
		columns[i] = columns[i][:2]
	}
	text.WriteString("\n" + output.Align(columns, 2))
	for _, m := range r.Maps {
		spellMap(&text, m)
	}
	return text.String()
}

func spellFiles(text *strings.Builder, r *inspect.Report) {
	files := [][]string{{"file", "size", "rows", "row groups"}}
	for _, file := range r.Files {
		files = append(files, []string{file.Path, output.Bytes(file.Bytes), humanize.Comma(file.Rows), humanize.Comma(file.RowGroups)})
	}
	text.WriteString("\n" + output.Align(files, 1))
	spellRest(text, r.FileCount-int64(len(r.Files)), "--files")
}

func spellMap(text *strings.Builder, m inspect.Map) {
	fmt.Fprintf(text, "\n%s: %s, %.1f entries a row\n", output.Printable(strings.Join(m.Path, ".")),
		output.Count(m.DistinctKeys, "key"), float64(m.Entries)/float64(max(m.Rows, 1)))
	keys := [][]string{{"key", "count", "of rows"}}
	for _, key := range m.Keys {
		keys = append(keys, []string{key.Key, humanize.Comma(key.Count), percent(key.Count, m.Rows)})
	}
	text.WriteString("\n" + output.Align(keys, 1))
	spellRest(text, m.DistinctKeys-int64(len(m.Keys)), "--keys")
	text.WriteString("\n" + output.Printable(m.Verdict) + "\n")
}

func spellRest(text *strings.Builder, rest int64, flag string) {
	if rest > 0 {
		fmt.Fprintf(text, "and %s more (%s 0 lists all)\n", humanize.Comma(rest), flag)
	}
}

func percent(part, whole int64) string {
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(max(whole, 1)))
}
