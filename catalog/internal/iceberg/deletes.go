package iceberg

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"flightd/catalog/internal/table"
	"flightd/internal/fault"
	"flightd/internal/memory"
	"flightd/internal/store"
	"flightd/internal/vector"
	"flightd/reader"
)

// The reserved ids of a position delete file's columns.
const (
	pathID     = 2147483546
	positionID = 2147483545
)

// deleteFile is a deletion vector, or a Parquet file of positions or of keys.
type deleteFile struct {
	object store.Object
	placement
	// firstPath and lastPath, unless empty, enclose the data files of its positions.
	firstPath, lastPath string
	keyIDs              []int32 // the columns of its keys

	isVector             bool
	offset, length, rows int64
}

func isVector(entry *manifestEntry) bool {
	return entry.File.Content == holdsPositionDeletes && strings.EqualFold(entry.File.Format, "puffin")
}

func newDeleteFile(entry *manifestEntry, at store.Location, place placement) (*deleteFile, error) {
	from := &entry.File
	d := &deleteFile{
		object: at.Immutable(from.Size), placement: place, firstPath: from.Referenced, lastPath: from.Referenced,
		isVector: isVector(entry), offset: from.Offset, length: from.Length, rows: from.Rows,
	}
	isPath := func(bound *byColumn[[]byte]) bool { return bound.ID == pathID }
	lower, upper := find(from.Lower, isPath), find(from.Upper, isPath)
	switch {
	case from.Content == holdsEqualityDeletes && len(from.EqualityIDs) > 0:
		d.keyIDs = slices.Sorted(slices.Values(from.EqualityIDs))
	case from.Content != holdsPositionDeletes || d.isVector && from.Referenced == "":
		return nil, fault.Corruptf("the entry of %s does not say what it deletes", at)
	case from.Referenced == "" && lower != nil && upper != nil:
		d.firstPath, d.lastPath = string(lower.Value), string(upper.Value)
	}
	return d, nil
}

// deletes are a snapshot's delete files, by what they may apply to.
type deletes struct {
	*view
	ofFile      map[string][]*deleteFile // positions in one data file
	ofPartition map[string][]*deleteFile // positions in several
	keys        map[string][]*keyGroup   // by partition
}

func (v *view) indexDeletes(manifests []*manifest) (*deletes, error) {
	d := &deletes{view: v, ofFile: map[string][]*deleteFile{}, ofPartition: map[string][]*deleteFile{}, keys: map[string][]*keyGroup{}}
	for _, m := range manifests {
		for _, file := range m.deletes {
			switch {
			case file.keyIDs != nil:
				if err := d.addKeys(file); err != nil {
					return nil, err
				}
			case file.firstPath != "" && file.firstPath == file.lastPath:
				d.ofFile[file.firstPath] = append(d.ofFile[file.firstPath], file)
			default:
				d.ofPartition[file.partition] = append(d.ofPartition[file.partition], file)
			}
		}
	}
	return d, nil
}

// deletedIn is nil if no delete file applies to a data file. Positions apply to
// rows of their own commit, and keys only to those of earlier ones.
func (d *deletes) deletedIn(data *dataFile) func(context.Context, *table.Job) ([]int64, error) {
	var byPosition []*deleteFile
	for _, file := range slices.Concat(d.ofFile[data.path], d.ofPartition[data.partition]) {
		isOutside := file.lastPath != "" && (data.path < file.firstPath || data.path > file.lastPath)
		if file.sequence >= data.sequence && !isOutside {
			byPosition = append(byPosition, file)
		}
	}
	if at := slices.IndexFunc(byPosition, func(f *deleteFile) bool { return f.isVector }); at >= 0 {
		byPosition = byPosition[at : at+1] // it holds all earlier positions
	}
	byKey := slices.Clone(d.keys[""])
	if data.partition != "" {
		byKey = append(byKey, d.keys[data.partition]...)
	}
	byKey = slices.DeleteFunc(byKey, func(g *keyGroup) bool { return g.newest <= data.sequence })
	if len(byPosition)+len(byKey) == 0 {
		return nil
	}
	return func(ctx context.Context, job *table.Job) ([]int64, error) {
		found := make([][]int64, len(byPosition)+len(byKey))
		err := table.Each(ctx, data.Object.Store, len(found), func(ctx context.Context, i int) (err error) {
			if i < len(byPosition) {
				found[i], err = byPosition[i].positionsIn(ctx, job, data)
			} else {
				found[i], err = byKey[i-len(byPosition)].positionsIn(ctx, job, data)
			}
			return err
		})
		positions := slices.Concat(found...)
		slices.Sort(positions)
		return slices.Compact(positions), err
	}
}

func (f *deleteFile) positionsIn(ctx context.Context, job *table.Job, data *dataFile) ([]int64, error) {
	if f.isVector {
		return f.readVector(ctx, job)
	}
	if f.firstPath == data.path && f.lastPath == data.path {
		byPath, bytes, err := f.readPositions(ctx, job)
		job.Memory.Release(bytes)
		return byPath[data.path], err
	}
	byPath, err := table.Shared(job, f, func() (map[string][]int64, error) {
		byPath, _, err := f.readPositions(ctx, job)
		return byPath, err
	})
	return byPath[data.path], err
}

func (f *deleteFile) readVector(ctx context.Context, job *table.Job) ([]int64, error) {
	framed, err := job.ReadRange(ctx, f.object, f.offset, f.length)
	if err != nil {
		return nil, err
	}
	defer memory.Free(job.Memory, framed)
	body, err := table.Unframe(framed)
	var positions []int64
	if err == nil {
		positions, err = table.Positions(body, f.rows, job.Memory)
	}
	return positions, table.Damaged(f.object.Location(), err)
}

// readPositions also returns the bytes that it has reserved for the result.
func (f *deleteFile) readPositions(ctx context.Context, job *table.Job) (byPath map[string][]int64, bytes int64, err error) {
	fields := []vector.Field{{Name: "file_path", Type: vector.Text}, {Name: "pos", Type: vector.Int64}}
	task := &reader.Task{Object: f.object, Mapping: []reader.Mapping{{ID: pathID, HasID: true}, {ID: positionID, HasID: true}}}
	byPath = map[string][]int64{}
	err = job.ReadRows(ctx, task, fields, func(batch *vector.Batch) error {
		if err := job.Memory.Reserve(8 * int64(batch.Len)); err != nil {
			return err
		}
		bytes += 8 * int64(batch.Len)
		var path string
		for row := range batch.Len {
			if batch.Columns[0].IsNull(row) || batch.Columns[1].IsNull(row) {
				return fault.Corruptf("%s has a row without file_path or pos", f.object)
			}
			paths, at := batch.Columns[0].Locate(row)
			if text := paths.Bytes(at); string(text) != path {
				path = string(text)
			}
			positions, at := batch.Columns[1].Locate(row)
			byPath[path] = append(byPath[path], vector.Values[int64](positions)[at])
		}
		return nil
	})
	if err != nil {
		err = fmt.Errorf("reading deletes: %w", err)
	}
	return byPath, bytes, err
}
