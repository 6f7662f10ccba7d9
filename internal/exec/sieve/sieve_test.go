package sieve_test

import (
	"math"
	"slices"
	"testing"

	"flightd/internal/exec/sieve"
	"flightd/internal/memory"
	"flightd/internal/scan"
	"flightd/internal/vector"
)

func multiples(step int64, n int) *vector.Vector {
	v := vector.New(vector.Int64, n)
	for i := range n {
		vector.Values[int64](v)[i] = int64(i) * step
	}
	return v
}

func members(t *testing.T, keys *vector.Vector) *sieve.Members {
	t.Helper()
	m := sieve.NewMembers(keys, memory.NewPool(1<<30).NewAccount())
	if err := m.Prepare(); err != nil {
		t.Fatal(err)
	}
	return m
}

func between(least, greatest int64) scan.Bounds {
	return scan.Bounds{Min: vector.IntValue(vector.Int64, least), Max: vector.IntValue(vector.Int64, greatest)}
}

func TestMembersPassEveryKeyAndLittleElse(t *testing.T) {
	for name, step := range map[string]int64{"bitmap": 1, "bloom filter": 1 << 40} {
		kept := members(t, multiples(10*step, 1000)).NewTester()(multiples(step, 20_000), vector.Rows(20_000))
		for key := int32(0); key < 10_000; key += 10 {
			if _, found := slices.BinarySearch(kept, key); !found {
				t.Fatalf("%s: key %d was dropped", name, key)
			}
		}
		if len(kept) > 1400 {
			t.Errorf("%s: %d rows passed for 1000 keys", name, len(kept))
		}
	}
}

func TestMembersSkipBoundsWithoutAKey(t *testing.T) {
	few, many := members(t, multiples(100, 5)), members(t, multiples(100, 5000))
	for _, c := range []struct {
		bounds    scan.Bounds
		few, many bool
	}{
		{scan.Bounds{}, true, true},
		{scan.Bounds{AllNull: true}, false, false},
		{between(-9, -1), false, false},
		{between(-9, 0), true, true},
		{between(101, 199), false, true},
		{between(499_900, 600_000), false, true},
		{between(499_901, 600_000), false, false},
	} {
		if few.MayMatch(c.bounds) != c.few || many.MayMatch(c.bounds) != c.many {
			t.Errorf("%v to %v: want %v and %v", c.bounds.Min.Int, c.bounds.Max.Int, c.few, c.many)
		}
	}
	if len(few.Candidates()) != 5 || many.Candidates() != nil {
		t.Errorf("%d and %d candidates, want 5 and none", len(few.Candidates()), len(many.Candidates()))
	}
}

func TestCandidatesTakeTheTypeOfANarrowerColumn(t *testing.T) {
	keys := members(t, multiples(100, 4))
	for typ, want := range map[*vector.Type]int{vector.Int8: 2, vector.Uint8: 3, vector.Int32: 4} {
		got := sieve.Filter(keys, 0, typ).Candidates()
		if len(got) != want || got[want-1].Type != typ || got[want-1].Int != int64(want-1)*100 {
			t.Errorf("as %v: %v", typ, got)
		}
	}
}

func TestThresholdKeepsNaNThatBoundsHide(t *testing.T) {
	threshold := &sieve.Threshold{Direction: vector.Direction{Descending: true}}
	threshold.Tighten(vector.DoubleValue(math.Inf(1)))
	bounds := scan.Bounds{Min: vector.DoubleValue(1), Max: vector.DoubleValue(2)}
	if !threshold.MayMatch(bounds) {
		t.Error("rows that may hold NaN were skipped")
	}
	if bounds.NoNaN = true; threshold.MayMatch(bounds) {
		t.Error("rows that cannot win were not skipped")
	}
}

func TestFilterRestsWhileItRemovesLittle(t *testing.T) {
	const rows, batches = 1000, 1000
	for keys, wantRest := range map[int]bool{990: true, 100: false} {
		selector, err := sieve.Filter(members(t, multiples(1, keys)), 0, vector.Int64).NewSelector()
		batch, untested := &vector.Batch{Columns: []*vector.Vector{multiples(1, rows)}, Len: rows}, 0
		for i := 0; i < batches && err == nil; i++ {
			var kept []int32
			kept, err = selector.Select(batch, vector.Rows(rows))
			untested += len(kept) / rows
		}
		if err != nil || untested > batches*9/10 != wantRest || untested > 0 != wantRest {
			t.Errorf("%d keys: %d batches went untested; error %v", keys, untested, err)
		}
	}
}
