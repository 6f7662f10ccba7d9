package iceberg

import (
	"context"
	"slices"
	"sync"

	"flightd/catalog/internal/table"
	"flightd/internal/fault"
	"flightd/internal/vector"
	"flightd/reader"
)

// keyOverhead is about what a map spends on an entry beside its key's bytes.
const keyOverhead = 48

// keyGroup is the equality delete files of one partition that have the same key
// columns. A scan merges them into one table, so a row costs one look-up.
type keyGroup struct {
	files  []*deleteFile
	newest int64
	// columns have one key each, inside its structs if it is nested.
	columns []table.Column
	// fields has each key's position among the table's fields, or -1.
	fields []int
}

func (d *deletes) addKeys(file *deleteFile) error {
	groups := d.keys[file.partition]
	at := slices.IndexFunc(groups, func(g *keyGroup) bool { return slices.Equal(g.files[0].keyIDs, file.keyIDs) })
	if at < 0 {
		group := &keyGroup{}
		for _, id := range file.keyIDs {
			column, field, err := d.keyColumn(id)
			if err != nil {
				return table.Damaged(file.object.Location(), err)
			}
			group.columns, group.fields = append(group.columns, column), append(group.fields, field)
		}
		at, groups = len(groups), append(groups, group)
		d.keys[file.partition] = groups
	}
	groups[at].files, groups[at].newest = append(groups[at].files, file), max(groups[at].newest, file.sequence)
	return nil
}

// keyColumn looks in earlier schemas too, as a dropped column still deletes rows.
func (v *view) keyColumn(id int32) (_ table.Column, field int, _ error) {
	key, ok := v.schema.leaves[id]
	if field = -1; ok && key.Path == "" {
		field = key.Field
	}
	for i := len(v.metadata.Schemas) - 1; i >= 0 && !ok; i-- {
		earlier, err := newSchema(&v.metadata.Schemas[i], v.metadata)
		if err != nil {
			return table.Column{}, 0, err
		}
		key, ok = earlier.leaves[id]
	}
	if !ok {
		return table.Column{}, 0, fault.Corruptf("it deletes by field %d, which no schema has as a plain column", id)
	}
	column := *key.path[len(key.path)-1]
	for _, outer := range slices.Backward(key.path[:len(key.path)-1]) {
		column = table.Nest(vector.KindStruct, column)
		column.Name, column.Found = outer.Name, outer.Found
	}
	return column, field, nil
}

// readKeys passes each row's key to visit, in order.
func (g *keyGroup) readKeys(ctx context.Context, job *table.Job, task *reader.Task, visit func(key []byte), afterBatch func() error) error {
	task.Mapping = table.Mappings(g.columns)
	var key []byte
	return job.ReadRows(ctx, task, table.Fields(g.columns), func(batch *vector.Batch) error {
		for row := range batch.Len {
			key = key[:0]
			for _, column := range batch.Columns {
				key = appendLeaf(key, column, row)
			}
			visit(key)
		}
		return afterBatch()
	})
}

// appendLeaf treats a key in a NULL struct as NULL, which equals NULL here.
func appendLeaf(key []byte, column *vector.Vector, row int) []byte {
	for column.Type.Kind == vector.KindStruct && !column.IsNull(row) {
		column, row = column.Locate(row)
		column = column.Children[0]
	}
	if column.IsNull(row) {
		return append(key, 0)
	}
	return vector.AppendKey(append(key, 1), column, row)
}

// load returns each deleted key with the sequence number of its last deletion.
func (g *keyGroup) load(ctx context.Context, job *table.Job) (map[string]int64, error) {
	deleted := map[string]int64{}
	var mu sync.Mutex
	return deleted, table.Each(ctx, g.files[0].object.Store, len(g.files), func(ctx context.Context, i int) error {
		var keys []string
		return g.readKeys(ctx, job, &reader.Task{Object: g.files[i].object}, func(key []byte) { keys = append(keys, string(key)) }, func() error {
			mu.Lock()
			defer mu.Unlock()
			var bytes int64
			for _, key := range keys {
				sequence, isKnown := deleted[key]
				if deleted[key] = max(sequence, g.files[i].sequence); !isKnown {
					bytes += keyOverhead + int64(len(key))
				}
			}
			keys = keys[:0]
			return job.Memory.Reserve(bytes)
		})
	})
}

// positionsIn reads a data file's keys to find the rows that later commits deleted.
func (g *keyGroup) positionsIn(ctx context.Context, job *table.Job, data *dataFile) ([]int64, error) {
	deleted, err := table.Shared(job, g, func() (map[string]int64, error) { return g.load(ctx, job) })
	if err != nil {
		return nil, err
	}
	task := &reader.Task{Object: data.Object, Constants: map[int]vector.Value{}}
	for i, field := range g.fields {
		if value, ok := data.Partition.Constant(field); ok {
			task.Constants[i] = value
		}
	}
	var positions []int64
	var row int64
	err = g.readKeys(ctx, job, task, func(key []byte) {
		if deleted[string(key)] > data.sequence {
			positions = append(positions, row)
		}
		row++
	}, ctx.Err)
	return positions, err
}
