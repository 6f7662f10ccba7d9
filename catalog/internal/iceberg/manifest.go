package iceberg

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"flightd/catalog/internal/table"
	"flightd/internal/fault"
	"flightd/internal/scan"
	"flightd/internal/store"
	"flightd/internal/vector"
)

// manifestRef is a record of a manifest list.
type manifestRef struct {
	Path     string `avro:"manifest_path"`
	Length   int64  `avro:"manifest_length"`
	Spec     *int32 `avro:"partition_spec_id"`
	Sequence int64  `avro:"sequence_number"`
	Key      []byte `avro:"key_metadata"`
}

// manifestEntry is a record of a manifest.
type manifestEntry struct {
	Status   int32  `avro:"status"`
	Sequence *int64 `avro:"sequence_number"` // nil: the manifest's
	File     struct {
		Content     int32              `avro:"content"`
		Path        string             `avro:"file_path"`
		Format      string             `avro:"file_format"`
		Partition   map[string]any     `avro:"partition"`
		Rows        int64              `avro:"record_count"`
		Size        int64              `avro:"file_size_in_bytes"`
		Nulls       []byColumn[int64]  `avro:"null_value_counts"`
		NaNs        []byColumn[int64]  `avro:"nan_value_counts"`
		Lower       []byColumn[[]byte] `avro:"lower_bounds"`
		Upper       []byColumn[[]byte] `avro:"upper_bounds"`
		Key         []byte             `avro:"key_metadata"`
		EqualityIDs []int32            `avro:"equality_ids"`
		Referenced  string             `avro:"referenced_data_file"`
		Offset      int64              `avro:"content_offset"`
		Length      int64              `avro:"content_size_in_bytes"`
	} `avro:"data_file"`
}

type byColumn[T any] struct {
	ID    int32 `avro:"key"`
	Value T     `avro:"value"`
}

// The values of an entry's status and content that matter.
const (
	statusDeleted = 2

	holdsData            = 0
	holdsPositionDeletes = 1
	holdsEqualityDeletes = 2
)

// entryOverhead is about the size of a dataFile or a deleteFile, without what it points to.
const entryOverhead = 256

// manifest is the live files of a manifest, as one schema sees them. It never changes.
type manifest struct {
	data    []dataFile
	deletes []*deleteFile
	bytes   int64
}

// placement is what decides which delete files apply to which data files.
type placement struct {
	sequence  int64
	partition string // the spec and the values; "" if the spec has no fields
}

type dataFile struct {
	table.File
	placement
	path string // as delete files spell it
}

// manifestReader turns the entries of one manifest into files.
type manifestReader struct {
	*view
	ref        *manifestRef
	spec       *spec
	tupleNames []string
	partitions map[string]*table.Partition
	bounds     []scan.Bounds
	result     *manifest
}

func (v *view) readManifest(ctx context.Context, ref *manifestRef) (*manifest, error) {
	at, err := v.locate(ref.Path)
	if err != nil {
		return nil, err
	} else if len(ref.Key) > 0 {
		return nil, fault.Unsupportedf("Iceberg encryption (%s)", at)
	}
	r := &manifestReader{view: v, ref: ref, partitions: map[string]*table.Partition{}, result: &manifest{}}
	return r.result, table.ReadAvro(ctx, at, ref.Length, r.add)
}

// readHeader finds the manifest's spec, and what its Avro schema calls the spec's fields.
func (r *manifestReader) readHeader(header map[string][]byte) error {
	id, _ := strconv.Atoi(string(header["partition-spec-id"])) // absent from the oldest, which have spec 0
	if r.ref.Spec != nil {
		id = int(*r.ref.Spec)
	}
	if r.spec = find(r.metadata.Specs, func(s *spec) bool { return int(s.ID) == id }); r.spec == nil {
		return fault.Corruptf("its partition spec %d is not in the table's metadata", id)
	}
	type avroField struct {
		Name string
		Type json.RawMessage
	}
	var record struct{ Fields []avroField }
	text := header["avro.schema"]
	for _, name := range []string{"data_file", "partition", ""} {
		record.Fields = nil
		if err := json.Unmarshal(text, &record); err != nil {
			return err
		}
		if field := find(record.Fields, func(f *avroField) bool { return f.Name == name }); field != nil {
			text = field.Type
		}
	}
	for _, field := range record.Fields {
		r.tupleNames = append(r.tupleNames, field.Name)
	}
	if len(r.tupleNames) != len(r.spec.Fields) {
		return fault.Corruptf("it has %d partition values, but its spec has %d", len(r.tupleNames), len(r.spec.Fields))
	}
	return nil
}

func (r *manifestReader) add(header map[string][]byte, entry *manifestEntry) error {
	if r.spec == nil {
		if err := r.readHeader(header); err != nil {
			return err
		}
	}
	if entry.Status == statusDeleted {
		return nil
	}
	at, err := r.locate(entry.File.Path)
	if err == nil {
		err = checkReadable(entry, at)
	}
	if err != nil {
		return err
	}
	tuple, place := r.placementOf(entry)
	r.result.bytes += entryOverhead + 2*int64(len(entry.File.Path))
	if entry.File.Content != holdsData {
		file, err := newDeleteFile(entry, at, place)
		r.result.deletes = append(r.result.deletes, file)
		return err
	}
	if r.partitions[place.partition] == nil {
		if r.partitions[place.partition], err = r.schema.partitionOf(r.spec, tuple); err != nil {
			return err
		}
	}
	file := table.File{
		Object: at.Immutable(entry.File.Size), Rows: entry.File.Rows, Layout: r.schema.layout,
		Partition: r.partitions[place.partition], Stats: r.statsOf(entry),
	}
	r.result.data, r.result.bytes = append(r.result.data, dataFile{file, place, entry.File.Path}), r.result.bytes+file.Stats.Size()
	return nil
}

func checkReadable(entry *manifestEntry, at store.Location) error {
	if len(entry.File.Key) > 0 {
		return fault.Unsupportedf("Iceberg encryption (%s)", at)
	}
	if !strings.EqualFold(entry.File.Format, "parquet") && !isVector(entry) {
		return fault.Unsupportedf("Iceberg tables with %s files (%s)", strings.ToUpper(entry.File.Format), at)
	}
	return nil
}

func (r *manifestReader) placementOf(entry *manifestEntry) ([]any, placement) {
	place := placement{sequence: r.ref.Sequence}
	if entry.Sequence != nil {
		place.sequence = *entry.Sequence
	}
	tuple := make([]any, len(r.tupleNames))
	if r.spec.isUnpartitioned() {
		return tuple, place
	}
	key := strconv.AppendInt(nil, int64(r.spec.ID), 10)
	for i, name := range r.tupleNames {
		// Manifests of one spec may differ in a value's Avro type, and must agree on the key.
		tuple[i] = entry.File.Partition[name]
		switch x := tuple[i].(type) {
		case nil:
			key = append(key, "/null"...)
		case float32:
			key = fmt.Appendf(key, "/%q", fmt.Sprint(float64(x)))
		default:
			if day := valueOf(x, vector.Date); r.spec.Fields[i].Transform == "day" {
				x = day.Int
			}
			key = fmt.Appendf(key, "/%q", fmt.Sprint(x))
		}
	}
	place.partition = string(key)
	return tuple, place
}

func (r *manifestReader) statsOf(entry *manifestEntry) table.Stats {
	r.bounds = r.bounds[:0]
	var unused scan.Bounds
	boundsOf := func(id int32) (*scan.Bounds, leaf) {
		each, isRead := r.schema.leaves[id]
		if !isRead || each.slot.Type.Kind == vector.KindNull {
			return &unused, leaf{slot: table.Slot{Type: vector.Null}}
		}
		for len(r.bounds) <= each.slot.Index {
			r.bounds = append(r.bounds, scan.Bounds{})
		}
		return &r.bounds[each.slot.Index], each
	}
	for _, nulls := range entry.File.Nulls {
		b, each := boundsOf(nulls.ID)
		// Some writers do not count the rows in which an enclosing struct is NULL.
		b.NoNulls, b.AllNull = nulls.Value == 0 && each.Path == "", nulls.Value == entry.File.Rows && nulls.Value > 0
	}
	for _, nans := range entry.File.NaNs {
		b, _ := boundsOf(nans.ID)
		b.NoNaN = nans.Value == 0
	}
	for _, lower := range entry.File.Lower {
		b, each := boundsOf(lower.ID)
		b.Min = boundOf(lower.Value, each.slot.Type)
	}
	for _, upper := range entry.File.Upper {
		b, each := boundsOf(upper.ID)
		b.Max = boundOf(upper.Value, each.slot.Type)
	}
	return table.Pack(r.bounds)
}
