package paimon

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"
	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"flightd/catalog/internal/table"
	"flightd/internal/vector"
	"flightd/internal/writer"
)

// NewFile is a data file that lies in its partition's Folder.
type NewFile struct {
	Name      string
	Partition []table.Constant
	writer.Summary
}

const (
	recordVersion = 2
	// noBuckets is the number of buckets of a table that is only appended to.
	noBuckets = -1
)

const statsSchema = `{"type": "record", "name": "record%s", "fields": [
	{"name": "_MIN_VALUES", "type": "bytes"},
	{"name": "_MAX_VALUES", "type": "bytes"},
	{"name": "_NULL_COUNTS", "type": ["null", {"type": "array", "items": ["null", "long"]}], "default": null}]}`

var manifestSchema = fmt.Sprintf(`{"type": "record", "name": "record", "namespace": "org.apache.paimon.avro.generated", "fields": [
	{"name": "_VERSION", "type": "int"},
	{"name": "_KIND", "type": "int"},
	{"name": "_PARTITION", "type": "bytes"},
	{"name": "_BUCKET", "type": "int"},
	{"name": "_TOTAL_BUCKETS", "type": "int"},
	{"name": "_FILE", "type": {"type": "record", "name": "record_FILE", "fields": [
		{"name": "_FILE_NAME", "type": "string"},
		{"name": "_FILE_SIZE", "type": "long"},
		{"name": "_ROW_COUNT", "type": "long"},
		{"name": "_MIN_KEY", "type": "bytes"},
		{"name": "_MAX_KEY", "type": "bytes"},
		{"name": "_KEY_STATS", "type": `+statsSchema+`},
		{"name": "_VALUE_STATS", "type": `+statsSchema+`},
		{"name": "_MIN_SEQUENCE_NUMBER", "type": "long"},
		{"name": "_MAX_SEQUENCE_NUMBER", "type": "long"},
		{"name": "_SCHEMA_ID", "type": "long"},
		{"name": "_LEVEL", "type": "int"},
		{"name": "_EXTRA_FILES", "type": {"type": "array", "items": "string"}},
		{"name": "_CREATION_TIME", "type": ["null", {"type": "long", "logicalType": "timestamp-millis"}], "default": null},
		{"name": "_DELETE_ROW_COUNT", "type": ["null", "long"], "default": null},
		{"name": "_EMBEDDED_FILE_INDEX", "type": ["null", "bytes"], "default": null},
		{"name": "_FILE_SOURCE", "type": ["null", "int"], "default": null},
		{"name": "_VALUE_STATS_COLS", "type": ["null", {"type": "array", "items": "string"}], "default": null},
		{"name": "_EXTERNAL_PATH", "type": ["null", "string"], "default": null}]}}]}`, "_KEY_STATS", "_VALUE_STATS")

var manifestListSchema = fmt.Sprintf(`{"type": "record", "name": "record", "namespace": "org.apache.paimon.avro.generated", "fields": [
	{"name": "_VERSION", "type": "int"},
	{"name": "_FILE_NAME", "type": "string"},
	{"name": "_FILE_SIZE", "type": "long"},
	{"name": "_NUM_ADDED_FILES", "type": "long"},
	{"name": "_NUM_DELETED_FILES", "type": "long"},
	{"name": "_PARTITION_STATS", "type": `+statsSchema+`},
	{"name": "_SCHEMA_ID", "type": "long"}]}`, "_PARTITION_STATS")

// writeManifests writes a manifest of the files, and the two lists of the next snapshot.
func (a *Appender) writeManifests(ctx context.Context, d *Definition, files []NewFile, previous, next *fullSnapshot) error {
	var entries, base []object
	sequence := previous.TotalRows
	for _, file := range files {
		entries, sequence = append(entries, d.entryOf(file, sequence, next.Time)), sequence+file.Rows
	}
	manifest, err := a.writeRecords(ctx, "manifest", manifestSchema, entries)
	if err != nil {
		return err
	}
	delta, err := a.writeRecords(ctx, "manifest-list", manifestListSchema, []object{{
		"_VERSION": recordVersion, "_FILE_NAME": manifest.Name, "_FILE_SIZE": manifest.Size, "_SCHEMA_ID": 0,
		"_NUM_ADDED_FILES": len(files), "_NUM_DELETED_FILES": 0, "_PARTITION_STATS": d.partitionStats(files),
	}})
	for _, list := range []manifestRef{{previous.BaseList, previous.BaseListSize}, {previous.DeltaList, previous.DeltaListSize}} {
		if err == nil && list.Name != "" {
			err = readRecords(ctx, a.Loader, &list, func(record *object) { base = append(base, *record) })
		}
	}
	if err != nil {
		return err
	}
	all, err := a.writeRecords(ctx, "manifest-list", manifestListSchema, base)
	next.BaseList, next.BaseListSize, next.DeltaList, next.DeltaListSize = all.Name, all.Size, delta.Name, delta.Size
	return err
}

func (a *Appender) writeRecords(ctx context.Context, kind, schemaText string, records []object) (manifestRef, error) {
	schema, err := avro.Parse(schemaText)
	if err != nil {
		return manifestRef{}, err
	}
	var data bytes.Buffer
	out, err := ocf.NewWriter(&data, schema, ocf.WithSchema(schemaText), ocf.WithCodec(ocf.DeflateCodec(-1)))
	if err != nil {
		return manifestRef{}, err
	}
	for i := 0; i < len(records) && err == nil; i++ {
		err = out.Encode(records[i])
	}
	if err = errors.Join(err, out.Close()); err != nil {
		return manifestRef{}, err
	}
	file := manifestRef{fmt.Sprint(kind, "-", uuid.NewString(), "-0"), int64(data.Len())}
	return file, a.root.Join("manifest", file.Name).Put(ctx, data.Bytes())
}

func (d *Definition) entryOf(file NewFile, sequence, millis int64) object {
	names, measured := []string{}, []writer.Statistics{}
	for i, s := range file.Columns {
		if fitsStats(d.fields[i].Type, s) {
			names, measured = append(names, d.fields[i].Name), append(measured, s)
		}
	}
	return object{
		"_VERSION": recordVersion, "_KIND": kindAdd, "_PARTITION": newBinaryRow(d.partitionValues(file.Partition)),
		"_BUCKET": 0, "_TOTAL_BUCKETS": noBuckets,
		"_FILE": object{
			"_FILE_NAME": file.Name, "_FILE_SIZE": file.Bytes, "_ROW_COUNT": file.Rows,
			"_MIN_KEY": newBinaryRow(nil), "_MAX_KEY": newBinaryRow(nil), "_KEY_STATS": statsRecord(nil),
			"_VALUE_STATS": statsRecord(measured), "_VALUE_STATS_COLS": names,
			"_MIN_SEQUENCE_NUMBER": sequence, "_MAX_SEQUENCE_NUMBER": sequence + max(file.Rows-1, 0),
			"_SCHEMA_ID": 0, "_LEVEL": 0, "_EXTRA_FILES": []string{}, "_CREATION_TIME": millis, "_DELETE_ROW_COUNT": 0, "_FILE_SOURCE": 0,
		},
	}
}

// fitsStats reports whether every reader of a manifest can take a column's range.
func fitsStats(t *vector.Type, s writer.Statistics) bool {
	const firstDay, lastDay = -719162, 2932896 // of the years 1 to 9999, which is all that Python has
	perDay := int64(1)
	switch {
	case t.Kind == vector.KindTimestamp:
		perDay = 86400 * t.Unit.PerSecond()
	case t.Kind != vector.KindDate:
		return !t.IsNested() && t.Kind != vector.KindBlob && !s.HasNaN
	}
	return s.Min.Int/perDay > firstDay && s.Max.Int/perDay < lastDay
}

func (d *Definition) partitionStats(files []NewFile) object {
	keys := make([]writer.Statistics, len(d.partitions))
	for _, file := range files {
		for i, value := range d.partitionValues(file.Partition) {
			s := &keys[i]
			switch {
			case value.Null:
				s.Nulls++
			case s.Min.Type == nil:
				s.Min, s.Max = value, value
			case value.Compare(s.Min) < 0:
				s.Min = value
			case value.Compare(s.Max) > 0:
				s.Max = value
			}
		}
	}
	return statsRecord(keys)
}

func statsRecord(columns []writer.Statistics) object {
	var least, greatest []vector.Value
	nulls := []int64{}
	for _, s := range columns {
		least, greatest, nulls = append(least, s.Min), append(greatest, s.Max), append(nulls, s.Nulls)
	}
	return object{"_MIN_VALUES": newBinaryRow(least), "_MAX_VALUES": newBinaryRow(greatest), "_NULL_COUNTS": nulls}
}
