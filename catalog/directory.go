package catalog

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"flightd/catalog/internal/delta"
	"flightd/catalog/internal/folder"
	"flightd/catalog/internal/iceberg"
	"flightd/catalog/internal/table"
	"flightd/internal/store"
)

// schemaSuffix ends the name of a folder that is a schema.
const schemaSuffix = ".db"

// directory is the lake's tables at one time. It never changes.
type directory struct {
	listed time.Time
	tables map[Name]*cachedTable
	names  []Name
	views  map[Name]*storedView
}

// origin is where a table is: in a store, or in a REST catalog.
type origin struct {
	at      store.Location
	catalog *iceberg.Catalog
	inRest  iceberg.Identifier
}

func (l *Lake) current(ctx context.Context) (*directory, error) {
	remote := len(l.catalogs) > 0 && l.root.Store == nil || l.root.Store != nil && l.root.Store.Remote()
	return l.listedSince(ctx, l.changed.oldestUsable(l.config.ttl(remote)))
}

// Refresh lists the lake anew, for a table that another process has seen first.
func (l *Lake) Refresh(ctx context.Context) error {
	_, err := l.listedSince(ctx, time.Now())
	return err
}

// Relist makes the next query look for tables and views anew.
func (l *Lake) Relist() { l.changed.set() }

func (l *Lake) listedSince(ctx context.Context, oldest time.Time) (*directory, error) {
	if d := l.directory.Load(); d != nil && d.listed.After(oldest) {
		return d, nil
	}
	if err := l.listing.take(ctx); err != nil {
		return nil, err
	}
	defer l.listing.end()
	before := l.directory.Load()
	if before != nil && before.listed.After(oldest) {
		return before, nil
	}
	s := &search{
		Lake: l, began: time.Now(), found: map[Name]origin{}, views: map[Name]*storedView{},
		judged: map[store.Object]string{}, problems: map[string]bool{},
	}
	if err := s.run(ctx, before == nil); err != nil {
		return nil, err
	}
	d := s.directoryAfter(before)
	l.judged, l.problems = s.judged, s.problems
	l.directory.Store(d)
	return d, nil
}

// search is one listing of the lake.
type search struct {
	*Lake
	began    time.Time
	found    map[Name]origin
	views    map[Name]*storedView
	judged   map[store.Object]string // why a file is no table, or ""
	problems map[string]bool
}

// run fails for an unreadable root only at the start, or if there is nothing else to serve.
func (s *search) run(ctx context.Context, isFirst bool) error {
	for _, catalog := range s.catalogs {
		identifiers, err := catalog.Tables(ctx, s.config.ttl(true))
		s.tolerate(err)
		for _, id := range identifiers {
			s.found[Name{id.Schema(), id.Name}] = origin{catalog: catalog, inRest: id}
		}
	}
	var rootErr error
	if s.root.Store != nil {
		rootErr = s.searchRoot(ctx)
	}
	if rootErr != nil && (isFirst || len(s.configured)+len(s.catalogs) == 0) {
		return rootErr
	}
	s.keepBelow(s.root, rootErr)
	for name, each := range s.configured {
		if each.at.Store != nil {
			s.found[name] = origin{at: each.at}
		} else if _, ok := s.found[name]; !ok {
			s.found[name] = origin{at: s.expected(name)} // so that a query says what is missing
		}
	}
	return ctx.Err()
}

func (s *search) expected(name Name) store.Location {
	if name.Schema == DefaultSchema {
		return s.root.Join(name.Table)
	}
	return s.root.Join(name.Schema+schemaSuffix, name.Table)
}

// keepBelow carries over the tables of a folder that could not be listed, so that
// a query of one tells the cause and not that there is no such table.
func (s *search) keepBelow(folder store.Location, err error) {
	s.tolerate(err)
	if before := s.directory.Load(); err != nil && before != nil {
		for name, t := range before.tables {
			if _, isBelow := folder.Relative(t.at); isBelow {
				s.found[name] = t.origin
			}
		}
	}
}

// tolerate logs a problem, unless the listing before had it too.
func (s *search) tolerate(err error) {
	if err != nil {
		if s.problems[err.Error()] = true; !s.Lake.problems[err.Error()] {
			s.env.Log.Warn("some tables cannot be listed", "error", err)
		}
	}
}

func (s *search) searchRoot(ctx context.Context) error {
	entries, isTable, err := s.listRoot(ctx)
	if err != nil {
		return err
	}
	if isTable {
		s.found[Name{DefaultSchema, nameOfLoneTable(s.root)}] = origin{at: s.root}
		return nil
	}
	var tables []store.Entry
	for _, entry := range entries {
		schema, isSchema := strings.CutSuffix(entry.Name(), schemaSuffix)
		if !isSchema || !entry.IsFolder || folder.IsHidden(entry.Name()) {
			tables = append(tables, entry)
			continue
		}
		inside, err := entry.Location().List(ctx)
		s.keepBelow(entry.Location(), err)
		s.add(ctx, schema, inside)
	}
	s.add(ctx, DefaultSchema, tables)
	return nil
}

// listRoot also tells whether the root is itself a table: a file, a table
// format's folder, or a folder of partitions.
func (s *search) listRoot(ctx context.Context) (entries []store.Entry, isTable bool, err error) {
	if entries, err = s.root.List(ctx); len(entries) == 0 {
		root, statErr := s.root.Stat(ctx)
		if statErr == nil && !root.IsFolder {
			return nil, true, nil
		}
		// The first write makes the root, perhaps between these two calls.
		if err = cmp.Or(statErr, err); s.config.Writable {
			err = store.UnlessMissing(err)
		}
		return nil, false, err
	}
	var partitions, others int
	for _, entry := range entries {
		switch {
		case entry.IsFolder && folder.IsPartition(entry.Name()):
			partitions++
		case entry.IsFolder && !folder.IsHidden(entry.Name()):
			others++
		}
	}
	format, err := table.Detect(ctx, entries)
	s.tolerate(err)
	return entries, err == nil && format != table.Plain || partitions > 0 && others == 0, nil
}

func nameOfLoneTable(at store.Location) string {
	uri := at.String()
	if iceberg.IsMetadata(uri) {
		return path.Base(path.Join(uri, iceberg.FolderOf(uri)))
	}
	name, _ := folder.TrimExtension(path.Base(uri))
	return name
}

// add makes tables of a schema's folders and Parquet files. A name keeps its
// Parquet extension only if it is taken without.
func (s *search) add(ctx context.Context, schema string, entries []store.Entry) {
	var ignored []folder.Ignored
	for _, entry := range entries { // in order of path, so x comes before x.parquet
		if entry.IsFolder && entry.Name() == viewsFolder {
			s.addViews(ctx, schema, entry.Location())
		}
		if folder.IsHidden(entry.Name()) || entry.IsFolder && s.isUnborn(ctx, entry) {
			continue
		}
		name, isNamedParquet := folder.TrimExtension(entry.Name())
		// An empty x.parquet stays a table, so that a query of it says what is wrong.
		if !entry.IsFolder && !s.isData(ctx, entry, &ignored) && (!isNamedParquet || entry.Refused != "") {
			continue
		}
		if _, isTaken := s.found[Name{schema, name}]; isTaken {
			name = entry.Name()
		}
		s.found[Name{schema, name}] = origin{at: entry.Location()}
	}
	folder.Report(s.env.Log, ignored)
}

// isUnborn is true of a table whose first write is not committed. It asks once
// about a folder, and spares a remote lake the round trips at the start.
func (s *search) isUnborn(ctx context.Context, entry store.Entry) (isUnborn bool) {
	var err error
	if _, isKnown := s.Lake.judged[entry.Object]; !isKnown && (s.directory.Load() != nil || !entry.Remote()) {
		isUnborn, err = delta.IsUnborn(ctx, entry.Location())
	}
	if err == nil && !isUnborn {
		s.judged[entry.Object] = ""
	}
	return isUnborn
}

// isData adds a file to ignored when it is first found to be none.
func (s *search) isData(ctx context.Context, file store.Entry, ignored *[]folder.Ignored) bool {
	why, isKnown := s.Lake.judged[file.Object]
	if !isKnown {
		var err error
		if why, err = folder.WhyIgnored(ctx, file); err != nil {
			s.tolerate(err)
			return false
		} else if why != "" {
			*ignored = append(*ignored, folder.Ignored{File: file.Object, Why: why})
		}
	}
	s.judged[file.Object] = why
	return why == ""
}

// directoryAfter keeps what was cached of the tables that are still where they were.
func (s *search) directoryAfter(before *directory) *directory {
	d := &directory{listed: s.began, views: s.views, tables: map[Name]*cachedTable{}, names: slices.SortedFunc(maps.Keys(s.found), Name.compare)}
	if before != nil {
		for name, t := range before.tables {
			if s.found[name] == t.origin {
				d.tables[name] = t
			} else {
				t.retire()
			}
		}
	}
	for name, from := range s.found {
		if d.tables[name] == nil {
			d.tables[name] = &cachedTable{lake: s.Lake, name: name, origin: from, loading: newTurn()}
		}
	}
	return d
}
