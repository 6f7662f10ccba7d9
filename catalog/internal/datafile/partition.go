package datafile

import (
	"slices"
	"sync"

	"flightd/internal/scan"
	"flightd/internal/store"
	"flightd/internal/vector"
	"flightd/internal/writer"
)

// partition is the rows with one value in each partition column.
type partition struct {
	set    *Set
	values []vector.Value
	folder string
	idle   []*writer.RowGroup // that no goroutine is filling; guarded by set.mu

	mu   sync.Mutex
	file *openFile // nil until a row group is stored
}

type openFile struct {
	*writer.Writer
	path   string
	upload store.Upload
}

// take needs set.mu.
func (p *partition) take(i int) *writer.RowGroup {
	group := p.idle[i]
	p.idle = slices.Delete(p.idle, i, i+1)
	p.set.held -= group.Held()
	return group
}

func (p *partition) borrow() (*writer.RowGroup, error) {
	p.set.mu.Lock()
	defer p.set.mu.Unlock()
	if len(p.idle) == 0 {
		return p.set.newGroup()
	}
	return p.take(len(p.idle) - 1), nil
}

func (p *partition) giveBack(group *writer.RowGroup) {
	p.set.mu.Lock()
	defer p.set.mu.Unlock()
	p.idle = append(p.idle, group)
	p.set.held += group.Held()
}

func (p *partition) write(rows *vector.Batch, wait scan.Waiter) error {
	group, err := p.borrow()
	if err != nil {
		return err
	}
	defer p.giveBack(group)
	before := group.Size()
	if err := group.Write(rows); err != nil {
		return err
	}
	if p.set.bytes.Add(int64(group.Size() - before)); !group.Full() {
		return nil
	}
	return p.store(group, wait)
}

// store encodes the rest of a row group, and then waits its turn to append it.
func (p *partition) store(group *writer.RowGroup, wait scan.Waiter) (err error) {
	if group.Rows() == 0 {
		return nil
	}
	before := group.Size()
	if err := group.Seal(); err != nil {
		return err
	}
	p.set.bytes.Add(int64(group.Size() - before))
	wait(func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if err = p.append(group); err == nil && p.file != nil && p.set.open.Load() > p.set.mostOpen {
			err = p.closeFile()
		}
	})
	return err
}

func (p *partition) append(group *writer.RowGroup) error {
	if p.file == nil {
		if err := p.openFile(); err != nil {
			return err
		}
	}
	if err := p.file.Append(group); err != nil || p.file.Size() < p.set.FileBytes {
		return err
	}
	return p.closeFile()
}

func (p *partition) openFile() (err error) {
	s := p.set
	if err := s.prepare(); err != nil {
		return err
	}
	file := &openFile{path: s.nextPath(p.folder)}
	if file.upload, err = s.Folder.Store.Create(s.ctx, s.Folder.Join(file.path).Path, s.Memory); err != nil {
		return err
	}
	if file.Writer, err = writer.New(file.upload, s.stored, s.writerOptions()); err != nil {
		file.upload.Abort()
		return err
	}
	p.file = file
	s.open.Add(1)
	return nil
}

func (p *partition) closeFile() error {
	s, file := p.set, p.file
	summary, err := file.Close()
	if err == nil {
		err = file.upload.Finish()
	}
	if err != nil {
		return err
	}
	p.file = nil
	s.open.Add(-1)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.finished = append(s.finished, File{Path: file.path, Partition: p.values, Fields: s.stored, Summary: summary})
	return nil
}

func (p *partition) finish() error {
	for _, group := range p.idle {
		if group.Rows() > 0 {
			if err := p.append(group); err != nil {
				return err
			}
		}
	}
	if p.release(); p.file == nil {
		return nil
	}
	return p.closeFile()
}

func (p *partition) release() {
	p.set.mu.Lock()
	defer p.set.mu.Unlock()
	for len(p.idle) > 0 {
		p.take(0).Release()
	}
}

func (p *partition) discard() {
	if p.release(); p.file != nil {
		p.file.Discard()
		p.file.upload.Abort()
	}
}
