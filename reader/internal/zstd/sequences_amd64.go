package zstd

// sequence is so many literals, and then a match: a copy of earlier output.
type sequence struct{ literals, match, offset uint32 }

// The three codes of a sequence, in the order of their tables.
const (
	literalsCode = iota
	offsetCode
	matchCode
	codes
)

// code is what the format fixes about one of the three.
type code struct {
	largestLog uint8
	meanings   []state
	standard   distribution
}

var codeOf = [codes]code{
	literalsCode: {
		9, meanings(0, 16, 1, 1, 1, 1, 2, 2, 3, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16),
		distribution{6, [mostSymbols]int16{
			4, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 2, 1, 1, 1, 1, 1, -1, -1, -1, -1,
		}},
	},
	offsetCode: {
		8, meanings(1, 1, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31),
		distribution{5, [mostSymbols]int16{
			1, 1, 1, 1, 1, 1, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1,
		}},
	},
	matchCode: {
		9, meanings(3, 32, 1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16),
		distribution{6, [mostSymbols]int16{
			1, 4, 3, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
			1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1,
		}},
	},
}

// meanings numbers the values from least on: the first symbols are exact, and
// the others have extra bits.
func meanings(least uint64, exact int, extraBits ...uint8) (all []state) {
	for _, width := range append(make([]uint8, exact), extraBits...) {
		all, least = append(all, state(least<<32|uint64(width)<<8)), least+1<<width
	}
	return all
}

// sequenceState is what the assembly carries from one sequence to the next.
type sequenceState struct {
	unread int
	states [codes]state
	recent [3]uint64 // offsets
}

type sequenceReader struct {
	sequenceState
	stream  bitStream
	table   [codes << largestLog]state
	logs    [codes]uint8
	isReady [codes]bool
}

//go:noescape
func decodeSequences(out *sequence, count int, src *byte, table *state, state *sequenceState) (left int)

func (r *sequenceReader) reset() { r.recent, r.isReady = [3]uint64{1, 4, 8}, [codes]bool{} }

// start reads the header and tables of a block's sequences, and counts them.
func (r *sequenceReader) start(in *input) (count int, ok bool) {
	switch count = in.number(1); {
	case count == 255:
		count = in.number(2) + 0x7f00
	case count >= 128:
		count = (count-128)<<8 + in.number(1)
	}
	if count == 0 {
		return 0, in.left() == 0
	}
	modes := in.number(1)
	for i := range codes {
		if modes&3 != 0 || !r.readTable(in, i, modes>>(6-2*i)&3) {
			return 0, false
		}
	}
	if r.stream, ok = newBitStream(*in); !ok {
		return 0, false
	}
	for i := range codes {
		r.states[i] = r.table[uint64(i)<<largestLog+r.stream.read(r.logs[i])]
	}
	return count, true
}

func (r *sequenceReader) readTable(in *input, i, mode int) bool {
	const standard, single, described = 0, 1, 2
	c := &codeOf[i]
	d := c.standard
	switch mode {
	case standard:
	case single:
		symbol := in.number(1)
		if symbol >= len(c.meanings) {
			return false
		}
		d = distribution{}
		d.counts[symbol] = 1
	case described:
		if !d.read(in, len(c.meanings), c.largestLog) {
			return false
		}
	default:
		return r.isReady[i]
	}
	d.build(r.table[:], i<<largestLog, c.meanings)
	r.logs[i], r.isReady[i] = d.log, true
	return true
}

// read fills a batch. The block's last sequence must use up the stream.
func (r *sequenceReader) read(batch []sequence, isLast bool) bool {
	stream := &r.stream
	for len(batch) > 0 && stream.left() >= 0 {
		if n := len(batch) - 1; n > 0 {
			r.unread = stream.left()
			left := decodeSequences(&batch[0], n, &stream.page[stream.start/8], &r.table[0], &r.sequenceState)
			batch, stream.unread = batch[n-left:], stream.start+r.unread
		}
		batch[0], batch = r.next(isLast && len(batch) == 1), batch[1:]
	}
	return stream.left() == 0 && len(batch) == 0 || stream.left() > 0 && !isLast
}

func (r *sequenceReader) next(isLast bool) sequence {
	var values [codes]uint64
	for _, i := range [...]int{offsetCode, matchCode, literalsCode} {
		values[i] = r.states[i].base() + r.stream.read(r.states[i].extraBits())
	}
	for _, i := range [...]int{literalsCode, matchCode, offsetCode} {
		if !isLast {
			r.states[i] = r.states[i].next(r.table[:], &r.stream)
		}
	}
	// The values up to 3 repeat a recent offset; without literals, the next one.
	recent, choice := r.recent, values[offsetCode]
	if values[literalsCode] == 0 {
		choice++
	}
	switch {
	case values[offsetCode] > 3:
		r.recent = [3]uint64{values[offsetCode] - 3, recent[0], recent[1]}
	case choice == 2:
		r.recent = [3]uint64{recent[1], recent[0], recent[2]}
	case choice == 3:
		r.recent = [3]uint64{recent[2], recent[0], recent[1]}
	case choice == 4:
		r.recent = [3]uint64{recent[0] - 1, recent[0], recent[1]}
	}
	return sequence{uint32(values[literalsCode]), uint32(values[matchCode]), uint32(r.recent[0])}
}
