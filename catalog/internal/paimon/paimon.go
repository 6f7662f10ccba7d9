// Package paimon reads Apache Paimon append tables whose files are Parquet.
package paimon

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"flightd/catalog/internal/table"
	"flightd/internal/fault"
	"flightd/internal/store"
)

// Loader is the table.Loader of a Paimon table.
type Loader struct {
	env  *table.Env
	root store.Location

	schemaFiles numbered
	schemas     map[store.Object]*schema
	// These are of the newest snapshot that was loaded.
	manifests map[string][]*entry
	state     *table.State
}

// New returns the loader of the table in a folder.
func New(env *table.Env, root store.Location) *Loader {
	return &Loader{env: env, root: root, schemas: map[store.Object]*schema{}}
}

// Size estimates the bytes that the loader remembers.
func (l *Loader) Size() (bytes int64) {
	for _, entries := range l.manifests {
		for _, e := range entries {
			bytes += e.size()
		}
	}
	return bytes
}

// snapshot is a snapshot file. The zero value is the table before its first commit.
type snapshot struct {
	ID            int64  `json:"id"`
	Schema        int64  `json:"schemaId"`
	BaseList      string `json:"baseManifestList"`
	BaseListSize  int64  `json:"baseManifestListSize"`
	DeltaList     string `json:"deltaManifestList"`
	DeltaListSize int64  `json:"deltaManifestListSize"`
	Time          int64  `json:"timeMillis"`
}

// numbered is the files KIND/KIND-N by their numbers.
type numbered map[int64]store.Object

func (n numbered) sorted() []int64 { return slices.Sorted(maps.Keys(n)) }

func (l *Loader) list(ctx context.Context, kind string) (numbered, error) {
	entries, err := l.root.Join(kind).List(ctx)
	if store.UnlessMissing(err) != nil {
		return nil, err
	}
	files := numbered{}
	for _, entry := range entries {
		digits, ok := strings.CutPrefix(entry.Name(), kind+"-")
		if number, err := strconv.ParseInt(digits, 10, 64); ok && err == nil {
			files[number] = entry.Object
		}
	}
	return files, nil
}

// Load reads a snapshot's manifest lists, and those of its manifests that are new.
func (l *Loader) Load(ctx context.Context, want table.Want) (*table.State, error) {
	snapshots, err := l.list(ctx, "snapshot")
	if err != nil {
		return nil, err
	}
	if l.schemaFiles, err = l.list(ctx, "schema"); err != nil { // second, so that it has those of all the snapshots
		return nil, err
	} else if len(l.schemaFiles) == 0 {
		return nil, fault.Corruptf("%s holds no schema", l.root.Join("schema"))
	}
	chosen, err := l.choose(ctx, snapshots, want)
	if err != nil {
		return nil, err
	}
	// The digest tells apart a table that was dropped and made anew.
	version := fmt.Sprintf("%d@%d-%x", chosen.ID, chosen.Schema, xxh3.HashString(chosen.DeltaList+l.schemaFiles[chosen.Schema].Version))
	switch {
	case want.Pinned != "" && want.Pinned != version:
		return nil, table.ErrGone()
	case l.state != nil && l.state.Version == version:
		return l.state, nil
	}
	state, manifests, err := l.stateOf(ctx, chosen)
	if err != nil {
		return nil, err
	}
	if state.Version = version; want == (table.Want{}) {
		l.state, l.manifests = state, manifests
	}
	return state, nil
}

// choose returns the wanted snapshot with the schema to read it in: the newest
// for the newest, and else its own.
func (l *Loader) choose(ctx context.Context, files numbered, want table.Want) (*snapshot, error) {
	ids := files.sorted()
	var id int64
	if len(ids) > 0 {
		id = ids[len(ids)-1]
	}
	schema := slices.Max(l.schemaFiles.sorted())
	switch {
	case want.Time != nil:
		return snapshotAt(ctx, files, *want.Time)
	case want.Number != nil && len(ids) > 0 && *want.Number > 0 && *want.Number < ids[0]:
		return nil, fault.Invalidf("its snapshot %d has expired; the oldest is %d", *want.Number, ids[0])
	case want.Number != nil && files[*want.Number].Store == nil:
		return nil, fault.Invalidf("it has no snapshot %d; the newest is %d", *want.Number, id)
	case want.Number != nil:
		return readSnapshot(ctx, files[*want.Number])
	case want.Pinned != "":
		if _, err := fmt.Sscanf(want.Pinned, "%d@%d", &id, &schema); err != nil || id != 0 && files[id].Store == nil {
			return nil, table.ErrGone()
		}
	}
	if id == 0 {
		return &snapshot{Schema: schema}, nil
	}
	chosen, err := readSnapshot(ctx, files[id])
	chosen.Schema = schema
	return chosen, err
}

func readSnapshot(ctx context.Context, file store.Object) (*snapshot, error) {
	s := &snapshot{}
	err := table.ReadJSON(ctx, file.Location(), s)
	if err == nil && (s.ID <= 0 || s.BaseList == "" || s.DeltaList == "") {
		err = fault.Corruptf("%s lacks its id or a manifest list", file)
	}
	return s, err
}

// snapshotAt returns the last snapshot that was committed by a time.
func snapshotAt(ctx context.Context, files numbered, at time.Time) (*snapshot, error) {
	var found *snapshot
	for ids := files.sorted(); len(ids) > 0; {
		middle, err := readSnapshot(ctx, files[ids[len(ids)/2]])
		switch {
		case err != nil:
			return nil, err
		case middle.Time > at.UnixMilli():
			ids = ids[:len(ids)/2]
		default:
			found, ids = middle, ids[len(ids)/2+1:]
		}
	}
	if found == nil {
		return nil, fault.Invalidf("it has no snapshot as old as %s", at.UTC().Format(time.RFC3339Nano))
	}
	return found, nil
}

func (l *Loader) schemaWith(ctx context.Context, id int64) (*schema, error) {
	file, ok := l.schemaFiles[id]
	if !ok {
		return nil, fault.Corruptf("%s is missing", l.root.Join("schema", fmt.Sprint("schema-", id)))
	} else if l.schemas[file] != nil {
		return l.schemas[file], nil
	}
	s := &schema{}
	err := table.ReadJSON(ctx, file.Location(), s)
	if err = cmp.Or(err, s.check()); err != nil {
		return nil, err
	}
	if s.fields, err = parseFields(s.JSONFields, 0); err != nil {
		return nil, table.Damaged(file.Location(), err)
	}
	l.schemas[file] = s
	return s, nil
}

func (l *Loader) stateOf(ctx context.Context, s *snapshot) (*table.State, map[string][]*entry, error) {
	current, err := l.schemaWith(ctx, s.Schema)
	if err != nil {
		return nil, nil, err
	}
	if err := current.refuse(branchOptions); err != nil {
		return nil, nil, err
	}
	state := &table.State{Fields: plainFields(current.fields)}
	if s.ID == 0 {
		return state, nil, nil
	}
	live, manifests, err := l.liveEntries(ctx, s)
	if err != nil {
		return nil, nil, err
	}
	d := &describer{Loader: l, schema: current, live: live, layouts: map[int64]*table.Layout{}, partitions: map[string]*table.Partition{}}
	state.Files = make([]table.File, len(live))
	for i, e := range live {
		if state.Files[i], err = d.describe(ctx, e); err != nil {
			return nil, nil, err
		}
	}
	return state, manifests, nil
}
