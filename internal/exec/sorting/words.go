package sorting

import (
	"encoding/binary"
	"math"
	"math/bits"

	"flightd/internal/exec/keys"
	"flightd/internal/exec/table"
	"flightd/internal/vector"
)

// A row's keys are normalized into a series of 64-bit words that order as the
// row does. Only the first word is made for every row; each later one is made
// for the rows that still tie.
//
// A step is either one word of packed fields, each as narrow as its column's
// range allows, or a string, which takes a word for every seven bytes.
type step struct {
	fields []field
	bits   int

	text       *vector.Vector
	descending bool
}

type field struct {
	column     *vector.Vector
	isNullFlag bool
	keys.Range
	descending bool
}

// level is a word's place in the series.
type level struct{ step, offset int }

// stringBytes is how many bytes of a string a word holds. Its last byte counts
// those that were left, up to stringBytes+1.
const stringBytes = 7

// fillRows is how many words are made at a time.
const fillRows = 1 << 10

type steps []step

// normalized is the steps of an ordering, and the size of the vectors made for them.
type normalized struct {
	steps
	derivedBytes int64
}

func (n *normalized) derived(v *vector.Vector) *vector.Vector {
	n.derivedBytes += int64(v.Size())
	return v
}

func normalize(batch *vector.Batch, order []Key) (s normalized) {
	for _, key := range order {
		column := batch.Columns[key.Column]
		if column.MayHaveNulls() {
			s.addField(field{column, true, keys.Range{Max: 1}, key.NullsFirst})
		}
		switch layout := column.Type.Layout(); {
		case keys.IsWord(column.Type):
			s.addIntegers(column, key.Descending)
		case layout == vector.LayoutInt128:
			for _, half := range halves(column) {
				s.addIntegers(s.derived(half), key.Descending)
			}
		case layout == vector.LayoutView:
			s.steps = append(s.steps, step{text: column.Flatten(&vector.Vector{}), descending: key.Descending})
		default:
			s.steps = append(s.steps, step{text: s.derived(encoded(column)), descending: key.Descending})
		}
	}
	return s
}

// workspace estimates what Order needs beside some rows of a size: its own
// arrays, and the vectors that normalize derives.
func (l *Layout) workspace(rows, size int64) int64 {
	perRow, copies := int64(bytesPerRow), int64(0)
	for _, key := range l.Order {
		if t := l.Types[key.Column]; !keys.IsWord(t) && t.Layout() != vector.LayoutView {
			perRow += 16
			if t.IsNested() {
				copies = 2 // each element gains a marker, and the strings' buffer grows by doubling
			}
		}
	}
	return rows*perRow + copies*size
}

func (s *steps) addIntegers(column *vector.Vector, descending bool) {
	s.addField(field{column, false, keys.RangeOf(column), descending})
}

func (s *steps) addField(f field) {
	width := bits.Len64(f.Span())
	if width == 0 {
		return
	}
	if n := len(*s); n == 0 || (*s)[n-1].text != nil || (*s)[n-1].bits+width > 64 {
		*s = append(*s, step{})
	}
	last := &(*s)[len(*s)-1]
	last.fields, last.bits = append(last.fields, f), last.bits+width
}

// halves splits 128-bit integers into their high and low words, or into the
// low ones alone if every value fits.
func halves(column *vector.Vector) []*vector.Vector {
	column = column.Flatten(&vector.Vector{})
	wide := vector.Values[vector.Int128](column)
	high, low := vector.New(vector.Int64, column.Len), vector.New(vector.Int64, column.Len)
	high.Valid, low.Valid = column.Valid, column.Valid
	highs, lows, fits := vector.Values[int64](high), vector.Values[int64](low), true
	for i := range highs {
		highs[i], lows[i] = wide[i].Hi, int64(wide[i].Lo)
		fits = fits && highs[i] == lows[i]>>63
	}
	if fits {
		return []*vector.Vector{low}
	}
	low.Type = vector.Uint64
	return []*vector.Vector{high, low}
}

// encoded returns strings that order as the values of any type do.
func encoded(column *vector.Vector) *vector.Vector {
	text := vector.New(vector.Blob, column.Len)
	var key []byte
	for row := range column.Len {
		key = vector.AppendKey(key[:0], column, row)
		text.SetBytes(row, key)
	}
	return text
}

// after returns the level that breaks a tie on the given word, if there is one.
func (s steps) after(l level, word uint64) (level, bool) {
	if step := &s[l.step]; step.text != nil {
		if step.descending {
			word = ^word
		}
		if byte(word) > stringBytes {
			return level{l.step, l.offset + stringBytes}, true
		}
	}
	return level{step: l.step + 1}, l.step+1 < len(s)
}

// scratch is one lane's working space for fill.
type scratch struct {
	integers keys.Integers
	views    []vector.View
}

// fill sets the words of some rows at a level.
func (s steps) fill(l level, words []uint64, rows []int32, scratch *scratch) {
	for step := &s[l.step]; len(rows) > 0; {
		n := min(len(rows), fillRows)
		if clear(words[:n]); step.text != nil {
			step.fillText(l.offset, words[:n], rows[:n], scratch)
		}
		for i := range step.fields {
			step.fields[i].shiftInto(words[:n], rows[:n], &scratch.integers)
		}
		words, rows = words[n:], rows[n:]
	}
}

func (f *field) shiftInto(words []uint64, rows []int32, integers *keys.Integers) {
	width := uint(bits.Len64(f.Span()))
	var flip uint64
	if f.descending {
		flip = math.MaxUint64 >> (64 - width)
	}
	if f.isNullFlag {
		for i, row := range rows {
			words[i] = words[i]<<1 | flip
			if f.column.IsNull(int(row)) {
				words[i] ^= 1
			}
		}
		return
	}
	hasNulls := f.column.MayHaveNulls()
	for i, value := range integers.Of(f.column, rows) {
		if hasNulls && f.column.IsNull(int(rows[i])) {
			value = f.Min
		}
		words[i] = words[i]<<width | uint64(value-f.Min) ^ flip
	}
}

// fillText reads the views, then touches the bytes, and only then builds the
// words, so that the cache misses of each stage overlap.
func (s *step) fillText(offset int, words []uint64, rows []int32, scratch *scratch) {
	var flip uint64
	if s.descending {
		flip = math.MaxUint64
	}
	scratch.views = vector.Resized(scratch.views, len(rows))
	views := scratch.views
	vector.Gather(views, vector.Values[vector.View](s.text), rows)
	for i := 0; s.text.Valid != nil && i < len(rows); i++ {
		if !s.text.Valid.Get(int(rows[i])) {
			views[i] = vector.View{}
		}
	}
	table.Warm(views, s.text.Buffers)
	for i := range views {
		words[i] = stringWord(views[i].Bytes(s.text.Buffers)[offset:]) ^ flip
	}
}

func stringWord(rest []byte) uint64 {
	if len(rest) > stringBytes {
		return binary.BigEndian.Uint64(rest)&^0xff | (stringBytes + 1)
	}
	word := uint64(len(rest))
	for i, b := range rest {
		word |= uint64(b) << (56 - 8*uint(i))
	}
	return word
}
