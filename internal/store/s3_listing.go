package store

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/minio/minio-go/v7"

	"flightd/internal/fault"
)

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

// maxRepeats is how many entries in a row may sort before an earlier one. The
// folders of a page do, since they come after its files.
const maxRepeats = 10_000

// list follows every page, or with MaxKeys returns the first entry alone. A
// retry goes on after the last page that arrived.
func (b *Bucket) list(ctx context.Context, options minio.ListObjectsOptions) ([]Entry, error) {
	if err := intercept(OpList, b, options.Prefix); err != nil {
		return nil, err
	}
	options.FetchOwner = new(false)
	var entries []Entry
	err := b.request(ctx, strings.TrimSuffix(options.Prefix, "/"), func(ctx context.Context, progress func()) error {
		last, repeats := "", 0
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
			if repeats++; info.Key > last {
				last, repeats = info.Key, 0
			} else if repeats > maxRepeats {
				return fault.Invalidf("%s: the S3 service repeats a page of its listing", b.URI(options.Prefix))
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

// listingCheck looks at the pages of listings on their way to the client. That
// takes any XML for an empty last page, so a proxy's error page with the status
// 200 would cut a table short.
type listingCheck struct{ http.RoundTripper }

// headBytes hold a reply's first elements.
const headBytes = 4096

var errNoListing = errors.New("the reply is not a listing")

func (c listingCheck) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := c.RoundTripper.RoundTrip(request)
	if err != nil || response.StatusCode != http.StatusOK || !request.URL.Query().Has("list-type") {
		return response, err
	}
	body := bufio.NewReaderSize(response.Body, headBytes)
	if head, _ := body.Peek(headBytes); !bytes.Contains(head, []byte("<List")) { // a short one is all head
		response.Body.Close()
		return nil, errNoListing
	}
	response.Body = struct {
		io.Reader
		io.Closer
	}{body, response.Body}
	return response, nil
}
