package catalog

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"flightd/catalog/internal/folder"
	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/internal/store"
)

// TableOfFiles returns the one table within which all the paths, URIs and
// patterns lie. It opens nothing, so grants can be checked first.
func (l *Lake) TableOfFiles(ctx context.Context, uris []string) (Name, error) {
	t, _, err := l.locate(ctx, uris)
	if err != nil {
		return Name{}, err
	}
	return t.name, nil
}

// SnapshotOfFiles returns the Parquet files at some paths or URIs as a table
// with the name that TableOfFiles gives. Each may be a file, a folder, or a
// pattern with *, ** and ?. A relative path starts at the lake's root. It is
// for the engine alone.
func (l *Lake) SnapshotOfFiles(ctx context.Context, uris []string) (*Snapshot, error) {
	t, locations, err := l.locate(ctx, uris)
	if err != nil {
		return nil, err
	}
	var entries []store.Entry
	for _, at := range locations {
		matched, err := expand(ctx, t.at, at)
		if err != nil {
			return nil, inTable(t.name, err)
		}
		entries = append(entries, matched...)
	}
	options := l.configured[t.name].options
	options.Template, options.SchemaFiles = nil, 0
	state, err := folder.New(l.env, t.at, false, options).Select(ctx, entries)
	if err != nil {
		return nil, inTable(t.name, err)
	}
	return newSnapshot(t, state).askedFor(slices.Clone(uris), plan.TimeTravel{}), nil
}

func (l *Lake) locate(ctx context.Context, uris []string) (owner *cachedTable, locations []store.Location, err error) {
	d, err := l.current(ctx)
	if err != nil {
		return nil, nil, err
	}
	for _, uri := range uris {
		t, at := d.holderOf(l.absolute(uri), owner)
		switch {
		case t == nil:
			return nil, nil, fault.Errorf(fault.Denied, "%s is not within a table of this lake", uri)
		case owner != nil && t != owner:
			return nil, nil, fault.Invalidf("%s and %s lie in different tables", uris[0], uri)
		}
		owner, locations = t, append(locations, at)
	}
	if owner == nil {
		return nil, nil, fault.Invalidf("no file is named")
	}
	return owner, locations, nil
}

func (l *Lake) absolute(uri string) string {
	switch {
	case strings.HasPrefix(uri, "file:"):
		return store.Unescape(uri)
	case strings.HasPrefix(uri, "/") || strings.Contains(uri, "://") || l.root.Store == nil:
		return uri
	}
	return l.root.String() + "/" + uri
}

// holderOf returns the likely table if it holds a URI, else the innermost that does.
func (d *directory) holderOf(uri string, likely *cachedTable) (holder *cachedTable, at store.Location) {
	if likely != nil {
		if at, ok := likely.at.Find(uri); ok {
			return likely, at
		}
	}
	for _, name := range d.names {
		t := d.tables[name]
		if found, ok := t.at.Find(uri); ok && (holder == nil || len(t.at.String()) > len(holder.at.String())) {
			holder, at = t, found
		}
	}
	return holder, at
}

// expand returns the files that a location within a table stands for.
func expand(ctx context.Context, top, at store.Location) ([]store.Entry, error) {
	entry, err := at.Stat(ctx)
	inner, _ := top.Relative(at) // the table's own name is never a pattern
	wild := strings.IndexAny(inner, "*?[")
	switch {
	case err == nil && entry.IsFolder:
		return folder.List(ctx, at)
	case err == nil || wild < 0 || !errors.Is(err, fs.ErrNotExist):
		return []store.Entry{entry}, err
	}
	fixed, _ := path.Split(inner[:wild])
	entries, err := folder.List(ctx, top.Join(fixed))
	pattern := strings.Split(inner, "/")
	entries = slices.DeleteFunc(entries, func(e store.Entry) bool {
		name, _ := top.Relative(e.Location())
		return !matches(pattern, strings.Split(name, "/"))
	})
	if err == nil && len(entries) == 0 {
		err = fault.Invalidf("no file matches %s", at)
	}
	return entries, err
}

// matches is path.Match for each part of a path, where ** stands for any number of parts.
func matches(pattern, parts []string) bool {
	reached := make([]bool, len(parts)+1) // whether the pattern so far matches the first i parts
	reached[0] = true
	for _, each := range pattern {
		next := make([]bool, len(reached))
		for i := range next {
			if each == "**" {
				next[i] = reached[i] || i > 0 && next[i-1]
			} else if i > 0 && reached[i-1] {
				next[i], _ = path.Match(each, parts[i-1]) // a bad pattern matches nothing
			}
		}
		reached = next
	}
	return reached[len(parts)]
}
