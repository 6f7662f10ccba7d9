package scan

import "sync/atomic"

// Reason is why stored bytes were not read.
type Reason uint8

// The reasons to skip.
const (
	UnusedColumn Reason = iota
	UnusedSubfield
	Partition
	Statistics
	DictionaryMiss
	BloomFilter
	PageIndex
	NoMatchingRow
	Reasons // how many there are
)

var reasonNames = [Reasons]string{
	"unused columns", "unused subfields", "partitions", "statistics",
	"dictionaries", "bloom filters", "page index", "pages without a match",
}

func (r Reason) String() string { return reasonNames[r] }

// Counters tell what a scan read and what it left. Bytes are counted as stored.
type Counters struct {
	BytesRead    atomic.Int64
	BytesSkipped [Reasons]atomic.Int64
	Requests     atomic.Int64 // reads of the store

	Files, FilesSkipped         atomic.Int64
	RowGroups, RowGroupsSkipped atomic.Int64
}
