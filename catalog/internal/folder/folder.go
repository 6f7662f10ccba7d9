// Package folder reads a table that is nothing but Parquet files: one file, or
// all those below a folder, with key=value folders as columns.
package folder

import (
	"context"
	"slices"

	"flightd/catalog/internal/table"
	"flightd/internal/fault"
	"flightd/internal/store"
	"flightd/internal/vector"
)

// listingAttempts is how often a load starts again because a listed file changed.
const listingAttempts = 3

// Options are what the configuration says about a table.
type Options struct {
	PartitionTypes map[string]*vector.Type
	Template       *Template
	// SchemaFiles, unless zero, is how many footers are read to learn the columns.
	SchemaFiles int
}

// Loader is the table.Loader of a file or a plain folder.
type Loader struct {
	root    store.Location
	isFile  bool
	options Options
	survey  *survey

	// The last state is used again while the files are the same.
	last      *table.State
	lastFiles []*file
}

// New returns the loader of a folder, or of the single file at root.
func New(env *table.Env, root store.Location, isFile bool, options Options) *Loader {
	return &Loader{root: root, isFile: isFile, options: options, survey: newSurvey(env)}
}

// Size estimates the bytes that the loader remembers.
func (l *Loader) Size() int64 { return l.survey.size() }

// Load lists the table, and opens the files that are new.
func (l *Loader) Load(ctx context.Context, want table.Want) (state *table.State, err error) {
	if want.Number != nil || want.Time != nil {
		return nil, fault.Unsupportedf("time travel in plain Parquet files, which keep no history")
	}
	for range listingAttempts {
		if l.options.Template != nil {
			state, err = l.loadTemplated(ctx, want.Pinned)
		} else {
			state, err = l.loadListed(ctx, want.Pinned)
		}
		if fault.KindOf(err) != fault.Stale || want.Pinned != "" || l.root.Store.Remote() {
			break
		}
	}
	return state, err
}

func (l *Loader) loadListed(ctx context.Context, pinned string) (*table.State, error) {
	entries, err := l.list(ctx, l.root)
	if err != nil {
		return nil, err
	}
	files, err := l.dataFiles(ctx, entries)
	if err != nil {
		return nil, err
	}
	if pinned != "" {
		if files, err = filesAt(pinned, files); err != nil {
			return nil, err
		}
	}
	if l.last == nil || !slices.Equal(files, l.lastFiles) {
		state, err := l.stateOf(files)
		if err != nil {
			return nil, err
		}
		l.last, l.lastFiles = state, files
	}
	return l.last, nil
}

// Select returns the state of some files of the table, in the order given.
func (l *Loader) Select(ctx context.Context, entries []store.Entry) (*table.State, error) {
	files, err := l.dataFiles(ctx, entries)
	if err != nil {
		return nil, err
	}
	return l.stateOf(files)
}

func (l *Loader) list(ctx context.Context, folder store.Location) ([]store.Entry, error) {
	if !l.isFile {
		return List(ctx, folder)
	}
	entry, err := l.root.Stat(ctx)
	if err == nil && entry.IsFolder {
		err = fault.Errorf(fault.Stale, "%s is no longer a file", l.root)
	}
	return []store.Entry{entry}, err
}

// List returns the files below a folder that are not hidden. It refuses a
// folder with a table format in it, whose files may hold deleted rows.
func List(ctx context.Context, folder store.Location) ([]store.Entry, error) {
	entries, err := folder.Store.ListTree(ctx, folder.Path, skipsFolder)
	if err != nil {
		return nil, err
	}
	if err := refuseFormats(folder, entries); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(entries, func(e store.Entry) bool { return e.IsFolder || IsHidden(e.Name()) }), nil
}

func refuseFormats(folder store.Location, entries []store.Entry) error {
	for _, entry := range entries {
		format, at, ok := table.Marks(entry)
		if _, isInside := folder.Relative(at); ok && isInside {
			return fault.Unsupportedf("reading the %s table %s as plain Parquet files; make it a table of its own, "+
				"directly in the lake or in a folder named NAME.db", format, at)
		}
	}
	return nil
}

func (l *Loader) dataFiles(ctx context.Context, entries []store.Entry) ([]*file, error) {
	files, ignored, err := l.survey.update(ctx, l.root, entries, l.options.SchemaFiles)
	switch {
	case err != nil || len(files) > 0:
		return files, err
	case len(ignored) > 0:
		return nil, fault.Invalidf("%s holds no Parquet files; %d ignored, such as %s (%s)", l.root, len(ignored), ignored[0].Name(), ignored[0].ignored)
	}
	return nil, fault.Invalidf("%s holds no Parquet files", l.root)
}

func (l *Loader) stateOf(files []*file) (*table.State, error) {
	fields, err := l.fieldsOf(files)
	if err != nil {
		return nil, err
	}
	state := &table.State{Version: versionOf(files), Fields: fields}
	state.Files, err = l.describe(fields, files, nil)
	return state, err
}

func (l *Loader) fieldsOf(files []*file) ([]vector.Field, error) {
	// Only the sample counts, so that the columns do not depend on what was read before.
	sample := files
	if l.options.SchemaFiles > 0 {
		sample = nil
		for _, i := range table.Spread(len(files), l.options.SchemaFiles) {
			sample = append(sample, files[i])
		}
	}
	if !slices.ContainsFunc(sample, func(f *file) bool { return f.damage == nil }) {
		return nil, sample[0].damage
	}
	fields, err := unify(sample)
	if err != nil {
		return nil, err
	}
	return l.partitionColumns(fields, files)
}

// describe turns listed files into a table's, all within the given ranges.
func (l *Loader) describe(fields []vector.Field, files []*file, ranges []table.Range) ([]table.File, error) {
	var parser table.Parser
	layouts := map[*fileSchema]*table.Layout{nil: {}}
	partitions := map[string]*table.Partition{}
	described := make([]table.File, len(files))
	for i, f := range files {
		if layouts[f.schema] == nil {
			layouts[f.schema] = layoutOf(fields, f.schema.fields)
		}
		folder := l.folderOf(f)
		if partitions[folder] == nil {
			constants, err := l.constantsOf(&parser, fields, folder)
			if err != nil {
				return nil, err
			}
			partitions[folder] = &table.Partition{Constants: constants, Ranges: ranges}
		}
		described[i] = table.File{Object: f.Object, Rows: f.rows, Partition: partitions[folder], Layout: layouts[f.schema], Stats: f.stats}
	}
	return described, nil
}

func layoutOf(fields, stored []vector.Field) *table.Layout {
	layout := &table.Layout{Slots: map[table.Leaf]table.Slot{}}
	for i, field := range fields {
		at := i
		if i >= len(stored) || stored[i].Name != field.Name {
			at = vector.FindField(stored, field.Name)
		}
		// A file outside the schema's sample may have a type that the reader will refuse.
		if at >= 0 {
			if wide, ok := widest(stored[at].Type, field.Type); ok && wide.Equal(field.Type) {
				layout.Slots[table.Leaf{Field: i}] = table.Slot{Index: at, Type: stored[at].Type}
			}
		}
	}
	return layout
}
