// Package table is what every table format reduces to: a schema, and files with
// their partition values, statistics and deleted rows.
package table

import (
	"context"
	"log/slog"
	"time"
	"unsafe"

	"flightd/internal/fault"
	"flightd/internal/memory"
	"flightd/internal/scan"
	"flightd/internal/store"
	"flightd/internal/vector"
	"flightd/reader"
)

// Env is what the tables of one lake share.
type Env struct {
	Places *store.Places
	Reader *reader.Cache
	Pool   *memory.Pool
	Log    *slog.Logger
}

// Loader reads one table's metadata, and remembers enough of it to read only
// what is new the next time. Calls do not overlap.
type Loader interface {
	Load(ctx context.Context, want Want) (*State, error)
	// Size estimates the bytes that the loader remembers.
	Size() int64
}

// Want names a state of a table by at most one field. The zero value is the newest.
type Want struct {
	// Pinned is the Version of a State, perhaps of another process. If that
	// state cannot be had again the error is fault.Stale.
	Pinned string
	Number *int64 // the format's own number of a version or snapshot
	Time   *time.Time
}

// ErrGone is the error for a pinned version that cannot be had again.
func ErrGone() error {
	return fault.Errorf(fault.Stale, "it has changed since the query was planned; run the query again")
}

// State is one version of a table. It never changes.
type State struct {
	Version string
	Fields  []vector.Field
	Files   []File
	// Explore, unless nil, finds the files as a scan goes, and Files are only a
	// sample. Given a field to order by, it goes best first if it can.
	Explore func(field int, descending bool) Explorer
	// Settle goes with Explore. It finds at once all the files that may pass
	// admits, and a version of them. Given one, it returns those files or ErrGone.
	Settle func(ctx context.Context, admits func(*Partition) bool, pinned string) (_ []File, version string, err error)
	// Scale is about how many files the table has for each of Files. Zero means one.
	Scale float64
}

// Explorer returns some more files of a table, or none at the end. It lists no
// folder whose partition fails admits.
type Explorer func(ctx context.Context, admits func(*Partition) bool) ([]File, error)

// Size estimates the bytes that the state holds, apart from its loader's.
func (s *State) Size() int64 {
	return int64(len(s.Files)) * int64(unsafe.Sizeof(File{}))
}

// File is a Parquet file of a table.
type File struct {
	Object    store.Object
	Rows      int64      // with the deleted ones; negative if unknown
	Partition *Partition // may be nil
	Layout    *Layout
	Stats     Stats
	// Deleted, unless nil, returns the ascending positions of deleted rows.
	Deleted func(context.Context, *Job) ([]int64, error)
}

// Partition is what is known about all rows of some files.
type Partition struct {
	// Constants are fields whose values are not read from the files.
	Constants []Constant
	// Ranges enclose the values of leaves that are.
	Ranges []Range
	// Buckets tell whether a leaf may hold a value.
	Buckets []Bucket
}

// Constant is the one value of a field.
type Constant struct {
	Field int
	Value vector.Value
}

// Range bounds a leaf.
type Range struct {
	Leaf   Leaf
	Bounds scan.Bounds
}

// Bucket is the part of a leaf's values that some files may hold.
type Bucket struct {
	Leaf  Leaf
	Holds func(vector.Value) bool
}

// Constant returns a field's value if it has only one.
func (p *Partition) Constant(field int) (vector.Value, bool) {
	if p != nil {
		for i := range p.Constants {
			if p.Constants[i].Field == field {
				return p.Constants[i].Value, true
			}
		}
	}
	return vector.Value{}, false
}
