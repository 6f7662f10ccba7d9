// Package sorting orders rows: in memory by a parallel radix sort on normalized
// keys, and beyond it through sorted runs in a spill file.
package sorting

import (
	"math/bits"

	"flightd/internal/exec/keys"
	"flightd/internal/exec/pipeline"
	"flightd/internal/memory"
	"flightd/internal/vector"
)

// Key is one column of an ordering.
type Key struct {
	Column int
	vector.Direction
}

// Compare orders row i of a and row j of b, one comparison at a time.
func Compare(order []Key, a *vector.Batch, i int, b *vector.Batch, j int) int {
	for _, key := range order {
		if compared := key.Compare(a.Columns[key.Column], i, b.Columns[key.Column], j); compared != 0 {
			return compared
		}
	}
	return 0
}

const (
	// bytesPerRow is the memory that Order needs while it runs.
	bytesPerRow = 2 * (8 + 4)
	// shortRun is the longest run that is sorted by insertion.
	shortRun = 24
	// sharedRun is the shortest run that several lanes work on.
	sharedRun = 32 << 10
	// longestStep is the most rows that a lane works on without noticing cancellation.
	longestStep = 256 << 10
	digitBits   = 11
)

// Order returns the rows of a batch in order; rows that tie keep theirs. The
// caller frees the result with memory.Free.
func Order(workers pipeline.Workers, account *memory.Account, batch *vector.Batch, order []Key) ([]int32, error) {
	var all run
	defer func() {
		memory.Free(account, all.words)
		memory.Free(account, all.spareWords)
		memory.Free(account, all.spareRows)
	}()
	err := all.allocate(account, batch.Len)
	if err == nil {
		keys.Count(all.rows, 0)
		err = sortBy(workers, account, normalize(batch, order), all)
	}
	if err != nil {
		memory.Free(account, all.rows)
		return nil, err
	}
	return all.rows, nil
}

func sortBy(workers pipeline.Workers, account *memory.Account, n normalized, all run) error {
	if len(n.steps) == 0 || len(all.rows) < 2 {
		return nil
	}
	if err := account.Reserve(n.derivedBytes); err != nil {
		return err
	}
	defer account.Release(n.derivedBytes)
	return sortAll(workers, n.steps, all)
}

// run is rows that tie on everything before their level, each with its word at
// that level, and as much spare room.
type run struct {
	level
	words, spareWords []uint64
	rows, spareRows   []int32
}

func (r *run) allocate(account *memory.Account, n int) (err error) {
	if r.words, err = memory.Make[uint64](account, n); err != nil {
		return err
	}
	if r.spareWords, err = memory.Make[uint64](account, n); err != nil {
		return err
	}
	if r.rows, err = memory.Make[int32](account, n); err != nil {
		return err
	}
	r.spareRows, err = memory.Make[int32](account, n)
	return err
}

func (r run) part(from, to int) run {
	return run{r.level, r.words[from:to], r.spareWords[from:to], r.rows[from:to], r.spareRows[from:to]}
}

// varying returns the bits in which some word differs from the reference.
func varying(words []uint64, reference uint64) (differences uint64) {
	for _, word := range words {
		differences |= word ^ reference
	}
	return differences
}

// digit is the highest bits in which a run's words vary.
type digit struct {
	shift uint
	mask  uint64
}

func digitFor(differences uint64, rows int) digit {
	top := bits.Len64(differences)
	width := min(top, digitBits, bits.Len(uint(rows))-2)
	return digit{uint(top - width), 1<<width - 1}
}

type counts [1 << digitBits]int32

func (d digit) of(word uint64) uint64 { return word >> (d.shift & 63) & d.mask & (1<<digitBits - 1) }

func (d digit) count(words []uint64, c *counts) {
	clear(c[:d.mask+1])
	for _, word := range words {
		c[d.of(word)]++
	}
}

// startsOf turns the counts of successive pieces into where each one's digits go.
func (d digit) startsOf(pieces []counts) {
	var next int32
	for value := range d.mask + 1 {
		for i := range pieces {
			next, pieces[i][value] = next+pieces[i][value], next
		}
	}
}

// scatter moves a piece of a run to its places in the run's spare room.
func (d digit) scatter(piece, whole run, places *counts) {
	words, rows, from := whole.spareWords, whole.spareRows, piece.rows[:len(piece.words)]
	for i, word := range piece.words {
		place := &places[d.of(word)]
		words[*place], rows[*place] = word, from[i]
		*place++
	}
}

func (r run) restore() {
	copy(r.words, r.spareWords)
	copy(r.rows, r.spareRows)
}

// eachBucket visits the parts of two or more rows whose words agree above a shift.
func (r run) eachBucket(shift uint, visit func(run) error) error {
	words := r.words
	for from, to := 0, 0; from < len(words); from = to {
		for to = from + 1; to < len(words) && (words[to]^words[from])>>(shift&63) == 0; {
			to++
		}
		if to-from == 1 {
			continue
		}
		if err := visit(r.part(from, to)); err != nil {
			return err
		}
	}
	return nil
}

// radix sorts runs on one lane.
type radix struct {
	lane    *pipeline.Lane
	steps   steps
	scratch scratch
	counts  [1]counts
}

func (s *radix) sort(r run) error {
	for {
		if len(r.rows) >= sharedRun {
			if err := s.lane.Yield(); err != nil {
				return err
			}
		}
		if differences := varying(r.words, r.words[0]); differences != 0 {
			return s.split(r, differences)
		}
		var more bool
		if r.level, more = s.steps.after(r.level, r.words[0]); !more {
			return nil
		}
		s.steps.fill(r.level, r.words, r.rows, &s.scratch)
	}
}

func (s *radix) split(r run, differences uint64) error {
	if len(r.rows) <= shortRun {
		insertionSort(r.words, r.rows)
		return r.eachBucket(0, s.sort)
	}
	d := digitFor(differences, len(r.rows))
	d.count(r.words, &s.counts[0])
	d.startsOf(s.counts[:])
	d.scatter(r, r, &s.counts[0])
	r.restore()
	return r.eachBucket(d.shift, s.sort)
}

func insertionSort(words []uint64, rows []int32) {
	rows = rows[:len(words)]
	for i := 1; i < len(words); i++ {
		word, row, j := words[i], rows[i], i
		for ; j > 0 && words[j-1] > word; j-- {
			words[j], rows[j] = words[j-1], rows[j-1]
		}
		words[j], rows[j] = word, row
	}
}
