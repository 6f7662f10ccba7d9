package packed

import (
	"encoding/binary"
	"sort"

	"flightd/internal/fault"
	"flightd/internal/memory"
)

var errCode = fault.Corruptf("a page refers to an entry that its dictionary lacks")

// Codes is the dictionary codes of a page, still packed, with a table of their
// runs so that they can be read from any position.
type Codes struct {
	data    []byte
	width   uint
	entries uint32
	runs    []run // and one more, whose first is the count of codes
	recent  int   // the run that was read last
}

type run struct {
	first    int32
	value    uint32 // the repeated code, or the offset of the packed ones
	isPacked bool
}

// Free gives the table's buffer back.
func (c *Codes) Free(account *memory.Account) {
	memory.Free(account, c.runs)
	*c = Codes{}
}

// Parse finds the runs of n codes into a dictionary of so many entries. The
// first byte of the data is their width.
func (c *Codes) Parse(account *memory.Account, data []byte, n, entries int) (err error) {
	c.runs, c.recent, c.entries = c.runs[:0], 0, uint32(entries)
	if n == 0 {
		return nil
	}
	if len(data) == 0 || data[0] > 32 {
		return errRuns
	}
	c.data, c.width = data[:len(data)+Padding], uint(data[0])
	for first, at := 0, 1; ; {
		if c.runs, err = memory.Grow(account, c.runs, len(c.runs)+1); err != nil {
			return err
		}
		next := &c.runs[len(c.runs)-1]
		if *next = (run{first: int32(min(first, n))}); first >= n {
			return nil
		}
		count, size := c.parseRun(next, data, at, n-first)
		if size == 0 {
			return errRuns
		}
		if first, at = first+count, at+size; count == 0 {
			c.runs = c.runs[:len(c.runs)-1]
		} else if !next.isPacked && next.value >= c.entries {
			return errCode
		}
	}
}

// parseRun returns how many codes a run holds and its size, which is zero if it
// is damaged. A packed run may end with the last wanted code.
func (c *Codes) parseRun(r *run, data []byte, at, wanted int) (count, size int) {
	header, size := binary.Uvarint(data[min(at, len(data)):])
	if size <= 0 || header>>40 != 0 {
		return 0, 0
	}
	count, at, width := int(header>>1), at+size, int(c.width)
	needed := (width + 7) / 8
	switch {
	case header&1 == 0:
		r.value, size = uint32(Load(c.data, uint(8*at))&(1<<(8*needed)-1)), size+needed
	case width == 0:
		count *= 8
	default:
		r.value, r.isPacked, size = uint32(at), true, size+count*width
		count *= 8
		needed = (min(count, wanted)*width + 7) / 8
	}
	if at+needed > len(data) {
		return 0, 0
	}
	return count, size
}

// seek returns the run that holds a position, and the position after the run.
func (c *Codes) seek(position int32) (run, int32) {
	const nearby = 8
	i := c.recent
	for position >= c.runs[i+1].first && i < c.recent+nearby {
		i++
	}
	if position < c.runs[i].first || position >= c.runs[i+1].first {
		i = sort.Search(len(c.runs), func(k int) bool { return c.runs[k].first > position }) - 1
	}
	c.recent = i
	return c.runs[i], c.runs[i+1].first
}

// Unpack fills dst with the codes from a position on.
func (c *Codes) Unpack(dst []uint32, first int32) error {
	var greatest uint32
	for len(dst) > 0 {
		r, end := c.seek(first)
		part := dst[:min(len(dst), int(end-first))]
		if r.isPacked {
			greatest = max(greatest, unpackFrom(part, c.data[r.value:], c.width, uint(first-r.first)))
		} else {
			for i := range part {
				part[i] = r.value
			}
		}
		dst, first = dst[len(part):], end
	}
	return c.check(greatest)
}

func (c *Codes) check(greatest uint32) error {
	if greatest >= c.entries {
		return errCode
	}
	return nil
}

// unpackFrom leaves whole groups of eight to the kernel.
func unpackFrom(dst []uint32, data []byte, width, first uint) uint32 {
	head := min(-first&7, uint(len(dst)))
	tail := head + (uint(len(dst))-head)&^7
	return max(
		unpackEach(dst[:head], data, width, first),
		unpackGroups(dst[head:tail], data[(first+head)/8*width:], width),
		unpackEach(dst[tail:], data, width, first+tail))
}

// Pick sets dst[i] to the code at the ascending position at[i]+shift.
func (c *Codes) Pick(dst []uint32, at []int32, shift int32) error {
	var greatest uint32
	for dst = dst[:len(at)]; len(at) > 0; {
		r, end := c.seek(at[0] + shift)
		end -= shift
		n := 0
		if r.isPacked {
			var most uint32
			n, most = pick(dst, c.data[r.value:], c.width, at, shift-r.first, end)
			greatest = max(greatest, most)
		} else {
			for ; n < len(at) && at[n] < end; n++ {
				dst[n] = r.value
			}
		}
		dst, at = dst[n:], at[n:]
	}
	return c.check(greatest)
}

// Wanted is a set of codes.
type Wanted struct {
	// Labels has an element for each entry of the dictionary, which is negative
	// unless its code is wanted.
	Labels []int32
	// listed are the wanted codes or, if those are most, the others.
	listed     []uint32
	isInverted bool
}

// List must follow a change of the labels, of which so many are wanted.
func (w *Wanted) List(wanted int) {
	w.listed, w.isInverted = w.listed[:0], 2*wanted > len(w.Labels)
	for code, label := range w.Labels {
		if (label < 0) == w.isInverted {
			w.listed = append(w.listed, uint32(code))
		}
	}
}

// IsEmpty reports whether no code is wanted.
func (w *Wanted) IsEmpty() bool { return len(w.listed) == 0 && !w.isInverted }

// chunkCodes is how many codes are matched at a time.
const chunkCodes = 512

// Match sets bit i of marks, which is zeroed and has a spare word, if the code
// at first+i is wanted.
func (c *Codes) Match(marks []uint64, first, n int32, wanted *Wanted) {
	if len(wanted.listed) == 0 {
		if wanted.isInverted {
			setRange(marks, 0, uint(n))
		}
		return
	}
	var found [chunkCodes/64 + 1]uint64
	for done := int32(0); done < n; {
		r, end := c.seek(first + done)
		count := min(end-first, n) - done
		if !r.isPacked {
			if wanted.Labels[r.value] >= 0 {
				setRange(marks, uint(done), uint(count))
			}
			done += count
			continue
		}
		position := uint(first + done - r.first)
		skipped := position & 7
		taken := min(uint(count), chunkCodes-skipped)
		wanted.match(&found, c.data[uint(r.value)+position/8*c.width:], c.width, (skipped+taken+7)/8)
		for i := uint(0); i < taken; i += 64 {
			bits := found[i>>6]>>skipped | found[i>>6+1]<<1<<(63-skipped)
			orBits(marks, uint(done)+i, bits&(1<<(taken-i)-1))
		}
		done += int32(taken)
	}
}

// mostCompared is how many codes are compared while packed. Looking each code
// up is faster than comparing it with more.
const mostCompared = 16

func (w *Wanted) match(found *[chunkCodes/64 + 1]uint64, data []byte, width, groups uint) {
	if len(w.listed) <= mostCompared {
		if matchGroups(found[:], data, width, groups, w.listed); w.isInverted {
			for i := range found {
				found[i] = ^found[i]
			}
		}
		return
	}
	var codes [chunkCodes]uint32
	unpackGroups(codes[:8*groups], data, width)
	clear(found[:])
	for i, code := range codes[:8*groups] {
		if int(code) < len(w.Labels) {
			found[i>>6] |= uint64(^uint32(w.Labels[code])>>31) << (i & 63)
		}
	}
}
