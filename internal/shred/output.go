package shred

import (
	"context"

	"flightd/catalog"
	"flightd/internal/store"
	"flightd/internal/writer"
)

// written is a finished file of the target.
type written struct {
	at        store.Location
	partition []catalog.Constant
	summary   writer.Summary
	spreads   []Spread // for each shredded column
}

// output writes the files for one source file: one, unless it has too many keys.
// It is for one goroutine at a time.
type output struct {
	ctx    context.Context // of the whole file, which outlives the stretch that opens it
	job    *fileJob
	number int // of the source file, among all that the target ever took
	done   []written

	// These are of the open file, if there is one.
	at     store.Location
	upload store.Upload
	writer *writer.Writer
	keys   *keyTables
	usages []*usage
}

func (o *output) add(group *writer.RowGroup, keys *keyTables, shredders []*shredder) error {
	if o.keys != keys {
		if err := o.close(); err != nil {
			return err
		}
		if err := o.open(keys); err != nil {
			return err
		}
	}
	for i, s := range shredders {
		o.usages[i].add(s.usage)
	}
	before := o.writer.Size()
	err := o.writer.Append(group)
	o.job.progress.Bytes.Add(o.writer.Size() - before)
	return err
}

func (o *output) open(keys *keyTables) (err error) {
	job := o.job
	o.at, o.keys, o.usages = job.target.locate(job.source, o.number, len(o.done)), keys, nil
	for _, table := range *keys {
		o.usages = append(o.usages, newUsage(table.slots))
	}
	if o.upload, err = o.at.Store.Create(o.ctx, o.at.Path, job.options.Memory); err != nil {
		return err
	}
	job.noteCreated(o.at)
	o.writer, err = writer.New(o.upload, job.physical, job.options)
	return err
}

func (o *output) close() (err error) {
	if o.upload == nil {
		return nil
	}
	file := written{at: o.at, partition: o.job.source.Partition}
	for i, c := range o.job.columns {
		layout := (*o.keys)[i].layout(o.usages[i])
		metadata, err := layout.Encode()
		if err != nil {
			return err
		}
		o.writer.SetFieldMetadata(c.field, metadata)
		file.spreads = append(file.spreads, spreadOf(layout))
	}
	if file.summary, err = o.writer.Close(); err != nil {
		return err
	}
	if err := o.upload.Finish(); err != nil {
		return err
	}
	o.upload, o.done = nil, append(o.done, file)
	return nil
}

// finish writes a file even for no rows, so that a folder of only such has columns.
func (o *output) finish() ([]written, error) {
	if o.upload == nil {
		if err := o.open(o.job.openKeys()); err != nil {
			return nil, err
		}
	}
	err := o.close()
	return o.done, err
}

func (o *output) abort() {
	if o.upload != nil {
		o.upload.Abort()
	}
}
