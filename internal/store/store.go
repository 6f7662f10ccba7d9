// Package store reads, lists and writes files, on disk and in object storage.
//
// A store is confined to one folder or bucket. Its paths are relative, with
// slashes, and "" is its top.
package store

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"flightd/internal/fault"
)

// MaxFetchBytes is the size of the largest log entry or manifest.
const MaxFetchBytes = 1 << 30

// Store holds objects. It is safe for concurrent use. An error for a missing
// object or folder matches fs.ErrNotExist.
type Store interface {
	Writer
	// URI spells a path in full.
	URI(path string) string
	// Remote reports whether every request costs a round trip, so that nearby
	// ranges are worth merging and worth fetching ahead, many at once.
	Remote() bool
	// Stat describes the file or folder at a path.
	Stat(ctx context.Context, path string) (Entry, error)
	// List returns what lies directly in a folder, in order of path. It leaves
	// out the names up to and including after.
	List(ctx context.Context, folder, after string) ([]Entry, error)
	// ListTree returns the files below a folder at any depth, in order of path.
	// A folder whose name satisfies skip is returned in place of its contents.
	ListTree(ctx context.Context, folder string, skip func(name string) bool) ([]Entry, error)
	// Fetch returns the whole of a file of at most MaxFetchBytes.
	Fetch(ctx context.Context, path string) ([]byte, error)
	// ReadAt is Object.ReadAt, for a range that lies within the object.
	ReadAt(ctx context.Context, object Object, into []byte, offset int64) error
}

// Object is one version of a file. It is comparable, and fit to be a cache's key.
type Object struct {
	Store Store
	Path  string
	Size  int64
	// Version changes whenever the contents do. It is empty for a file that a
	// table format promises never to change: then only the size is checked.
	Version string
}

// Entry is a file or a folder in a listing. A folder has no size or version.
type Entry struct {
	Object
	Modified int64 // nanoseconds since 1970
	IsFolder bool
	// IsLinked is set for a link to a folder, and for what ListTree finds behind one.
	IsLinked bool
	// Refused, unless empty, tells why the entry cannot be read.
	Refused string
}

// Name returns the last part of the object's path.
func (o Object) Name() string { return path.Base(o.Path) }

// String returns the object's URI.
func (o Object) String() string { return o.Store.URI(o.Path) }

// Remote is Store.Remote.
func (o Object) Remote() bool { return o.Store.Remote() }

// ReadAt fills the buffer with this version's bytes from an offset. If the
// version is gone the error is fault.Stale, and if the range passes the
// object's end it is fault.Corrupt. Every error names the object.
func (o Object) ReadAt(ctx context.Context, into []byte, offset int64) error {
	if offset < 0 || offset > o.Size || int64(len(into)) > o.Size-offset {
		return fault.Corruptf("%s: %d bytes at offset %d lie outside the file, which has %d", o, len(into), offset, o.Size)
	}
	if err := cmp.Or(ctx.Err(), intercept(OpRead, o.Store, o.Path)); err != nil || len(into) == 0 {
		return err
	}
	return o.Store.ReadAt(ctx, o, into, offset)
}

// Join joins the parts of a path, of which any may be empty.
func Join(parts ...string) string {
	if joined := path.Join(parts...); joined != "." {
		return joined
	}
	return ""
}

func errReplaced(o Object) error {
	return fault.Errorf(fault.Stale, "%s was replaced after the query was planned; run the query again", o)
}

// ErrVacuumed is the error for a missing file that a table's metadata names.
func ErrVacuumed(at Location) error {
	return fault.Corruptf("%s is named by the table's metadata, and may have been vacuumed: %w", at, fs.ErrNotExist)
}

func errRemoved(o Object) error {
	if o.Version == "" {
		return ErrVacuumed(o.Location())
	}
	return fault.Errorf(fault.Stale, "%s was removed after the query was planned; run the query again: %w", o, fs.ErrNotExist)
}

func errSize(o Object, actual int64) error {
	if o.Version == "" {
		return fault.Corruptf("%s has %d bytes, but the table's metadata says %d", o, actual, o.Size)
	}
	return errReplaced(o)
}

func errMissing(uri string) error { return fault.Invalidf("%s: %w", uri, fs.ErrNotExist) }

func errTooLarge(uri string, size int64) error {
	return fault.Errorf(fault.Exhausted, "%s has %d bytes, past the limit of %d for a metadata file", uri, size, MaxFetchBytes)
}

func sortEntries(entries []Entry) {
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
}
