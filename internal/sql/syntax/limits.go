package syntax

import (
	"strings"

	"github.com/sqlc-dev/darkwing/token"

	"flightd/internal/fault"
)

// The limits of a statement. The parser recurses before it checks its own, and
// a stack overflow would end the process.
const (
	maxBytes   = 4 << 20
	maxTokens  = 200_000
	maxNesting = 200

	maxOperatorDepth = 1000 // the parser's own
)

func checkNesting(text string, tokens []token.Token) error {
	g := gauge{levels: []level{{}}}
	previous := ""
	for i, t := range tokens {
		next := ""
		if i+1 < len(tokens) {
			next = word(tokens[i+1])
		}
		g.advance(previous, t, next)
		if g.depth+g.operators > maxNesting {
			return fault.Errorf(fault.Exhausted, "%s: the SQL text is nested more than %d deep", Place(text, t.Span.Start), maxNesting)
		}
		previous = word(t)
	}
	return nil
}

func word(t token.Token) string {
	if t.Kind == token.String {
		return "'"
	}
	return strings.ToLower(t.Text)
}

// gauge follows how deep the parser could be at each token. It may only overestimate.
type gauge struct {
	levels []level
	depth  int
	// operators counts the latest operators in a row, since each may be a prefix.
	operators int
}

// level is the inside of one bracket or CASE.
type level struct {
	isCase bool
	// prefixes counts the constructs that recurse without a bracket, and joins
	// those that may wait for an ON or USING.
	prefixes, joins int
}

func (g *gauge) advance(previous string, t token.Token, next string) {
	current, top := word(t), &g.levels[len(g.levels)-1]
	g.operators++
	if t.Kind != token.Operator || strings.ContainsAny(current, "()[]{},") {
		g.operators = 0
	}
	switch {
	case current == "(" || current == "[" || current == "{" || current == "case":
		g.levels = append(g.levels, level{isCase: current == "case"})
		g.depth++
	case current == ")" || current == "]" || current == "}":
		for g.pop().isCase {
		}
	case current == "end" && top.isCase && !isName(previous):
		g.pop()
	case current == "select" && !isName(previous):
		g.depth, top.joins = g.depth-top.joins, 0
	case current == "join":
		top.joins++
		g.depth++
	case (current == "on" || current == "using" && next == "(") && top.joins > 0 && !isName(previous):
		top.joins--
		g.depth--
	case recurses(previous, current, next):
		top.prefixes++
		g.depth++
	}
}

// isName reports whether a keyword after a word may be a name, and so close nothing.
func isName(previous string) bool { return previous == "." || previous == "$" || previous == "as" }

func (g *gauge) pop() level {
	if len(g.levels) == 1 {
		return level{}
	}
	top := g.levels[len(g.levels)-1]
	g.levels = g.levels[:len(g.levels)-1]
	g.depth -= 1 + top.prefixes + top.joins
	return top
}

// recurses reports whether the grammar may call itself after a word.
func recurses(previous, current, next string) bool {
	switch current {
	case "explain", "prepare", "create", "setof":
		return true
	case "lambda":
		return next != "," && next != ")"
	case "describe", "desc", "show", "summarize":
		return next != "," && next != ")" && next != "nulls"
	case "not":
		return strings.ContainsAny(previous, "=<>")
	case "replace":
		return next != "("
	}
	return false
}
