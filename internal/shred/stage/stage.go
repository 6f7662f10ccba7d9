// Package stage changes a table on disk all at once, by drafting it aside and
// renaming the draft.
package stage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/zeebo/xxh3"

	"flightd/internal/fault"
	"flightd/internal/store"
)

const folderMode = 0o777 // less the umask

// Stage is a hidden folder beside a table on disk, in which the table's next
// state is drafted. One process at a time holds its lock, and clears away what
// a killed one has left.
type Stage struct {
	table string
	lock  *os.File
	// Draft is where the next state is written.
	Draft store.Location
}

// Lock opens the empty stage of the table at a path, or fails if another process has it.
func Lock(table string) (*Stage, error) {
	if real, err := filepath.EvalSymlinks(table); err == nil {
		table = real
	}
	parent := filepath.Dir(table)
	if _, err := os.Stat(parent); err != nil {
		parent = filepath.Dir(parent) // a new schema, too, appears only with its table
	}
	name := filepath.Join(filepath.Base(filepath.Dir(table)), filepath.Base(table))
	folder := filepath.Join(parent, fmt.Sprintf(".shredding-%016x", xxh3.HashString(strings.ToLower(name))))
	if err := os.Mkdir(folder, folderMode); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("cannot write beside %s: %w", table, err)
	}
	lock, err := os.Open(folder)
	if err != nil {
		return nil, err
	}
	// The holder before may have removed the folder just as we opened it.
	if isFree, err := tryLock(lock); err != nil || !isFree || !isAt(lock, folder) {
		lock.Close()
		return nil, cmp.Or(err, fault.Errorf(fault.Exists, "another process is shredding into %s", table))
	}
	s, draft := &Stage{table: table, lock: lock}, filepath.Join(folder, "table")
	if err = cmp.Or(os.RemoveAll(draft), os.Mkdir(draft, folderMode)); err == nil {
		s.Draft.Store, err = store.NewDisk(draft)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func isAt(open *os.File, name string) bool {
	ours, ourErr := open.Stat()
	theirs, theirErr := os.Stat(name)
	return ourErr == nil && theirErr == nil && os.SameFile(ours, theirs)
}

// Close drops what is left of the draft, and the lock.
func (s *Stage) Close() {
	_ = os.RemoveAll(s.lock.Name()) // else the next run does
	s.lock.Close()
}

// Create makes the draft the table. A rename never replaces a file, or a folder with contents.
func (s *Stage) Create() error {
	schema := filepath.Dir(s.table)
	if err := os.MkdirAll(schema, folderMode); err != nil {
		return err
	}
	if err := os.Rename(s.Draft.String(), s.table); errors.Is(err, fs.ErrExist) {
		return fault.Errorf(fault.Exists, "%s has appeared meanwhile, and shred never overwrites", s.table)
	} else if err != nil {
		return err
	}
	return syncFolders(schema, filepath.Dir(s.lock.Name()))
}

// Merge links all of the table into the draft, but for the one file that the
// draft replaces, and then swaps the two.
func (s *Stage) Merge(ctx context.Context, replaced string) error {
	var folders []string
	err := fs.WalkDir(os.DirFS(s.table), ".", func(path string, entry fs.DirEntry, err error) error {
		from, to := filepath.Join(s.table, path), filepath.Join(s.Draft.String(), path)
		switch err = cmp.Or(err, ctx.Err()); {
		case err != nil || path == replaced:
			return err
		case !entry.IsDir():
			return os.Link(from, to)
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		folders = append(folders, to)
		return cmp.Or(os.MkdirAll(to, folderMode), os.Chmod(to, info.Mode()))
	})
	if err == nil {
		err = syncFolders(folders...)
	}
	if err == nil {
		err = exchange(s.Draft.String(), s.table)
	}
	if err != nil {
		return fmt.Errorf("adding to %s: %w", s.table, err)
	}
	return syncFolders(filepath.Dir(s.table))
}

func syncFolders(names ...string) error {
	for _, name := range names {
		folder, err := os.Open(name)
		if err != nil {
			return err
		}
		_ = folder.Sync() // some file systems have no such step, and need none
		folder.Close()
	}
	return nil
}
