package iceberg

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"flightd/catalog/internal/table"
	"flightd/internal/fault"
	"flightd/internal/store"
)

const newestFormatVersion = 3

// metadata is a table's metadata file.
type metadata struct {
	FormatVersion   int               `json:"format-version"`
	Location        string            `json:"location"`
	Properties      map[string]string `json:"properties"`
	Schemas         []jsonSchema      `json:"schemas"`
	CurrentSchema   int               `json:"current-schema-id"`
	Specs           []spec            `json:"partition-specs"`
	Snapshots       []snapshot        `json:"snapshots"`
	CurrentSnapshot *int64            `json:"current-snapshot-id"`
	SnapshotLog     []struct {
		ID   int64 `json:"snapshot-id"`
		Time int64 `json:"timestamp-ms"`
	} `json:"snapshot-log"`

	// Version 1 may have only these.
	OnlySchema *jsonSchema `json:"schema"`
	OnlySpec   []specField `json:"partition-spec"`
}

type snapshot struct {
	ID           int64    `json:"snapshot-id"`
	Schema       *int     `json:"schema-id"`
	ManifestList string   `json:"manifest-list"`
	Manifests    []string `json:"manifests"` // in place of the list, in version 1
	KeyID        string   `json:"key-id"`
}

// noSnapshot stands for a table that was never written.
const noSnapshot = -1

// complete checks the version, and fills in what version 1 spells otherwise.
func (m *metadata) complete() error {
	if m.FormatVersion > newestFormatVersion {
		return fault.Unsupportedf("Iceberg format version %d", m.FormatVersion)
	}
	if len(m.Schemas) == 0 && m.OnlySchema != nil {
		m.Schemas, m.CurrentSchema = []jsonSchema{*m.OnlySchema}, m.OnlySchema.ID
	}
	if len(m.Specs) == 0 {
		m.Specs = []spec{{Fields: m.OnlySpec}}
	}
	if m.CurrentSnapshot == nil {
		m.CurrentSnapshot = new(int64(noSnapshot))
	}
	if m.schema(m.CurrentSchema) == nil || *m.CurrentSnapshot != noSnapshot && m.snapshot(*m.CurrentSnapshot) == nil {
		return fault.Corruptf("its current schema or snapshot is not among those that it lists")
	}
	return nil
}

func find[T any](items []T, is func(*T) bool) *T {
	for i := range items {
		if is(&items[i]) {
			return &items[i]
		}
	}
	return nil
}

func (m *metadata) schema(id int) *jsonSchema {
	return find(m.Schemas, func(s *jsonSchema) bool { return s.ID == id })
}

func (m *metadata) snapshot(id int64) *snapshot {
	if id == noSnapshot {
		return &snapshot{ID: noSnapshot}
	}
	return find(m.Snapshots, func(s *snapshot) bool { return s.ID == id })
}

// choose returns the wanted snapshot, and the schema to read it with: its own
// if it is an earlier one.
func (m *metadata) choose(want table.Want) (*snapshot, *jsonSchema, error) {
	id := *m.CurrentSnapshot
	switch {
	case want.Pinned != "":
		var schema int
		if _, err := fmt.Sscanf(want.Pinned, "%d@%d", &id, &schema); err != nil || m.snapshot(id) == nil || m.schema(schema) == nil {
			return nil, nil, table.ErrGone()
		}
		return m.snapshot(id), m.schema(schema), nil
	case want.Number != nil:
		id = *want.Number
	case want.Time != nil && len(m.SnapshotLog) == 0 && len(m.Snapshots) > 0:
		return nil, nil, fault.Invalidf("its metadata has no snapshot-log, which time travel by timestamp needs")
	case want.Time != nil:
		id = noSnapshot
		for _, entry := range m.SnapshotLog {
			if entry.Time <= want.Time.UnixMilli() {
				id = entry.ID
			}
		}
		if id == noSnapshot {
			return nil, nil, fault.Invalidf("it has no snapshot as old as %s", want.Time.UTC().Format(time.RFC3339Nano))
		}
	default:
		return m.snapshot(id), m.schema(m.CurrentSchema), nil
	}
	chosen := m.snapshot(id)
	if chosen == nil || id == noSnapshot {
		return nil, nil, fault.Invalidf("it has no snapshot with the id %d; the current one has %d", id, *m.CurrentSnapshot)
	}
	if chosen.Schema != nil && m.schema(*chosen.Schema) != nil {
		return chosen, m.schema(*chosen.Schema), nil
	}
	return chosen, m.schema(m.CurrentSchema), nil
}

// metadataFiles finds a table's metadata in its folder, or in one given file.
type metadataFiles struct {
	at     store.Location
	isFile bool

	file   store.Object
	parsed *metadata
}

func (f *metadataFiles) current(ctx context.Context) (*metadata, error) {
	entry, err := f.newest(ctx)
	if err != nil || entry.Object == f.file {
		return f.parsed, err
	}
	at := entry.Location()
	data, err := at.Fetch(ctx)
	if err != nil {
		return nil, err
	}
	m, err := parseMetadata(data)
	if err == nil {
		f.file, f.parsed = entry.Object, m
	}
	return m, table.Damaged(at, err)
}

// parseMetadata goes by the bytes, since a compressed file need not say so in its name.
func parseMetadata(data []byte) (_ *metadata, err error) {
	var text io.Reader = bytes.NewReader(data)
	if bytes.HasPrefix(data, []byte("\x1f\x8b")) {
		if text, err = gzip.NewReader(text); err != nil {
			return nil, err
		}
	}
	m := &metadata{}
	if err := json.NewDecoder(io.LimitReader(text, store.MaxFetchBytes)).Decode(m); err != nil {
		return nil, err
	}
	return m, m.complete()
}

// metadataNumber matches v12.metadata.json and 00012-UUID.metadata.json.
var metadataNumber = regexp.MustCompile(`^v?(\d+)[-.]`)

// numberOf is -1 for a name without one. A commit that failed leaves
// UUID.metadata.json, which may start with digits alone.
func numberOf(name string) int64 {
	stem, _, _ := strings.Cut(name, ".")
	match := metadataNumber.FindStringSubmatch(name)
	if match == nil || strings.Contains(stem, "-") && uuid.Validate(stem) == nil {
		return -1
	}
	number, _ := strconv.ParseInt(match[1], 10, 64) // the greatest, if it is too long
	return number
}

// freshFile is how long an empty metadata file is taken to be under way.
const freshFile = 5 * time.Second

// newest returns the file with the highest number, unless version-hint.text names another in full.
func (f *metadataFiles) newest(ctx context.Context) (store.Entry, error) {
	if f.isFile {
		return f.at.Stat(ctx)
	}
	folder := f.at.Join("metadata")
	entries, err := folder.List(ctx)
	if err != nil {
		return store.Entry{}, err
	}
	var hint string
	if slices.ContainsFunc(entries, func(e store.Entry) bool { return e.Name() == "version-hint.text" }) {
		text, _ := folder.Join("version-hint.text").Fetch(ctx) // only a hint, and rewritten by each commit
		hint = strings.TrimSuffix(strings.TrimSpace(string(text)), ".metadata.json") + ".metadata.json"
	}
	best, bestNumber := store.Entry{}, int64(-2)
	for _, entry := range entries {
		if !IsMetadata(entry.Name()) || entry.Size == 0 && time.Since(time.Unix(0, entry.Modified)) < freshFile {
			continue
		} else if entry.Name() == hint {
			return entry, nil
		}
		if number := numberOf(entry.Name()); number > bestNumber || number == bestNumber && entry.Modified > best.Modified {
			best, bestNumber = entry, number
		}
	}
	if best.Store == nil {
		return best, fault.Corruptf("%s holds no metadata file", folder)
	}
	return best, nil
}
