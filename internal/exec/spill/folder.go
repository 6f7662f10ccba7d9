// Package spill moves rows that do not fit in memory to temporary files.
package spill

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/dustin/go-humanize"

	"flightd/internal/exec/pipeline"
	"flightd/internal/fault"
)

const filePrefix = "flightd-spill-"

// Folder is where the queries of a process spill. Its files lose their names
// as soon as they are open, so the system reclaims them even after a crash.
type Folder struct {
	path  string
	limit int64

	used, written atomic.Int64
}

// OpenFolder returns a folder whose files together hold at most limit bytes;
// zero sets no limit. An empty path is the system's temporary folder. The
// folder is made by the first spill, so a process that never spills needs none.
func OpenFolder(path string, limit int64) (*Folder, error) {
	if path == "" {
		path = os.TempDir()
	}
	entries, err := os.ReadDir(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("spill folder: %w", err)
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), filePrefix) && entry.Type().IsRegular() {
			// Left by a crash. One that another process has open loses only its name.
			_ = os.Remove(filepath.Join(path, entry.Name()))
		}
	}
	return &Folder{path: path, limit: limit}, nil
}

// Used returns the bytes that running queries have spilled.
func (f *Folder) Used() int64 { return f.used.Load() }

// Written returns the bytes that were ever spilled.
func (f *Folder) Written() int64 { return f.written.Load() }

// File is one operator's part of a folder. It is safe for concurrent use, and
// takes nothing from the system before its first write.
type File struct {
	folder *Folder
	meter  *pipeline.Meter
	size   atomic.Int64

	once  sync.Once
	file  *os.File
	named bool // the system cannot remove an open file
	err   error
}

// NewFile returns a file that must be closed. It books what is written to the
// operator that is running. With a nil folder, every write fails.
func (f *Folder) NewFile(q *pipeline.Query) *File { return &File{folder: f, meter: q.Main().Meter()} }

func (f *File) create() {
	if f.err = os.MkdirAll(f.folder.path, 0o700); f.err != nil {
		return
	}
	if f.file, f.err = os.CreateTemp(f.folder.path, filePrefix); f.err == nil {
		f.named = os.Remove(f.file.Name()) != nil
	}
}

func (f *File) write(lane *pipeline.Lane, data []byte) (offset int64, err error) {
	folder, size := f.folder, int64(len(data))
	if folder == nil {
		return 0, fault.Errorf(fault.Exhausted, "out of memory: the query does not fit in the memory limit of %s (--memory-limit), and there is no spill folder",
			humanize.IBytes(uint64(lane.Query.Memory.Pool().Limit())))
	}
	offset = f.size.Add(size) - size
	if used := folder.used.Add(size); folder.limit > 0 && used > folder.limit {
		return 0, fault.Errorf(fault.Exhausted, "out of spill space: the spill folder %s has reached its limit of %s (--spill-limit)",
			folder.path, humanize.IBytes(uint64(folder.limit)))
	}
	folder.written.Add(size)
	if f.meter != nil {
		f.meter.SpilledBytes.Add(size)
	}
	lane.Wait(func() {
		f.once.Do(f.create)
		if err = f.err; err == nil {
			_, err = f.file.WriteAt(data, offset)
		}
	})
	if err != nil {
		return 0, fault.Errorf(fault.Exhausted, "cannot spill to %s: %w", folder.path, err)
	}
	return offset, lane.Query.Err() // an operator may have hundreds of blocks to go
}

func (f *File) read(lane *pipeline.Lane, data []byte, offset int64) (err error) {
	lane.Wait(func() { _, err = f.file.ReadAt(data, offset) })
	if err != nil {
		return fmt.Errorf("cannot read spilled rows back: %w", err)
	}
	return lane.Query.Err()
}

// slowToFree is a size that the system may take long to free. Neither a result
// nor a cancellation waits for that.
const slowToFree = 16 << 20

// Close deletes the file.
func (f *File) Close() {
	size := f.size.Swap(0)
	if f.folder != nil {
		f.folder.used.Add(-size)
	}
	if f.file == nil {
		return
	}
	if size > slowToFree && !f.named {
		go f.file.Close()
		return
	}
	_ = f.file.Close() // nobody will read it again
	if f.named {
		_ = os.Remove(f.file.Name()) // else the next OpenFolder does
	}
}
