package store

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"

	"flightd/internal/fault"
	"flightd/internal/memory"
)

// Writer changes a store. Folders come and go with the files in them, and
// whatever a method reports as done survives a power failure.
type Writer interface {
	// Create starts a file under a name that nobody else uses. Its buffers are
	// charged to the account.
	Create(ctx context.Context, path string, account *memory.Account) (Upload, error)
	// Put makes a whole file appear at once, in place of any other.
	Put(ctx context.Context, path string, data []byte) error
	// PutIfAbsent is Put for one caller alone: all others get an error that
	// matches fs.ErrExist. After any error but ErrUnconfirmed nothing was put.
	PutIfAbsent(ctx context.Context, path string, data []byte) error
	// Delete removes those of the files that are there, in order.
	Delete(ctx context.Context, paths ...string) error
}

// Upload is a file being written, by one goroutine at a time. Others may see
// its first part before Finish.
type Upload interface {
	io.Writer
	// Finish makes the file whole and durable.
	Finish() error
	// Abort removes what it can of the file, unless Finish has succeeded.
	Abort()
}

// ErrUnconfirmed is in the error of a PutIfAbsent that may have happened all the same.
var ErrUnconfirmed = errors.New("the write may or may not have taken effect")

// Put is Writer.Put.
func (l Location) Put(ctx context.Context, data []byte) error { return l.Store.Put(ctx, l.Path, data) }

// PutIfAbsent is Writer.PutIfAbsent.
func (l Location) PutIfAbsent(ctx context.Context, data []byte) error {
	return l.Store.PutIfAbsent(ctx, l.Path, data)
}

// Delete is Writer.Delete.
func (l Location) Delete(ctx context.Context) error { return l.Store.Delete(ctx, l.Path) }

func errExists(uri string) error { return fault.Invalidf("%s: %w", uri, fs.ErrExist) }

// UnlessMissing is nil for an error that says only that nothing is there.
func UnlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// unconfirmed marks the error of a conditional put, which cannot simply be tried again.
// It keeps the cause's kind but not the cause, which could pass for a certain outcome.
func unconfirmed(ifAbsent bool, cause error) error {
	if cause == nil || !ifAbsent {
		return cause
	}
	return fault.Errorf(fault.KindOf(cause), "%w: %s", ErrUnconfirmed, cause.Error())
}

// Prune removes a folder in which nothing is left but folders. Some S3 services
// keep those, and some tools write a marker for each. It gives up at the first file.
func (l Location) Prune(ctx context.Context) (isGone bool) {
	entries, err := l.List(ctx)
	if err != nil || slices.ContainsFunc(entries, func(e Entry) bool { return !e.IsFolder || e.IsLinked }) {
		return false
	}
	for _, entry := range entries {
		if !entry.Location().Prune(ctx) {
			return false
		}
	}
	return l.Path != "" && l.Store.Delete(ctx, l.Path+"/") == nil
}
