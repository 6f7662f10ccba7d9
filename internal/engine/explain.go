package engine

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"google.golang.org/protobuf/encoding/protojson"

	"flightd/internal/engine/activity"
	"flightd/internal/engine/explain"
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

func (s *Statement) emitExplanation(ctx context.Context, emit func(arrow.RecordBatch) error) error {
	text, err := s.explanationText(ctx)
	if err != nil {
		return err
	}
	column := plan.NewColumn("plan", vector.Text)
	row := &plan.Values{Columns: []*plan.Column{column}, Rows: [][]plan.Expr{{plan.Constant(vector.TextValue(text))}}}
	shown := *s
	shown.query = &plan.Query{Relation: plan.Relation{Node: row, Columns: row.Columns}, Names: []string{column.Name}}
	_, err = shown.execute(ctx, nil, toRecords(shown.query, emit))
	return err
}

func (s *Statement) explanationText(ctx context.Context) (_ string, err error) {
	if strings.EqualFold(s.explain.Format, "substrait") {
		written, err := substrait.Write(s.query)
		if err != nil {
			return "", err
		}
		encoded, err := protojson.MarshalOptions{Multiline: true}.Marshal(written)
		return string(encoded), err
	}
	var run *explain.Run
	if s.explain.Analyze {
		if run, err = s.measure(ctx, discard); err != nil {
			return "", err
		}
	}
	explanation := explain.Of(s.query, s.fired, run)
	if strings.EqualFold(s.explain.Format, "json") {
		encoded, err := json.MarshalIndent(explanation, "", "  ")
		return string(encoded), err
	}
	return explanation.String(), nil
}

func discard(record arrow.RecordBatch) error {
	record.Release()
	return nil
}

// measure runs the query with a profile. What it returns holds up to an error too.
func (s *Statement) measure(ctx context.Context, emit func(arrow.RecordBatch) error) (run *explain.Run, err error) {
	run = &explain.Run{}
	start := time.Now()
	run.PeakBytes, err = s.execute(ctx, &run.Profile, func(ctx context.Context, options exec.Options) error {
		return exec.Run(ctx, s.query, options, func(record arrow.RecordBatch) error {
			run.Rows += record.NumRows()
			return emit(record)
		})
	})
	run.Time = time.Since(start)
	total := activity.Of(ctx).Counters()
	plan.Walk(s.query.Node, func(n plan.Node) {
		if scanned := run.Profile.Of(n).Scan; scanned != nil {
			total.BytesRead.Add(scanned.BytesRead.Load())
			for reason := range scan.Reasons {
				total.BytesSkipped[reason].Add(scanned.BytesSkipped[reason].Load())
			}
		}
	})
	return run, err
}

// Trace returns the plan of a Traced request without running it, or nil if it has none.
func (s *Statement) Trace() *explain.Trace {
	if s.trace == nil {
		return nil
	}
	return s.trace.Completed(s.query, s.fired, nil)
}

// RunTraced is Run that also returns the plan with what each operator did, up
// to the error if there is one.
func (s *Statement) RunTraced(ctx context.Context, emit func(arrow.RecordBatch) error) (_ *explain.Trace, err error) {
	defer fault.Recover(&err)
	if s.trace == nil || !s.IsQuery() {
		return s.Trace(), s.Run(ctx, emit)
	}
	run, err := s.measure(ctx, func(record arrow.RecordBatch) error {
		activity.Of(ctx).AddRows(record.NumRows())
		return emit(record)
	})
	return s.trace.Completed(s.query, s.fired, run), err
}
