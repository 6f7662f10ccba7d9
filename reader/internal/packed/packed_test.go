package packed

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"flightd/internal/memory"
)

// encode writes random runs as the format's specification describes them, and
// fills the padding with ones.
func encode(random *rand.Rand, width uint, limit uint64, n int) (data []byte, values []uint32) {
	for len(values) < n {
		count := random.IntN(1 << random.IntN(9))
		if random.IntN(2) == 0 {
			value := random.Uint64N(limit)
			data = binary.AppendUvarint(data, uint64(count)<<1)
			data = append(data, binary.LittleEndian.AppendUint64(nil, value)[:(width+7)/8]...)
			values = append(values, slices.Repeat([]uint32{uint32(value)}, count)...)
			continue
		}
		data = binary.AppendUvarint(data, uint64(count)<<1|1)
		run := make([]byte, count*int(width))
		for i := range uint(8 * count) {
			value := random.Uint64N(limit)
			for bit := range width {
				run[(i*width+bit)/8] |= byte(value >> bit & 1 << ((i*width + bit) % 8))
			}
			values = append(values, uint32(value))
		}
		data = append(data, run...)
	}
	return padded(data), values[:n]
}

func padded(data []byte) []byte {
	return slices.Clip(slices.Concat(data, slices.Repeat([]byte{0xff}, Padding)))[:len(data)]
}

func newAccount() *memory.Account { return memory.NewPool(64 << 20).NewAccount() }

func bit(words []uint64, i int) bool { return words[i/64]>>(i%64)&1 != 0 }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestCodesAtEveryWidth(t *testing.T) {
	random, account := rand.New(rand.NewPCG(1, 1)), newAccount()
	for round := range uint(33 * 8) {
		width := round % 33
		entries := min(1<<width, 5000)
		data, values := encode(random, width, uint64(entries), 3000)
		var codes Codes
		check(t, codes.Parse(account, padded(append([]byte{byte(width)}, data...)), len(values), entries))
		first := random.IntN(len(values))
		want := values[first : first+1+random.IntN(len(values)-first)]

		got := make([]uint32, len(want))
		if check(t, codes.Unpack(got, int32(first))); !slices.Equal(got, want) {
			t.Fatalf("width %d: Unpack differs", width)
		}

		var at []int32
		var picked []uint32
		for i, step := 0, 1<<random.IntN(9); i < len(want); i += 1 + random.IntN(step) {
			at, picked = append(at, int32(i)), append(picked, want[i])
		}
		if check(t, codes.Pick(got, at, int32(first))); !slices.Equal(got[:len(at)], picked) {
			t.Fatalf("width %d: Pick differs", width)
		}

		usual := -random.Int32N(2)
		wanted := Wanted{Labels: slices.Repeat([]int32{usual}, entries)}
		for range 1 << random.IntN(7) / 2 {
			wanted.Labels[want[random.IntN(len(want))]] = ^usual
		}
		wanted.List(len(slices.DeleteFunc(slices.Clone(wanted.Labels), func(label int32) bool { return label < 0 })))
		marks := make([]uint64, len(want)/64+2)
		codes.Match(marks, int32(first), int32(len(want)), &wanted)
		for i := range 64 * len(marks) {
			if bit(marks, i) != (i < len(want) && wanted.Labels[want[i]] == 0) {
				t.Fatalf("width %d: Match differs at %d", width, i)
			}
		}
		codes.Free(account)
	}
}

func TestKernelsEqualTheirTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for round := range uint(32 * 20) {
		width, groups := 1+round%32, 1+random.UintN(chunkCodes/8)
		data := make([]byte, groups*width)
		for i := range data {
			data[i] = byte(random.Uint32())
		}
		data = padded(data)
		fast, plain := make([]uint32, 8*groups), make([]uint32, 8*groups)
		if unpackGroups(fast, data, width) != unpackEach(plain, data, width, 0) || !slices.Equal(fast, plain) {
			t.Fatalf("width %d: the unpacking kernels differ", width)
		}
		codes := []uint32{plain[0], random.Uint32(), plain[len(plain)-1]}[:1+random.IntN(3)]
		var fastFound, plainFound [chunkCodes/64 + 1]uint64
		matchGroups(fastFound[:], data, width, groups, codes)
		matchWords(plainFound[:], data, width, groups, codes)
		for i, value := range plain {
			if want := slices.Contains(codes, value); bit(fastFound[:], i) != want || bit(plainFound[:], i) != want {
				t.Fatalf("width %d: a matching kernel is wrong at %d", width, i)
			}
		}
	}
}

func TestMasks(t *testing.T) {
	random, account := rand.New(rand.NewPCG(3, 3)), newAccount()
	var mask Mask
	for round := range uint(400) {
		width := 1 + round%8
		limit := 1 + random.IntN(1<<width-1)
		data, levels := encode(random, width, 1<<width, 1+random.IntN(3000))
		check(t, mask.DecodeBelow(account, data, width, len(levels), limit))
		var set, ranks, want []int32
		for slot, level := range levels {
			if mask.Get(slot) != (int(level) < limit) || int(mask.Rank(int32(slot))) != len(set) {
				t.Fatalf("width %d, limit %d: slot %d is wrong", width, limit, slot)
			}
			if int(level) < limit {
				set = append(set, int32(slot))
			}
		}
		for rank, step := 0, 1<<random.IntN(10); rank < len(set); rank += 1 + random.IntN(step) {
			ranks, want = append(ranks, int32(rank)), append(want, set[rank])
		}
		if mask.Select(ranks, ranks, 0, 0); mask.Count != len(set) || !slices.Equal(ranks, want) {
			t.Fatalf("width %d, limit %d: Count or Select is wrong", width, limit)
		}
	}
}

func TestMasksOfLongRows(t *testing.T) {
	random, account := rand.New(rand.NewPCG(4, 4)), newAccount()
	var mask Mask
	for range 200 {
		var data []byte
		var levels []uint32
		for range 1 + random.IntN(100) {
			// Each run is now and then of a kind that ends the pattern.
			start, count, repeated := byte(random.Uint32()), random.IntN(70), byte(min(random.IntN(10), 1))
			data = append(binary.AppendUvarint(append(data, 1<<1|1, start), uint64(count)<<1), repeated)
			for i := range 8 {
				levels = append(levels, uint32(start>>i&1))
			}
			levels = append(levels, slices.Repeat([]uint32{uint32(repeated)}, count)...)
		}
		levels = levels[:1+random.IntN(len(levels))]
		check(t, mask.DecodeBelow(account, padded(data), 1, len(levels), 1))
		zeros := 0
		for slot, level := range levels {
			if zeros += int(1 - level); mask.Get(slot) != (level == 0) {
				t.Fatalf("slot %d of %x is wrong", slot, data)
			}
		}
		if mask.Count != zeros {
			t.Fatalf("counted %d of the %d zeros in %x", mask.Count, zeros, data)
		}
	}
}

func FuzzRuns(f *testing.F) {
	random := rand.New(rand.NewPCG(4, 4))
	for width := range uint(8) {
		data, _ := encode(random, width+1, 2, 100)
		f.Add(append([]byte{byte(width + 1)}, data...), uint16(100))
	}
	f.Fuzz(func(t *testing.T, data []byte, n uint16) {
		const entries = 3
		account, data := newAccount(), padded(data)
		var codes Codes
		got := make([]uint32, n)
		if n == 0 || codes.Parse(account, data, int(n), entries) != nil {
			return
		}
		wanted := Wanted{Labels: []int32{-1, 0, -1}}
		wanted.List(1)
		codes.Match(make([]uint64, n/64+2), 0, int32(n), &wanted)
		if codes.Unpack(got, 0) != nil {
			return
		}
		if slices.Max(got) >= entries {
			t.Fatal("a code lies outside the dictionary")
		}
		var mask Mask
		if width := uint(data[0]); width >= 1 && width <= 8 {
			check(t, mask.DecodeBelow(account, data[1:], width, int(n), 1))
			for slot, code := range got {
				if mask.Get(slot) != (code == 0) {
					t.Fatalf("slot %d differs as a level and as a code", slot)
				}
			}
		}
	})
}
