package aggregate

import (
	"math"
	"math/bits"

	"github.com/zeebo/xxh3"

	"flightd/internal/memory"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

func init() {
	define("approx_count_distinct approx_distinct", definition{
		counts: true,
		bind:   anyOne(always(vector.Int64)),
		states: func(_ plan.Measure, account *memory.Account) States { return &sketches{account: account} },
	})
}

// A sketch has 1,024 registers of a byte, for a standard error of 3.3%.
const (
	registerBits = 10
	registers    = 1 << registerBits
)

// sketches is a HyperLogLog sketch for each group.
type sketches struct {
	account *memory.Account
	ranks   []byte
	key     []byte
	zeros   []uint32
}

func (s *sketches) of(group int) []byte { return s.ranks[group*registers:][:registers] }

func (s *sketches) Grow(groups int) error { return growZeroed(s.account, &s.ranks, groups*registers) }

func (s *sketches) Update(groups []uint32, args []*vector.Vector) error {
	for row, group := range groups {
		if !args[0].IsNull(row) {
			s.key = vector.AppendKey(s.key[:0], args[0], row)
			hash := xxh3.Hash(s.key)
			rank := &s.of(int(group))[hash%registers]
			*rank = max(*rank, byte(bits.LeadingZeros64(hash|(registers-1))+1))
		}
	}
	return nil
}

func (s *sketches) UpdateOne(rows int, args []*vector.Vector) error {
	return s.Update(groupZero(&s.zeros, rows), args)
}

func (s *sketches) PartialTypes() []*vector.Type { return []*vector.Type{vector.Blob} }

func (s *sketches) Export(groups []int32, into []*vector.Vector) error {
	into[0].Reset(vector.Blob, 0)
	for _, group := range groups {
		into[0].AppendBytes(s.of(int(group)))
	}
	return nil
}

func (s *sketches) Import(groups []uint32, from []*vector.Vector) error {
	for row, group := range groups {
		ranks := s.of(int(group))
		for i, rank := range from[0].Bytes(row) {
			ranks[i] = max(ranks[i], rank)
		}
	}
	return nil
}

func (s *sketches) Finish(first, n int, into *vector.Vector) error {
	into.Reset(vector.Int64, n)
	for row := range n {
		vector.Values[int64](into)[row] = int64(math.Round(estimate(s.of(first + row))))
	}
	return nil
}

// estimate counts empty registers while many are left, which is nearly exact.
func estimate(ranks []byte) float64 {
	const bias = 0.7213 / (1 + 1.079/registers)
	empty, sum := 0.0, 0.0
	for _, rank := range ranks {
		if sum += 1 / float64(uint64(1)<<rank); rank == 0 {
			empty++
		}
	}
	if raw := bias * registers * registers / sum; raw > 2.5*registers || empty == 0 {
		return raw
	}
	return registers * math.Log(registers/empty)
}

func (s *sketches) Close() {
	memory.Free(s.account, s.ranks)
	s.ranks = nil
}
