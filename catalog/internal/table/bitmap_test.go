package table

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"flightd/internal/fault"
	"flightd/internal/memory"
)

func vectorOf(t testing.TB, positions []int64) []byte {
	bitmap := roaring64.New()
	for _, position := range positions {
		bitmap.Add(uint64(position))
	}
	bitmap.RunOptimize()
	data, err := bitmap.ToBytes()
	if err != nil {
		t.Fatal(err)
	}
	return append(binary.LittleEndian.AppendUint32(nil, vectorMagic), data...)
}

var somePositions = []int64{0, 1, 2, 3, 4, 5, 70_000, 1<<32 + 9}

func TestPositionsMustMatchTheirCount(t *testing.T) {
	account, data := memory.NewPool(1<<20).NewAccount(), vectorOf(t, somePositions)
	if got, err := Positions(data, 8, account); err != nil || !slices.Equal(got, somePositions) {
		t.Errorf("got %v, %v", got, err)
	}
	for count, want := range map[int64]fault.Kind{-1: fault.Corrupt, 7: fault.Corrupt, 9: fault.Corrupt, 1 << 40: fault.Exhausted} {
		if _, err := Positions(data, count, account); fault.KindOf(err) != want {
			t.Errorf("a count of %d: %v", count, err)
		}
	}
}

func FuzzPositions(f *testing.F) {
	f.Add(vectorOf(f, somePositions), int64(8))
	f.Add(vectorOf(f, somePositions)[:30], int64(8))
	pool := memory.NewPool(1 << 20)
	f.Fuzz(func(t *testing.T, data []byte, count int64) {
		if got, err := Positions(data, count, pool.NewAccount()); err == nil && (int64(len(got)) != count || !slices.IsSorted(got)) {
			t.Errorf("got %v for a count of %d", got, count)
		}
	})
}
