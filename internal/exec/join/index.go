package join

import (
	"slices"
	"sync/atomic"

	"flightd/internal/exec/keys"
	"flightd/internal/exec/pipeline"
	"flightd/internal/memory"
	"flightd/internal/vector"
)

const (
	// rowsPerTask is how many build rows a lane indexes at a time.
	rowsPerTask = 16 * vector.BatchRows
	// indexBytesPerRow is about the most that an index needs while it is built.
	indexBytesPerRow = 40
)

// index groups build rows by key. Each different key has a number, and its
// rows are order[starts[number]:starts[number+1]].
type index struct {
	account *memory.Account
	// One of these finds a key's number.
	dense  *dense
	hashed *keys.Index

	numbers int     // all are below this
	unique  bool    // no key has two rows
	starts  []int32 // nil if unique
	order   []int32 // nil if a number is its row
}

// indexRequest says what to index.
type indexRequest struct {
	keys []*vector.Vector
	rows []int32
	// matchesNull is set if a NULL is a key like any other.
	matchesNull bool
	// listsRows is set unless it only matters whether a key occurs.
	listsRows bool
}

func (x *index) build(workers pipeline.Workers, request indexRequest) error {
	numbers, err := memory.Make[int32](x.account, len(request.rows))
	if err != nil {
		return err
	}
	defer memory.Free(x.account, numbers)
	if !request.matchesNull {
		x.dense = newDense(request.keys, len(request.rows))
	}
	if x.dense != nil {
		err = x.numberDensely(workers, request, vector.Reinterpret[uint32](numbers))
	} else {
		err = x.numberByHash(workers, request, numbers)
	}
	if err != nil || !request.listsRows {
		return err
	}
	return x.listRows(request.rows, numbers)
}

// inBatches runs a task's work on each batch of a range of rows.
func inBatches(workers pipeline.Workers, n int, work func(lane *pipeline.Lane, from, to int) error) error {
	return pipeline.EachRange(workers, n, rowsPerTask, func(lane *pipeline.Lane, first, end int) error {
		return pipeline.EachRange(lane, end-first, vector.BatchRows, func(_ *pipeline.Lane, from, to int) error {
			return work(lane, first+from, first+to)
		})
	})
}

func (x *index) numberDensely(workers pipeline.Workers, request indexRequest, codes []uint32) error {
	d, coders := x.dense, make([]coder, workers.Width())
	err := inBatches(workers, len(codes), func(lane *pipeline.Lane, from, to int) error {
		d.encode(&coders[lane.Index%len(coders)], request.keys, request.rows[from:to], codes[from:to])
		return nil
	})
	if err != nil {
		return err
	}
	if err := d.fill(x.account, codes); err != nil {
		return err
	}
	x.numbers, x.unique = d.distinct, d.distinct == len(codes)
	return inBatches(workers, len(codes), func(_ *pipeline.Lane, from, to int) error {
		d.number(codes[from:to])
		return nil
	})
}

func (x *index) numberByHash(workers pipeline.Workers, request indexRequest, numbers []int32) (err error) {
	if x.hashed, err = keys.NewIndex(request.keys, len(numbers), x.account); err != nil {
		return err
	}
	var repeats atomic.Bool
	probers := make([]keys.Prober, workers.Width())
	err = inBatches(workers, len(numbers), func(lane *pipeline.Lane, from, to int) error {
		rows := request.rows[from:to]
		err := x.hashed.Insert(&probers[lane.Index%len(probers)], rows, numbers[from:to])
		if !slices.Equal(rows, numbers[from:to]) {
			repeats.Store(true)
		}
		return err
	})
	x.numbers, x.unique = request.keys[0].Len, !repeats.Load()
	return err
}

// listRows is a counting sort, so the rows of a key keep their order.
func (x *index) listRows(rows, numbers []int32) (err error) {
	if x.unique && (x.hashed != nil || slices.Equal(rows, numbers)) {
		return nil
	}
	if x.order, err = memory.Make[int32](x.account, len(rows)); err != nil {
		return err
	}
	order := x.order
	if x.unique {
		for i, number := range numbers {
			order[number] = rows[i]
		}
		return nil
	}
	if x.starts, err = memory.Make[int32](x.account, x.numbers+1); err != nil {
		return err
	}
	clear(x.starts)
	next := x.starts[1:]
	for _, number := range numbers {
		next[number]++
	}
	var start int32
	for number, count := range next {
		next[number], start = start, start+count
	}
	for i, number := range numbers {
		order[next[number]] = rows[i]
		next[number]++
	}
	return nil
}

func (x *index) close() {
	if x.dense != nil {
		memory.Free(x.account, x.dense.blocks)
	}
	if x.hashed != nil {
		x.hashed.Close()
	}
	memory.Free(x.account, x.starts)
	memory.Free(x.account, x.order)
	*x = index{account: x.account}
}

// finder looks up keys for one lane.
type finder struct {
	coder
	prober        keys.Prober
	memo          *keys.Memo
	hits, numbers []int32
}

// find returns those of the rows whose keys occur, and the number of each key.
func (f *finder) find(x *index, columns []*vector.Vector, rows []int32) (hits, numbers []int32, err error) {
	f.hits, f.numbers = vector.Resized(f.hits, len(rows)), vector.Resized(f.numbers, len(rows))
	hits, numbers = f.hits, f.numbers
	if x.dense != nil {
		n := x.dense.find(&f.coder, columns, rows, hits, numbers)
		return hits[:n], numbers[:n], nil
	}
	lookup := func(rows, numbers []int32) error { return x.hashed.Find(&f.prober, columns, rows, numbers) }
	if slices.ContainsFunc(columns, func(column *vector.Vector) bool { return column.Form == vector.Dictionary }) {
		err = f.memo.Resolve(columns, rows, numbers, lookup)
	} else {
		err = lookup(rows, numbers)
	}
	n := 0
	for i, number := range numbers {
		hits[n], numbers[n] = rows[i], number
		n += int(uint32(^number) >> 31)
	}
	return hits[:n], numbers[:n], err
}
