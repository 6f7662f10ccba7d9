// Package explain shows a plan, with what each operator did, as text or as JSON.
package explain

import (
	"time"

	"flightd/internal/exec"
	"flightd/internal/plan"
	"flightd/internal/scan"
)

// Run is what one execution of a plan measured.
type Run struct {
	Profile   exec.Profile
	Rows      int64
	Time      time.Duration
	PeakBytes int64
}

// Explanation is a plan as EXPLAIN shows it. It marshals to the JSON form.
type Explanation struct {
	Plan  *operator `json:"plan"`
	Rules []string  `json:"rules"`
	*totals
}

type totals struct {
	Rows         int64   `json:"rows"`
	Seconds      float64 `json:"seconds"`
	PeakBytes    int64   `json:"peak_memory_bytes"`
	BytesRead    int64   `json:"bytes_read"`
	BytesSkipped int64   `json:"bytes_skipped"`
	Requests     int64   `json:"requests"`
}

type operator struct {
	Operator string `json:"operator"`
	Detail   string `json:"detail"`
	*work
	Inputs []*operator `json:"inputs,omitempty"`
}

type work struct {
	Rows         int64     `json:"rows"`
	Seconds      float64   `json:"seconds"`
	SpilledBytes int64     `json:"spilled_bytes,omitempty"`
	Scan         *scanWork `json:"scan,omitempty"`
}

type scanWork struct {
	BytesRead        int64            `json:"bytes_read"`
	BytesSkipped     int64            `json:"bytes_skipped"`
	SkippedBy        map[string]int64 `json:"bytes_skipped_by"`
	Requests         int64            `json:"requests"`
	Files            int64            `json:"files"`
	FilesSkipped     int64            `json:"files_skipped"`
	RowGroups        int64            `json:"row_groups"`
	RowGroupsSkipped int64            `json:"row_groups_skipped"`
}

// Of explains a plan that the rules have rewritten. run is nil unless it was executed.
func Of(query *plan.Query, rules []string, run *Run) *Explanation {
	return explained(plan.Describe(query), rules, run)
}

func explained(outline *plan.Outline, rules []string, run *Run) *Explanation {
	e := &Explanation{Rules: append([]string{}, rules...)} // in JSON never null
	if run != nil {
		e.totals = &totals{Rows: run.Rows, Seconds: run.Time.Seconds(), PeakBytes: run.PeakBytes}
	}
	e.Plan = e.describe(outline, run)
	return e
}

// describe also adds each scan to the totals.
func (e *Explanation) describe(outline *plan.Outline, run *Run) *operator {
	o := &operator{Operator: outline.Operator, Detail: outline.Detail}
	if run != nil {
		did := run.Profile.Of(outline.Node)
		o.work = &work{Rows: did.Rows, Seconds: did.Time.Seconds(), SpilledBytes: did.SpilledBytes}
		if did.Scan != nil {
			o.Scan = scanWorkOf(did.Scan)
			e.BytesRead += o.Scan.BytesRead
			e.BytesSkipped += o.Scan.BytesSkipped
			e.Requests += o.Scan.Requests
		}
	}
	for _, input := range outline.Inputs {
		o.Inputs = append(o.Inputs, e.describe(input, run))
	}
	return o
}

func scanWorkOf(c *scan.Counters) *scanWork {
	w := &scanWork{
		BytesRead: c.BytesRead.Load(), Requests: c.Requests.Load(), SkippedBy: map[string]int64{},
		Files: c.Files.Load(), FilesSkipped: c.FilesSkipped.Load(),
		RowGroups: c.RowGroups.Load(), RowGroupsSkipped: c.RowGroupsSkipped.Load(),
	}
	for reason := range scan.Reasons {
		if skipped := c.BytesSkipped[reason].Load(); skipped > 0 {
			w.SkippedBy[reason.String()] = skipped
			w.BytesSkipped += skipped
		}
	}
	return w
}
