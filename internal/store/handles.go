package store

import (
	"container/list"
	"io/fs"
	"os"
	"sync"
	"time"
)

const (
	// maxIdleFiles is how many files stay open between reads, in the whole process.
	maxIdleFiles = 48
	// idleFileLifetime bounds how long we keep a deleted file's space in use.
	idleFileLifetime = 2 * time.Second
)

// openFiles is shared by all stores, as the limit on open files is.
var openFiles = handles{byObject: map[Object]*handle{}}

// handles keeps the files that were read last open.
type handles struct {
	mu       sync.Mutex
	byObject map[Object]*handle
	idle     list.List // of *handle, the longest idle first
	sweeping bool
}

// handle is an open version of a file.
type handle struct {
	object Object
	file   *os.File
	opened fs.FileInfo

	users     int
	idleSince time.Time
	place     *list.Element // in idle, while it has no users
}

// unchanged reports whether the file was not written since it was opened.
func (h *handle) unchanged() bool {
	now, err := h.file.Stat()
	return err == nil && now.Size() == h.opened.Size() && now.ModTime().Equal(h.opened.ModTime())
}

func (hs *handles) acquire(object Object, open func(Object) (*os.File, fs.FileInfo, error)) (*handle, error) {
	if h := hs.reuse(object); h != nil {
		return h, nil
	}
	file, info, err := open(object)
	if err != nil {
		return nil, err
	}
	h := &handle{object: object, file: file, opened: info, users: 1}
	hs.mu.Lock()
	defer hs.mu.Unlock()
	if hs.byObject[object] == nil {
		hs.byObject[object] = h
	}
	return h, nil
}

func (hs *handles) reuse(object Object) *handle {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	h := hs.byObject[object]
	if h != nil {
		if h.users++; h.users == 1 {
			hs.idle.Remove(h.place)
		}
	}
	return h
}

// forget makes a handle close when its users have released it.
func (hs *handles) forget(h *handle) {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	if hs.byObject[h.object] == h {
		delete(hs.byObject, h.object)
	}
}

func (hs *handles) release(h *handle) {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	if h.users--; h.users > 0 {
		return
	}
	if hs.byObject[h.object] != h {
		h.file.Close()
		return
	}
	h.idleSince, h.place = time.Now(), hs.idle.PushBack(h)
	if hs.idle.Len() > maxIdleFiles {
		hs.closeOldest()
	}
	if !hs.sweeping {
		hs.sweeping = true
		time.AfterFunc(idleFileLifetime, hs.sweep)
	}
}

func (hs *handles) closeOldest() {
	h := hs.idle.Remove(hs.idle.Front()).(*handle)
	delete(hs.byObject, h.object)
	h.file.Close()
}

func (hs *handles) sweep() {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	for hs.idle.Len() > 0 && time.Since(hs.idle.Front().Value.(*handle).idleSince) >= idleFileLifetime {
		hs.closeOldest()
	}
	if hs.sweeping = hs.idle.Len() > 0; hs.sweeping {
		time.AfterFunc(idleFileLifetime, hs.sweep)
	}
}
