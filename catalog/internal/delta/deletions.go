package delta

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"strings"

	"github.com/google/uuid"

	"flightd/catalog/internal/table"
	"flightd/internal/fault"
	"flightd/internal/store"
)

// deletionVector says where a file's deleted rows are listed.
type deletionVector struct {
	StorageType string `json:"storageType"`
	Place       string `json:"pathOrInlineDv"`
	Offset      int64  `json:"offset"`
	Size        int64  `json:"sizeInBytes"`
	Cardinality int64  `json:"cardinality"`
}

// deletedBy returns the function that reads a deletion vector.
func (l *Loader) deletedBy(v *deletionVector, data store.Location) (func(context.Context, *table.Job) ([]int64, error), error) {
	if v.StorageType == "i" {
		return func(_ context.Context, job *table.Job) ([]int64, error) {
			inline, ok := decodeZ85(v.Place)
			if !ok {
				return nil, fault.Corruptf("%s: its inline deletion vector is not Z85", data)
			}
			positions, err := table.Positions(inline, v.Cardinality, job.Memory)
			return positions, table.Damaged(data, err)
		}, nil
	}
	at, err := l.locate(v)
	return func(ctx context.Context, job *table.Job) ([]int64, error) {
		// One file holds the vectors of many, and the log does not tell its size.
		file, err := table.Shared(job, at, func() ([]byte, error) { return job.Fetch(ctx, at) })
		if err != nil {
			return nil, err
		}
		positions, err := v.positionsIn(file, job)
		return positions, table.Damaged(at, err)
	}, err
}

func (v *deletionVector) positionsIn(file []byte, job *table.Job) ([]int64, error) {
	offset := max(v.Offset, 1) // after the format's version
	if v.Size < 0 || offset > int64(len(file)) || v.Size > int64(len(file))-offset-table.FrameBytes {
		return nil, fault.Corruptf("a deletion vector lies past the end of the file")
	}
	body, err := table.Unframe(file[offset:][:v.Size+table.FrameBytes])
	if err != nil {
		return nil, err
	}
	return table.Positions(body, v.Cardinality, job.Memory)
}

func (l *Loader) locate(v *deletionVector) (store.Location, error) {
	const uuidLength = 20 // in Z85
	switch v.StorageType {
	case "p":
		return l.env.Places.Resolve(l.root, store.Unescape(v.Place))
	case "u":
		cut := max(len(v.Place)-uuidLength, 0)
		id, ok := decodeZ85(v.Place[cut:])
		if !ok || len(id) != len(uuid.UUID{}) {
			return store.Location{}, fault.Corruptf("%q names no deletion vector", v.Place)
		}
		return l.env.Places.Resolve(l.root, store.Join(v.Place[:cut], fmt.Sprintf("deletion_vector_%s.bin", uuid.UUID(id))))
	}
	return store.Location{}, fault.Unsupportedf("Delta deletion vectors of storage type %q", v.StorageType)
}

const z85Digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"

// decodeZ85 reads each five digits as four bytes.
func decodeZ85(text string) ([]byte, bool) {
	var data []byte
	for ; len(text) >= 5; text = text[5:] {
		var word uint64
		for i := range 5 {
			digit := strings.IndexByte(z85Digits, text[i])
			if word = word*85 + uint64(digit); digit < 0 || word > math.MaxUint32 {
				return nil, false
			}
		}
		data = binary.BigEndian.AppendUint32(data, uint32(word))
	}
	return data, text == ""
}
