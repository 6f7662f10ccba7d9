package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/htmlindex"

	"flightd/cmd/flightd/internal/client"
	"flightd/cmd/flightd/internal/config"
	"flightd/internal/ingest"
	"flightd/internal/ingest/files"
	"flightd/internal/ingest/format"
	"flightd/internal/ingest/kafka"
	"flightd/internal/ingest/record"
	"flightd/internal/ingest/spelling"
	"flightd/internal/ingest/transform"
	"flightd/internal/sql"
	"flightd/internal/sql/typename"
)

// When a stream commits, unless the user says.
const (
	defaultCommitBytes    = 128 << 20
	defaultCommitInterval = 5 * time.Second
)

// ingestFlags are the flags of ingest, as they were given.
type ingestFlags struct {
	job   ingest.Config
	topic kafka.Config

	format, transform, plan, schema string
	dryRun, json                    bool
	commitSize                      config.Size

	encoding, separator, dateOrder, decimalMark string
	noHeader                                    bool

	start                         string
	tls                           bool
	authorities, certificate, key string
}

func addIngestFlags(command *cobra.Command) *ingestFlags {
	f, flags := &ingestFlags{}, command.Flags()
	flags.StringVar(&f.format, "format", "", "`FORMAT` of the records: jsonl, csv, parquet or arrow (default: by each file's contents and ending; jsonl in Kafka)")
	flags.StringVar(&f.transform, "transform", "", "`SQL` that reads the table __input__, or @FILE")
	flags.StringVar(&f.plan, "plan", "", "a binary or JSON Substrait plan in `FILE`, as the transform")
	flags.StringVar(&f.schema, "schema", "", "`FIELDS` of the records, such as \"id BIGINT, tags MAP(VARCHAR, VARCHAR)\", or @FILE (default: the table's, else the data's)")
	flags.BoolVar(&f.job.AddColumns, "add-columns", false, "add a column for a new field, which is otherwise an error")
	flags.StringSliceVar(&f.job.PartitionBy, "partition-by", nil, "partition a new table by these `COLUMNS`")
	flags.StringVar(&f.job.Codec, "codec", "", "`CODEC` of the pages: zstd, snappy, gzip, lz4 or none (default zstd)")
	flags.StringVar(&f.job.Rejects, "rejects", "", "add bad records to `FILE`, with the reason, and go on")
	flags.BoolVar(&f.dryRun, "dry-run", false, "show the schema and the first rows, and write nothing")
	flags.BoolVar(&f.json, "json", false, "print the counts as JSON")
	flags.DurationVar(&f.job.CommitInterval, "commit-interval", 0, "commit a stream's record within about this `TIME` (default: 5s for Kafka; standard input commits at its end)")
	flags.Var(&f.commitSize, "commit-size", "commit a stream when its rows take this `SIZE` (default: 128MiB for Kafka)")

	flags.StringVar(&f.encoding, "encoding", "", "`NAME` of the encoding of text without a byte order mark (default utf-8)")
	flags.StringVar(&f.dateOrder, "date-order", "", "`ORDER` of a date such as 03/04/2026: dmy or mdy")
	flags.StringVar(&f.decimalMark, "decimal-mark", "", "`MARK` before a fraction in CSV: point or comma")
	flags.StringVar(&f.separator, "separator", "", "`CHARACTER` between the fields of CSV, or tab (default: found from the file)")
	flags.IntVar(&f.job.Format.HeaderLine, "header-line", 0, "line `N` of CSV is its header (default: the first that is no title)")
	flags.BoolVar(&f.noHeader, "no-header", false, "CSV has no header, and its fields are those of the schema, in order")
	flags.StringVar(&f.job.Format.Null, "null", "", "`TEXT` that stands for NULL in CSV, beside an empty field")

	flags.BoolVar(&f.topic.StopAtEnd, "kafka-stop-at-end", false, "stop after the records that the topic has now")
	flags.StringVar(&f.start, "kafka-start", "earliest", "`WHERE` to start a topic that the table has no offsets of: earliest or latest")
	flags.BoolVar(&f.topic.SkipDeleted, "kafka-skip-deleted", false, "go on although the stored offset has been deleted")
	flags.BoolVar(&f.tls, "kafka-tls", false, "connect to the brokers with TLS")
	flags.StringVar(&f.authorities, "kafka-ca", "", "use TLS, and trust the authorities in this PEM `FILE`")
	flags.StringVar(&f.certificate, "kafka-cert", "", "use TLS, with the client certificate in this PEM `FILE`")
	flags.StringVar(&f.key, "kafka-key", "", "PEM `FILE` of its private key")
	flags.StringVar(&f.topic.SASL, "kafka-sasl", "", "log in by `MECHANISM`: plain, scram-sha-256 or scram-sha-512")
	flags.StringVar(&f.topic.User, "kafka-user", "", "log in as `NAME`, with FLIGHTD_KAFKA_PASSWORD")
	command.MarkFlagsMutuallyExclusive("transform", "plan")
	command.MarkFlagsMutuallyExclusive("header-line", "no-header")
	return f
}

func (f *ingestFlags) config(command *cobra.Command, table string, sources []string) (ingest.Config, error) {
	job := &f.job
	job.Table, job.CommitBytes = table, int64(f.commitSize)
	isKafka := slices.ContainsFunc(sources, func(source string) bool { return strings.HasPrefix(source, kafka.Scheme) })
	if isKafka || job.CommitBytes != 0 || job.CommitInterval != 0 {
		job.CommitBytes, job.CommitInterval = cmp.Or(job.CommitBytes, defaultCommitBytes), cmp.Or(job.CommitInterval, defaultCommitInterval)
	}
	chosen, err := format.Named(f.format)
	if err == nil {
		err = errors.Join(f.readTransform(command), f.readSchema(command), f.readSpelling(), f.checkRejects(sources))
	}
	switch {
	case err != nil:
	case job.CommitBytes < 0 || job.CommitInterval < 0:
		err = errors.New("--commit-size and --commit-interval cannot be negative")
	case isKafka:
		err = f.fromKafka(sources, chosen)
	default:
		err = f.fromFiles(sources, chosen, command.InOrStdin())
	}
	return *job, err
}

// textOrFile returns a flag's value, or for @FILE that file's text.
func textOrFile(command *cobra.Command, flag, value string) (string, error) {
	if path, isFile := strings.CutPrefix(value, "@"); isFile {
		text, err := readFile(path, strings.NewReader(""))
		if value = string(text); err != nil {
			return "", fmt.Errorf("--%s: %w", flag, err)
		}
	}
	if command.Flags().Changed(flag) && strings.TrimSpace(value) == "" {
		return "", fmt.Errorf("--%s is empty", flag)
	}
	return value, nil
}

func (f *ingestFlags) readTransform(command *cobra.Command) (err error) {
	var text transform.Text
	if f.plan != "" {
		plan, err := textOrFile(command, "plan", "@"+f.plan)
		f.job.Transform.Plan = []byte(plan)
		return err
	}
	if text.SQL, err = textOrFile(command, "transform", f.transform); text.IsGiven() {
		if _, err := sql.Parse(text.SQL); err != nil {
			return fmt.Errorf("the transform: %w", err)
		}
	}
	f.job.Transform = text
	return err
}

func (f *ingestFlags) readSchema(command *cobra.Command) error {
	text, err := textOrFile(command, "schema", f.schema)
	if text == "" {
		return err
	}
	if f.job.Schema, err = typename.ParseFields(text); err != nil {
		return fmt.Errorf("--schema: %w", err)
	}
	return nil
}

// choice looks a flag's value up. The empty one is the zero value.
func choice[T any](flag, value, allowed string, choices map[string]T) (T, error) {
	chosen, ok := choices[strings.ToLower(value)]
	if !ok && value != "" {
		return chosen, fmt.Errorf("--%s must be %s, not %q", flag, allowed, value)
	}
	return chosen, nil
}

func (f *ingestFlags) readSpelling() error {
	options := &f.job.Format
	var orderErr, markErr error
	options.Habits.Order, orderErr = choice("date-order", f.dateOrder, "dmy or mdy",
		map[string]spelling.DateOrder{"dmy": spelling.DayFirst, "mdy": spelling.MonthFirst})
	options.Habits.Mark, markErr = choice("decimal-mark", f.decimalMark, "point or comma",
		map[string]spelling.DecimalMark{"point": spelling.Point, ".": spelling.Point, "comma": spelling.Comma, ",": spelling.Comma})
	switch separator := f.separator; {
	case separator == "tab" || separator == `\t`:
		options.Separator = '\t'
	case len(separator) == 1 && !strings.ContainsAny(separator, "\"\r\n"):
		options.Separator = separator[0]
	case separator != "":
		return fmt.Errorf("--separator must be tab or one ASCII character, and no quote, not %q", separator)
	}
	if options.HeaderLine < 0 {
		return errors.New("--header-line counts from 1")
	} else if f.noHeader {
		options.HeaderLine = record.NoHeader
	}
	return errors.Join(orderErr, markErr)
}

func (f *ingestFlags) checkRejects(sources []string) error {
	rejects, err := os.Stat(f.job.Rejects)
	for i := 0; err == nil && i < len(sources); i++ {
		if source, err := os.Stat(sources[i]); err == nil && os.SameFile(rejects, source) {
			return fmt.Errorf("--rejects names %s, which is a source", sources[i])
		}
	}
	return nil
}

func (f *ingestFlags) fromFiles(paths []string, chosen *format.Format, stdin io.Reader) (err error) {
	from := files.Config{Paths: paths, Stdin: stdin, Format: chosen}
	if f.encoding != "" {
		if from.Encoding, err = htmlindex.Get(f.encoding); err != nil {
			return fmt.Errorf("unknown --encoding %q: use a name such as windows-1252, latin1 or utf-16le", f.encoding)
		}
	}
	f.job.Open = func(options record.Options) (ingest.Source, error) {
		source, err := files.Open(from, options)
		if err == nil && source.IsStream() {
			return source.Stream(), nil
		}
		return source, err
	}
	return nil
}

func (f *ingestFlags) fromKafka(sources []string, chosen *format.Format) (err error) {
	if len(sources) > 1 {
		return errors.New("a Kafka topic must be the only source; start a process for each")
	} else if f.encoding != "" {
		return errors.New("--encoding is for files; text in Kafka must be UTF-8")
	}
	topic := f.topic
	topic.Address, topic.Format, topic.Password = sources[0], chosen, os.Getenv("FLIGHTD_KAFKA_PASSWORD")
	topic.StopAtEnd, topic.Refresh = topic.StopAtEnd || f.dryRun, min(max(f.job.CommitInterval, time.Second), defaultCommitInterval)
	topic.FromLatest, err = choice("kafka-start", f.start, "earliest or latest", map[string]bool{"earliest": false, "latest": true})
	if err == nil && (f.tls || f.authorities+f.certificate+f.key != "") {
		topic.TLS, err = client.TLSConfig(f.authorities, f.certificate, f.key)
	}
	f.job.Open = func(options record.Options) (ingest.Source, error) { return kafka.Open(topic, options) }
	return err
}
