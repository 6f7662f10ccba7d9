package plan

import (
	"fmt"
	"strconv"
	"strings"

	"flightd/internal/names"
)

// Format prints a plan, a node to a line, with inputs indented below.
func Format(q *Query) string {
	var text strings.Builder
	var write func(*Outline, int)
	write = func(o *Outline, depth int) {
		text.WriteString(strings.Repeat("  ", depth) + strings.TrimSpace(o.Operator+" "+o.Detail) + "\n")
		for _, input := range o.Inputs {
			write(input, depth+1)
		}
	}
	write(Describe(q), 0)
	return text.String()
}

// Outline is a node in words.
type Outline struct {
	Node     Node // nil for a subquery's heading
	Operator string
	Detail   string
	Inputs   []*Outline
}

// Describe puts a plan into words. Of the columns that share a name, the later
// ones are numbered: id, id#2.
func Describe(q *Query) *Outline { return newDescriber().node(q.Node) }

// FormatExpr prints an expression much as SQL would.
func FormatExpr(e Expr) string { return newDescriber().expr(e) }

type describer struct {
	labels     map[*Column]string
	uses       map[string]int
	subqueries []*Outline // of the node being described
	numbered   int
}

func newDescriber() *describer {
	return &describer{labels: map[*Column]string{}, uses: map[string]int{}}
}

func (d *describer) label(c *Column) string {
	if _, ok := d.labels[c]; !ok {
		label := names.Quote(c.Name)
		if d.uses[c.Name]++; d.uses[c.Name] > 1 {
			label += "#" + strconv.Itoa(d.uses[c.Name])
		}
		d.labels[c] = label
	}
	return d.labels[c]
}

func (d *describer) node(n Node) *Outline {
	o := &Outline{Node: n}
	for _, input := range n.Inputs() {
		o.Inputs = append(o.Inputs, d.node(*input))
	}
	outer := d.subqueries
	d.subqueries = nil
	o.Operator, o.Detail = d.words(n)
	o.Inputs, d.subqueries = append(o.Inputs, d.subqueries...), outer
	return o
}

func (d *describer) words(n Node) (operator, detail string) {
	switch n := n.(type) {
	case *Read:
		return "Scan", strings.TrimPrefix(strings.Join(n.Table.Name(), "."), "main.") + " (" + list(n.Columns, d.readColumn) + ")"
	case *Values:
		return "Values", fmt.Sprintf("(%s) rows=%d", list(n.Columns, d.label), len(n.Rows))
	case *Series:
		return "Series", fmt.Sprintf("%s start=%d step=%d rows=%d", d.label(n.Column), n.Start, n.Step, n.Count)
	case *Filter:
		return "Filter", d.expr(n.Condition)
	case *Project:
		return "Project", list(n.Items, d.assignment)
	case *Sort:
		return "Sort", list(n.Keys, d.sortKey)
	case *Limit:
		return "Limit", words(when(n.Count != NoLimit, fmt.Sprint(n.Count)), when(n.Offset > 0, fmt.Sprint("offset ", n.Offset)))
	case *Unnest:
		return when(n.Outer, "Outer") + "Unnest", words(list(n.Lists, d.assignment), d.optionalColumn("ordinal", n.Ordinal))
	case *Join:
		return d.join(n)
	case *Aggregate:
		return "Aggregate", words(list(n.Measures, d.measure), clause("by", list(n.Keys, d.assignment)),
			when(n.Sets != nil, fmt.Sprint("sets ", n.Sets)), d.optionalColumn("as", n.SetIndex))
	case *Window:
		return "Window", words(list(n.Calls, d.windowCall),
			clause("partition by", list(n.Partition, d.expr)), clause("order by", list(n.Order, d.sortKey)))
	case *Union:
		return "Union", d.columns(n.Columns) + " of " + list(n.Branches, func(r Relation) string { return d.columns(r.Columns) })
	case *With:
		return "With", n.Shared.Name + " " + d.columns(n.Definition.Columns)
	case *Reference:
		return "Reference", n.Shared.Name + " " + d.columns(n.Columns)
	case *Recursive:
		return "Recursive", words(n.Shared.Name, d.columns(n.Columns), when(n.Distinct, "distinct"),
			"of", d.columns(n.Anchor.Columns)+",", d.columns(n.Step.Columns))
	}
	return fmt.Sprintf("%T", n), ""
}

var joinNames = [...]string{
	InnerJoin: "Join", LeftJoin: "LeftJoin", RightJoin: "RightJoin", FullJoin: "FullJoin",
	SingleJoin: "SingleJoin", SemiJoin: "SemiJoin", AntiJoin: "AntiJoin", MarkJoin: "MarkJoin",
}

func (k JoinKind) String() string { return joinNames[k] }

func (d *describer) join(j *Join) (operator, detail string) {
	operator = j.Kind.String()
	if j.Kind == InnerJoin && IsTrue(j.Condition) && j.AsOf == nil {
		operator = "CrossJoin"
	}
	return when(j.Dependent, "Dependent") + operator, words(when(!IsTrue(j.Condition), d.expr(j.Condition)),
		clause("test", d.expr(j.Test)), clause("asof", d.expr(j.AsOf)), d.optionalColumn("as", j.Mark),
		when(j.BuildLeft, "build=left"))
}

func (d *describer) readColumn(c ReadColumn) string {
	if c.Subfields == nil {
		return d.label(c.Column)
	}
	return d.label(c.Column) + "{" + list(c.Subfields, func(p Path) string { return p.String() + when(len(p) == 0, "whole") }) + "}"
}

func (d *describer) columns(columns []*Column) string { return "(" + list(columns, d.label) + ")" }

func (d *describer) optionalColumn(keyword string, c *Column) string {
	if c == nil {
		return ""
	}
	return keyword + " " + d.label(c)
}

func (d *describer) assignment(item Assignment) string {
	if item.Expr == Expr(item.Column) {
		return d.label(item.Column)
	}
	return d.named(d.expr(item.Expr), item.Column)
}

// named leaves out a name that only repeats the expression.
func (d *describer) named(text string, c *Column) string {
	if _, labelled := d.labels[c]; !labelled && c.Name == text && d.uses[text] == 0 && names.Quote(text) != text {
		d.label(c)
		return text
	}
	return text + " as " + d.label(c)
}

func (d *describer) sortKey(key SortKey) string {
	return words(d.expr(key.Expr), when(key.Descending, "desc"), when(key.NullsFirst, "nulls first"))
}

func (d *describer) measure(m Measure) string { return d.named(d.measureCall(m), m.Column) }

func (d *describer) measureCall(m Measure) string {
	return m.Name + "(" + words(when(m.Distinct, "distinct"), list(m.Args, d.expr),
		clause("order by", list(m.Order, d.sortKey)), clause("where", d.expr(m.Filter))) + ")"
}

func (d *describer) windowCall(call WindowCall) string {
	text := words(d.measureCall(call.Measure), when(call.IgnoreNulls, "ignore nulls"))
	if frame := call.Frame; frame != (Frame{}) {
		text = words(text, [...]string{"range", "rows", "groups"}[frame.Unit], d.bound(frame.Start), "to", d.bound(frame.End),
			clause("exclude", [...]string{"", "current row", "group", "ties"}[frame.Exclude]))
	}
	return d.named(text, call.Column)
}

func (d *describer) bound(b Bound) string {
	return words(d.expr(b.Value), [...]string{"unbounded", "current", "preceding", "following"}[b.Kind])
}

func list[T any](items []T, format func(T) string) string { return joined(items, ", ", format) }

func joined[T any](items []T, separator string, format func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = format(item)
	}
	return strings.Join(texts, separator)
}

// words joins the parts that are not empty.
func words(parts ...string) string {
	text := ""
	for _, part := range parts {
		text += when(text != "" && part != "", " ") + part
	}
	return text
}

func clause(keyword, text string) string { return when(text != "", keyword+" "+text) }

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
