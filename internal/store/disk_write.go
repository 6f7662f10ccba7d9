package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"
	"time"

	"flightd/internal/memory"
)

// The umask decides who may use what we write.
const (
	fileMode   = 0o666
	folderMode = 0o777
)

// Another writer may remove an empty folder just as we enter it. Then we try
// again, after a pause that grows by a step each time.
const (
	createAttempts  = 64
	createPauseStep = 50 * time.Microsecond
)

var errFileInTheWay = errors.New("a file is in the way of its folder")

// diskUpload is an open file, and the root that confines whatever is done to its name.
type diskUpload struct {
	disk *Disk
	root *os.Root // nil once the upload has ended
	path string
	file *os.File
}

// Create starts a file under its final name.
func (d *Disk) Create(ctx context.Context, path string, _ *memory.Account) (Upload, error) {
	if err := cmp.Or(ctx.Err(), intercept(OpCreate, d, path)); err != nil {
		return nil, err
	}
	upload, err := d.create(path)
	if err != nil {
		return nil, err
	}
	return upload, nil
}

func (d *Disk) create(name string) (*diskUpload, error) {
	if err := makeFolder(d.root); err != nil {
		return nil, describe(d.root, err)
	}
	root, err := os.OpenRoot(d.root)
	if err != nil {
		return nil, describe(d.root, err)
	}
	file, err := createWithFolders(root, name)
	if err != nil {
		pruneFolders(root, name)
		root.Close()
		return nil, describe(d.URI(name), err)
	}
	return &diskUpload{disk: d, root: root, path: name, file: file}, nil
}

// createWithFolders gives fs.ErrExist only if the name itself is taken.
func createWithFolders(root *os.Root, name string) (file *os.File, err error) {
	for attempt := range time.Duration(createAttempts) {
		time.Sleep(attempt * createPauseStep)
		switch err = root.MkdirAll(path.Dir(name), folderMode); {
		case err == nil:
			file, err = root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fileMode)
		case errors.Is(err, syscall.ENOTDIR):
			return nil, errFileInTheWay
		case errors.Is(err, fs.ErrExist): // also what MkdirAll says of a folder that has just gone
			err = errFileInTheWay
			continue
		}
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return file, err
}

// makeFolder is os.MkdirAll with each new folder made durable.
func makeFolder(name string) error {
	if _, err := os.Stat(name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	parent := filepath.Dir(name)
	if err := makeFolder(parent); err != nil {
		return err
	}
	if err := os.Mkdir(name, folderMode); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return syncFolder(os.Open(parent))
}

func syncFolder(folder *os.File, err error) error {
	if err != nil {
		return err
	}
	defer folder.Close()
	// Some network and FUSE file systems have no such step, and need none.
	if err := folder.Sync(); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

func (u *diskUpload) Write(data []byte) (int, error) {
	if err := intercept(OpWrite, u.disk, u.path); err != nil {
		return 0, err
	}
	n, err := u.file.Write(data)
	return n, u.describe(err)
}

func (u *diskUpload) describe(err error) error { return describe(u.disk.URI(u.path), err) }

func (u *diskUpload) Finish() error {
	if err := intercept(OpFinish, u.disk, u.path); err != nil {
		return err
	}
	if err := cmp.Or(u.syncFile(), u.syncFolders()); err != nil {
		return err
	}
	u.end()
	return nil
}

func (u *diskUpload) syncFile() error { return u.describe(cmp.Or(u.file.Sync(), u.file.Close())) }

// syncFolders goes all the way up, since whoever made a folder may not have synced it yet.
func (u *diskUpload) syncFolders() error {
	for folder := u.path; folder != "."; {
		folder = path.Dir(folder)
		if err := syncFolder(u.root.Open(folder)); err != nil {
			return u.describe(err)
		}
	}
	return nil
}

func (u *diskUpload) Abort() {
	if u.root == nil {
		return
	}
	u.file.Close()
	_ = u.root.Remove(u.path) // what stays is in no table, and compaction removes it
	pruneFolders(u.root, u.path)
	u.end()
}

func (u *diskUpload) end() {
	u.root.Close()
	u.root = nil
}

// pruneFolders removes the folders above a path for as long as they are empty.
func pruneFolders(root *os.Root, name string) {
	for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
		if info, err := root.Lstat(folder); err != nil || !info.IsDir() || root.Remove(folder) != nil {
			return
		}
	}
}

// Put writes a hidden file, and renames it.
func (d *Disk) Put(ctx context.Context, path string, data []byte) error {
	return d.put(ctx, path, data, false)
}

// PutIfAbsent writes a hidden file and links to it, which fails if the name is taken.
func (d *Disk) PutIfAbsent(ctx context.Context, path string, data []byte) error {
	return d.put(ctx, path, data, true)
}

func (d *Disk) put(ctx context.Context, name string, data []byte, ifAbsent bool) error {
	if err := cmp.Or(ctx.Err(), intercept(OpPut, d, name)); err != nil {
		return err
	}
	draft, err := d.create(path.Join(path.Dir(name), "."+rand.Text()+".tmp"))
	if err != nil {
		return err
	}
	defer draft.Abort()
	if _, err := draft.Write(data); err != nil {
		return err
	}
	if err := draft.syncFile(); err != nil {
		return err
	}
	publish := draft.root.Rename
	if ifAbsent {
		publish = draft.root.Link
	}
	// NFS can report a failure for a link that it has made.
	if err := publish(draft.path, name); err != nil && !draft.isAt(name) {
		return describe(d.URI(name), err)
	}
	_ = draft.root.Remove(draft.path) // at once, since it changes the version of a linked file
	return unconfirmed(ifAbsent, cmp.Or(draft.syncFolders(), intercept(OpAcknowledge, d, name)))
}

func (u *diskUpload) isAt(name string) bool {
	ours, ourErr := u.root.Lstat(u.path)
	theirs, theirErr := u.root.Lstat(name)
	return ourErr == nil && theirErr == nil && os.SameFile(ours, theirs)
}

// Delete removes files, and the folders that this leaves empty.
func (d *Disk) Delete(ctx context.Context, names ...string) error {
	root, err := os.OpenRoot(d.root)
	if err != nil {
		return describe(d.root, UnlessMissing(err))
	}
	defer root.Close()
	for i, name := range names {
		if err := cmp.Or(ctx.Err(), intercept(OpDelete, d, name)); err != nil {
			return err
		}
		err := UnlessMissing(root.Remove(name))
		if folder := path.Dir(name); err == nil && (i+1 == len(names) || path.Dir(names[i+1]) != folder) {
			err = UnlessMissing(syncFolder(root.Open(folder)))
			pruneFolders(root, name)
		}
		if err != nil {
			return describe(d.URI(name), err)
		}
	}
	return nil
}
