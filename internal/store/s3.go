package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"flightd/internal/fault"
)

// Bucket is the store of an S3 bucket. An object's version is its ETag, and a
// folder exists if something lies below it.
type Bucket struct {
	name        string
	client      *minio.Core
	transport   *http.Transport
	credentials *credentials.Credentials
	anonymous   bool
	slots       chan struct{} // one for each running request

	heedsConditions atomic.Bool
}

// URI returns s3://bucket/path.
func (b *Bucket) URI(path string) string {
	return strings.TrimSuffix("s3://"+b.name+"/"+path, "/")
}

// Remote is true.
func (*Bucket) Remote() bool { return true }

// Stat describes the file or folder at a path. It lists, because the answer to
// a HEAD request has no body to tell why it failed.
func (b *Bucket) Stat(ctx context.Context, path string) (Entry, error) {
	if path != "" {
		first, err := b.list(ctx, minio.ListObjectsOptions{Prefix: path, Recursive: true, MaxKeys: 1})
		switch {
		case err != nil:
			return Entry{}, err
		case len(first) == 0:
			return Entry{}, errMissing(b.URI(path))
		case first[0].Path == path:
			return first[0], nil
		case strings.HasPrefix(first[0].Path, path+"/"):
			return b.folder(path), nil
		}
	}
	first, err := b.list(ctx, minio.ListObjectsOptions{Prefix: prefixOf(path), Recursive: true, MaxKeys: 1})
	if err == nil && len(first) == 0 && path != "" {
		err = errMissing(b.URI(path))
	}
	return b.folder(path), err
}

func (b *Bucket) folder(path string) Entry {
	return Entry{Object: Object{Store: b, Path: path}, IsFolder: true}
}

func prefixOf(folder string) string {
	if folder == "" {
		return ""
	}
	return folder + "/"
}

// List returns what lies directly in a folder, in order of path.
func (b *Bucket) List(ctx context.Context, folder, after string) ([]Entry, error) {
	options := minio.ListObjectsOptions{Prefix: prefixOf(folder)}
	if after != "" {
		options.StartAfter = options.Prefix + after
	}
	entries, err := b.list(ctx, options)
	return slices.DeleteFunc(entries, func(e Entry) bool { return e.Path <= options.Prefix+after }), err
}

// ListTree returns the files below a folder at any depth, in order of path.
func (b *Bucket) ListTree(ctx context.Context, folder string, skip func(name string) bool) ([]Entry, error) {
	prefix := prefixOf(folder)
	entries, err := b.list(ctx, minio.ListObjectsOptions{Prefix: prefix, Recursive: true})
	if err != nil {
		return nil, err
	}
	files := entries[:0]
	for _, entry := range entries {
		if skipped, ok := firstSkipped(entry.Path, len(prefix), skip); ok {
			files = append(files, b.folder(skipped))
		} else if !entry.IsFolder {
			files = append(files, entry)
		}
	}
	sortEntries(files)
	return slices.Compact(files), nil
}

// firstSkipped returns the outermost folder of a key, from an offset on, whose name satisfies skip.
func firstSkipped(key string, offset int, skip func(name string) bool) (string, bool) {
	for offset < len(key) {
		name, _, isFolder := strings.Cut(key[offset:], "/")
		if isFolder && skip(name) {
			return key[:offset+len(name)], true
		}
		offset += len(name) + 1
	}
	return "", false
}

// list follows every page, or with MaxKeys returns the first entry alone. A
// retry goes on after the last page that arrived.
func (b *Bucket) list(ctx context.Context, options minio.ListObjectsOptions) ([]Entry, error) {
	if err := intercept(OpList, b, options.Prefix); err != nil {
		return nil, err
	}
	options.FetchOwner = new(false)
	var entries []Entry
	err := b.request(ctx, strings.TrimSuffix(options.Prefix, "/"), func(ctx context.Context, progress func()) error {
		for info := range b.client.ListObjectsIter(ctx, b.name, options) {
			if info.Err != nil {
				return info.Err
			}
			if entries = append(entries, b.entry(info)); options.MaxKeys > 0 {
				return nil
			}
			if info.Key > options.StartAfter {
				options.StartAfter = info.Key
				progress()
			}
		}
		return ctx.Err() // the iterator takes cancellation for the end
	})
	if err != nil {
		return nil, err
	}
	sortEntries(entries)
	return slices.Compact(entries), nil
}

func (b *Bucket) entry(info minio.ObjectInfo) Entry {
	if folder, isFolder := strings.CutSuffix(info.Key, "/"); isFolder {
		return b.folder(folder)
	}
	return Entry{Object: Object{Store: b, Path: info.Key, Size: info.Size, Version: info.ETag}, Modified: info.LastModified.UnixNano()}
}

// Fetch returns the whole of a file.
func (b *Bucket) Fetch(ctx context.Context, path string) ([]byte, error) {
	if err := intercept(OpFetch, b, path); err != nil {
		return nil, err
	}
	var data, missing []byte
	object := Object{Store: b, Path: path}
	err := b.request(ctx, path, func(ctx context.Context, progress func()) (err error) {
		if data != nil {
			missing, err = b.readRange(ctx, object, missing, object.Size-int64(len(missing)), progress)
			return err
		}
		body, info, _, err := b.client.GetObject(ctx, b.name, path, minio.GetObjectOptions{})
		if err != nil {
			return err
		}
		defer body.Close()
		if info.Size < 0 {
			return fault.Invalidf("%s: the S3 service did not tell the object's size", object)
		} else if info.Size > MaxFetchBytes {
			return errTooLarge(b.URI(path), info.Size)
		}
		object.Size, object.Version, data = info.Size, info.ETag, make([]byte, info.Size)
		missing, err = fill(data, body, progress)
		return err
	})
	return data, err
}

// ReadAt reads a range of one version. A retry asks only for what is missing.
func (b *Bucket) ReadAt(ctx context.Context, object Object, into []byte, offset int64) error {
	end := offset + int64(len(into))
	err := b.request(ctx, object.Path, func(ctx context.Context, progress func()) (err error) {
		into, err = b.readRange(ctx, object, into, end-int64(len(into)), progress)
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return errRemoved(object)
	}
	return err
}

// readRange returns the part of the buffer that it could not fill.
func (b *Bucket) readRange(ctx context.Context, object Object, into []byte, offset int64, progress func()) ([]byte, error) {
	var options minio.GetObjectOptions
	options.Set("Range", fmt.Sprintf("bytes=%d-%d", offset, offset+int64(len(into))-1))
	if object.Version != "" {
		options.Set("If-Match", `"`+object.Version+`"`)
	}
	body, info, header, err := b.client.GetObject(ctx, b.name, object.Path, options)
	switch status := minio.ToErrorResponse(err).StatusCode; {
	case status == http.StatusPreconditionFailed:
		return into, errReplaced(object)
	case status == http.StatusRequestedRangeNotSatisfiable:
		return into, fault.Corruptf("%s is shorter than the %d bytes that it should have", object, object.Size)
	case err != nil:
		return into, err
	}
	defer body.Close()
	// Not every service honours If-Match and Range, so check what came.
	first, size := int64(0), info.Size
	if sent := header.Get("Content-Range"); sent != "" {
		_, err = fmt.Sscanf(sent, "bytes %d-%d/%d", &first, new(int64), &size)
	}
	switch {
	case err != nil || first != offset:
		return into, fault.Invalidf("%s: the S3 service did not send the range that was asked for", object)
	case size != object.Size:
		return into, errSize(object, size)
	case object.Version != "" && info.ETag != object.Version:
		return into, errReplaced(object)
	}
	return fill(into, body, progress)
}
