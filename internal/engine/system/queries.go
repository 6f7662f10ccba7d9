package system

import (
	"strings"

	"flightd/internal/engine/activity"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// queryColumns are the columns of system.queries.
var queryColumns = []struct {
	name  string
	value func(*activity.Report) vector.Value
}{
	{"id", func(r *activity.Report) vector.Value { return text(r.ID) }},
	{"user_name", func(r *activity.Report) vector.Value { return text(r.User) }},
	{"client", func(r *activity.Report) vector.Value { return text(r.Client) }},
	{"state", func(r *activity.Report) vector.Value { return text(string(r.State)) }},
	{"started", func(r *activity.Report) vector.Value {
		return vector.IntValue(vector.TimestampTZ, r.Started.UnixMicro())
	}},
	{"seconds", func(r *activity.Report) vector.Value { return vector.DoubleValue(r.Elapsed.Seconds()) }},
	{"queued_seconds", func(r *activity.Report) vector.Value { return vector.DoubleValue(r.Queued.Seconds()) }},
	{"result_rows", func(r *activity.Report) vector.Value { return vector.IntValue(vector.Int64, r.Rows) }},
	{"bytes_read", func(r *activity.Report) vector.Value { return vector.IntValue(vector.Int64, r.BytesRead) }},
	{"bytes_skipped", func(r *activity.Report) vector.Value { return vector.IntValue(vector.Int64, r.BytesSkipped()) }},
	{"peak_memory_bytes", func(r *activity.Report) vector.Value { return vector.IntValue(vector.Int64, r.PeakMemory) }},
	{"query", func(r *activity.Report) vector.Value { return text(strings.ToValidUTF8(r.Text, "?")) }},
	{"error", func(r *activity.Report) vector.Value {
		if r.Error == "" {
			return vector.NullValue(vector.Text)
		}
		return text(strings.ToValidUTF8(r.Error, "?"))
	}},
}

// Queries returns the rows of system.queries.
func Queries(reports []activity.Report) *plan.Values {
	values := &plan.Values{IsLive: true}
	for _, column := range queryColumns {
		values.Columns = append(values.Columns, plan.NewColumn(column.name, column.value(&activity.Report{}).Type))
	}
	for _, report := range reports {
		row := make([]plan.Expr, len(queryColumns))
		for i, column := range queryColumns {
			row[i] = plan.Constant(column.value(&report))
		}
		values.Rows = append(values.Rows, row)
	}
	return values
}
