package exec

import (
	"time"

	"flightd/internal/exec/pipeline"
	"flightd/internal/plan"
	"flightd/internal/scan"
	"flightd/internal/vector"
)

// Profile records what the operators of one run did. The zero value is ready,
// and it may be read once Run has returned.
type Profile struct {
	meters map[plan.Node]*pipeline.Meter
	scans  map[plan.Node]*scan.Counters
}

// NodeProfile is what one node did.
type NodeProfile struct {
	// Rows counts the node's output. A scan applies the filter and projection
	// on it, so the three report the same rows.
	Rows int64
	// Time is the node's own work, summed over threads, without its waits.
	Time         time.Duration
	SpilledBytes int64
	// Scan is set for a Read that ran.
	Scan *scan.Counters
}

// Of returns what a node did, which is nothing if it never had to run.
func (p *Profile) Of(node plan.Node) NodeProfile {
	meter := p.meter(node)
	return NodeProfile{meter.Rows.Load(), time.Duration(meter.Nanoseconds.Load()), meter.SpilledBytes.Load(), p.scans[node]}
}

func (p *Profile) meter(node plan.Node) *pipeline.Meter { return entry(&p.meters, node) }

func (p *Profile) counters(node plan.Node) *scan.Counters {
	if p == nil {
		return &scan.Counters{}
	}
	return entry(&p.scans, node)
}

func entry[T any](entries *map[plan.Node]*T, node plan.Node) *T {
	if *entries == nil {
		*entries = map[plan.Node]*T{}
	}
	if (*entries)[node] == nil {
		(*entries)[node] = new(T)
	}
	return (*entries)[node]
}

// metered counts a node's rows, and books what follows to their consumer.
type metered struct {
	next               pipeline.Sink
	producer, consumer *pipeline.Meter
}

func (m *metered) Push(lane *pipeline.Lane, batch *vector.Batch) error {
	m.producer.Rows.Add(int64(batch.Len))
	defer lane.Charge(lane.Charge(m.consumer))
	return m.next.Push(lane, batch)
}

func (m *metered) Flush(lane *pipeline.Lane) error {
	defer lane.Charge(lane.Charge(m.consumer))
	return m.next.Flush(lane)
}

// fused books the rows that reach a sink to a node that runs as a part of
// another, and the time from now on too. The caller's run undoes it.
func (e *executor) fused(node plan.Node, sink pipeline.Sink) pipeline.Sink {
	if e.Profile == nil {
		return sink
	}
	meter := e.Profile.meter(node)
	return &metered{sink, meter, e.query.Main().Charge(meter)}
}
