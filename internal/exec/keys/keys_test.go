package keys_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"flightd/internal/exec/keys"
	"flightd/internal/memory"
	"flightd/internal/vector"
)

func integers(values ...int64) *vector.Vector {
	v := vector.New(vector.Int64, len(values))
	copy(vector.Values[int64](v), values)
	return v
}

func TestGroupsTellApartKeysWithOneHash(t *testing.T) {
	groups := keys.NewGroups([]*vector.Type{vector.Int64}, memory.NewPool(1<<20).NewAccount())
	defer groups.Close()
	for _, values := range [][]int64{{5, 6, 5, 7, 6}, {7, 8, 5, 8}} {
		batch, numbers := &vector.Batch{Columns: []*vector.Vector{integers(values...)}, Len: len(values)}, make([]int32, len(values))
		if err := groups.Assign(&keys.Prober{}, batch, vector.Rows(batch.Len), make([]uint64, batch.Len), numbers); err != nil {
			t.Fatal(err)
		}
		for i, number := range numbers {
			if got := groups.Keys.Columns[0].Value(int(number)).Int; got != values[i] {
				t.Errorf("key %d went to the group of %d", values[i], got)
			}
		}
	}
	if groups.Keys.Len != 4 {
		t.Errorf("%d groups, want 4", groups.Keys.Len)
	}
}

// resolve checks a memo's answers against a lookup, and counts the keys that reach it.
func resolve(t *testing.T, memo *keys.Memo, column *vector.Vector, lookup func(vector.Value) int32) (asked int) {
	t.Helper()
	numbers := make([]int32, column.Len)
	err := memo.Resolve([]*vector.Vector{column}, vector.Rows(column.Len), numbers, func(rows, numbers []int32) error {
		for i, row := range rows {
			numbers[i] = lookup(column.Value(int(row)))
		}
		asked += len(rows)
		return nil
	})
	for row, number := range numbers {
		if want := lookup(column.Value(row)); err != nil || number != want {
			t.Fatalf("row %d: %d, want %d; error %v", row, number, want, err)
		}
	}
	return asked
}

func TestMemoAsksOnceForEachUsedEntryOfADictionary(t *testing.T) {
	memo := keys.NewMemo(memory.NewPool(1<<20).NewAccount(), 1<<16)
	length := func(v vector.Value) int32 { return int32(len(v.Bytes)) + keys.None }
	var asked []int
	for _, entries := range [][]string{{"", "a", "bb", "unused"}, {"ccc", "", "a", "unused"}} {
		dict := vector.New(vector.Text, 0)
		for _, entry := range entries {
			dict.AppendBytes([]byte(entry))
		}
		dict.ID = vector.NewID()
		for _, codes := range [][]uint32{{0, 1, 0, 1}, {1, 2, 2, 0}, {2, 1, 0}} {
			var column vector.Vector
			copy(column.ResetDictionary(dict, len(codes)), codes)
			asked = append(asked, resolve(t, memo, &column, length))
		}
	}
	if want := []int{2, 1, 0, 2, 1, 0}; !slices.Equal(asked, want) {
		t.Errorf("lookups %v, want %v", asked, want)
	}
}

func TestMemoFollowsADriftingRange(t *testing.T) {
	r, memo := rand.New(rand.NewPCG(1, 1)), keys.NewMemo(memory.NewPool(1<<20).NewAccount(), 1<<14)
	asked, center := 0, int64(0)
	const batches, rows = 200, 500
	for range batches {
		center += r.Int64N(121) - 40
		values := make([]int64, rows)
		for i := range values {
			values[i] = center + r.Int64N(100)
		}
		asked += resolve(t, memo, integers(values...), func(v vector.Value) int32 { return int32(v.Int & 0xffffff) })
	}
	if asked > batches*rows/10 {
		t.Errorf("%d of %d rows were looked up", asked, batches*rows)
	}
}

func TestMemoTreatsEqualCodesAsOneKeyOnlyWhileTheyAreEqual(t *testing.T) {
	const entries = 900 // the square would not fit
	memo := keys.NewMemo(memory.NewPool(1<<20).NewAccount(), 1<<14)
	dicts := []*vector.Vector{vector.New(vector.Float64, entries), vector.New(vector.Float64, entries)}
	dicts[0].ID, dicts[1].ID = vector.NewID(), vector.NewID()
	for _, batch := range []struct {
		codes [2][]uint32
		asked int
	}{
		{[2][]uint32{{1, 2, 1}, {1, 2, 1}}, 2},
		{[2][]uint32{{1, 2, 1}, {1, 2, 3}}, 3},
		{[2][]uint32{{2, 1, 5}, {2, 1, 5}}, 1},
	} {
		columns, numbers, asked := []*vector.Vector{{}, {}}, make([]int32, 3), 0
		for i, column := range columns {
			copy(column.ResetDictionary(dicts[i], 3), batch.codes[i])
		}
		number := func(row int32) int32 { return int32(batch.codes[0][row]*entries + batch.codes[1][row]) }
		err := memo.Resolve(columns, vector.Rows(3), numbers, func(rows, numbers []int32) error {
			for i, row := range rows {
				numbers[i], asked = number(row), asked+1
			}
			return nil
		})
		if want := []int32{number(0), number(1), number(2)}; err != nil || !slices.Equal(numbers, want) || asked != batch.asked {
			t.Errorf("%v: %v after %d lookups, want %v after %d; error %v", batch.codes, numbers, asked, want, batch.asked, err)
		}
	}
}
