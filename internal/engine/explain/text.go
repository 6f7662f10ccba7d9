package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

// String returns the text form.
func (e *Explanation) String() string {
	var out strings.Builder
	e.Plan.print(&out, "")
	fmt.Fprintf(&out, "\nRules: %s\n", cmp.Or(strings.Join(e.Rules, ", "), "none"))
	if t := e.totals; t != nil {
		fmt.Fprintf(&out, "Total: %s in %s; read %s in %s, skipped %s; peak memory %s\n", counted(t.Rows, "row"), milliseconds(t.Seconds),
			size(t.BytesRead), counted(t.Requests, "request"), size(t.BytesSkipped), size(t.PeakBytes))
	}
	return out.String()
}

func (o *operator) print(out *strings.Builder, indent string) {
	out.WriteString(indent + strings.TrimSpace(o.Operator+" "+o.Detail))
	if w := o.work; w != nil {
		fmt.Fprintf(out, "  [%s, %s", counted(w.Rows, "row"), milliseconds(w.Seconds))
		if w.SpilledBytes > 0 {
			out.WriteString(", spilled " + size(w.SpilledBytes))
		}
		out.WriteString("]")
		if w.Scan != nil {
			w.Scan.print(out, indent+"  ")
		}
	}
	out.WriteString("\n")
	for _, input := range o.Inputs {
		input.print(out, indent+"  ")
	}
}

func (w *scanWork) print(out *strings.Builder, indent string) {
	fmt.Fprintf(out, "\n%sread %s in %s, from %d of %s and %d of %s", indent, size(w.BytesRead), counted(w.Requests, "request"),
		w.Files-w.FilesSkipped, counted(w.Files, "file"), w.RowGroups-w.RowGroupsSkipped, counted(w.RowGroups, "row group"))
	fmt.Fprintf(out, "\n%sskipped %s", indent, size(w.BytesSkipped))
	separator := ": "
	for _, reason := range slices.Sorted(maps.Keys(w.SkippedBy)) {
		fmt.Fprintf(out, "%s%s %s", separator, reason, size(w.SkippedBy[reason]))
		separator = ", "
	}
}

func counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(n) + " " + noun
}

func size(bytes int64) string { return humanize.IBytes(uint64(bytes)) }

func milliseconds(seconds float64) string { return fmt.Sprintf("%.1f ms", seconds*1e3) }
