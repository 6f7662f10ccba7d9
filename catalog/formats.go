package catalog

import (
	"context"

	_ "flightd/catalog/internal/delta" // a format registers itself
	"flightd/catalog/internal/folder"
	"flightd/catalog/internal/iceberg"
	_ "flightd/catalog/internal/paimon"
	"flightd/catalog/internal/table"
	"flightd/internal/fault"
)

func init() { table.Register(&table.Format{Name: "Hudi", Folder: ".hoodie"}) }

// kind is what lies where a table is.
type kind struct {
	format *table.Format
	isFile bool
}

// opened is a table's loader, if it has one yet.
type opened struct {
	kind
	loader table.Loader
}

// load asks the table's loader. Only if there is none, or it fails, does it look
// at what kind of table this is, which may have changed.
func (t *cachedTable) load(ctx context.Context, o opened, want table.Want) (_ opened, state *table.State, err error) {
	defer fault.Recover(&err)
	if o.loader != nil {
		if state, err = o.loader.Load(ctx, want); err == nil {
			return o, state, nil
		}
	}
	found, detectErr := t.detect(ctx)
	switch {
	case o.loader != nil && (detectErr != nil || found == o.kind):
		return o, nil, err
	case detectErr != nil:
		return o, nil, detectErr
	}
	loader, err := t.newLoader(found)
	if err != nil {
		return opened{}, nil, err
	}
	state, err = loader.Load(ctx, want)
	return opened{found, loader}, state, err
}

func (t *cachedTable) detect(ctx context.Context) (kind, error) {
	if t.catalog != nil {
		return kind{format: iceberg.Format}, nil
	}
	entries, err := t.at.List(ctx)
	if len(entries) > 0 {
		format, err := table.Detect(ctx, entries)
		return kind{format: format}, err
	}
	entry, statErr := t.at.Stat(ctx)
	switch {
	case statErr != nil:
		return kind{}, statErr
	case entry.IsFolder:
		return kind{format: table.Plain}, err
	case iceberg.IsMetadata(entry.Name()):
		return kind{iceberg.Format, true}, nil
	}
	return kind{table.Plain, true}, nil
}

func (t *cachedTable) newLoader(k kind) (table.Loader, error) {
	env, options := t.lake.env, t.lake.configured[t.name].options
	switch {
	case k.format == table.Plain:
		return folder.New(env, t.at, k.isFile, options), nil
	case options.Template != nil || len(options.PartitionTypes) > 0:
		return nil, fault.Invalidf("template and partition_types are for plain folders, and this is a %s table", k.format)
	case t.catalog != nil:
		return t.catalog.Loader(t.inRest), nil
	case k.isFile:
		return iceberg.New(env, t.at, true), nil
	case k.format.NewLoader != nil:
		return k.format.NewLoader(env, t.at), nil
	}
	return nil, fault.Unsupportedf("%s tables (%s)", k.format, t.at)
}
