package catalog

import (
	"context"
	"slices"

	"flightd/catalog/internal/table"
	"flightd/internal/memory"
	"flightd/internal/scan"
	"flightd/internal/store"
	"flightd/internal/vector"
	"flightd/reader"
)

// DataFile is one file of a snapshot, which can be read apart from the others.
// It is for the engine alone.
type DataFile struct {
	Object store.Object
	// Path leads to the file from the table's folder. It is a URI if the file lies elsewhere.
	Path string
	// Partition holds the fields that have one value in the file.
	Partition []Constant

	snapshot *Snapshot
	file     *table.File
}

// Constant is the value of a field in all rows of a file. It is for the engine alone.
type Constant = table.Constant

// Columns lists the fields that are not hidden. It is for the engine alone.
func (s *Snapshot) Columns() []vector.Field { return s.state.Fields }

// IsPlain reports whether the table is nothing but Parquet files, with no table format.
func (s *Snapshot) IsPlain(ctx context.Context) (bool, error) {
	found, err := s.table.detect(ctx)
	return found.format == table.Plain, err
}

// DataFiles lists all the files, in the order of their rows. It is for the engine alone.
func (s *Snapshot) DataFiles(ctx context.Context) ([]DataFile, error) {
	if s.state.Explore == nil {
		return s.appendDataFiles(nil, s.state.Files), nil
	}
	var all []DataFile
	for explore := s.state.Explore(-1, false); ; {
		files, err := explore(ctx, func(*table.Partition) bool { return true })
		if err != nil || len(files) == 0 {
			return all, err
		}
		all = s.appendDataFiles(all, slices.Clone(files))
	}
}

func (s *Snapshot) appendDataFiles(all []DataFile, files []table.File) []DataFile {
	for i := range files {
		f := DataFile{Object: files[i].Object, Path: files[i].Object.String(), snapshot: s, file: &files[i]}
		if inner, isInside := s.table.at.Relative(f.Object.Location()); isInside && inner == "" {
			f.Path = f.Object.Name()
		} else if isInside {
			f.Path = inner
		}
		if partition := files[i].Partition; partition != nil {
			f.Partition = partition.Constants
		}
		all = append(all, f)
	}
	return all
}

func (f DataFile) cache() *reader.Cache { return f.snapshot.table.lake.env.Reader }

// Footer returns what the file says about itself.
func (f DataFile) Footer(ctx context.Context) (*reader.Footer, error) {
	return f.cache().Footer(ctx, f.Object)
}

// Task returns how to read the file as rows of the table. Whatever tells its
// deleted rows stays charged to the account.
func (f DataFile) Task(account *memory.Account) *reader.Task {
	job := &table.Job{Reader: f.cache(), Memory: account, Counters: &scan.Counters{}}
	return (&feed{Snapshot: f.snapshot, job: job, mappings: map[*table.Layout][]reader.Mapping{}}).taskOf(f.file)
}

// Read passes the rows of a task that Task returned to emit, on the calling goroutine.
func (f DataFile) Read(ctx context.Context, task *reader.Task, request scan.Request, emit func(*vector.Batch) error) error {
	return f.cache().ReadAll(ctx, f.snapshot.fields, task, request, emit)
}

// Find returns which of the file's own fields holds a field of the table, or -1.
func (f DataFile) Find(footer *reader.Footer, field int) int {
	return f.snapshot.findInFooter(field, f.file.Layout, footer)
}

func (s *Snapshot) findInFooter(field int, layout *table.Layout, footer *reader.Footer) int {
	var mapping reader.Mapping
	if layout.Mapping != nil {
		mapping = layout.Mapping[field]
	}
	return footer.Find(s.fields[field].Name, mapping)
}
