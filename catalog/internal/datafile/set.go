// Package datafile spreads rows over new Parquet files, by partition and by size.
//
// Goroutines fill row groups of their own and append them to the one open file
// of their partition, so the size of files does not depend on how many there are.
package datafile

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"flightd/catalog/internal/table"
	"flightd/internal/fault"
	"flightd/internal/memory"
	"flightd/internal/scan"
	"flightd/internal/store"
	"flightd/internal/vector"
	"flightd/internal/writer"
)

const (
	// DefaultFileBytes is the size at which a file ends.
	DefaultFileBytes = 128 << 20
	// MaxPartitions is how many partitions one set may write to.
	MaxPartitions = 10_000

	// Row groups in the making take at most a quarter of the memory limit, and maxHeld.
	maxHeld = 1 << 30
	// An open file costs a descriptor on disk, and the buffer of a part on S3.
	maxOpenFiles     = 128
	bytesPerOpenFile = 16 << 20
	// discardTimeout bounds the tidying after a failure, which may well fail too.
	discardTimeout = 10 * time.Second
)

// Options say where files go and what they are like.
type Options struct {
	Folder    store.Location
	Codec     writer.Codec
	FileBytes int64
	Memory    *memory.Account
	// FolderOf, unless nil, returns the folder of a partition's files, below Folder.
	FolderOf func(partition []vector.Value) (string, error)
	// Prepare, unless nil, is called once before the first file is made.
	Prepare func() error
}

// File is a finished file.
type File struct {
	Path      string // below the set's folder
	Partition []vector.Value
	Fields    []vector.Field // those that it stores
	writer.Summary
}

// Set is the files of one write. Only Write and Bytes are safe for concurrent use.
type Set struct {
	Options
	ctx       context.Context
	id        uuid.UUID
	prepare   func() error
	budget    int64
	mostOpen  int64
	splitters sync.Pool // of *splitter

	stored     []vector.Field
	keys, rest []int // the positions of a batch's partition columns, and of the others

	made, open, bytes atomic.Int64

	mu         sync.Mutex
	partitions map[string]*partition
	held       int64 // by the idle row groups
	finished   []File
}

// New returns a set, which needs a Shape before the first Write.
func New(ctx context.Context, options Options) *Set {
	options.FileBytes = cmp.Or(options.FileBytes, DefaultFileBytes)
	// The id orders the files of a table by time. It fails only without randomness.
	s := &Set{Options: options, ctx: ctx, id: uuid.Must(uuid.NewV7()), prepare: func() error { return nil }}
	if options.Prepare != nil {
		s.prepare = sync.OnceValue(options.Prepare)
	}
	s.budget = min(options.Memory.Pool().Limit()/4, maxHeld)
	s.mostOpen = min(max(s.budget/bytesPerOpenFile, 1), maxOpenFiles)
	return s
}

// Shape ends the open files, and sets the fields of the batches to come. Those
// at the given positions partition the rows, and are not stored.
func (s *Set) Shape(fields []vector.Field, keys []int) error {
	if _, err := s.Finish(); err != nil {
		return err
	}
	s.stored, s.keys, s.rest = nil, keys, nil
	for i, field := range fields {
		if !slices.Contains(keys, i) {
			s.stored, s.rest = append(s.stored, field), append(s.rest, i)
		}
	}
	_, err := s.newGroup() // which refuses what Parquet cannot hold
	return err
}

func (s *Set) writerOptions() writer.Options {
	return writer.Options{Codec: s.Codec, Memory: s.Memory, RowGroupBytes: int(min(s.FileBytes, writer.DefaultRowGroupBytes))}
}

func (s *Set) newGroup() (*writer.RowGroup, error) {
	return writer.NewRowGroup(s.stored, s.writerOptions())
}

// Write adds rows. Whatever waits for storage runs within wait, unless that is nil.
func (s *Set) Write(batch *vector.Batch, wait scan.Waiter) error {
	if wait == nil {
		wait = func(block func()) { block() }
	}
	return s.split(batch, func(key []byte, first int, rows *vector.Batch) error {
		p, err := s.partitionOf(key, batch, first)
		if err == nil {
			err = p.write(rows, wait)
		}
		if err != nil {
			return err
		}
		return s.keepBudget(wait)
	})
}

// keepBudget stores row groups before they are full, for as long as they hold too much.
func (s *Set) keepBudget(wait scan.Waiter) error {
	for p, group := s.overflow(); group != nil; p, group = s.overflow() {
		err := p.store(group, wait)
		if group.Release(); err != nil {
			return err
		}
	}
	return s.ctx.Err()
}

// Check returns the error that Write would have for the rows' partitions.
func (s *Set) Check(batch *vector.Batch) error {
	if len(s.keys) == 0 {
		return nil
	}
	return s.split(batch, func(_ []byte, first int, _ *vector.Batch) error {
		_, err := s.FolderOf(s.valuesAt(batch, first))
		return err
	})
}

func (s *Set) valuesAt(batch *vector.Batch, row int) []vector.Value {
	values := make([]vector.Value, len(s.keys))
	for i, column := range s.keys {
		values[i] = batch.Columns[column].Value(row)
	}
	return values
}

func (s *Set) partitionOf(key []byte, batch *vector.Batch, row int) (p *partition, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p = s.partitions[string(key)]; p != nil {
		return p, nil
	}
	if len(s.partitions) == MaxPartitions {
		return nil, fault.Errorf(fault.Exhausted, "one write reaches more than %d partitions; partition by something coarser, such as a date", MaxPartitions)
	}
	p = &partition{set: s, values: s.valuesAt(batch, row)}
	if s.FolderOf != nil {
		if p.folder, err = s.FolderOf(p.values); err != nil {
			return nil, err
		}
	}
	s.partitions[string(key)] = p
	return p, nil
}

// overflow takes the largest idle row group, if they hold too much together.
func (s *Set) overflow() (owner *partition, group *writer.RowGroup) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held <= s.budget {
		return nil, nil
	}
	largest := 0
	for _, p := range s.partitions {
		for i, each := range p.idle {
			if owner == nil || each.Held() > owner.idle[largest].Held() {
				owner, largest = p, i
			}
		}
	}
	return owner, owner.take(largest)
}

func (s *Set) nextPath(folder string) string {
	return store.Join(folder, fmt.Sprintf("part-%s-%05d.parquet", s.id, s.made.Add(1)-1))
}

// Bytes estimates the size of all files, with the rows that are still in memory.
func (s *Set) Bytes() int64 { return s.bytes.Load() }

// Finish makes every file whole and durable, and returns them all.
func (s *Set) Finish() ([]File, error) {
	partitions := slices.Collect(maps.Values(s.partitions))
	err := table.Each(s.ctx, s.Folder.Store, len(partitions), func(_ context.Context, i int) error { return partitions[i].finish() })
	if err != nil {
		return nil, err
	}
	s.partitions = map[string]*partition{}
	return s.finished, nil
}

// Discard frees the set's memory, and reports whether it could remove its files.
// Those that stay are in no table, and a vacuum takes them later.
func (s *Set) Discard() (isGone bool) {
	for _, p := range s.partitions {
		p.discard()
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(s.ctx), discardTimeout)
	defer cancel()
	paths := make([]string, len(s.finished))
	for i, file := range s.finished {
		paths[i] = s.Folder.Join(file.Path).Path
	}
	s.partitions, s.finished = nil, nil
	return table.Delete(ctx, s.Folder.Store, paths) == nil
}
