package store

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"flightd/internal/fault"
)

// Disk is the store of a local folder. It follows links that stay inside the
// folder, and no others.
type Disk struct {
	root string // absolute
}

// NewDisk returns the store of a folder, which need not exist yet.
func NewDisk(folder string) (*Disk, error) {
	root, err := filepath.Abs(folder)
	if err != nil {
		return nil, fault.Invalidf("%s: %w", folder, err)
	}
	return &Disk{root: root}, nil
}

// File returns the present version of a local file, which may be a link.
func File(ctx context.Context, name string) (Object, error) {
	target, err := filepath.EvalSymlinks(name)
	if err != nil {
		return Object{}, describe(name, err)
	}
	disk, err := NewDisk(filepath.Dir(target))
	if err != nil {
		return Object{}, err
	}
	entry, err := disk.Stat(ctx, filepath.Base(target))
	if err == nil && (entry.IsFolder || entry.Refused != "") {
		err = fault.Invalidf("%s is not a file", name)
	}
	return entry.Object, err
}

// URI returns the absolute path.
func (d *Disk) URI(path string) string { return filepath.Join(d.root, filepath.FromSlash(path)) }

// Remote is false.
func (*Disk) Remote() bool { return false }

// openFlags keep a named pipe from hanging us.
const openFlags = syscall.O_RDONLY | syscall.O_NONBLOCK

// open never leaves the root. It opens the root anew each time, so that the
// folder may be replaced while we run.
func (d *Disk) open(path string) (*os.File, error) {
	if file := openBeneath(d.root, cmp.Or(path, ".")); file != nil {
		return file, nil
	}
	root, err := os.OpenRoot(d.root)
	if err != nil {
		return nil, describe(d.root, err)
	}
	defer root.Close()
	file, err := root.OpenFile(cmp.Or(path, "."), openFlags, 0)
	if _, isSystem := errors.AsType[syscall.Errno](err); err != nil && !isSystem {
		// os.Root refuses every absolute link, even one that stays inside.
		target, inside := d.resolve(path)
		if !inside {
			return nil, fault.Errorf(fault.Denied, "%s leads outside %s", path, d.root)
		}
		file, err = root.OpenFile(target, openFlags, 0)
	}
	return file, describe(d.URI(path), err)
}

// resolve returns the path without links, if that lies within the root.
func (d *Disk) resolve(path string) (string, bool) {
	root, rootErr := filepath.EvalSymlinks(d.root)
	target, targetErr := filepath.EvalSymlinks(d.URI(path))
	relative, err := filepath.Rel(root, target)
	return relative, errors.Join(rootErr, targetErr, err) == nil && filepath.IsLocal(relative)
}

func describe(uri string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	} else if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		err = linkErr.Err
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return errMissing(uri)
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		return fault.Errorf(fault.Denied, "%s: %w", uri, err)
	case errors.Is(err, syscall.EMFILE), errors.Is(err, syscall.ENFILE),
		errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT), errors.Is(err, syscall.EFBIG):
		return fault.Errorf(fault.Exhausted, "%s: %w", uri, err)
	}
	return fault.Invalidf("%s: %w", uri, err)
}

// Stat describes the file or folder at a path.
func (d *Disk) Stat(_ context.Context, path string) (Entry, error) {
	if err := intercept(OpStat, d, path); err != nil {
		return Entry{}, err
	}
	return d.stat(path)
}

func (d *Disk) stat(path string) (Entry, error) {
	file, err := d.open(path)
	if err != nil {
		return Entry{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return Entry{}, describe(d.URI(path), err)
	}
	return d.entry(path, info), nil
}

func (d *Disk) entry(path string, info fs.FileInfo) Entry {
	entry := Entry{Object: Object{Store: d, Path: path}, Modified: info.ModTime().UnixNano(), IsFolder: info.IsDir()}
	switch {
	case info.Mode().IsRegular():
		entry.Size, entry.Version = info.Size(), versionOf(info)
	case !entry.IsFolder:
		entry.Refused = "not a regular file"
	}
	return entry
}

func versionOf(info fs.FileInfo) string {
	version := strconv.AppendInt(make([]byte, 0, 32), info.ModTime().UnixNano(), 36)
	return string(strconv.AppendUint(append(version, '-'), identity(info), 36))
}

// List returns what lies directly in a folder, in order of path.
func (d *Disk) List(ctx context.Context, folder, after string) ([]Entry, error) {
	if err := cmp.Or(ctx.Err(), intercept(OpList, d, folder)); err != nil {
		return nil, err
	}
	file, err := d.open(folder)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if after != "" {
		return d.listAfter(ctx, file, folder, after)
	}
	infos, err := file.Readdir(-1)
	if err != nil {
		return nil, describe(d.URI(folder), err)
	}
	entries := make([]Entry, 0, len(infos))
	for _, info := range infos {
		if path := Join(folder, info.Name()); info.Mode()&fs.ModeSymlink != 0 {
			entries = append(entries, d.follow(folder, path))
		} else {
			entries = append(entries, d.entry(path, info))
		}
	}
	sortEntries(entries)
	return entries, nil
}

// listAfter looks only at the names that it returns, which are few of a long log's.
func (d *Disk) listAfter(ctx context.Context, file *os.File, folder, after string) ([]Entry, error) {
	names, err := file.Readdirnames(-1)
	if err != nil {
		return nil, describe(d.URI(folder), err)
	}
	var entries []Entry
	for _, name := range names {
		if name <= after {
			continue
		}
		entry, err := d.stat(Join(folder, name))
		if err == nil {
			entries = append(entries, entry)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	sortEntries(entries)
	return entries, ctx.Err()
}

// ListTree returns the files below a folder at any depth, in order of path.
func (d *Disk) ListTree(ctx context.Context, folder string, skip func(name string) bool) ([]Entry, error) {
	var files []Entry
	for pending := []Entry{{Object: Object{Path: folder}}}; len(pending) > 0; pending = pending[1:] {
		entries, err := d.List(ctx, pending[0].Path, "")
		if errors.Is(err, fs.ErrNotExist) && pending[0].Path != folder {
			continue // removed since its parent was listed
		} else if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if entry.IsLinked = entry.IsLinked || pending[0].IsLinked; entry.IsFolder && !skip(entry.Name()) {
				pending = append(pending, entry)
			} else {
				files = append(files, entry)
			}
		}
	}
	sortEntries(files)
	return files, nil
}

// Fetch returns the whole of a file.
func (d *Disk) Fetch(ctx context.Context, path string) ([]byte, error) {
	if err := cmp.Or(ctx.Err(), intercept(OpFetch, d, path)); err != nil {
		return nil, err
	}
	file, err := d.open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, describe(d.URI(path), err)
	case !info.Mode().IsRegular():
		return nil, fault.Invalidf("%s is not a file", d.URI(path))
	case info.Size() > MaxFetchBytes:
		return nil, errTooLarge(d.URI(path), info.Size())
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(file, data)
	return data, describe(d.URI(path), err)
}

// follow describes the target of a link in a folder.
func (d *Disk) follow(folder, link string) Entry {
	entry, err := d.stat(link)
	switch {
	case err != nil:
		return Entry{Object: Object{Store: d, Path: link}, Refused: "a link that is broken or leads outside " + d.root}
	case entry.IsFolder && d.leadsBack(folder, link):
		return Entry{Object: entry.Object, Refused: "a link to a folder above it"}
	}
	entry.IsLinked = entry.IsFolder
	return entry
}

// leadsBack reports whether a link's target is one of the folders on the way to it.
func (d *Disk) leadsBack(folder, link string) bool {
	target, _ := d.resolve(link)
	for ; ; folder = Join(folder, "..") {
		if passed, _ := d.resolve(folder); passed == target {
			return true
		}
		if folder == "" {
			return false
		}
	}
}

// ReadAt reads a range, and then checks that nobody wrote the file meanwhile.
func (d *Disk) ReadAt(_ context.Context, object Object, into []byte, offset int64) error {
	handle, err := openFiles.acquire(object, d.openVersion)
	if err != nil {
		return err
	}
	defer openFiles.release(handle)
	_, err = handle.file.ReadAt(into, offset)
	if errors.Is(err, io.EOF) || !handle.unchanged() {
		openFiles.forget(handle)
		return errReplaced(object)
	}
	if err != nil {
		return fault.Corruptf("%s: %w", object, err)
	}
	return nil
}

func (d *Disk) openVersion(object Object) (*os.File, fs.FileInfo, error) {
	file, err := d.open(object.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, errRemoved(object)
	} else if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	switch {
	case err != nil:
		err = describe(object.String(), err)
	case info.Size() != object.Size:
		err = errSize(object, info.Size())
	case object.Version != "" && object.Version != versionOf(info):
		err = errReplaced(object)
	default:
		return file, info, nil
	}
	file.Close()
	return nil, nil, err
}
