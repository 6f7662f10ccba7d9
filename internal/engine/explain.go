package engine

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"google.golang.org/protobuf/encoding/protojson"

	"flightd/internal/exec"
	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/internal/scan"
	"flightd/internal/vector"
	"flightd/substrait"
)

// Explain asks for a statement's rewritten plan, as one row of text.
type Explain struct {
	// Analyze runs the query too, and adds what each operator did.
	Analyze bool
	// Format is text, json or substrait. Empty means text.
	Format string
}

var explanationFields = []vector.Field{{Name: "plan", Type: vector.Text}}

func (e *Explain) check() error {
	switch format := strings.ToLower(e.Format); {
	case format == "substrait" && e.Analyze:
		return fault.Invalidf("a Substrait plan has no place for measurements: analyze with the format text or json")
	case format != "" && format != "text" && format != "json" && format != "substrait":
		return fault.Invalidf("unknown explain format %q: use text, json or substrait", e.Format)
	}
	return nil
}

// explanation is the JSON form, and what the text form is printed from.
type explanation struct {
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

func (s *Statement) emitExplanation(ctx context.Context, emit func(arrow.RecordBatch) error) error {
	explained, err := s.explanationText(ctx)
	if err != nil {
		return err
	}
	column := plan.NewColumn("plan", vector.Text)
	row := &plan.Values{Columns: []*plan.Column{column}, Rows: [][]plan.Expr{{plan.Constant(text(explained))}}}
	shown := *s
	shown.query = &plan.Query{Relation: plan.Relation{Node: row, Columns: row.Columns}, Names: []string{column.Name}}
	_, err = shown.execute(ctx, nil, toRecords(shown.query, emit))
	return err
}

func (s *Statement) explanationText(ctx context.Context) (string, error) {
	if strings.EqualFold(s.explain.Format, "substrait") {
		written, err := substrait.Write(s.query)
		if err != nil {
			return "", err
		}
		encoded, err := protojson.MarshalOptions{Multiline: true}.Marshal(written)
		return string(encoded), err
	}
	e := &explanation{Rules: append([]string{}, s.fired...)}
	var profile *exec.Profile
	if s.explain.Analyze {
		var err error
		discard := func(record arrow.RecordBatch) error {
			record.Release()
			return nil
		}
		if profile, e.totals, err = s.measure(ctx, discard); err != nil {
			return "", err
		}
	}
	e.Plan = e.describe(plan.Describe(s.query), profile)
	if strings.EqualFold(s.explain.Format, "json") {
		encoded, err := json.MarshalIndent(e, "", "  ")
		return string(encoded), err
	}
	return e.String(), nil
}

func (s *Statement) measure(ctx context.Context, emit func(arrow.RecordBatch) error) (profile *exec.Profile, t *totals, err error) {
	profile, t = &exec.Profile{}, &totals{}
	start := time.Now()
	t.PeakBytes, err = s.execute(ctx, profile, func(ctx context.Context, options exec.Options) error {
		return exec.Run(ctx, s.query, options, func(record arrow.RecordBatch) error {
			t.Rows += record.NumRows()
			return emit(record)
		})
	})
	t.Seconds = time.Since(start).Seconds()
	total := &queryOf(ctx).counters
	plan.Walk(s.query.Node, func(n plan.Node) {
		if scanned := profile.Of(n).Scan; scanned != nil {
			total.BytesRead.Add(scanned.BytesRead.Load())
			for reason := range scan.Reasons {
				total.BytesSkipped[reason].Add(scanned.BytesSkipped[reason].Load())
			}
		}
	})
	return profile, t, err
}

// describe also adds each scan to the totals.
func (e *explanation) describe(outline *plan.Outline, profile *exec.Profile) *operator {
	o := &operator{Operator: outline.Operator, Detail: outline.Detail}
	if profile != nil {
		did := profile.Of(outline.Node)
		o.work = &work{Rows: did.Rows, Seconds: did.Time.Seconds(), SpilledBytes: did.SpilledBytes}
		if did.Scan != nil {
			o.Scan = scanWorkOf(did.Scan)
			e.BytesRead += o.Scan.BytesRead
			e.BytesSkipped += o.Scan.BytesSkipped
			e.Requests += o.Scan.Requests
		}
	}
	for _, input := range outline.Inputs {
		o.Inputs = append(o.Inputs, e.describe(input, profile))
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
