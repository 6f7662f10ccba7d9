package syntax

import (
	"slices"

	"github.com/sqlc-dev/darkwing/token"

	"flightd/internal/fault"
)

// maxGroupingWork bounds the keys of all GROUP BY clauses times their tokens.
// The parser compares each key with each other by serializing both, and cannot
// be cancelled.
const maxGroupingWork = 2_000_000

var (
	groupingEnds  = []string{"having", "window", "qualify", "order", "limit", "offset", "fetch", "union", "except", "intersect"}
	keyListStarts = []string{"by", ",", "(", "rollup", "cube", "sets"}
)

// checkGrouping refuses a text on whose GROUP BY clauses the parser would spend
// too long. It walks the keys of a PIVOT in the same way, but once.
func checkGrouping(text string, tokens []token.Token) error {
	work := 0
	for i := 1; i < len(tokens); i++ {
		isGroupBy := word(tokens[i]) == "by" && word(tokens[i-1]) == "group"
		if previous := word(tokens[i-1]); !isGroupBy && previous != "pivot" && previous != "pivot_wider" {
			continue
		}
		clause := clauseMeter{tokens: tokens, next: i + 1}
		if !isGroupBy {
			clause.next--
		}
		size := clause.measure("", isGroupBy)
		if work += (clause.commas + 1) * size; work > maxGroupingWork {
			return fault.Errorf(fault.Exhausted, "%s: GROUP BY or PIVOT is too long: its keys times its tokens may be at most %d; use GROUP BY ALL",
				Place(text, tokens[i].Span.Start), maxGroupingWork)
		}
	}
	return nil
}

// clauseMeter measures one GROUP BY clause, whose nesting is already checked.
type clauseMeter struct {
	tokens []token.Token
	next   int
	commas int // between keys
}

// measure counts the tokens up to a closer, and again each that the parser
// repeats: the operand of a CASE for each WHEN, and both sides of ~ ANY.
func (m *clauseMeter) measure(closer string, listsKeys bool) (size int) {
	operand, copies := -1, 1
	for ; m.next < len(m.tokens) && size <= maxGroupingWork; size++ {
		previous, current := word(m.tokens[m.next-1]), word(m.tokens[m.next])
		isClosing := current == ")" || current == "]" || current == "}"
		if isClosing && closer != ")" || closer == "" && !isName(previous) && slices.Contains(groupingEnds, current) {
			break
		}
		m.next++
		switch {
		case isClosing, current == closer && !isName(previous):
			return min(size*copies, maxGroupingWork) + 2
		case current == "(" || current == "[" || current == "{":
			size += m.measure(")", listsKeys && slices.Contains(keyListStarts, previous))
		case current == "case":
			size += m.measure("end", false)
		case current == "when" && operand < 0:
			operand = size
		case current == "when":
			size += operand
		case current == "," && listsKeys:
			m.commas++
		case (current == "any" || current == "all" || current == "some") && slices.Contains([]string{"~", "~*", "!~", "!~*"}, previous):
			copies = min(2*copies, maxGroupingWork)
		}
	}
	return min(size*copies, maxGroupingWork+1)
}
