package table

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"flightd/internal/fault"
	"flightd/internal/store"
)

// ReadJSON decodes a whole file.
func ReadJSON(ctx context.Context, at store.Location, into any) error {
	data, err := at.Fetch(ctx)
	if err != nil {
		return err
	}
	return Damaged(at, json.Unmarshal(data, into))
}

// Damaged names the file in an error from decoding it. An error without a kind
// becomes fault.Corrupt.
func Damaged(at store.Location, err error) error {
	if err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	if kind := fault.KindOf(err); kind != fault.Internal {
		return fault.Errorf(kind, "%s: %w", at, err)
	}
	return fault.Corruptf("%s is damaged: %w", at, err)
}

// ReadAvro passes each record of an Avro file to visit, with the file's header.
// T needs only the fields that are wanted. Unless size is zero, it is checked:
// a file that was cut between two blocks shows no other damage.
func ReadAvro[T any](ctx context.Context, at store.Location, size int64, visit func(header map[string][]byte, record *T) error) error {
	data, err := at.Fetch(ctx)
	switch {
	case err != nil:
		return err
	case bytes.HasPrefix(data, []byte("ORC")):
		return fault.Unsupportedf("manifests in ORC (%s)", at)
	case int64(len(data)) < size:
		return fault.Corruptf("%s is damaged: it has %d bytes of %d", at, len(data), size)
	}
	records, err := ocf.NewReader(bytes.NewReader(data), ocf.WithDecodeOpts(avro.SkipUnknown()), ocf.WithSchemaOpts(avro.WithLaxNames(nil)))
	if err != nil {
		return Damaged(at, err)
	}
	defer records.Close()
	for ctx.Err() == nil {
		var record T
		err := records.Decode(&record)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			err = visit(records.Metadata(), &record)
		}
		if err != nil {
			return Damaged(at, err)
		}
	}
	return ctx.Err()
}
