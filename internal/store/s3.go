package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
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

// fill reads until the buffer is full, and returns the part that is not.
func fill(buffer []byte, body io.Reader, progress func()) ([]byte, error) {
	for len(buffer) > 0 {
		n, err := body.Read(buffer)
		if buffer = buffer[n:]; n > 0 {
			progress()
		}
		if err != nil && len(buffer) > 0 {
			return buffer, err
		}
	}
	return nil, nil
}
