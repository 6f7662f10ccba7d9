// Package names matches identifiers: without regard to case, an exact match first.
package names

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Find returns the index of the item that has the given name, or -1.
func Find[T any](items []T, name string, nameOf func(T) string) int {
	folded := -1
	for i, item := range items {
		candidate := nameOf(item)
		if candidate == name {
			return i
		}
		if folded < 0 && strings.EqualFold(candidate, name) {
			folded = i
		}
	}
	return folded
}

// longestCompared bounds the quadratic cost of an edit distance.
const longestCompared = 128

// Hint returns `; did you mean "x"?` for the candidate nearest to name, or ""
// if none is near. It ends an error message.
func Hint(name string, candidates []string) string {
	if len(name) > longestCompared {
		return ""
	}
	name = strings.ToLower(name)
	best, bestDistance := "", max(3, len(name)/2+1)
	for _, candidate := range candidates {
		if len(candidate) > longestCompared {
			continue
		}
		distance := levenshtein.ComputeDistance(name, strings.ToLower(candidate))
		if distance < bestDistance || distance == bestDistance && candidate < best {
			best, bestDistance = candidate, distance
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}

var plainName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// Quote puts a name in double quotes unless it is a plain word. It is for
// display: keywords stay bare.
func Quote(name string) string {
	if plainName.MatchString(name) {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}
