package folder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"flightd/catalog/internal/table"
	"flightd/internal/fault"
	"flightd/internal/scan"
	"flightd/internal/store"
	"flightd/internal/vector"
)

// sampledFolders is how many of a template's newest folders give the columns.
// The very newest may hold only a file that is being written.
const sampledFolders = 2

// tree is a templated table at one time. It lists each folder at most once, so
// that all scans of a query see the same files.
type tree struct {
	*Loader
	asOf      int64 // zero, or the time of another process's tree that this one imitates
	fields    []vector.Field
	timeField int
	top       *node
}

// node is a folder that matches the template down to its depth.
type node struct {
	at     store.Location
	depth  int
	moment moment

	mu       sync.Mutex
	listed   bool
	children []*node // oldest first
	files    []*file // at the template's full depth
}

// loadTemplated lists only the newest folders. The version is the time of day
// and a digest of the columns; only settle can tell which files there are.
func (l *Loader) loadTemplated(ctx context.Context, pinned string) (*table.State, error) {
	t := &tree{Loader: l, top: &node{at: l.root}}
	if pinned != "" {
		if _, err := fmt.Sscanf(pinned, "%d-", &t.asOf); err != nil {
			return nil, table.ErrGone()
		}
	}
	var newest sample
	if err := t.collect(ctx, t.top, 1, &newest); err != nil {
		return nil, err
	}
	if len(newest.files) == 0 {
		return nil, fault.Invalidf("%s holds no Parquet files in folders that match its path template", l.root)
	}
	var err error
	if t.fields, err = l.fieldsOf(newest.files); err != nil {
		return nil, err
	}
	column := l.options.Template.column
	if t.timeField = vector.FindField(t.fields, column); t.timeField < 0 {
		return nil, fault.Invalidf("its time_column %q is not in its newest files", column)
	}
	if typ := t.fields[t.timeField].Type; typ.Kind != vector.KindTimestamp && typ.Kind != vector.KindDate {
		return nil, fault.Invalidf("its time_column %q is %s, and must be a timestamp or a date", column, typ)
	}
	version := fmt.Sprintf("%d-%x", cmp.Or(t.asOf, time.Now().UnixNano()), xxh3.HashString(vector.StructOf(t.fields...).String()))
	if pinned != "" && pinned != version {
		return nil, table.ErrGone()
	}
	state := &table.State{Version: version, Fields: t.fields, Explore: t.explore, Settle: t.settle, Scale: max(1, newest.scale/sampledFolders)}
	state.Files, err = l.describe(t.fields, newest.files, nil)
	return state, err
}

// sample is the files of the newest folders.
type sample struct {
	files   []*file
	folders int
	scale   float64 // folders in the table, if all branch as those on the way here
}

func (t *tree) collect(ctx context.Context, n *node, scale float64, into *sample) error {
	if err := t.open(ctx, n); err != nil {
		return err
	}
	if files := t.known(n.files); len(files) > 0 {
		into.files, into.folders, into.scale = slices.Concat(files, into.files), into.folders+1, max(into.scale, scale)
	}
	for _, child := range slices.Backward(n.children) {
		if into.folders >= sampledFolders && len(into.files) >= t.options.SchemaFiles {
			break
		}
		if err := t.collect(ctx, child, scale*float64(len(n.children)), into); err != nil {
			return err
		}
	}
	return nil
}

// open lists a folder, unless that was done.
func (t *tree) open(ctx context.Context, n *node) (err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	switch {
	case n.listed:
	case n.depth < len(t.options.Template.levels):
		n.children, err = t.subfolders(ctx, n)
	default:
		n.files, err = t.filesIn(ctx, n.at)
	}
	if errors.Is(err, fs.ErrNotExist) && fault.KindOf(err) != fault.Stale && n != t.top {
		err = nil // expired since its parent was listed
	}
	n.listed = err == nil
	return err
}

func (t *tree) subfolders(ctx context.Context, n *node) ([]*node, error) {
	entries, err := n.at.List(ctx)
	if err = cmp.Or(err, refuseFormats(n.at, entries)); err != nil {
		return nil, err
	}
	var children []*node
	var ignored []Ignored
	for _, entry := range entries {
		m, matches := t.options.Template.levels[n.depth].match(n.moment, entry.Name())
		switch {
		case skipsFolder(entry.Name()):
		case matches && entry.IsFolder:
			children = append(children, &node{at: entry.Location(), depth: n.depth + 1, moment: m})
		case t.survey.isNewStray(entry.Path):
			ignored = append(ignored, Ignored{entry.Object, "it does not match the path template"})
		}
	}
	Report(t.survey.env.Log, ignored)
	slices.SortStableFunc(children, func(a, b *node) int { return slices.Compare(a.moment.parts[:], b.moment.parts[:]) })
	return children, nil
}

func (t *tree) filesIn(ctx context.Context, folder store.Location) ([]*file, error) {
	entries, err := List(ctx, folder)
	if err != nil {
		return nil, err
	}
	files, _, err := t.survey.update(ctx, folder, entries, 0)
	return files, err
}

// known leaves out the files that came after the tree that this one imitates.
func (t *tree) known(files []*file) []*file {
	if t.asOf == 0 {
		return files
	}
	// A time in the future says nothing about when a file came.
	now := time.Now().UnixNano()
	return slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return t.asOf < f.Modified && f.Modified <= now })
}

// rangesOf bounds the time column in a folder.
func (t *tree) rangesOf(n *node) []table.Range {
	start, end, ok := n.moment.span()
	if !ok {
		return nil
	}
	typ, lateness := t.fields[t.timeField].Type, t.options.Template.lateness
	bounds := scan.Bounds{Min: table.Instant(start.Add(-lateness), typ), Max: table.Instant(end.Add(lateness-1), typ)}
	return []table.Range{{Leaf: table.Leaf{Field: t.timeField}, Bounds: bounds}}
}
