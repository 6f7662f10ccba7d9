package delta

import (
	"context"
	"slices"

	"flightd/catalog/internal/table"
	"flightd/internal/store"
)

const dropOperation = "DROP TABLE"

// Drop removes a table that flightd created. It first commits that the table is
// dropped, which stops other writers, and deletes that commit last. So if it is
// interrupted, the next Drop finishes the work.
func (t *Table) Drop(ctx context.Context) error {
	log, err := t.listFromLastCheckpoint(ctx)
	if err != nil {
		return err
	}
	isBegun, err := t.endsInDrop(ctx, log)
	if err == nil && !isBegun {
		_, err = t.commit(ctx, operation{name: dropOperation}, func(r *replay) ([]action, error) {
			switch {
			case r == nil:
				return nil, t.errAbsent(ctx)
			case !r.metadata.isOurs():
				return nil, errForeign
			}
			return []action{{Metadata: r.metadata.with(map[string]string{droppedProperty: "true"})}}, nil
		})
	}
	if err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	defer t.root.Prune(ctx)
	return t.deleteAll(ctx)
}

// endsInDrop reads only the last commit, since the others may be gone.
func (l *Loader) endsInDrop(ctx context.Context, log *listing) (bool, error) {
	if log.commits[log.newest].Store == nil {
		return false, nil
	}
	actions, err := readJSON(ctx, l.commitAt(log.newest))
	return slices.ContainsFunc(actions, func(a action) bool { return a.Metadata != nil && a.Metadata.isDropped() }), err
}

func (t *Table) deleteAll(ctx context.Context) error {
	entries, err := t.listFiles(ctx)
	if err != nil {
		return err
	}
	var commits, others []string
	for _, entry := range entries {
		if entry.Location().Join("..") == t.log && logName.MatchString(entry.Name()) {
			commits = append(commits, entry.Path)
		} else {
			others = append(others, entry.Path)
		}
	}
	if err := table.Delete(ctx, t.root.Store, others); err != nil || len(commits) == 0 {
		return err
	}
	last := len(commits) - 1
	if err := table.Delete(ctx, t.root.Store, commits[:last]); err != nil {
		return err
	}
	return t.root.Store.Delete(ctx, commits[last])
}

// listFiles returns the table's own files, and none behind a link to another folder.
func (t *Table) listFiles(ctx context.Context) ([]store.Entry, error) {
	entries, err := t.root.Store.ListTree(ctx, t.root.Path, func(string) bool { return false })
	return slices.DeleteFunc(entries, func(entry store.Entry) bool { return entry.IsLinked }), store.UnlessMissing(err)
}
