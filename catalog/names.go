package catalog

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"flightd/catalog/internal/folder"
	"flightd/internal/fault"
	"flightd/internal/names"
	"flightd/internal/store"
)

// maxNameBytes is the longest name of a new table or schema.
const maxNameBytes = 200

// qualified matches TABLE or SCHEMA.TABLE, where each part may be quoted as in SQL.
var qualified = regexp.MustCompile(`^(?:("(?:[^"]|"")*"|[^."]*)\.)?("(?:[^"]|"")*"|[^"]*)$`)

func unquote(part string) string {
	if inner, isQuoted := strings.CutPrefix(part, `"`); isQuoted {
		return strings.ReplaceAll(strings.TrimSuffix(inner, `"`), `""`, `"`)
	}
	return part
}

// FindName reads TABLE or SCHEMA.TABLE as a person types it, and finds it among
// some tables without regard to case. If it is not there, the result is the name
// that a new table would have. It is for the engine alone.
func FindName(tables []Name, text string) (name Name, exists bool) {
	readings := []Name{{DefaultSchema, text}}
	if parts := qualified.FindStringSubmatch(text); parts != nil && parts[1] != "" {
		readings = slices.Insert(readings, 0, Name{unquote(parts[1]), unquote(parts[2])})
	} else if parts != nil {
		readings[0].Table = unquote(text)
	}
	for i := range readings {
		reading := &readings[i]
		if at := names.Find(tables, reading.Schema, func(n Name) string { return n.Schema }); at >= 0 {
			reading.Schema = tables[at].Schema
		}
		inSchema := slices.DeleteFunc(slices.Clone(tables), func(n Name) bool { return n.Schema != reading.Schema })
		if at := names.Find(inSchema, reading.Table, func(n Name) string { return n.Table }); at >= 0 {
			return inSchema[at], true
		}
	}
	return readings[0], false
}

// FindTable is FindName for a table that must exist. It is for the engine alone.
func FindTable(tables []Name, text string) (Name, error) {
	name, exists := FindName(tables, text)
	if exists {
		return name, nil
	}
	var known []string
	for _, each := range tables {
		known = append(known, strings.TrimPrefix(each.Schema+"."+each.Table, DefaultSchema+"."))
	}
	return name, fault.Invalidf("unknown table %q%s", text, names.Hint(text, known))
}

// PlaceFor returns the folder in which a table of some name lies, or would have
// to lie to be found. It is for the engine alone.
func (l *Lake) PlaceFor(ctx context.Context, name Name) (store.Location, error) {
	d, err := l.current(ctx)
	if err != nil {
		return store.Location{}, err
	}
	if t := d.tables[name]; t != nil && t.at.Store != nil {
		return t.at, nil
	}
	for _, part := range []string{name.Schema, name.Table} {
		if !isFolderName(part) {
			return store.Location{}, fault.Invalidf("%q cannot name a table or a schema: it must have 1 to %d bytes, and not start with . or _, "+
				"end in %s or .parquet, or hold / \\ = or a control character", part, maxNameBytes, schemaSuffix)
		}
	}
	if l.root.Store == nil {
		return store.Location{}, fault.Invalidf("there is no lake folder to hold the table %s", name)
	}
	for _, t := range d.tables {
		if t.at == l.root {
			return store.Location{}, fault.Invalidf("%s is itself a table, and cannot hold another; name the folder above it as the lake", l.root)
		}
	}
	return (&search{Lake: l}).expected(name), nil
}

func isFolderName(name string) bool {
	_, isFile := folder.TrimExtension(name)
	return name != "" && len(name) <= maxNameBytes && !isFile && !folder.IsHidden(name) && !strings.HasSuffix(name, schemaSuffix) &&
		!strings.ContainsAny(name, `/\=`) && !strings.ContainsFunc(name, unicode.IsControl)
}
