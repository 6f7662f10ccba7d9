package syntax

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/darkwing/ast"
	"github.com/sqlc-dev/darkwing/token"
)

// The parser spends about 30 µs and 8 KB on each item of an IN list. So the
// plain literals of a long list are read here, and it sees blanks in their place.
const shortestLifted = 32

// inLists holds the lifted items of each list, by the offset of the item before them.
type inLists map[int][]ast.Expr

// liftInLists returns the text without the lifted items, in which all else
// keeps its offset, and how many tokens that text has.
func liftInLists(text string, tokens []token.Token) (rest string, count int, lists inLists) {
	var blanked []byte
	count, lists = len(tokens), inLists{}
	firsts := map[string]int{}
	for i := 2; i < len(tokens) && len(tokens) > 2*shortestLifted; i++ {
		if opensList(tokens[i-2:]) {
			firsts[tokens[i].Text]++
		}
	}
	afterGroup := false
	for i := 0; i+2*shortestLifted < len(tokens); i++ {
		// The parser merges GROUP BY keys that look alike, as two lists with one first item would.
		afterGroup = afterGroup || word(tokens[i]) == "group"
		if !opensList(tokens[i:]) || plainLiteral(tokens[i+2]) == nil || afterGroup && firsts[tokens[i+2].Text] > 1 {
			continue
		}
		first, last := i+2, i+2
		var items []ast.Expr
		for last+3 < len(tokens) && tokens[last+1].Text == "," && (tokens[last+3].Text == "," || tokens[last+3].Text == ")") {
			item := plainLiteral(tokens[last+2])
			if item == nil {
				break
			}
			items, last = append(items, item), last+2
		}
		if len(items) < shortestLifted {
			continue
		}
		if blanked == nil {
			blanked = []byte(text)
		}
		for at := tokens[first].Span.End; at < tokens[last].Span.End; at++ {
			blanked[at] = ' '
		}
		lists[tokens[first].Span.Start], count, i = items, count-2*len(items), last
	}
	if blanked == nil {
		return text, count, nil
	}
	return string(blanked), count, lists
}

func opensList(tokens []token.Token) bool { return tokens[1].Text == "(" && word(tokens[0]) == "in" }

// plainLiteral returns the node for a BIGINT's digits or an ordinary string, or nil.
func plainLiteral(t token.Token) ast.Expr {
	literal := &ast.ConstantExpression{}
	literal.SetSpan(ast.Span{Start: t.Span.Start, End: t.Span.End})
	switch {
	case t.Kind == token.Number:
		n, err := strconv.ParseInt(t.Text, 10, 64)
		if err != nil {
			return nil
		}
		literal.Literal = ast.Literal{Kind: ast.LiteralInteger, Text: t.Text}
		literal.Value = ast.Value{Type: ast.LogicalType{ID: "INTEGER"}, Kind: ast.ValueInt64, Int64: n}
		if n > math.MaxInt32 {
			literal.Value.Type.ID = "BIGINT"
		}
	case t.Kind == token.String && !t.Unterminated && t.Text[0] == '\'' && len(t.Text) == t.Span.End-t.Span.Start:
		text := strings.ReplaceAll(t.Text[1:len(t.Text)-1], "''", "'")
		literal.Literal = ast.Literal{Kind: ast.LiteralString, Text: text}
		literal.Value = ast.Value{Type: ast.LogicalType{ID: "VARCHAR"}, Kind: ast.ValueString, Str: text}
	default:
		return nil
	}
	return literal
}

// restore puts the items back, and reports whether each list was an IN operator's.
func (lists inLists) restore(tree ast.Node) bool {
	seen := map[ast.Node]bool{}
	for pending := []ast.Node{tree}; len(pending) > 0 && len(lists) > 0; {
		node := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; seen[node] {
			continue
		}
		seen[node], pending = true, append(pending, node.Children()...)
		if in, ok := node.(*ast.OperatorExpression); ok && in.Type == ast.CompareIn && len(in.Operands) > 1 {
			offset := in.Operands[1].Pos()
			in.Operands = slices.Insert(in.Operands, 2, lists[offset]...)
			delete(lists, offset)
		}
	}
	return len(lists) == 0
}
