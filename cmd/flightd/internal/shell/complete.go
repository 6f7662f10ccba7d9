package shell

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"flightd/cmd/flightd/internal/client"
	"flightd/cmd/flightd/internal/output"
	"flightd/internal/names"
)

const (
	namesLifetime = 30 * time.Second
	namesTimeout  = 3 * time.Second
	namesQuery    = "SELECT table_schema, table_name, column_name FROM information_schema.columns WHERE table_schema <> 'information_schema'"
)

var (
	commands = strings.Fields(".describe .format .help .quit .tables")
	keywords = strings.Fields(`analyze between case cast count describe distinct else except exists explain from
		group having ilike inner intersect interval join left like limit null offset order outer over partition qualify
		reset right select show tables then union unnest using when where window with`)
)

// completer completes the names of schemas, tables and columns, and keywords.
type completer struct {
	conn   client.Conn
	names  []string
	loaded time.Time
}

// complete returns the ways to finish the word before a position, which counts characters.
func (c *completer) complete(ctx context.Context, line string, at int) (head string, words []string, tail string) {
	runes := []rune(line)
	before, tail := string(runes[:at]), string(runes[at:])
	if strings.HasPrefix(before, ".") && !strings.Contains(before, " ") {
		return "", withPrefix(commands, before), tail
	}
	head = strings.TrimRightFunc(before, func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) })
	if strings.Count(before, `"`)%2 == 1 {
		head = before[:strings.LastIndexByte(before, '"')]
	}
	word := before[len(head):]
	if word == "" && !strings.HasSuffix(head, ".") {
		return head, nil, tail
	}
	// Names come before keywords, which are short enough to type.
	if words = withPrefix(c.currentNames(ctx), word); len(words) > 0 {
		return head, words, tail
	}
	for _, keyword := range withPrefix(keywords, word) {
		if word == strings.ToUpper(word) {
			keyword = strings.ToUpper(keyword)
		}
		words = append(words, keyword)
	}
	return head, words, tail
}

func withPrefix(candidates []string, prefix string) []string {
	plain := func(word string) string { return strings.ToLower(strings.TrimPrefix(word, `"`)) }
	return slices.DeleteFunc(slices.Clone(candidates), func(word string) bool { return !strings.HasPrefix(plain(word), plain(prefix)) })
}

// currentNames keeps the names that it has if the lake is slow or cannot be reached.
func (c *completer) currentNames(ctx context.Context) []string {
	if time.Since(c.loaded) < namesLifetime {
		return c.names
	}
	c.loaded = time.Now()
	ctx, cancel := context.WithTimeout(ctx, namesTimeout)
	defer cancel()
	if rows, err := client.Rows(ctx, c.conn, client.Statement{SQL: namesQuery}); err == nil {
		c.names = slices.Concat(rows...)
		for i, name := range c.names {
			c.names[i] = output.Printable(names.Quote(name))
		}
		slices.Sort(c.names)
		c.names = slices.Compact(c.names)
	}
	return c.names
}
