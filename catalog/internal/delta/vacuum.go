package delta

import (
	"context"
	"path"
	"strings"
	"time"

	"flightd/catalog/internal/folder"
	"flightd/catalog/internal/table"
	"flightd/internal/fault"
	"flightd/internal/store"
	"flightd/internal/vector"
)

const (
	// vacuumApplication has as its version the time before which files that were
	// in no commit have been removed. A writer that began earlier must not commit.
	vacuumApplication = "flightd.vacuum"
	// clockSkew is how far S3 lets a client's clock be from its own.
	clockSkew = 15 * time.Minute
	// shortestGrace spares the files of running writes, however short the retention.
	shortestGrace = time.Hour
)

// Vacuumed counts what a vacuum has removed.
type Vacuumed struct{ Files, Bytes int64 }

// Vacuum removes the files that left the table before the retention time or were
// never in it, and the part of the log that only earlier versions need. The
// table's properties may ask for more time.
func (t *Table) Vacuum(ctx context.Context, retention time.Duration) (done Vacuumed, err error) {
	now := time.Now()
	entries, err := t.listFiles(ctx) // before the log is read, which then knows of every committed one
	if err != nil {
		return done, err
	}
	var garbage []store.Entry
	var loggedBy time.Time // zero if the log stays whole
	op := operation{name: "VACUUM START", parameters: map[string]string{"retention": retention.String()}}
	_, err = t.commit(ctx, op, func(r *replay) ([]action, error) {
		if r == nil {
			return nil, t.errAbsent(ctx)
		}
		removedBy, err := r.metadata.keptSince("delta.deletedFileRetentionDuration", now, retention)
		if err != nil {
			return nil, err
		}
		writtenBy := sooner(removedBy, now.Add(-shortestGrace))
		if loggedBy = (time.Time{}); r.metadata.isOurs() && !says(r.metadata.Configuration, "delta.enableExpiredLogCleanup", "false") {
			if loggedBy, err = r.metadata.keptSince("delta.logRetentionDuration", now, now.Sub(writtenBy)); err != nil {
				return nil, err
			}
		}
		if garbage, err = t.findGarbage(r, entries, removedBy, writtenBy); len(garbage) == 0 {
			return nil, err
		}
		cutoff := max(writtenBy.UnixMilli(), r.progressOf(vacuumApplication))
		return []action{{Txn: &application{ID: vacuumApplication, Version: cutoff, Updated: now.UnixMilli()}}}, nil
	})
	if err != nil {
		return done, err
	}
	paths := make([]string, len(garbage))
	for i, entry := range garbage {
		paths[i], done.Files, done.Bytes = entry.Path, done.Files+1, done.Bytes+entry.Size
	}
	if err := table.Delete(ctx, t.root.Store, paths); err != nil || loggedBy.IsZero() {
		return done, err
	}
	return done, t.trimLog(ctx, loggedBy)
}

// keptSince goes back by a retention, or by a property such as "interval 30 days" if that is longer.
func (m *metadata) keptSince(property string, now time.Time, retention time.Duration) (time.Time, error) {
	text, ok := m.Configuration[property]
	if !ok {
		return now.Add(-retention), nil
	}
	value, err := new(table.Parser).Parse(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "interval"), vector.IntervalType)
	if err != nil {
		return now, fault.Corruptf("its property %s is %q, which is no interval", property, text)
	}
	span := value.Interval
	since := now.AddDate(0, -int(span.Months), -int(span.Days)).UnixMicro() - span.Micros
	return sooner(now.Add(-retention), time.UnixMicro(max(since, 0))), nil // files' times, in nanoseconds, reach back only so far
}

func sooner(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

// isVacuumed reports whether a tombstone has done its work. If its file is still
// there, the next vacuum takes it for one that was never committed.
func (r *replay) isVacuumed(remove *fileAction) bool {
	return remove.Deleted < r.progressOf(vacuumApplication)
}

func (t *Table) findGarbage(r *replay, entries []store.Entry, removedBy, writtenBy time.Time) (garbage []store.Entry, err error) {
	isNeeded := map[store.Location]bool{}
	// The log may spell a file's folder otherwise than a listing does: with "//", or through a link.
	isNamed := map[string]bool{}
	for _, files := range []map[fileKey]*fileAction{r.removed, r.files} {
		for key, file := range files {
			at, err := t.env.Places.Resolve(t.root, key.path)
			if err != nil {
				return nil, err
			}
			isNeeded[at] = r.files[key] != nil || file.Deleted > removedBy.UnixMilli() || isNeeded[at]
			if isNeeded[at] {
				isNamed[path.Base(at.Path)] = true
			}
		}
	}
	for _, entry := range entries {
		needed, isKnown := isNeeded[entry.Location()]
		if !needed && (isKnown || !isNamed[entry.Name()] && t.mayBeLeftOver(entry) && entry.Modified < writtenBy.UnixNano()) {
			garbage = append(garbage, entry)
		}
	}
	return garbage, nil
}

// mayBeLeftOver is true of the files that a write makes before it commits. A
// file that somebody keeps in the folder, such as a README, is none.
func (t *Table) mayBeLeftOver(entry store.Entry) bool {
	if inLog, ok := t.log.Relative(entry.Location()); ok {
		return path.Dir(inLog) == creatingFolder || strings.HasPrefix(inLog, ".") && strings.HasSuffix(inLog, ".tmp")
	}
	inner, _ := t.root.Relative(entry.Location())
	folders, name := path.Split(inner)
	for each := range strings.FieldsFuncSeq(folders, func(c rune) bool { return c == '/' }) {
		if !folder.IsPartition(each) {
			return false
		}
	}
	return path.Ext(name) == ".parquet" && !folder.IsHidden(name)
}

// trimLog removes what comes before the last checkpoint of a time, the oldest first.
func (t *Table) trimLog(ctx context.Context, before time.Time) error {
	entries, err := t.log.List(ctx)
	var paths []string
	obsolete, version := 0, ""
	first := 0 // of the paths with this version
	for _, entry := range entries {
		match := logName.FindStringSubmatch(entry.Name())
		if match == nil {
			continue
		}
		if entry.Modified >= before.UnixNano() {
			break
		}
		if match[1] != version {
			version, first = match[1], len(paths)
		}
		if paths = append(paths, entry.Path); entry.Name() == version+".checkpoint.parquet" && entry.Size > 0 {
			obsolete = first
		}
	}
	if obsolete == 0 {
		return err
	}
	return t.log.Store.Delete(ctx, paths[:obsolete]...)
}
