package names

import (
	"regexp"
	"slices"
	"strings"

	"flightd/internal/fault"
)

// Table is a table's exact name.
type Table struct{ Schema, Table string }

// Tables are what a name on the command line may mean.
type Tables struct {
	All           []Table
	DefaultSchema string
}

// qualified matches TABLE or SCHEMA.TABLE, where each part may be quoted as in SQL.
var qualified = regexp.MustCompile(`^(?:("(?:[^"]|"")*"|[^."]*)\.)?("(?:[^"]|"")*"|[^"]*)$`)

func unquote(part string) string {
	if inner, isQuoted := strings.CutPrefix(part, `"`); isQuoted {
		return strings.ReplaceAll(strings.TrimSuffix(inner, `"`), `""`, `"`)
	}
	return part
}

// Find reads TABLE or SCHEMA.TABLE as a person types it. If there is no such
// table, the result is the name that a new one would have.
func (t Tables) Find(text string) (name Table, exists bool) {
	readings := []Table{{t.DefaultSchema, text}}
	if parts := qualified.FindStringSubmatch(text); parts != nil && parts[1] != "" {
		readings = slices.Insert(readings, 0, Table{unquote(parts[1]), unquote(parts[2])})
	} else if parts != nil {
		readings[0].Table = unquote(text)
	}
	for i := range readings {
		reading := &readings[i]
		if at := Find(t.All, reading.Schema, func(n Table) string { return n.Schema }); at >= 0 {
			reading.Schema = t.All[at].Schema
		}
		inSchema := slices.DeleteFunc(slices.Clone(t.All), func(n Table) bool { return n.Schema != reading.Schema })
		if at := Find(inSchema, reading.Table, func(n Table) string { return n.Table }); at >= 0 {
			return inSchema[at], true
		}
	}
	return readings[0], false
}

// Require is Find for a table that must exist.
func (t Tables) Require(text string) (Table, error) {
	name, exists := t.Find(text)
	if exists {
		return name, nil
	}
	var known []string
	for _, each := range t.All {
		known = append(known, strings.TrimPrefix(each.Schema+"."+each.Table, t.DefaultSchema+"."))
	}
	return name, fault.Invalidf("unknown table %q%s", text, Hint(text, known))
}
