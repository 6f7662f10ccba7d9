package delta

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"flightd/catalog/internal/datafile"
	"flightd/catalog/internal/table"
	"flightd/internal/fault"
	"flightd/internal/scan"
	"flightd/internal/store"
	"flightd/internal/vector"
	"flightd/reader"
)

const (
	compactOperation = "OPTIMIZE"
	// mergesPerCommit bounds the work that a failure loses.
	mergesPerCommit = 64
	// bytesPerMerge is about what one merge holds, to read and to write.
	bytesPerMerge = 128 << 20
)

// Compacted counts the files that a compaction has merged, and those that it wrote in their place.
type Compacted struct{ Merged, Written int64 }

// compaction is the merging of one version's files.
type compaction struct {
	*Table
	options     datafile.Options
	threads     int
	start       start
	partitionBy []string
	stored      []table.Column
}

// merge is some small files of one partition, and then what stands for them.
type merge struct {
	inputs []*fileAction
	bytes  int64
	output *datafile.Set
	adds   []action
}

// Compact merges the files that have under half the wanted size. It changes no
// row, and gives way to a writer that has removed the same files.
func (t *Table) Compact(ctx context.Context, options datafile.Options, threads int) (done Compacted, err error) {
	options.Folder, options.FileBytes = t.root, cmp.Or(options.FileBytes, datafile.DefaultFileBytes)
	c := &compaction{Table: t, options: options, threads: int(max(1, min(int64(threads), options.Memory.Pool().Limit()/bytesPerMerge)))}
	var merges []*merge
	err = t.withNewest(ctx, func(r *replay) error {
		if r == nil {
			return t.errAbsent(ctx)
		}
		merges = c.plan(r)
		return nil
	})
	for some := range slices.Chunk(merges, mergesPerCommit) {
		applied, err := c.run(ctx, some)
		if err != nil {
			return done, err
		}
		for _, m := range applied {
			done.Merged, done.Written = done.Merged+int64(len(m.inputs)), done.Written+int64(len(m.adds))
		}
	}
	return done, err
}

// plan puts files together in the table's order, so that what was clustered by time stays so.
func (c *compaction) plan(r *replay) (merges []*merge) {
	c.start, c.partitionBy = startAt(r), r.partitionBy()
	for i, column := range r.schema.columns {
		if !slices.Contains(r.schema.partitioned, i) {
			c.stored = append(c.stored, column)
		}
	}
	filling := map[string]*merge{}
	for _, add := range inOrder(r.files) {
		if add.Size >= c.options.FileBytes/2 {
			continue
		}
		partition := fmt.Sprintf("%q", map[string]string(add.PartitionValues))
		m := filling[partition]
		if m == nil || m.bytes+add.Size > c.options.FileBytes {
			m = &merge{}
			filling[partition], merges = m, append(merges, m)
		}
		m.inputs, m.bytes = append(m.inputs, add), m.bytes+add.Size
	}
	return slices.DeleteFunc(merges, func(m *merge) bool { return len(m.inputs) < 2 })
}

// run writes some merges, commits those whose inputs are still in the table, and returns them.
func (c *compaction) run(ctx context.Context, merges []*merge) (applied []*merge, err error) {
	c.start.at = time.Now()
	group, writing := errgroup.WithContext(ctx)
	group.SetLimit(c.threads)
	for _, m := range merges {
		group.Go(func() error { return c.write(writing, m) })
	}
	if err = group.Wait(); err == nil {
		_, err = c.commit(ctx, operation{name: compactOperation}, func(r *replay) (actions []action, _ error) {
			if err := c.start.checkFilesRemain(r); err != nil {
				return nil, err
			}
			applied = slices.DeleteFunc(slices.Clone(merges), func(m *merge) bool {
				return slices.ContainsFunc(m.inputs, func(add *fileAction) bool { return r.files[add.key()] == nil })
			})
			for _, m := range applied {
				actions = append(actions, m.actions()...)
			}
			return actions, nil
		})
	}
	for _, m := range merges {
		mayBeLive := slices.Contains(applied, m) && (err == nil || errors.Is(err, store.ErrUnconfirmed))
		if !mayBeLive && m.output != nil {
			m.output.Discard()
		}
	}
	return applied, err
}

func (m *merge) actions() (actions []action) {
	for _, add := range m.inputs {
		actions = append(actions, removal(add, false))
	}
	return append(actions, m.adds...)
}

func (c *compaction) write(ctx context.Context, m *merge) (err error) {
	defer fault.Recover(&err)
	newest, options, fields := m.inputs[len(m.inputs)-1], c.options, table.Fields(c.stored)
	options.FolderOf = func([]vector.Value) (string, error) { return folderOf(c.partitionBy, newest.PartitionValues), nil }
	options.FileBytes *= 2 // the plan has decided where files end
	m.output = datafile.New(ctx, options)
	if err := m.output.Shape(fields, nil); err != nil {
		return err
	}
	job := &table.Job{Reader: c.env.Reader, Memory: options.Memory, Counters: &scan.Counters{}}
	tasks := make([]*reader.Task, len(m.inputs))
	mapping := table.Mappings(c.stored)
	for i, add := range m.inputs {
		at, err := c.env.Places.Resolve(c.root, store.Unescape(add.Path))
		if err != nil {
			return err
		}
		tasks[i] = &reader.Task{Object: at.Immutable(add.Size), Mapping: mapping}
	}
	if err := job.ReadFiles(ctx, tasks, fields, func(batch *vector.Batch) error { return m.output.Write(batch, nil) }); err != nil {
		return err
	}
	files, err := m.output.Finish()
	for _, file := range files { // with the time that keeps its rows' place in the table
		m.adds = append(m.adds, action{Add: addition(file, newest.PartitionValues, newest.Modified)})
	}
	return err
}
