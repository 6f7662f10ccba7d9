package zstd

import "math/bits"

const (
	longestCode = 11
	// A round of the assembly looks so many codes up in each stream.
	roundLookups = 5
	// worthPairs is how many literals pay for building a table of pairs.
	worthPairs = 4096
)

// huffman decodes literals.
type huffman struct {
	// table has, for the next 11 bits, a byte each of: how many bits are used,
	// the symbol, the symbol after it if its code fits too, and how many symbols.
	table   [1 << longestCode]uint32
	lengths [256]uint8
	isReady bool
}

// stream is one of a block's four, as the assembly knows it.
type stream struct{ unread, written, start, end int }

//go:noescape
func huffmanRounds(dst, src *byte, table *uint32, streams *[4]stream, rounds int)

var weightMeanings = meanings(0, longestCode+1)

// readWeights returns a weight for each symbol but the last.
func readWeights(in *input, weights []uint8) ([]uint8, bool) {
	const direct, largestWeightLog = 128, 6
	header := in.number(1)
	if header >= direct {
		n := header - direct + 1
		body, ok := in.take((n + 1) / 2)
		for i := 0; ok && i < n; i++ {
			weights = append(weights, body.bytes()[i/2]>>(4-4*(i&1))&15)
		}
		return weights, ok
	}
	var d distribution
	body, ok := in.take(header)
	if !ok || !d.read(&body, len(weightMeanings), largestWeightLog) {
		return nil, false
	}
	var table [1 << largestWeightLog]state
	d.build(table[:], 0, weightMeanings)
	source, ok := newBitStream(body)
	if !ok {
		return nil, false
	}
	// Two states take turns until the bits run out.
	current, other := table[source.read(d.log)], table[source.read(d.log)]
	for source.left() >= 0 && len(weights) < 254 {
		weights = append(weights, uint8(current.base()))
		if current, other = other, current.next(table[:], &source); source.left() < 0 {
			return append(weights, uint8(current.base())), true
		}
	}
	return nil, false
}

// readTable prepares to decode about so many literals.
func (h *huffman) readTable(in *input, literals int) bool {
	var room [256]uint8
	weights, ok := readWeights(in, room[:0])
	total := uint(0)
	for _, weight := range weights {
		total += 1 << weight >> 1
	}
	longest := bits.Len(total)
	last := 1<<longest - total
	if !ok || total == 0 || longest > longestCode || last&(last-1) != 0 {
		return false
	}
	weights = append(weights, uint8(bits.Len(last)))
	// The longest codes come first, and those of one length in order of symbol.
	var firsts [longestCode + 2]int // by length, from the end of the table
	for symbol, weight := range weights {
		if h.lengths[symbol] = uint8(longest+1) - weight; weight > 0 {
			firsts[h.lengths[symbol]] += len(h.table) >> h.lengths[symbol]
		}
	}
	for length, at := longestCode, 0; length > 0; length-- {
		firsts[length], at = at, at+firsts[length]
	}
	for symbol, weight := range weights {
		if length := h.lengths[symbol]; weight > 0 {
			fill(h.table[firsts[length]:][:len(h.table)>>length], 1<<24|uint32(symbol)<<8|uint32(length))
			firsts[length] += len(h.table) >> length
		}
	}
	if literals >= worthPairs {
		h.addSecondSymbols()
	}
	h.isReady = true
	return true
}

// addSecondSymbols lets each entry decode the following code too, if it fits.
// What follows is the same for all first codes of one length.
func (h *huffman) addSecondSymbols() {
	var seconds [len(h.table) / 2]uint32
	shortest := uint8(h.table[len(h.table)-1])
	for at, known := 0, uint8(0); at < len(h.table); {
		length := uint8(h.table[at])
		entries := h.table[at:][:len(h.table)>>length]
		if at += len(entries); length+shortest > longestCode {
			continue
		}
		for i := 0; length != known && i < len(entries); i++ {
			symbol := uint8(h.table[i<<length] >> 8)
			if seconds[i] = 0; length+h.lengths[symbol] <= longestCode {
				seconds[i] = 1<<24 | uint32(symbol)<<16 | uint32(h.lengths[symbol])
			}
		}
		known = length
		for i, second := range seconds[:len(entries)] {
			entries[i] += second
		}
	}
}

// decode fills dst from one stream or four.
func (h *huffman) decode(dst []byte, in input, isSplit bool) bool {
	if !isSplit {
		source, ok := newBitStream(in)
		return ok && h.isReady && h.finish(dst, source)
	}
	sizes, share := [4]int{in.number(2), in.number(2), in.number(2)}, (len(dst)+3)/4
	sizes[3] = in.left() - sizes[0] - sizes[1] - sizes[2]
	if !h.isReady || sizes[3] <= 0 || 3*share > len(dst) {
		return false
	}
	var streams [4]stream
	for i := range streams {
		body, _ := in.take(sizes[i])
		source, ok := newBitStream(body)
		if !ok {
			return false
		}
		streams[i] = stream{source.unread, i * share, source.start, min((i+1)*share, len(dst))}
	}
	for rounds := safeRounds(&streams); rounds > 0; rounds = safeRounds(&streams) {
		huffmanRounds(&dst[0], &in.page[0], &h.table[0], &streams, rounds)
	}
	for _, s := range streams {
		if !h.finish(dst[s.written:s.end], bitStream{in.page, s.unread, s.start}) {
			return false
		}
	}
	return true
}

// safeRounds returns how many rounds can leave no stream's input or output.
func safeRounds(streams *[4]stream) int {
	rounds := largestBlock
	for _, s := range streams {
		rounds = min(rounds, (s.unread-s.start)/(roundLookups*longestCode), (s.end-s.written)/(roundLookups*2))
	}
	return rounds
}

// finish decodes the rest of one stream, which must end with dst.
func (h *huffman) finish(dst []byte, source bitStream) bool {
	for len(dst) >= 2*roundLookups && source.left() >= roundLookups*longestCode {
		window := source.window()
		for range roundLookups {
			entry := h.table[window>>(64-longestCode)]
			*(*[2]byte)(dst) = [2]byte{byte(entry >> 8), byte(entry >> 16)}
			dst, window, source.unread = dst[entry>>24:], window<<(entry&63), source.unread-int(entry&63)
		}
	}
	for i := range dst {
		dst[i] = byte(h.table[source.window()>>(64-longestCode)] >> 8)
		source.unread -= int(h.lengths[dst[i]])
	}
	return source.left() == 0
}
