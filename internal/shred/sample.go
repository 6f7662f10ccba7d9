package shred

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"flightd/internal/vector"
)

// A sample holds at most so many rows, and fewer if their keys pass sampleBytes.
const (
	sampleRows  = 1 << 16
	sampleBytes = 16 << 20
	// entryBytes is about what an entry takes beside its key, up to the choice of slots.
	entryBytes = 20
)

// sample holds the keys of rows from all over a file. Each row has a lot, which
// follows from its position, and the sample is those whose lot is at most a bar.
// So it does not depend on the order in which goroutines offer rows.
type sample struct {
	mu    sync.Mutex
	bar   uint64
	lots  []uint64
	ends  []int          // of each row's keys
	keys  *vector.Vector // flat
	bytes int
}

func newSample(fileRows int64) *sample {
	return &sample{bar: ^uint64(0) / uint64(max((fileRows+sampleRows-1)/sampleRows, 1)), keys: vector.New(vector.Text, 0)}
}

// lotOf scatters positions, so that data with a period does not fool the sample.
func lotOf(position int64) uint64 {
	x := uint64(position) * 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	return (x ^ x>>27) * 0x94d049bb133111eb
}

// wanted appends those of n rows, from a position on, that may belong in the sample.
func (s *sample) wanted(rows []int32, first int64, n int) []int32 {
	s.mu.Lock()
	bar := s.bar
	s.mu.Unlock()
	for row := range n {
		if lotOf(first+int64(row)) <= bar {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

// add offers the maps of the rows that wanted returned.
func (s *sample) add(maps *vector.Vector, first int64, rows []int32) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, span := range vector.Values[vector.Span](maps) {
		if maps.IsNull(i) {
			span = vector.Span{}
		}
		s.addRow(lotOf(first+int64(rows[i])), maps.Children[0], int(span.Offset), int(span.End()))
		for s.bytes > sampleBytes {
			s.thin()
		}
	}
}

// maxSampledEntries is how much of one row counts, so that no row fills the sample.
const maxSampledEntries = 1 << 14

func (s *sample) addRow(lot uint64, keys *vector.Vector, first, end int) {
	if lot > s.bar {
		return
	}
	for at, rowBytes := first, 0; at < min(end, first+maxSampledEntries) && rowBytes < sampleBytes/8; at++ {
		if key := keys.Bytes(at); len(key) < sampleBytes/8 {
			s.keys.AppendBytes(key)
			rowBytes, s.bytes = rowBytes+len(key), s.bytes+entryBytes+len(key)
		}
	}
	s.lots, s.ends = append(s.lots, lot), append(s.ends, s.keys.Len)
}

// thin drops about half of the rows.
func (s *sample) thin() {
	lots, ends, keys := s.lots, s.ends, s.keys
	s.bar, s.lots, s.ends, s.keys, s.bytes = s.bar/2, nil, nil, vector.New(vector.Text, 0), 0
	first := 0
	for row, end := range ends {
		s.addRow(lots[row], keys, first, end)
		first = end
	}
}

// census is a sample turned around: the rows of each key.
type census struct {
	rows int
	keys []keyRows // the most frequent first
}

type keyRows struct {
	name string
	rows []int32
}

func (s *sample) census() census {
	c, positions, at := census{rows: len(s.ends)}, map[string]int{}, 0
	for row, end := range s.ends {
		for ; at < end; at++ {
			name := s.keys.Bytes(at)
			position, known := positions[string(name)]
			if !known {
				position, c.keys = len(c.keys), append(c.keys, keyRows{name: string(name)})
				positions[c.keys[position].name] = position
			}
			if key := &c.keys[position]; !known || key.rows[len(key.rows)-1] != int32(row) {
				key.rows = append(key.rows, int32(row))
			}
		}
	}
	slices.SortFunc(c.keys, func(a, b keyRows) int { return cmp.Or(len(b.rows)-len(a.rows), strings.Compare(a.name, b.name)) })
	return c
}
