package telemetry

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"google.golang.org/grpc/codes"

	"flightd/internal/engine"
	"flightd/internal/scan"
)

// Load is what a server holds at one time.
type Load struct {
	engine.Load
	Connections, PreparedStatements int
}

// Metrics serves a server's figures to Prometheus. No label holds anything
// that a client wrote, so they need no login and their number is fixed.
type Metrics struct {
	http.Handler
	RefusedLogins prometheus.Counter

	queries          *prometheus.CounterVec
	duration, queued prometheus.Histogram
	rows, read       prometheus.Counter
	skipped          [scan.Reasons]prometheus.Counter
}

// seconds reach from a lookup to a batch job.
var seconds = []float64{.001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60, 300, 1800}

// NewMetrics returns metrics that start at zero, and ask for the load at each scrape.
func NewMetrics(version string, load func() Load) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(prometheus.WrapRegistererWithPrefix("flightd_", registry))
	counter := func(name, help string) prometheus.Counter {
		return add.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	histogram := func(name, help string) prometheus.Histogram {
		return add.NewHistogram(prometheus.HistogramOpts{Name: name, Help: help, Buckets: seconds})
	}
	m := &Metrics{
		Handler:       promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 8}),
		RefusedLogins: counter("refused_logins_total", "Calls whose credentials were refused."),
		queries:       add.NewCounterVec(prometheus.CounterOpts{Name: "queries_total", Help: "Queries that ended, by gRPC code."}, []string{"code"}),
		duration:      histogram("query_duration_seconds", "Time from the start of a query to its last row."),
		queued:        histogram("query_queue_seconds", "Time that a query waited for its turn."),
		rows:          counter("result_rows_total", "Rows in the results of queries."),
		read:          counter("read_bytes_total", "Stored bytes that queries read."),
	}
	m.queries.WithLabelValues(codes.OK.String())
	skipped := add.NewCounterVec(prometheus.CounterOpts{Name: "skipped_bytes_total", Help: "Stored bytes that queries did not read, by reason."}, []string{"reason"})
	for reason := range scan.Reasons {
		m.skipped[reason] = skipped.WithLabelValues(reason.String())
	}
	add.NewGauge(prometheus.GaugeOpts{Name: "build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": version}}).Set(1)
	add.NewCounterFunc(prometheus.CounterOpts{Name: "spilled_bytes_total", Help: "Bytes written to spill files."}, func() float64 { return float64(load().SpillWritten) })
	for _, gauge := range gauges {
		add.NewGaugeFunc(prometheus.GaugeOpts{Name: gauge.name, Help: gauge.help}, func() float64 { return float64(gauge.of(load())) })
	}
	return m
}

var gauges = []struct {
	name, help string
	of         func(Load) int64
}{
	{"queries_running", "Queries that have been admitted.", func(l Load) int64 { return int64(l.Running) }},
	{"queries_queued", "Queries that wait for their turn.", func(l Load) int64 { return int64(l.Queued) }},
	{"queries_paused", "Queries whose clients have stopped reading.", func(l Load) int64 { return int64(l.Paused) }},
	{"memory_used_bytes", "Memory charged to queries and caches.", func(l Load) int64 { return l.MemoryUsed }},
	{"memory_limit_bytes", "The memory limit.", func(l Load) int64 { return l.MemoryLimit }},
	{"spill_used_bytes", "Size of the spill files of running queries.", func(l Load) int64 { return l.SpillUsed }},
	{"connections", "Open gRPC connections.", func(l Load) int64 { return int64(l.Connections) }},
	{"prepared_statements", "Open prepared statements.", func(l Load) int64 { return int64(l.PreparedStatements) }},
}

// Count adds a query that has ended.
func (m *Metrics) Count(o *Outcome) {
	m.queries.WithLabelValues(o.Code.String()).Inc()
	m.duration.Observe(o.Elapsed.Seconds())
	m.queued.Observe(o.Queued.Seconds())
	m.rows.Add(float64(o.Rows))
	m.read.Add(float64(o.BytesRead))
	for reason, bytes := range o.SkippedBy {
		m.skipped[reason].Add(float64(max(bytes, 0)))
	}
}
