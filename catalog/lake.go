// Package catalog finds the tables of a lake, and turns a name into a snapshot:
// a schema, and files with their partition values, statistics and deleted rows.
//
// Each table format is a package of its own that loads a table.State. All else
// is shared: caching, tickets' versions, pruning files and estimates. What is
// written goes into Delta tables, or into a session's memory.
package catalog

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"flightd/catalog/internal/delta"
	"flightd/catalog/internal/iceberg"
	"flightd/catalog/internal/table"
	"flightd/internal/fault"
	"flightd/internal/memory"
	"flightd/internal/names"
	"flightd/internal/plan"
	"flightd/internal/store"
	"flightd/internal/vector"
	"flightd/reader"
)

// DefaultSchema holds the tables that lie directly in a lake.
const DefaultSchema = "main"

// Name is a table's exact name.
type Name struct{ Schema, Table string }

// String spells the name as SQL would.
func (n Name) String() string { return names.Quote(n.Schema) + "." + names.Quote(n.Table) }

func (n Name) compare(m Name) int {
	return cmp.Or(strings.Compare(n.Schema, m.Schema), strings.Compare(n.Table, m.Table))
}

// Lake is a set of tables. It is safe for concurrent use, and for the engine alone.
type Lake struct {
	config     Config
	env        *table.Env
	account    *memory.Account
	root       store.Location // without a Store if there is none
	configured map[Name]configured
	catalogs   []*iceberg.Catalog

	listing   turn // held while the directory is made anew
	directory atomic.Pointer[directory]
	// What the last listing learned, so that the next need not ask or report again.
	judged   map[store.Object]string
	problems map[string]bool

	changed lastChange
	writers *lru.Cache[store.Location, *delta.Table]
}

// Open checks the configuration and lists the lake. It is for the engine alone.
func Open(ctx context.Context, config Config, pool *memory.Pool) (*Lake, error) {
	l := &Lake{config: config, account: pool.NewAccount(), listing: newTurn(), configured: map[Name]configured{}}
	l.env = &table.Env{
		Places: store.NewPlaces(store.S3Config(config.S3)), Reader: reader.NewCache(pool), Pool: pool,
		Log: cmp.Or(config.Log, slog.Default()),
	}
	l.writers, _ = lru.New[store.Location, *delta.Table](rememberedWriters) // which fails only for a size below one
	err := l.place()
	if err == nil {
		_, err = l.current(ctx)
	}
	if err != nil {
		l.Close()
		return nil, err
	}
	pool.OnPressure(l.reclaim)
	return l, nil
}

// Close frees what the lake has cached. Scans must have ended.
func (l *Lake) Close() {
	l.account.Close()
	l.env.Places.Close()
	for _, catalog := range l.catalogs {
		catalog.Close()
	}
}

// Tables lists every table in order of name, without opening any.
func (l *Lake) Tables(ctx context.Context) ([]Name, error) {
	d, err := l.current(ctx)
	if err != nil {
		return nil, err
	}
	return slices.Clone(d.names), nil
}

// Snapshot returns a table as it is now, as it was, or, unless version is
// empty, as the snapshot with that Version saw it. If that cannot be had again
// the error is fault.Stale. It is for the engine alone.
func (l *Lake) Snapshot(ctx context.Context, exact Name, at plan.TimeTravel, version string) (*Snapshot, error) {
	want, err := wantOf(at, version)
	if err != nil {
		return nil, err
	}
	d, err := l.current(ctx)
	if err == nil && d.tables[exact] == nil && version != "" {
		d, err = l.listedSince(ctx, time.Now()) // another replica may have seen it first
	}
	switch {
	case err != nil:
		return nil, err
	case d.tables[exact] != nil:
		snapshot, err := d.tables[exact].snapshot(ctx, want)
		if err == nil && at != (plan.TimeTravel{}) {
			snapshot = snapshot.askedFor(nil, at)
		}
		return snapshot, inTable(exact, err)
	case version != "":
		return nil, inTable(exact, table.ErrGone())
	}
	return nil, fault.Invalidf("table %s does not exist", exact)
}

func wantOf(at plan.TimeTravel, version string) (table.Want, error) {
	switch {
	case version != "":
		return table.Want{Pinned: version}, nil
	case at.Timestamp == nil:
		return table.Want{Number: at.Version}, nil
	case at.Timestamp.Null || at.Timestamp.Type.Kind != vector.KindTimestamp:
		return table.Want{}, fault.Invalidf("AT (TIMESTAMP => ...) needs a timestamp, and not %s", at.Timestamp)
	}
	return table.Want{Time: new(vector.TimeFrom(at.Timestamp.Int, at.Timestamp.Type.Unit))}, nil
}

func inTable(name Name, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("table %s: %w", name, err)
}

// reclaim forgets the tables that were used longest ago.
func (l *Lake) reclaim(bytes int64) {
	tables := slices.Collect(maps.Values(l.directory.Load().tables))
	slices.SortFunc(tables, func(a, b *cachedTable) int { return cmp.Compare(a.lastUsed.Load(), b.lastUsed.Load()) })
	for _, t := range tables {
		if bytes <= 0 {
			return
		}
		bytes -= t.forget()
	}
}
