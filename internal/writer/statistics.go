package writer

import (
	"bytes"
	"unicode/utf8"

	"flightd/internal/vector"
)

// MaxBoundBytes is the length beyond which a string is cut for statistics.
const MaxBoundBytes = 64

// Statistics describes a column of a file, or a field of a struct in one.
type Statistics struct {
	// Nulls counts the rows in which the value, or a struct around it, is NULL.
	Nulls int64
	// Min and Max enclose every value that is neither NULL nor NaN. They have no
	// Type if there is no such value, and for intervals and nested types. A long
	// string is cut, and in Max also raised, so they need not occur.
	Min, Max vector.Value
	HasNaN   bool
	// Bytes is what the pages take in the file.
	Bytes int64
	// Fields describes a struct's fields. It is nil for lists and maps.
	Fields []Statistics
}

func emptyStatistics(fields []vector.Field) []Statistics {
	statistics := make([]Statistics, len(fields))
	for i, field := range fields {
		if field.Type.Kind == vector.KindStruct {
			statistics[i].Fields = emptyStatistics(field.Type.Fields)
		}
	}
	return statistics
}

// add counts the sealed row group that n belongs to.
func (s *Statistics) add(n *node) {
	s.Nulls += n.nulls
	for _, column := range n.appendColumns(nil) {
		s.Bytes += int64(len(column.dictionaryPage) + len(column.pages))
	}
	for i := range s.Fields {
		s.Fields[i].add(n.children[i])
	}
	if n.column != nil {
		total := extent{least: bound{Value: s.Min}, greatest: bound{Value: s.Max}, hasNaN: s.HasNaN}
		total.add(n.column.chunk.extent)
		s.Min, s.Max, s.HasNaN = total.least.Value, total.greatest.Value, total.hasNaN
	}
}

// extent is the statistics of a page or a chunk.
type extent struct {
	least, greatest bound
	nulls           int64
	hasNaN          bool
}

// bound is one end of a range. It has no Type if it is unknown.
type bound struct {
	vector.Value
	stored string
	cut    bool
}

// hasRange reports whether the file may state the range. It must not beside a
// NaN, since many readers would then skip the NaN wrongly.
func (e *extent) hasRange() bool { return e.least.Type != nil && !e.hasNaN }

func (e *extent) add(other extent) {
	e.nulls, e.hasNaN = e.nulls+other.nulls, e.hasNaN || other.hasNaN
	if other.least.Type == nil {
		return
	}
	if e.least.Type == nil || other.least.Compare(e.least.Value) < 0 {
		e.least = other.least
	}
	if e.greatest.Type == nil || other.greatest.Compare(e.greatest.Value) > 0 {
		e.greatest = other.greatest
	}
}

// measure returns the range of some PLAIN values.
func (s *storage) measure(plain []byte) extent {
	if s.order == nil || len(plain) == 0 {
		return extent{}
	}
	least, greatest, hasNaN := s.order.extremes(plain)
	if least == nil {
		return extent{hasNaN: hasNaN}
	}
	low, high := s.cut(least), s.raise(greatest)
	return extent{
		least:    bound{s.order.value(s.typ, low), string(low), len(low) != len(least)},
		greatest: bound{s.order.value(s.typ, high), string(high), !bytes.Equal(high, greatest)},
		hasNaN:   hasNaN,
	}
}

// cut returns a short prefix of a long string, in whole characters if it is text.
func (s *storage) cut(value []byte) []byte {
	if len(value) <= MaxBoundBytes {
		return value
	}
	end := MaxBoundBytes
	for s.typ.Kind == vector.KindText && end > 0 && !utf8.RuneStart(value[end]) {
		end--
	}
	return value[:end]
}

// raise returns a short string above a long one, or the string itself if there is none.
func (s *storage) raise(value []byte) []byte {
	if len(value) <= MaxBoundBytes {
		return value
	}
	for prefix := bytes.Clone(s.cut(value)); len(prefix) > 0; {
		last, size := utf8.DecodeLastRune(prefix)
		switch end := len(prefix) - 1; {
		case s.typ.Kind != vector.KindText && prefix[end] < 0xff:
			prefix[end]++
			return prefix
		case s.typ.Kind != vector.KindText:
			size = 1
		case last != utf8.RuneError && utf8.ValidRune(last+1):
			return utf8.AppendRune(prefix[:len(prefix)-size], last+1)
		}
		prefix = prefix[:len(prefix)-size]
	}
	return value
}
