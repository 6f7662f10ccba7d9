package folder

import (
	"context"
	"sync"

	"flightd/catalog/internal/table"
	"flightd/internal/fault"
	"flightd/internal/scan"
	"flightd/internal/store"
	"flightd/internal/vector"
)

// file is what is known about one version of a listed file. It never changes.
type file struct {
	store.Entry
	ignored string // why it is not data

	// The rest comes from the footer, if that was read.
	schema *fileSchema
	rows   int64
	stats  table.Stats
	damage error
}

// fileSchema is shared by the files that have the same columns.
type fileSchema struct{ fields []vector.Field }

const (
	// fileOverhead is about the size of a file with its version and its place in a listing.
	fileOverhead = 256
	// maxBoundedColumns keep their bounds here. The reader skips by the others.
	maxBoundedColumns = 64
)

func (f *file) size() int64 { return fileOverhead + int64(len(f.Path)) + f.stats.Size() }

// survey remembers the files of the folders that were listed, so that only new
// ones are opened. It is safe for concurrent use.
type survey struct {
	env *table.Env

	mu       sync.Mutex
	listings map[string][]*file // by folder, in order of path
	schemas  map[string]*fileSchema
	strays   map[string]bool // paths that were reported as not matching the template
	bytes    int64
}

func newSurvey(env *table.Env) *survey {
	return &survey{env: env, listings: map[string][]*file{}, schemas: map[string]*fileSchema{}, strays: map[string]bool{}}
}

func (s *survey) size() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.bytes
}

// update returns the data files among the entries of a folder's listing, and the
// ignored ones. It reads the footers of up to limit of them, or of all for zero.
func (s *survey) update(ctx context.Context, folder store.Location, entries []store.Entry, limit int) (data, ignored []*file, err error) {
	files, unknown := s.recall(folder, entries)
	defer s.remember(folder, files) // after a failure too, so that the next try goes further
	err = table.Each(ctx, folder.Store, len(unknown), func(ctx context.Context, i int) error {
		entry := entries[unknown[i]]
		why, err := WhyIgnored(ctx, entry)
		if err == nil {
			files[unknown[i]] = &file{Entry: entry, ignored: why, rows: -1}
		}
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	s.report(files, unknown)
	if err := s.readFooters(ctx, folder.Store, files, limit); err != nil {
		return nil, nil, err
	}
	for _, f := range files {
		if f.ignored == "" {
			data = append(data, f)
		} else {
			ignored = append(ignored, f)
		}
	}
	return data, ignored, nil
}

// recall returns a file for each entry that is unchanged, and the indexes of the others.
func (s *survey) recall(folder store.Location, entries []store.Entry) (files []*file, unknown []int) {
	s.mu.Lock()
	known := s.listings[folder.Path]
	s.mu.Unlock()
	files = make([]*file, len(entries))
	for i, entry := range entries {
		for len(known) > 0 && (known[0] == nil || known[0].Path < entry.Path) {
			known = known[1:]
		}
		if len(known) > 0 && known[0].Entry == entry {
			files[i] = known[0]
		} else {
			unknown = append(unknown, i)
		}
	}
	return files, unknown
}

func (s *survey) remember(folder store.Location, files []*file) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.bytes += sizeOf(files) - sizeOf(s.listings[folder.Path])
	s.listings[folder.Path] = files
}

func sizeOf(files []*file) (bytes int64) {
	for _, f := range files {
		if f != nil {
			bytes += f.size()
		}
	}
	return bytes
}

func (s *survey) report(files []*file, fresh []int) {
	var ignored []Ignored
	for _, i := range fresh {
		if f := files[i]; f.ignored != "" {
			ignored = append(ignored, Ignored{f.Object, f.ignored})
		}
	}
	Report(s.env.Log, ignored)
}

func (s *survey) readFooters(ctx context.Context, from store.Store, files []*file, limit int) error {
	var data, unread []int
	for i, f := range files {
		if f.ignored == "" {
			data = append(data, i)
		}
	}
	if limit == 0 {
		limit = len(data)
	}
	for _, i := range table.Spread(len(data), limit) {
		if f := files[data[i]]; f.schema == nil && f.damage == nil {
			unread = append(unread, data[i])
		}
	}
	return table.Each(ctx, from, len(unread), func(ctx context.Context, i int) error {
		read, err := s.readFooter(ctx, *files[unread[i]])
		if err == nil {
			files[unread[i]] = read
		}
		return err
	})
}

// readFooter leaves a damaged file to fail the queries that need it, and no others.
func (s *survey) readFooter(ctx context.Context, f file) (*file, error) {
	footer, err := s.env.Reader.Footer(ctx, f.Object)
	if kind := fault.KindOf(err); kind == fault.Corrupt || kind == fault.Unsupported {
		f.damage = err
		return &f, nil
	} else if err != nil {
		return nil, err
	}
	bounds := make([]scan.Bounds, min(len(footer.Fields), maxBoundedColumns))
	for i := range bounds {
		bounds[i] = footer.Bounds(i)
	}
	f.schema, f.rows, f.stats = s.intern(footer.Fields), footer.Rows, table.Pack(bounds)
	return &f, nil
}

func (s *survey) intern(fields []vector.Field) *fileSchema {
	key := vector.StructOf(fields...).String()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.schemas[key] == nil {
		s.schemas[key] = &fileSchema{fields}
		s.bytes += 8 * int64(len(key))
	}
	return s.schemas[key]
}

func (s *survey) isNewStray(path string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.strays[path] {
		return false
	}
	s.strays[path] = true
	s.bytes += fileOverhead
	return true
}
