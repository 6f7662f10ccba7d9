package demo

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/dustin/go-humanize"
	"google.golang.org/protobuf/proto"

	"flightd/cmd/flightd/internal/client"
	"flightd/cmd/flightd/internal/output"
	"flightd/internal/engine"
	"flightd/substrait"
)

const mapQuery = `SELECT tags['service.name'] AS service, count(*) AS samples,
       max(stats['latency_ms'].p99) AS worst_p99
FROM metrics GROUP BY service ORDER BY service`

//go:embed semi_join.json
var semiJoinPlan []byte

const semiJoinSummary = `A binary plan for the quantity that each watched customer ordered:
(items JOIN orders) SEMI JOIN watchlist, summed by customer.
Run-time filters would hide the rule by doing its work here, so they are off.`

// timedRuns is how often a statement is timed; the median counts.
const timedRuns = 5

// exhibit is a statement, and the rule that it shows.
type exhibit struct {
	title, summary string
	statement      client.Statement
	rule           string
}

func exhibits() ([]exhibit, error) {
	plan, err := substrait.Decode(semiJoinPlan)
	if err != nil {
		return nil, err
	}
	binary, err := proto.Marshal(plan)
	return []exhibit{
		{"A map query, in SQL", mapQuery, client.Statement{SQL: mapQuery}, "subfield_pruning"},
		{"A semi join, in Substrait", semiJoinSummary, client.Statement{Plan: binary}, "semi_join_pushdown"},
	}, err
}

// trial is how a statement fared with its rule on or off.
type trial struct {
	rows, plan string
	time       time.Duration
	BytesRead  uint64 `json:"bytes_read"`
	PeakMemory uint64 `json:"peak_memory_bytes"`
}

func (e exhibit) show(ctx context.Context, conn client.Conn, out io.Writer) error {
	off, err := e.try(ctx, conn, false)
	if err != nil {
		return err
	}
	on, err := e.try(ctx, conn, true)
	if err != nil {
		return err
	}
	if on.rows != off.rows {
		return fmt.Errorf("%s changed the answer from\n%sto\n%s", e.rule, off.rows, on.rows)
	}
	fmt.Fprintf(out, "\n== %s\n\n%s\n\n%s\n", e.title, indent(e.summary), indent(on.rows))
	fmt.Fprintf(out, "\nThe plan with %s off:\n\n%s\n", e.rule, indent(off.plan))
	fmt.Fprintf(out, "\nThe plan with %s on:\n\n%s\n", e.rule, indent(on.plan))
	const line = "  %-20s %10s %12s %12s\n"
	fmt.Fprintf(out, "\n"+line, e.rule, "time", "bytes read", "peak memory")
	for i, t := range []trial{off, on} {
		milliseconds := fmt.Sprintf("%.1f ms", t.time.Seconds()*1000)
		fmt.Fprintf(out, line, []string{"off", "on"}[i], milliseconds, humanize.IBytes(t.BytesRead), humanize.IBytes(t.PeakMemory))
	}
	return nil
}

func (e exhibit) try(ctx context.Context, conn client.Conn, on bool) (t trial, err error) {
	if _, err := conn.Query(ctx, client.Statement{SQL: fmt.Sprintf("SET %s = %t", e.rule, on)}); err != nil {
		return t, err
	}
	times := make([]time.Duration, timedRuns)
	for i := range times {
		start := time.Now()
		if t.rows, err = e.answer(ctx, conn); err != nil {
			return t, err
		}
		times[i] = time.Since(start)
	}
	slices.Sort(times)
	t.time = times[timedRuns/2]
	if t.plan, err = client.Explain(ctx, conn, e.statement, engine.Explain{Format: "text"}); err != nil {
		return t, err
	}
	measured, err := client.Explain(ctx, conn, e.statement, engine.Explain{Format: "json", Analyze: true})
	if err != nil {
		return t, err
	}
	err = json.Unmarshal([]byte(measured), &t)
	return t, err
}

func (e exhibit) answer(ctx context.Context, conn client.Conn) (string, error) {
	result, err := conn.Query(ctx, e.statement)
	if err != nil {
		return "", err
	}
	var table strings.Builder
	_, err = output.Table.Write(&table, result.Schema, func(write func(arrow.RecordBatch) error) error { return result.Each(ctx, write) })
	return table.String(), err
}

func indent(text string) string {
	return "  " + strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n  ")
}
