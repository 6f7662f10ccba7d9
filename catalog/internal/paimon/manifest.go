package paimon

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"flightd/catalog/internal/table"
	"flightd/internal/fault"
	"flightd/internal/scan"
	"flightd/internal/store"
	"flightd/internal/vector"
)

// manifestRef is a record of a manifest list.
type manifestRef struct {
	Name string `avro:"_FILE_NAME"`
	Size int64  `avro:"_FILE_SIZE"`
}

// entry is a record of a manifest: a file that is added or deleted.
type entry struct {
	Version   int32  `avro:"_VERSION"`
	Kind      int32  `avro:"_KIND"`
	Partition []byte `avro:"_PARTITION"`
	Bucket    int32  `avro:"_BUCKET"`
	File      struct {
		Name     string   `avro:"_FILE_NAME"`
		Size     int64    `avro:"_FILE_SIZE"`
		Rows     int64    `avro:"_ROW_COUNT"`
		Schema   int64    `avro:"_SCHEMA_ID"`
		Level    int32    `avro:"_LEVEL"`
		Extra    []string `avro:"_EXTRA_FILES"`
		Index    []byte   `avro:"_EMBEDDED_FILE_INDEX"`
		External string   `avro:"_EXTERNAL_PATH"`
		Stats    struct {
			Min   []byte   `avro:"_MIN_VALUES"`
			Max   []byte   `avro:"_MAX_VALUES"`
			Nulls []*int64 `avro:"_NULL_COUNTS"`
		} `avro:"_VALUE_STATS"`
		Measured *[]string `avro:"_VALUE_STATS_COLS"` // nil: all fields
	} `avro:"_FILE"`

	identity string // the same for a file's addition and its deletion
	// These are set once the file is first found live.
	at    store.Location
	stats table.Stats
}

const (
	kindAdd = 0
	// entryOverhead is about the size of an entry, without what it points to.
	entryOverhead = 400
)

func (e *entry) size() int64 {
	return entryOverhead + 3*int64(len(e.identity)+len(e.File.Stats.Min))
}

// liveEntries returns a snapshot's files, and the manifests that tell them.
func (l *Loader) liveEntries(ctx context.Context, s *snapshot) ([]*entry, map[string][]*entry, error) {
	refs, err := l.manifestsOf(ctx, s)
	if err != nil {
		return nil, nil, err
	}
	each := make([][]*entry, len(refs))
	err = table.Each(ctx, l.root.Store, len(refs), func(ctx context.Context, i int) (err error) {
		if each[i] = l.manifests[refs[i].Name]; each[i] == nil {
			each[i], err = l.readManifest(ctx, refs[i])
		}
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	manifests, deleted := map[string][]*entry{}, map[string]bool{}
	for i, entries := range each {
		manifests[refs[i].Name] = entries
		for _, e := range entries {
			if e.Kind != kindAdd {
				deleted[e.identity] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Concat(each...), func(e *entry) bool { return deleted[e.identity] }), manifests, nil
}

func (l *Loader) manifestsOf(ctx context.Context, s *snapshot) ([]*manifestRef, error) {
	var refs [2][]*manifestRef
	lists := []manifestRef{{s.BaseList, s.BaseListSize}, {s.DeltaList, s.DeltaListSize}}
	err := table.Each(ctx, l.root.Store, len(lists), func(ctx context.Context, i int) error {
		return readRecords(ctx, l, &lists[i], func(ref *manifestRef) { refs[i] = append(refs[i], ref) })
	})
	return slices.Concat(refs[:]...), err
}

func (l *Loader) readManifest(ctx context.Context, ref *manifestRef) (entries []*entry, err error) {
	err = readRecords(ctx, l, ref, func(e *entry) {
		e.identity = fmt.Sprintf("%x %d %d %q %q %x %q", e.Partition, e.Bucket, e.File.Level, e.File.Name, e.File.Extra, e.File.Index, e.File.External)
		entries = append(entries, e)
	})
	if at := slices.IndexFunc(entries, func(e *entry) bool { return e.Version > recordVersion }); at >= 0 {
		return nil, fault.Unsupportedf("version %d of Paimon's manifests (%s)", entries[at].Version, ref.Name)
	}
	return entries, err
}

func readRecords[T any](ctx context.Context, l *Loader, file *manifestRef, visit func(*T)) error {
	at, err := l.env.Places.Resolve(l.root.Join("manifest"), file.Name)
	if err != nil {
		return err
	}
	return table.ReadAvro(ctx, at, file.Size, func(_ map[string][]byte, record *T) error {
		visit(record)
		return nil
	})
}

func (e *entry) checkFormat() error {
	if format := strings.TrimPrefix(path.Ext(e.File.Name), "."); format != "parquet" {
		return fault.Unsupportedf("Paimon tables with %s files (%s)", strings.ToUpper(format), e.File.Name)
	}
	return nil
}

// statsOf has a slot for each field of the schema that the file was written with.
func (e *entry) statsOf(stored []field) table.Stats {
	bounds := make([]scan.Bounds, len(stored))
	stats := &e.File.Stats
	for slot := range stored {
		f, i := &stored[slot], slot
		if e.File.Measured != nil {
			i = slices.Index(*e.File.Measured, f.Name)
		}
		if i < 0 {
			continue
		}
		b := scan.Bounds{Min: binaryRow(stats.Min).value(i, f), Max: binaryRow(stats.Max).value(i, f)}
		if f.Type.Unit == vector.Nano {
			b.Max.Int = max(b.Max.Int, b.Max.Int+999) // Python's writer drops nanoseconds
		}
		if i < len(stats.Nulls) && stats.Nulls[i] != nil {
			b.NoNulls, b.AllNull = *stats.Nulls[i] == 0, *stats.Nulls[i] == e.File.Rows && e.File.Rows > 0
			// A writer that measured nothing may say so with no bounds and a count of zero.
			b.NoNulls = b.NoNulls && b.Min.Type != nil && !b.Min.Null
		}
		bounds[slot] = b
	}
	return table.Pack(bounds)
}
