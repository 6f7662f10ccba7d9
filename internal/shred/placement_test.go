package shred

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"flightd/internal/plan"
	"flightd/internal/vector"
)

// sampleOf offers rows whose keys are the words of a text.
func sampleOf(rows int, keysOf func(row int) string) *sample {
	s := newSample(int64(rows))
	for _, row := range s.wanted(nil, 0, rows) {
		var items []string
		for _, key := range strings.Fields(keysOf(int(row))) {
			items = append(items, key, "")
		}
		s.add(vector.FromValues(textMap, mapOf(items...)), 0, []int32{row})
	}
	return s
}

func TestPlacement(t *testing.T) {
	threeKinds := func(row int) string { return "always " + []string{"a1 a2", "b1 b2", "c1 c2"}[row%3] }
	withRare := func(row int) string { return "always" + map[int]string{1: " rare", 2: " rare"}[row] }
	for name, c := range map[string]struct {
		keysOf   func(row int) string
		pinned   []string
		maxSlots int
		want     string
	}{
		"each key alone while slots last":  {threeKinds, nil, 7, "[[always] [a1] [a2] [b1] [b2] [c1] [c2]]"},
		"keys that never meet share":       {threeKinds, nil, 3, "[[always] [a1 b1 c1] [a2 b2 c2]]"},
		"a spare slot goes to a frequent":  {threeKinds, nil, 4, "[[always] [b1 c1] [a2 b2 c2] [a1]]"},
		"a pinned key does not share":      {threeKinds, []string{"c2"}, 4, "[[c2] [always] [a1 b1 c1] [a2 b2]]"},
		"keys that always meet overflow":   {func(int) string { return "a b c" }, nil, 2, "[[a] [b]]"},
		"sparse keys of a crowd overflow":  {func(row int) string { return fmt.Sprint("always k", max(row-2900, 0)%20) }, nil, 9, "[[always] [k0]]"},
		"a rare key overflows":             {withRare, nil, 9, "[[always]]"},
		"unless it is pinned":              {withRare, []string{"rare"}, 9, "[[rare] [always]]"},
		"keys that never repeat get none":  {func(row int) string { return fmt.Sprint(row) }, nil, 9, "[[]]"},
		"a duplicate counts once in a row": {func(row int) string { return []string{"a a a a", "b", "b"}[row%3] }, []string{}, 2, "[[b] [a]]"},
	} {
		if got := fmt.Sprint(place(sampleOf(3000, c.keysOf).census(), c.pinned, c.maxSlots)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestSampleIsBoundedAndSpansTheFile(t *testing.T) {
	const rows = 200_000
	padding := strings.Repeat("x", 1000)
	s := sampleOf(rows, func(row int) string { return fmt.Sprint(padding, row*4/rows) })
	c := s.census()
	if s.bytes > sampleBytes || len(c.keys) != 4 || len(c.keys[3].rows) < c.rows/5 {
		t.Fatalf("%d bytes, and %d keys in %d rows", s.bytes, len(c.keys), c.rows)
	}
}

func TestStretches(t *testing.T) {
	groups := []plan.StoredSize{{Rows: 40}, {Rows: 0}, {Rows: 50}, {Rows: 20}, {Rows: 200}, {Rows: 10, Stored: 900}, {Rows: 10, Stored: 900}, {Rows: 9000}}
	got := stretchesOf(groups, plan.StoredSize{Rows: 100, Stored: 1000}, 1)
	want := []stretch{
		{[]int{0, 1, 2}, 0, 0, 90}, {[]int{3}, 90, 0, 20}, {[]int{4}, 110, 0, 100}, {[]int{4}, 110, 100, 200}, {[]int{5}, 310, 0, 10}, {[]int{6}, 320, 0, 10},
	}
	for part := range int64(minParts) {
		want = append(want, stretch{[]int{7}, 330, 2250 * part, 2250 * (part + 1)})
	}
	if !slices.EqualFunc(got, want, func(a, b stretch) bool { return reflect.DeepEqual(a, b) }) {
		t.Fatalf("got %v", got)
	}
}
