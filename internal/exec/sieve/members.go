package sieve

import (
	"math"
	"math/bits"
	"slices"
	"sort"

	"flightd/internal/exec/keys"
	"flightd/internal/memory"
	"flightd/internal/scan"
	"flightd/internal/vector"
)

const (
	// mostListed is the largest build side whose keys are listed one by one.
	mostListed = 256
	// mostCompared is the largest build side whose least and greatest keys are
	// sought by the slow comparison that works for every type.
	mostCompared = 32 << 10
	// A bitmap may spend this many bits on each key, or the second number in all.
	bitmapBitsPerKey = 64
	freeBitmapBits   = 1 << 23
	bloomBitsPerKey  = 16
)

// Members passes the keys of a join's build side, and never NULL. It holds them
// as a bitmap if they are close integers, and else as a bloom filter.
type Members struct {
	account *memory.Account
	column  *vector.Vector
	ready   bool

	listed          []vector.Value // ascending; nil if there are too many
	least, greatest vector.Value   // without a Type if unknown
	words           vector.Bitmap
	isBitmap        bool
	span            keys.Range // of the bitmap
}

// NewMembers returns a sieve for the values of a flat column, which must
// outlive it. It costs nothing until Prepare, and must be closed.
func NewMembers(column *vector.Vector, account *memory.Account) *Members {
	return &Members{account: account, column: column}
}

// Len returns the number of keys, with their repetitions.
func (m *Members) Len() int { return m.column.Len }

// Prepare makes the sieve ready for use.
func (m *Members) Prepare() (err error) {
	if m.ready {
		return nil
	}
	m.ready = true
	if keys.IsInteger(m.column.Type) {
		m.span = keys.RangeOf(m.column)
		m.isBitmap = m.span.Span() < uint64(max(freeBitmapBits, bitmapBitsPerKey*m.Len()))
	}
	m.describe()
	size := 1 << bits.Len(uint(m.Len()*bloomBitsPerKey/64))
	if m.isBitmap {
		size = vector.Words(int(m.span.Span()) + 1)
	}
	if m.words, err = memory.Make[uint64](m.account, size); err != nil {
		return err
	}
	clear(m.words)
	if m.isBitmap {
		m.fillBitmap()
	} else {
		m.fillBloom()
	}
	return nil
}

// describe finds what can be compared with statistics, which leave NaN out.
func (m *Members) describe() {
	column := m.column
	switch {
	case column.Type.IsFloat():
	case column.Len <= mostListed:
		m.listed = []vector.Value{}
		for _, row := range keys.Present(column, vector.Rows(column.Len), new([]int32)) {
			m.listed = append(m.listed, column.Value(int(row)))
		}
		slices.SortFunc(m.listed, vector.Value.Compare)
		m.listed = slices.CompactFunc(m.listed, func(a, b vector.Value) bool { return a.Compare(b) == 0 })
	case keys.IsInteger(column.Type):
		m.least, m.greatest = m.valueOf(m.span.Min), m.valueOf(m.span.Max)
	case column.Len <= mostCompared:
		if rows := keys.Present(column, vector.Rows(column.Len), new([]int32)); len(rows) > 0 {
			order := func(a, b int32) int { return vector.Compare(column, int(a), column, int(b)) }
			m.least, m.greatest = column.Value(int(slices.MinFunc(rows, order))), column.Value(int(slices.MaxFunc(rows, order)))
		}
	}
}

// valueOf undoes keys.Integers.
func (m *Members) valueOf(integer int64) vector.Value {
	if m.column.Type.Layout() == vector.LayoutUint64 {
		integer ^= math.MinInt64
	}
	return vector.IntValue(m.column.Type, integer)
}

func (m *Members) fillBitmap() {
	var integers keys.Integers
	keys.Chunks(m.column, func(rows []int32) {
		for _, key := range integers.Of(m.column, rows) {
			m.words.Set(int(key - m.span.Min))
		}
	})
}

func (m *Members) fillBloom() {
	var hasher keys.Hasher
	mask := uint64(len(m.words) - 1)
	keys.Chunks(m.column, func(rows []int32) {
		for _, hash := range hasher.Hash([]*vector.Vector{m.column}, rows) {
			m.words[hash&mask] |= bloomBits(hash)
		}
	})
}

// bloomBits picks three bits of one word, so that a test touches one cache line.
func bloomBits(hash uint64) uint64 { return 1<<(hash>>58) | 1<<(hash>>52&63) | 1<<(hash>>46&63) }

// Candidates lists the keys if they are few.
func (m *Members) Candidates() []vector.Value { return m.listed }

// MayMatch reports whether a key can lie within the bounds.
func (m *Members) MayMatch(bounds scan.Bounds) bool {
	reachesMin := func(v vector.Value) bool { return bounds.Min.Type == nil || v.Compare(bounds.Min) >= 0 }
	withinMax := func(v vector.Value) bool { return bounds.Max.Type == nil || v.Compare(bounds.Max) <= 0 }
	switch {
	case bounds.AllNull:
		return false
	case m.listed != nil:
		i := sort.Search(len(m.listed), func(i int) bool { return reachesMin(m.listed[i]) })
		return i < len(m.listed) && withinMax(m.listed[i])
	}
	return m.least.Type == nil || reachesMin(m.greatest) && withinMax(m.least)
}

// NewTester returns a test that gives the same answer for a value every time.
func (m *Members) NewTester() Tester {
	t := &memberTester{Members: m}
	if m.isBitmap {
		return t.inBitmap
	}
	var known verdicts
	return func(column *vector.Vector, rows []int32) []int32 { return known.apply(t.inBloom, column, rows) }
}

type memberTester struct {
	*Members
	integers      keys.Integers
	hasher        keys.Hasher
	present, kept []int32
}

func (t *memberTester) inBitmap(column *vector.Vector, rows []int32) []int32 {
	rows = keys.Present(column, rows, &t.present)
	t.kept = vector.Resized(t.kept, len(rows))
	return t.kept[:keepSet(t.kept, rows, t.integers.Of(column, rows), t.words, t.span)]
}

// keepSet has no branch that depends on the data.
func keepSet(kept, rows []int32, values []int64, words vector.Bitmap, span keys.Range) (n int) {
	base, size := span.Min, span.Span()+1
	for i, value := range values[:len(rows)] {
		bit := uint64(value - base)
		_, inside := bits.Sub64(bit, size, 0)
		kept[n] = rows[i]
		n += int(words[bit&-inside>>6] >> (bit & 63) & inside)
	}
	return n
}

func (t *memberTester) inBloom(column *vector.Vector, rows []int32) []int32 {
	rows = keys.Present(column, rows, &t.present)
	t.kept = vector.Resized(t.kept, len(rows))
	kept, n, words, mask := t.kept, 0, t.words, uint64(len(t.words)-1)
	for i, hash := range t.hasher.Hash([]*vector.Vector{column}, rows) {
		kept[n] = rows[i]
		if bloomBits(hash)&^words[hash&mask] == 0 {
			n++
		}
	}
	return kept[:n]
}

// Close frees the memory.
func (m *Members) Close() { memory.Free(m.account, m.words) }
