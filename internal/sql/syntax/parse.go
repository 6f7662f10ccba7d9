// Package syntax turns SQL text into a tree within stated limits, and a tree
// back into the text by which DuckDB names a result column.
package syntax

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/sqlc-dev/darkwing/ast"
	"github.com/sqlc-dev/darkwing/lexer"
	"github.com/sqlc-dev/darkwing/parser"

	"flightd/internal/fault"
)

// Parse returns the one statement in text.
func Parse(text string) (_ ast.Stmt, err error) {
	defer fault.Recover(&err)
	if len(text) > maxBytes {
		return nil, fault.Errorf(fault.Exhausted, "the SQL text has %d bytes, and the limit is %d", len(text), maxBytes)
	}
	if len(text) > largeText {
		largeTextTurn.Lock()
		defer largeTextTurn.Unlock()
		if err := checkStart(text); err != nil {
			return nil, err
		}
	}
	tokens, err := lexer.Tokenize(text)
	if err != nil || !utf8.ValidString(text) {
		return parse(text, 0) // It stops as early, and tells the place.
	}
	if err := checkNesting(text, tokens); err != nil {
		return nil, err
	}
	if err := checkGrouping(text, tokens); err != nil {
		return nil, err
	}
	if rest, count, lists := liftInLists(text, tokens); len(lists) > 0 {
		if tree, err := parse(rest, count); err == nil && lists.restore(tree) {
			return tree, nil
		}
	}
	return parse(text, len(tokens))
}

// The parser holds up to 4 KB for each token, so long texts take turns.
const longText = 10_000

var longTextTurn sync.Mutex

func parse(text string, tokens int) (ast.Stmt, error) {
	if tokens > maxTokens {
		return nil, fault.Errorf(fault.Exhausted, "the SQL text has %d tokens, and the limit is %d", tokens, maxTokens)
	}
	if tokens > longText {
		longTextTurn.Lock()
		defer longTextTurn.Unlock()
	}
	statements, err := parser.Parse(context.Background(), strings.NewReader(text))
	switch {
	case err != nil:
		return nil, syntaxError(text, err)
	case len(statements) == 0:
		return nil, fault.Invalidf("the SQL text holds no statement")
	case len(statements) > 1:
		return nil, fault.Unsupportedf("several statements in one request; send the %d one by one", len(statements))
	}
	return statements[0], nil
}

func syntaxError(text string, err error) error {
	cause, ok := errors.AsType[*parser.Error](err)
	switch {
	case !ok:
		return fault.Invalidf("syntax error: %v", err)
	case strings.HasPrefix(cause.Msg, "Max expression depth"):
		return fault.Errorf(fault.Exhausted, "an expression is more than %d operators deep", maxOperatorDepth)
	case cause.Offset < 0:
		return fault.Invalidf("%s", Shorten(cause.Msg))
	}
	return fault.Invalidf("%s: %s", Place(text, cause.Offset), Shorten(cause.Msg))
}

// Place spells a byte offset as a line and a column, both from 1.
func Place(text string, offset int) string {
	before := text[:min(offset, len(text))]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return fmt.Sprintf("line %d, column %d", strings.Count(before, "\n")+1, utf8.RuneCountInString(line)+1)
}

// Shorten cuts text that is too long to quote in a message.
func Shorten(text string) string {
	const longest = 200
	if len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(text[:longest], "") + "..."
}

// Command names the statement that text starts with, such as CREATE TEMP TABLE.
func Command(text string) string {
	tokens, _ := lexer.Tokenize(text) // Text without tokens has no name.
	var words []string
	for _, t := range tokens {
		words = append(words, strings.ToUpper(t.Text))
		switch word(t) {
		case "create", "drop", "alter", "or", "replace", "local", "global", "temp", "temporary", "unique", "materialized", "force":
		case "with":
			return "WITH ... UPDATE, DELETE and MERGE"
		default:
			return Shorten(strings.Join(words, " "))
		}
	}
	return Shorten(strings.Join(words, " "))
}
