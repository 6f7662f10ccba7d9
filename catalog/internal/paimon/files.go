package paimon

import (
	"context"
	"fmt"
	"regexp"
	"strings"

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
	byName     map[string]store.Location // all the table's files, once listed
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

// locate looks for a file by its name, which is unique, where writers differ in
// how they spell its partition's folder.
func (d *describer) locate(ctx context.Context, e *entry, partition *table.Partition) (store.Location, error) {
	if err := e.checkFormat(); err != nil {
		return store.Location{}, err
	}
	if e.File.External != "" {
		return d.env.Places.Resolve(d.root, e.File.External)
	}
	folder, isCertain := d.folderOf(partition)
	if !isCertain {
		if err := d.listFiles(ctx); err != nil {
			return store.Location{}, err
		}
		if at, ok := d.byName[e.File.Name]; ok {
			return at, nil
		}
	}
	return d.env.Places.Resolve(d.root, store.Join(d.schema.Options["data-file.path-directory"], folder, fmt.Sprint("bucket-", e.Bucket), e.File.Name))
}

var unescaped = regexp.MustCompile(`^[\w.-]+$`)

func (d *describer) folderOf(partition *table.Partition) (folder string, isCertain bool) {
	isCertain = true
	for i, constant := range partition.Constants {
		key, value := d.schema.PartitionKeys[i], constant.Value
		folder += key + "=" + strings.ReplaceAll(value.String(), "/", "%2F") + "/"
		isCertain = isCertain && !value.Null && (value.Type.IsInteger() || value.Type.Kind == vector.KindText) &&
			unescaped.MatchString(key) && unescaped.MatchString(value.String())
	}
	return folder, isCertain
}

func (d *describer) listFiles(ctx context.Context) error {
	if d.byName != nil {
		return nil
	}
	entries, err := d.root.Store.ListTree(ctx, d.root.Path, func(name string) bool { return name == "manifest" || name == "snapshot" })
	d.byName = make(map[string]store.Location, len(entries))
	for _, each := range entries {
		d.byName[each.Name()] = each.Location()
	}
	return err
}
