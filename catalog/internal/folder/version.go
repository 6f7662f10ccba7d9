package folder

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"flightd/catalog/internal/table"
)

const (
	// youngFiles is how many of a listing's youngest files its version marks. A
	// file's time does not say when it appeared: an upload has the time at which
	// it began, S3 keeps whole seconds, and a rename keeps the time of writing.
	youngFiles = 32
	markBytes  = 4
	// A version is a time, a digest of all files, and a mark for each one after that time.
	versionFormat = "%d %x %s"
)

// identify appends what tells a file from all others, and from its other contents.
func (f *file) identify(to []byte) []byte {
	to = append(append(append(to, f.Path...), 0), f.Version...)
	return binary.BigEndian.AppendUint64(to, uint64(f.Size))
}

func (f *file) mark() [markBytes]byte {
	digest := xxh3.Hash128(f.identify(nil)).Bytes()
	return [markBytes]byte(digest[:])
}

// versionOf names a listing. Every process that sees the same files gets the same text.
func versionOf(files []*file) string {
	settled, digest := settledTime(files), xxh3.New()
	var identity, marks []byte
	for _, f := range files {
		identity = f.identify(identity[:0])
		_, _ = digest.Write(identity) // a hash takes all
		if f.Modified > settled {
			mark := f.mark()
			marks = append(marks, mark[:]...)
		}
	}
	return fmt.Sprintf(versionFormat, settled, digest.Sum128().Bytes(), base64.StdEncoding.EncodeToString(marks))
}

// settledTime returns the earliest time after which there are at most youngFiles.
func settledTime(files []*file) int64 {
	if len(files) <= youngFiles {
		return math.MinInt64
	}
	times := make([]int64, len(files))
	for i, f := range files {
		times[i] = f.Modified
	}
	slices.Sort(times)
	return times[len(times)-1-youngFiles]
}

// filesAt narrows a later listing, in place, to the files of a version.
func filesAt(version string, files []*file) ([]*file, error) {
	var settled int64
	var digest, marksText string
	// What cannot be read of it fails the comparison below.
	_, _ = fmt.Sscan(version, &settled, &digest, &marksText)
	marks, _ := base64.StdEncoding.DecodeString(marksText)
	young := map[string]bool{}
	for mark := range slices.Chunk(marks, markBytes) {
		young[string(mark)] = true
	}
	files = slices.DeleteFunc(files, func(f *file) bool {
		if f.Modified <= settled {
			return false
		}
		mark := f.mark()
		return !young[string(mark[:])]
	})
	if versionOf(files) != version {
		return nil, table.ErrGone()
	}
	return files, nil
}
