package pattern

import (
	"fmt"
	"regexp"
	"strings"

	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/vector"
)

func init() {
	registry.Define("glob ~~~", fn(vector.Bool, varchar, varchar).Runs(kernel.With(func(last *kernel.Parsed[*regexp.Regexp]) kernel.Prepare {
		return kernel.Scalars(func(r *row) bool {
			// A malformed pattern matches nothing.
			pattern, err := last.Get(r.Bytes(1), compileGlob)
			return err == nil && pattern.Match(r.Bytes(0))
		})
	})))
}

var globToken = regexp.MustCompile(`(?s)\[!?.[^\]]*\]|\\.|.`)

func compileGlob(pattern string) (*regexp.Regexp, error) {
	translated := globToken.ReplaceAllStringFunc(pattern, func(token string) string {
		switch {
		case token == "*":
			return ".*"
		case token == "?":
			return "."
		case token == "[" || token == `\`:
			return `[^\x00-\x{10FFFF}]`
		case token[0] == '[':
			return globSet(token[1 : len(token)-1])
		}
		return regexp.QuoteMeta(strings.TrimPrefix(token, `\`))
	})
	return regexp.Compile(`(?s)^` + translated + `$`)
}

func globSet(members string) string {
	set := []byte("[")
	if rest, negated := strings.CutPrefix(members, "!"); negated {
		set, members = append(set, '^'), rest
	}
	for i, member := range members {
		if member == '-' && i > 0 && i < len(members)-1 {
			set = append(set, '-')
		} else {
			set = fmt.Appendf(set, `\x{%x}`, member)
		}
	}
	return string(set) + "]"
}
