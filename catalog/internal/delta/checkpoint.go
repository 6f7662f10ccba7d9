package delta

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"flightd/catalog/internal/table"
	"flightd/internal/scan"
	"flightd/internal/store"
	"flightd/internal/vector"
	"flightd/reader"
)

// checkpointColumns are all that a query needs of a checkpoint.
var checkpointColumns = map[string][]string{
	"add":      {"path", "size", "modificationTime", "partitionValues", "stats", "stats_parsed", "deletionVector"},
	"metaData": {"id", "format", "schemaString", "partitionColumns", "configuration"},
	"protocol": {"minReaderVersion", "readerFeatures", "writerFeatures"},
	"sidecar":  {"path", "sizeInBytes"},
}

// readCheckpoint returns the actions of a checkpoint's parts and of their sidecars.
func (l *Loader) readCheckpoint(ctx context.Context, parts []store.Entry) ([]action, error) {
	objects := make([]store.Object, len(parts))
	for i, part := range parts {
		objects[i] = part.Object
	}
	actions, err := l.readAll(ctx, objects)
	if err != nil {
		return nil, err
	}
	var sidecars []store.Object
	for _, each := range actions {
		if each.Sidecar != nil {
			at, err := l.env.Places.Resolve(l.log.Join("_sidecars"), store.Unescape(each.Sidecar.Path))
			if err != nil {
				return nil, err
			}
			sidecars = append(sidecars, at.Immutable(each.Sidecar.Size))
		}
	}
	more, err := l.readAll(ctx, sidecars)
	// A checkpoint's rows have no order, and its removals take no file out of the table.
	actions = append(actions, more...)
	removals := slices.DeleteFunc(slices.Clone(actions), func(a action) bool { return a.Remove == nil })
	return append(removals, slices.DeleteFunc(actions, func(a action) bool { return a.Remove != nil })...), err
}

// readAll returns the actions of several files, in order.
func (l *Loader) readAll(ctx context.Context, files []store.Object) ([]action, error) {
	each := make([][]action, len(files))
	err := table.Each(ctx, l.log.Store, len(files), func(ctx context.Context, i int) (err error) {
		if strings.HasSuffix(files[i].Path, ".json") {
			each[i], err = readJSON(ctx, files[i].Location())
		} else {
			each[i], err = l.readParquet(ctx, files[i])
		}
		return err
	})
	return slices.Concat(each...), err
}

func (l *Loader) readParquet(ctx context.Context, object store.Object) ([]action, error) {
	footer, err := l.env.Reader.Footer(ctx, object)
	if err != nil {
		return nil, err
	}
	var fields []vector.Field
	for _, field := range footer.Fields {
		wanted := slices.DeleteFunc(slices.Clone(field.Type.Fields), func(f vector.Field) bool {
			return !slices.Contains(checkpointColumns[field.Name], f.Name) && (!l.writes || !isCheckpointed(field.Name, f.Name))
		})
		if len(wanted) > 0 {
			fields = append(fields, vector.Field{Name: field.Name, Type: vector.StructOf(wanted...)})
		}
	}
	job := &table.Job{Reader: l.env.Reader, Memory: l.env.Pool.NewAccount(), Counters: &scan.Counters{}}
	defer job.Memory.Close()
	var actions []action
	err = job.ReadRows(ctx, &reader.Task{Object: object}, fields, func(batch *vector.Batch) error {
		more, err := actionsOfRows(fields, batch)
		actions = append(actions, more...)
		return table.Damaged(object.Location(), err)
	})
	return actions, err
}

// actionsOfRows takes each row through JSON, so that actions have one decoder.
func actionsOfRows(fields []vector.Field, batch *vector.Batch) (actions []action, _ error) {
	for row := range batch.Len {
		for i, column := range batch.Columns {
			if column.IsNull(row) {
				continue
			}
			text, err := json.Marshal(map[string]any{fields[i].Name: plain(column.Value(row))})
			if actions = append(actions, action{}); err == nil {
				err = json.Unmarshal(text, &actions[len(actions)-1])
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return actions, nil
}

// plain returns a value as encoding/json would have decoded it.
func plain(x vector.Value) any {
	switch {
	case x.Null:
		return nil
	case x.Type.Kind == vector.KindBool:
		return x.Int != 0
	case x.Type.IsInteger():
		return x.Int
	case x.Type.Kind == vector.KindText || x.Type.Kind == vector.KindBlob:
		return x.Bytes
	case !x.Type.IsNested():
		return x.String()
	case x.Type.Kind == vector.KindList:
		list := make([]any, len(x.Items))
		for i, item := range x.Items {
			list[i] = plain(item)
		}
		return list
	}
	object := map[string]any{}
	for i, item := range x.Items {
		if x.Type.Kind == vector.KindStruct {
			object[x.Type.Fields[i].Name] = plain(item)
		} else if i%2 == 1 {
			object[x.Items[i-1].Bytes] = plain(item)
		}
	}
	return object
}
