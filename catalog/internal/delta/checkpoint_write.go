package delta

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"flightd/internal/fault"
	"flightd/internal/vector"
	"flightd/internal/writer"
)

// A checkpoint lists every file, so a table of many gets fewer.
const (
	checkpointInterval      = 10
	manyFiles               = 2000
	largeCheckpointInterval = 100
)

func isCheckpointDue(r *replay, version int64, op operation) bool {
	// Another writer's table may ask for checkpoints of a form that we do not write.
	if settings := r.metadata.Configuration; says(settings, "delta.checkpoint.writeStatsAsStruct", "true") || says(settings, "delta.checkpoint.writeStatsAsJson", "false") {
		return false
	}
	return op.name == compactOperation || version%largeCheckpointInterval == 0 || version%checkpointInterval == 0 && len(r.files) < manyFiles
}

// checkpointFields are the columns of a classic checkpoint.
var checkpointFields = func() []vector.Field {
	text, long, flag := vector.Text, vector.Int64, vector.Bool
	texts, textMap := vector.ListOf(text), vector.MapOf(text, text)
	field := func(name string, t *vector.Type) vector.Field { return vector.Field{Name: name, Type: t} }
	group := func(name string, fields ...vector.Field) vector.Field { return field(name, vector.StructOf(fields...)) }
	return []vector.Field{
		group("txn", field("appId", text), field("version", long), field("lastUpdated", long)),
		group("add", field("path", text), field("partitionValues", textMap), field("size", long), field("modificationTime", long),
			field("dataChange", flag), field("stats", text), field("tags", textMap)),
		group("remove", field("path", text), field("deletionTimestamp", long), field("dataChange", flag),
			field("extendedFileMetadata", flag), field("partitionValues", textMap), field("size", long)),
		group("metaData", field("id", text), field("name", text), field("description", text),
			group("format", field("provider", text), field("options", textMap)), field("schemaString", text),
			field("partitionColumns", texts), field("configuration", textMap), field("createdTime", long)),
		group("protocol", field("minReaderVersion", vector.Int32), field("minWriterVersion", vector.Int32),
			field("readerFeatures", texts), field("writerFeatures", texts)),
	}
}()

func isCheckpointed(column, field string) bool {
	i := vector.FindField(checkpointFields, column)
	return i >= 0 && vector.FindField(checkpointFields[i].Type.Fields, field) >= 0
}

// actions returns what a checkpoint of the version holds.
func (r *replay) actions() []action {
	actions := []action{{Protocol: r.protocol}, {Metadata: r.metadata}}
	for _, id := range slices.Sorted(maps.Keys(r.applications)) {
		actions = append(actions, action{Txn: r.applications[id]})
	}
	for _, add := range inOrder(r.files) {
		actions = append(actions, action{Add: add})
	}
	for _, remove := range inOrder(r.removed) {
		if !r.isVacuumed(remove) {
			actions = append(actions, action{Remove: remove})
		}
	}
	return actions
}

// writeCheckpoint is called only by whoever committed the version, so no reader sees the file change.
func (t *Table) writeCheckpoint(ctx context.Context, r *replay) error {
	account := t.env.Pool.NewAccount()
	defer account.Close()
	var data bytes.Buffer
	// Snappy is the codec that every Delta reader has.
	file, err := writer.New(&data, checkpointFields, writer.Options{Codec: writer.Snappy, Memory: account})
	if err != nil {
		return err
	}
	defer file.Discard()
	actions := r.actions()
	for some := range slices.Chunk(actions, vector.BatchRows/4) {
		batch, err := checkpointRows(some)
		if err == nil {
			err = file.Write(batch)
		}
		if err != nil {
			return err
		}
	}
	if _, err := file.Close(); err != nil {
		return err
	}
	if err := t.log.Join(versionPrefix(r.version)+".checkpoint.parquet").Put(ctx, data.Bytes()); err != nil {
		return err
	}
	hint, _ := json.Marshal(map[string]int64{"version": r.version, "size": int64(len(actions))}) // of numbers alone
	return t.log.Join(lastCheckpoint).Put(ctx, hint)
}

// checkpointRows takes each action through JSON, so that actions have one encoder.
func checkpointRows(actions []action) (*vector.Batch, error) {
	var rows []object
	text, err := json.Marshal(actions)
	if err == nil {
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		err = decoder.Decode(&rows)
	}
	if err != nil {
		return nil, fault.Internalf("encoding a checkpoint: %w", err)
	}
	all := vector.New(vector.StructOf(checkpointFields...), 0)
	for _, row := range rows {
		if add, ok := row["add"].(object); ok && add["modificationTime"] == nil {
			add["modificationTime"] = json.Number("0") // which JSON omitted, and readers require
		}
		all.AppendValue(typed(row, all.Type))
	}
	return &vector.Batch{Columns: all.Children, Len: all.Len}, nil
}

// typed is the reverse of plain.
func typed(decoded any, t *vector.Type) vector.Value {
	x := vector.Value{Type: t}
	switch decoded := decoded.(type) {
	case string:
		x.Bytes, x.Null = decoded, t.Kind != vector.KindText
	case bool:
		x = vector.BoolValue(decoded)
	case json.Number:
		x.Int, _ = decoded.Int64() // it was one
	case []any:
		for _, item := range decoded {
			x.Items = append(x.Items, typed(item, t.Element()))
		}
	case map[string]any:
		x.Items = typedMembers(decoded, t)
	default:
		x.Null = true
	}
	return x
}

func typedMembers(object map[string]any, t *vector.Type) (items []vector.Value) {
	if t.Kind == vector.KindStruct {
		for _, field := range t.Fields {
			items = append(items, typed(object[field.Name], field.Type))
		}
		return items
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		items = append(items, vector.TextValue(key), typed(object[key], t.Element()))
	}
	return items
}
