package store

import (
	"bytes"
	"cmp"
	"context"
	"crypto/md5" // S3's checksum, which guards against accidents only
	"crypto/rand"
	"encoding/base64"
	"errors"
	"io"
	"io/fs"
	"path"
	"sync"
	"time"

	"github.com/minio/minio-go/v7"

	"flightd/internal/fault"
	"flightd/internal/memory"
)

const (
	// partBytes is the size of each part of a large file but the last. S3 takes
	// 10,000 parts of at least 5 MiB, and some services want them all alike.
	partBytes = 8 << 20
	// abortTimeout bounds the tidying after a failure, which may well fail too.
	abortTimeout = 5 * time.Second
)

// send runs a request whose body is data, which the service checks against its digest.
func (b *Bucket) send(ctx context.Context, path string, data []byte, try func(ctx context.Context, body io.Reader, digest string) error) error {
	sum := md5.Sum(data)
	digest := base64.StdEncoding.EncodeToString(sum[:])
	return b.retry(ctx, path, false, func(ctx context.Context, progress func()) error {
		body := &lentBody{rest: data, progress: progress}
		defer body.takeBack()
		return try(ctx, body, digest)
	})
}

// Put sends a file in one request.
func (b *Bucket) Put(ctx context.Context, path string, data []byte) error {
	if err := intercept(OpPut, b, path); err != nil {
		return err
	}
	return b.put(ctx, path, data, false)
}

// PutIfAbsent sends If-None-Match, once the service has shown that it heeds it.
func (b *Bucket) PutIfAbsent(ctx context.Context, path string, data []byte) error {
	if err := intercept(OpPut, b, path); err != nil {
		return err
	}
	if err := b.checkConditions(ctx, path); err != nil {
		return err
	}
	return b.put(ctx, path, data, true)
}

func (b *Bucket) put(ctx context.Context, path string, data []byte, ifAbsent bool) error {
	options := minio.PutObjectOptions{DisableContentSha256: true}
	if ifAbsent {
		options.SetMatchETagExcept("*")
	}
	mayHaveLanded := false
	err := b.send(ctx, path, data, func(ctx context.Context, body io.Reader, digest string) error {
		_, err := b.client.PutObject(ctx, b.name, path, body, int64(len(data)), digest, "", options)
		mayHaveLanded = mayHaveLanded || err != nil && isTransient(err)
		return err
	})
	switch {
	case err == nil:
		return unconfirmed(ifAbsent, intercept(OpAcknowledge, b, path))
	case !mayHaveLanded:
		return err
	}
	// A retry finds the name taken if the reply to an earlier try was lost.
	stored, fetchErr := b.Fetch(ctx, path)
	switch {
	case fetchErr == nil && bytes.Equal(stored, data):
		return nil
	case fetchErr == nil && ifAbsent:
		return errExists(b.URI(path))
	}
	return unconfirmed(ifAbsent, err)
}

// checkConditions puts a file twice, beside the given one. A service that
// ignores If-None-Match would let one commit overwrite another.
func (b *Bucket) checkConditions(ctx context.Context, beside string) error {
	if b.heedsConditions.Load() {
		return nil
	}
	probe := path.Join(path.Dir(beside), "."+rand.Text()+".tmp")
	err := b.put(ctx, probe, []byte("first"), false)
	if err == nil {
		err = b.put(ctx, probe, []byte("second"), true)
		_ = b.Delete(ctx, probe) // appending needs no right to delete
	}
	switch {
	case err == nil:
		return fault.Unsupportedf("writing to %s: the S3 service ignores If-None-Match, so concurrent commits would be lost", b.URI(""))
	case !errors.Is(err, fs.ErrExist):
		return fault.Errorf(fault.KindOf(err), "trying a conditional write: %s", err.Error())
	}
	b.heedsConditions.Store(true)
	return nil
}

// Delete removes objects one by one.
func (b *Bucket) Delete(ctx context.Context, paths ...string) error {
	for _, path := range paths {
		if err := intercept(OpDelete, b, path); err != nil {
			return err
		}
		err := b.request(ctx, path, func(ctx context.Context, _ func()) error {
			return b.client.RemoveObject(ctx, b.name, path, minio.RemoveObjectOptions{})
		})
		if UnlessMissing(err) != nil {
			return err
		}
	}
	return nil
}

// bucketUpload sends a small file in one request, and a large one part by part.
type bucketUpload struct {
	*Bucket
	ctx     context.Context
	path    string
	account *memory.Account

	buffer   []byte
	id       string // of the multipart upload, once there is one
	parts    []minio.CompletePart
	sent     int64
	finished bool
}

// Create sends nothing yet.
func (b *Bucket) Create(ctx context.Context, path string, account *memory.Account) (Upload, error) {
	if err := cmp.Or(ctx.Err(), intercept(OpCreate, b, path)); err != nil {
		return nil, err
	}
	return &bucketUpload{Bucket: b, ctx: ctx, path: path, account: account}, nil
}

func (u *bucketUpload) Write(data []byte) (written int, err error) {
	err = intercept(OpWrite, u.Bucket, u.path)
	for written < len(data) && err == nil {
		held := len(u.buffer)
		if held == partBytes {
			err = u.sendPart()
		} else if u.buffer, err = memory.Grow(u.account, u.buffer, min(held+len(data)-written, partBytes)); err == nil {
			written += copy(u.buffer[held:], data[written:])
		}
	}
	return written, err
}

func (u *bucketUpload) sendPart() error {
	if u.id == "" {
		err := u.request(u.ctx, u.path, func(ctx context.Context, _ func()) (err error) {
			u.id, err = u.client.NewMultipartUpload(ctx, u.name, u.path, minio.PutObjectOptions{})
			return err
		})
		if err != nil {
			return err
		}
	}
	number, size := len(u.parts)+1, int64(len(u.buffer))
	return u.send(u.ctx, u.path, u.buffer, func(ctx context.Context, body io.Reader, digest string) error {
		options := minio.PutObjectPartOptions{Md5Base64: digest, DisableContentSha256: true}
		part, err := u.client.PutObjectPart(ctx, u.name, u.path, u.id, number, body, size, options)
		if err == nil {
			u.parts, u.sent, u.buffer = append(u.parts, minio.CompletePart{PartNumber: number, ETag: part.ETag}), u.sent+size, u.buffer[:0]
		}
		return err
	})
}

func (u *bucketUpload) Finish() error {
	err := intercept(OpFinish, u.Bucket, u.path)
	switch {
	case err != nil:
	case u.id == "":
		err = u.put(u.ctx, u.path, u.buffer, false)
	default:
		err = u.complete()
	}
	u.finished = err == nil
	u.free()
	return err
}

func (u *bucketUpload) complete() error {
	if err := u.sendPart(); err != nil {
		return err
	}
	err := u.request(u.ctx, u.path, func(ctx context.Context, _ func()) error {
		_, err := u.client.CompleteMultipartUpload(ctx, u.name, u.path, u.id, u.parts, minio.PutObjectOptions{})
		return err
	})
	// The upload is unknown to a retry if the first try completed it.
	if errors.Is(err, fs.ErrNotExist) {
		if entry, statErr := u.Stat(u.ctx, u.path); statErr == nil && entry.Size == u.sent {
			return nil
		}
	}
	return err
}

func (u *bucketUpload) Abort() {
	if u.free(); u.finished || u.id == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(u.ctx), abortTimeout)
	defer cancel()
	_ = u.client.AbortMultipartUpload(ctx, u.name, u.path, u.id) // else the bucket's lifecycle rule must
	u.id = ""
}

func (u *bucketUpload) free() {
	memory.Free(u.account, u.buffer)
	u.buffer = nil
}

// lentBody is the body of one attempt. The transport may go on reading after
// the request has failed, when the bytes are no longer ours to lend.
type lentBody struct {
	mu       sync.Mutex
	rest     []byte
	progress func()
}

func (b *lentBody) Read(into []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.rest) == 0 {
		return 0, io.EOF
	}
	n := copy(into, b.rest)
	b.rest = b.rest[n:]
	b.progress()
	return n, nil
}

func (b *lentBody) takeBack() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.rest = nil
}
