package format

import (
	"sort"

	"flightd/internal/fault"
	"flightd/reader/internal/thrift"
)

// IndexExpansion bounds the bytes that an index takes when parsed, for each
// byte that it takes in the file.
const IndexExpansion = 24

// PageLocation is where a data page lies, and the rows of its group that it holds.
type PageLocation struct {
	Range
	FirstRow, EndRow int64
}

// OffsetIndex locates the data pages of a chunk. Each begins with a new row.
type OffsetIndex []PageLocation

// PageOf returns the number of the page that holds a row.
func (x OffsetIndex) PageOf(row int64) int {
	return sort.Search(len(x), func(i int) bool { return x[i].EndRow > row })
}

// ParseOffsetIndex parses the index of a chunk in a group of so many rows. It
// returns nil for one that cannot be right, since the pages can do without.
func ParseOffsetIndex(data []byte, chunk *Chunk, rows int64) (OffsetIndex, error) {
	var index OffsetIndex
	r := thrift.NewReader(data)
	for id := range r.Fields() {
		if id != 1 {
			continue
		}
		for range r.Elements() {
			page := readPageLocation(&r, rows)
			if !index.canAdd(page, chunk) {
				return nil, nil
			}
			if len(index) > 0 {
				index[len(index)-1].EndRow = page.FirstRow
			}
			index = append(index, page)
		}
	}
	if r.Err() != nil {
		return nil, fault.Corruptf("the offset index is damaged: %w", r.Err())
	}
	return index, nil
}

func readPageLocation(r *thrift.Reader, rows int64) PageLocation {
	page := PageLocation{EndRow: rows}
	for id := range r.Fields() {
		switch id {
		case 1:
			page.Offset = r.Int()
		case 2:
			page.Length = r.Int()
		case 3:
			page.FirstRow = r.Int()
		}
	}
	return page
}

func (x OffsetIndex) canAdd(page PageLocation, chunk *Chunk) bool {
	if !page.within(chunk.End()) || page.Length == 0 || page.FirstRow >= page.EndRow {
		return false
	}
	if len(x) == 0 {
		return page.Offset >= chunk.Offset && page.FirstRow == 0
	}
	last := x[len(x)-1]
	return page.Offset >= last.End() && page.FirstRow > last.FirstRow
}

// ColumnIndex has the statistics of each page in an OffsetIndex.
type ColumnIndex []Statistics

// ParseColumnIndex parses the index of a chunk with so many pages. It returns
// nil for one that describes another number.
func ParseColumnIndex(data []byte, pages int) (ColumnIndex, error) {
	index := make(ColumnIndex, pages)
	for i := range index {
		index[i] = noStatistics
	}
	var counts [4]int // of the three required lists, by field id
	r := thrift.NewReader(data)
	for id := range r.Fields() {
		if id < 1 || id > 3 && id != 5 && id != 8 {
			continue
		}
		for i := range r.Elements() {
			if i >= pages {
				return nil, nil
			}
			if readPageStatistic(&r, id, &index[i]); id < len(counts) {
				counts[id]++
			}
		}
	}
	if r.Err() != nil {
		return nil, fault.Corruptf("the column index is damaged: %w", r.Err())
	}
	if counts != [4]int{0, pages, pages, pages} {
		return nil, nil
	}
	return index, nil
}

// readPageStatistic takes a null page only as one without a range. Some writers
// mark pages so that have values; the count of NULLs tells.
func readPageStatistic(r *thrift.Reader, id int, s *Statistics) {
	switch id {
	case 1:
		s.HasRange = !r.Bool()
	case 2:
		s.Min = string(r.Bytes())
	case 3:
		s.Max = string(r.Bytes())
	case 5:
		s.Nulls = r.Int()
	case 8:
		s.NoNaN = r.Int() == 0
	}
}
