package delta

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strconv"

	"flightd/internal/store"
)

// logName matches a commit, and a checkpoint that is single, one of several
// parts, or named by a UUID.
var logName = regexp.MustCompile(`^(\d{20})\.(?:json|(checkpoint)\.(?:parquet|\d{10}\.(\d{10})\.parquet|[0-9a-fA-F-]{36}\.(?:json|parquet)))$`)

// listing is the log from some version on.
type listing struct {
	commits     map[int64]store.Entry
	checkpoints map[int64][]store.Entry // only whole ones
	oldest      int64                   // of the commits
	newest      int64                   // -1 if the listing is empty
}

func versionPrefix(version int64) string { return fmt.Sprintf("%020d", version) }

func (l *Loader) list(ctx context.Context, from int64) (*listing, error) {
	entries, err := l.log.Store.List(ctx, l.log.Path, versionPrefix(from))
	if store.UnlessMissing(err) != nil {
		return nil, err
	}
	found := &listing{commits: map[int64]store.Entry{}, checkpoints: map[int64][]store.Entry{}, newest: -1}
	type attempt struct {
		version int64
		parts   int
	}
	partial := map[attempt][]store.Entry{}
	for _, entry := range entries {
		match := logName.FindStringSubmatch(entry.Name())
		if match == nil || entry.IsFolder {
			continue
		}
		version, err := strconv.ParseInt(match[1], 10, 64)
		switch {
		case err != nil:
			continue
		case match[2] == "":
			if found.commits[version] = entry; len(found.commits) == 1 {
				found.oldest = version
			}
		case entry.Size == 0: // a writer died at it
			continue
		case match[3] == "":
			found.checkpoints[version] = []store.Entry{entry}
		default:
			parts, _ := strconv.Atoi(match[3]) // ten digits
			key := attempt{version, parts}
			if partial[key] = append(partial[key], entry); len(partial[key]) != parts {
				continue
			}
			found.checkpoints[version] = partial[key]
		}
		found.newest = version
	}
	if l.log.Store.Remote() {
		return found, nil
	}
	return found, l.fillGaps(ctx, found, from)
}

// fillGaps looks for the commits that a listing lacks. A disk lists in no order,
// so of two that are made meanwhile it may show only the later.
func (l *Loader) fillGaps(ctx context.Context, log *listing, from int64) error {
	for version := log.newest; version >= from; version-- {
		if _, ok := log.commits[version]; ok {
			continue
		}
		entry, err := l.commitAt(version).Stat(ctx)
		if errors.Is(err, fs.ErrNotExist) {
			break
		} else if err != nil {
			return err
		}
		log.commits[version], log.oldest = entry, min(log.oldest, version)
	}
	return nil
}

// checkpointFor returns the last version up to the given one that has a checkpoint, or -1.
func (l *listing) checkpointFor(version int64) int64 {
	best := int64(-1)
	for each := range l.checkpoints {
		if each <= version {
			best = max(best, each)
		}
	}
	return best
}

// firstMissing returns the first version in a range that has no commit, or -1.
func (l *listing) firstMissing(first, last int64) int64 {
	for version := first; version <= last; version++ {
		if _, ok := l.commits[version]; !ok {
			return version
		}
	}
	return -1
}

// anchor returns a file that stands for a version. While it is unchanged, the
// table was not dropped and made anew.
func (l *listing) anchor(version int64) store.Object {
	if parts := l.checkpoints[version]; l.commits[version].Store == nil && len(parts) > 0 {
		return parts[0].Object
	}
	return l.commits[version].Object
}
