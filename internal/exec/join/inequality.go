package join

import (
	"math"
	"math/bits"
	"slices"
	"sort"

	"flightd/internal/exec/keys"
	"flightd/internal/exec/pipeline"
	"flightd/internal/exec/sorting"
	"flightd/internal/memory"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// inequality measures values so that a pair satisfies it exactly if the build
// row's height is at least the probe row's need.
type inequality struct {
	column     *vector.Vector // of the build side
	probe      int
	descending bool
	strict     bool
	// ascending lists the build rows by value, if values are too wide to be
	// heights themselves. A place in it then stands for them.
	ascending []int32
	// heights has one for each place in the index's order.
	heights []int64
}

// newInequality takes the operator of "build operator probe".
func newInequality(operator string, column *vector.Vector, probe int) *inequality {
	return &inequality{
		column: column, probe: probe,
		descending: operator == plan.FuncLess || operator == plan.FuncLessEqual,
		strict:     operator == plan.FuncLess || operator == plan.FuncGreater,
	}
}

func (e *inequality) sorted(workers pipeline.Workers, account *memory.Account, descending bool) ([]int32, error) {
	batch := &vector.Batch{Columns: []*vector.Vector{e.column}, Len: e.column.Len}
	return sorting.Order(workers, account, batch, []sorting.Key{{Direction: vector.Direction{Descending: descending}}})
}

// measure sets the height of each of the rows, none of which is NULL.
func (e *inequality) measure(integers *keys.Integers, column *vector.Vector, rows []int32, heights []int64) {
	switch {
	case keys.IsWord(column.Type):
		copy(heights, integers.Of(column, rows))
	case e.ascending == nil:
		for i, row := range rows {
			values, position := column.Locate(int(row))
			heights[i] = clamp(vector.Values[vector.Int128](values)[position])
		}
	default:
		for i, row := range rows {
			place, found := slices.BinarySearchFunc(e.ascending, row, func(built, row int32) int {
				return vector.Compare(e.column, int(built), column, int(row))
			})
			if heights[i] = 2 * int64(place); found {
				heights[i]++
			}
		}
	}
	if e.descending {
		for i := range rows {
			heights[i] = ^heights[i]
		}
	}
}

func clamp(n vector.Int128) int64 {
	if short, fits := n.Int64(); fits {
		return short
	}
	return math.MaxInt64 ^ n.Hi>>63
}

// survivesClamp reports whether a column is of wide decimals that hold small values.
func survivesClamp(column *vector.Vector) bool {
	return column.Type.Layout() == vector.LayoutInt128 && !slices.ContainsFunc(vector.Values[vector.Int128](column), func(n vector.Int128) bool {
		return clamp(n) == math.MinInt64 || clamp(n) == math.MaxInt64
	})
}

// need turns a probe row's height into the least that satisfies it, if any does.
func (e *inequality) need(height int64) (int64, bool) {
	if e.strict {
		return height + 1, height < math.MaxInt64
	}
	return height, true
}

// survey measures the build rows in the given order. Heights are the leaves of
// a tree if one is asked for.
func (e *inequality) survey(workers pipeline.Workers, account *memory.Account, order []int32, asTree bool) (err error) {
	if !keys.IsWord(e.column.Type) && !survivesClamp(e.column) {
		if e.ascending, err = e.sorted(workers, account, false); err != nil {
			return err
		}
	}
	inner := 0
	if asTree {
		inner = 1 << bits.Len(uint(len(order)))
	}
	if e.heights, err = memory.Make[int64](account, max(2*inner, len(order))); err != nil {
		return err
	}
	leaves := e.heights[inner:]
	err = inBatches(workers, len(order), func(_ *pipeline.Lane, from, to int) error {
		e.measure(&keys.Integers{}, e.column, order[from:to], leaves[from:to])
		return nil
	})
	for i := len(order); i < len(leaves); i++ {
		leaves[i] = math.MaxInt64 // ends every search
	}
	for node := inner - 1; node > 0; node-- {
		e.heights[node] = max(e.heights[2*node], e.heights[2*node+1])
	}
	return err
}

// firstSorted returns the first place in [from, to) that meets a need, or to.
// The heights there must ascend.
func (e *inequality) firstSorted(from, to int32, need int64) int32 {
	heights := e.heights[from:to]
	return from + int32(sort.Search(len(heights), func(i int) bool { return heights[i] >= need }))
}

// nextInTree returns the first place from the given one on that meets a need.
// Each node holds the greatest height below it, so a search skips in logarithmic
// time, and a join on two inequalities costs about as much as its result.
func (e *inequality) nextInTree(from int32, need int64) int32 {
	tree := e.heights
	inner := len(tree) / 2
	node := inner + int(from)
	for tree[node] < need {
		node++
		node >>= bits.TrailingZeros(uint(node))
	}
	for node < inner {
		if node *= 2; tree[node] < need {
			node++
		}
	}
	return int32(node - inner)
}

func (e *inequality) close(account *memory.Account) {
	if e != nil {
		memory.Free(account, e.ascending)
		memory.Free(account, e.heights)
	}
}
