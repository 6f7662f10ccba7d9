package paimon

import (
	"context"
	"fmt"
	"regexp"

	"flightd/catalog/internal/table"
	"flightd/internal/fault"
	"flightd/internal/store"
	"flightd/internal/vector"
)

// describer turns the live entries of one snapshot into files.
type describer struct {
	*Loader
	schema     *schema
	layouts    map[int64]*table.Layout
	partitions map[string]*table.Partition
	live       []*entry
	// These are set once the table's files are listed. A table that was migrated
	// from Hive keeps its files' names, which repeat in each partition.
	byName map[string][]store.Location
	uses   map[string]int // by live entries
}

func (d *describer) describe(ctx context.Context, e *entry) (table.File, error) {
	stored, err := d.schemaWith(ctx, e.File.Schema)
	if err != nil {
		return table.File{}, err
	}
	partition, err := d.partitionOf(e)
	if err != nil {
		return table.File{}, err
	}
	if e.at.Store == nil {
		if e.at, err = d.locate(ctx, e, partition); err != nil {
			return table.File{}, err
		}
		e.stats = e.statsOf(stored.fields)
	}
	if d.layouts[e.File.Schema] == nil {
		d.layouts[e.File.Schema] = layoutOf(d.schema.fields, stored.fields)
	}
	return table.File{
		Object: e.at.Immutable(e.File.Size), Rows: e.File.Rows, Partition: partition, Layout: d.layouts[e.File.Schema], Stats: e.stats,
	}, nil
}

func (d *describer) partitionOf(e *entry) (*table.Partition, error) {
	if known := d.partitions[string(e.Partition)]; known != nil {
		return known, nil
	}
	partition := &table.Partition{}
	for i, key := range d.schema.PartitionKeys {
		at := vector.FindField(plainFields(d.schema.fields), key)
		if at < 0 {
			return nil, fault.Corruptf("its partition key %q is not in its schema", key)
		}
		value := binaryRow(e.Partition).value(i, &d.schema.fields[at])
		if value.Type == nil {
			return nil, fault.Corruptf("the manifest entry of %s has a damaged partition value for %q", e.File.Name, key)
		}
		partition.Constants = append(partition.Constants, table.Constant{Field: at, Value: value})
	}
	d.partitions[string(e.Partition)] = partition
	return partition, nil
}

// locate looks for a file by its name where writers differ in how they spell its
// partition's folder. Files that share a name are where Java puts them.
func (d *describer) locate(ctx context.Context, e *entry, partition *table.Partition) (store.Location, error) {
	if err := e.checkFormat(); err != nil {
		return store.Location{}, err
	}
	if e.File.External != "" {
		return d.env.Places.Resolve(d.root, e.File.External)
	}
	top, err := d.dataFolder()
	if err != nil {
		return store.Location{}, err
	}
	folder, isCertain := d.folderOf(partition)
	if !isCertain {
		if err := d.listFiles(ctx, top); err != nil {
			return store.Location{}, err
		}
		if found := d.byName[e.File.Name]; len(found) == 1 && d.uses[e.File.Name] == 1 {
			return found[0], nil
		}
	}
	return d.env.Places.Resolve(top, store.Join(folder, fmt.Sprint("bucket-", e.Bucket), e.File.Name))
}

// dataFolder may lie outside the table's folder, even in another store.
func (d *describer) dataFolder() (store.Location, error) {
	if folder := d.schema.Options[DataFolderOption]; folder != "" {
		return d.env.Places.Resolve(d.root, folder)
	}
	return d.root, nil
}

var unescaped = regexp.MustCompile(`^[\w.-]+$`)

func (d *describer) folderOf(partition *table.Partition) (folder string, isCertain bool) {
	isCertain = true
	for _, constant := range partition.Constants {
		key, value := d.schema.fields[constant.Field], constant.Value
		folder = store.Join(folder, folderName(key, value, d.schema.Options))
		isCertain = isCertain && !value.Null && (value.Type.IsInteger() || value.Type.Kind == vector.KindText) &&
			unescaped.MatchString(key.Name) && unescaped.MatchString(value.String())
	}
	return folder, isCertain
}

func (d *describer) listFiles(ctx context.Context, top store.Location) error {
	if d.byName != nil {
		return nil
	}
	entries, err := top.Store.ListTree(ctx, top.Path, func(name string) bool { return name == "manifest" || name == "snapshot" })
	d.byName, d.uses = make(map[string][]store.Location, len(entries)), make(map[string]int, len(d.live))
	for _, each := range entries {
		d.byName[each.Name()] = append(d.byName[each.Name()], each.Location())
	}
	for _, e := range d.live {
		d.uses[e.File.Name]++
	}
	return store.UnlessMissing(err)
}
