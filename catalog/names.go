package catalog

import (
	"context"
	"strings"
	"unicode"

	"flightd/catalog/internal/folder"
	"flightd/internal/fault"
	"flightd/internal/names"
	"flightd/internal/store"
)

// maxNameBytes is the longest name of a new table or schema.
const maxNameBytes = 200

// FindName finds TABLE or SCHEMA.TABLE, as a person types it. If it is not
// there, the result is the name that a new table would have.
func (l *Lake) FindName(ctx context.Context, text string) (name Name, exists bool, err error) {
	tables, err := l.typedNames(ctx)
	found, exists := tables.Find(text)
	return Name(found), exists, err
}

// FindTable is FindName for a table that must exist.
func (l *Lake) FindTable(ctx context.Context, text string) (Name, error) {
	tables, err := l.typedNames(ctx)
	if err != nil {
		return Name{}, err
	}
	found, err := tables.Require(text)
	return Name(found), err
}

func (l *Lake) typedNames(ctx context.Context) (names.Tables, error) {
	tables := names.Tables{DefaultSchema: DefaultSchema}
	listed, err := l.Tables(ctx)
	for _, name := range listed {
		tables.All = append(tables.All, names.Table(name))
	}
	return tables, err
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
