package syntax

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/darkwing/lexer"
	"github.com/sqlc-dev/darkwing/token"

	"flightd/internal/fault"
)

// Definition is what a CREATE statement says that its tree leaves out.
type Definition struct {
	Query       string // the text after AS
	PartitionBy []string
	NoData      bool
}

// Define reads a CREATE TABLE or CREATE VIEW that Parse has accepted.
func Define(text string) (d Definition, err error) {
	tokens, _ := lexer.Tokenize(text)
	tokens = slices.DeleteFunc(tokens, func(t token.Token) bool { return t.Text == ";" || t.Text == "" })
	d.NoData = endsWith(tokens, "with", "no", "data")
	if endsWith(tokens, "on", "commit", "delete", "rows") {
		return d, fault.Unsupportedf("ON COMMIT DELETE ROWS")
	}
	for i, depth := 1, 0; i+1 < len(tokens) && err == nil; i++ {
		switch pair := word(tokens[i]) + " " + word(tokens[i+1]); {
		case tokens[i].Text == "(":
			depth++
		case tokens[i].Text == ")":
			depth--
		case depth > 0 || tokens[i-1].Text == ".":
		case pair == "sorted by":
			err = fault.Unsupportedf("SORTED BY; give the query an ORDER BY")
		case pair == "partitioned by":
			d.PartitionBy, err = columnNames(tokens[i+3:])
		case word(tokens[i]) == "as":
			d.Query = text[tokens[i+1].Span.Start:tokens[len(tokens)-1].Span.End]
			return d, nil
		}
	}
	return d, err
}

func endsWith(tokens []token.Token, words ...string) bool {
	return slices.EqualFunc(tokens[max(len(tokens)-len(words), 0):], words, func(t token.Token, w string) bool { return word(t) == w })
}

// columnNames reads a list up to its closing parenthesis.
func columnNames(tokens []token.Token) (names []string, err error) {
	for ; tokens[0].Text != ")"; tokens = tokens[2:] {
		name, separator := tokens[0].Text, tokens[1].Text
		if separator != "," && separator != ")" {
			return nil, fault.Unsupportedf("PARTITIONED BY an expression; make it a column, and name that")
		}
		if strings.HasPrefix(name, `"`) {
			name = strings.ReplaceAll(name[1:len(name)-1], `""`, `"`)
		}
		if names = append(names, name); separator == ")" {
			break
		}
	}
	return names, nil
}
