package datafile

import (
	"bytes"

	"flightd/internal/vector"
)

// splitter is the scratch space in which one goroutine groups a batch's rows by partition.
type splitter struct {
	key, last []byte
	numbers   map[string]int // of each key in the batch
	keys      []string
	rows      [][]int32

	stored, taken vector.Batch
}

// split passes visit each partition's key, its first row, and the stored columns of its rows.
func (s *Set) split(batch *vector.Batch, visit func(key []byte, first int, rows *vector.Batch) error) error {
	if batch.Len == 0 {
		return nil
	} else if len(s.keys) == 0 {
		return visit(nil, 0, batch)
	}
	sp, ok := s.splitters.Get().(*splitter)
	if !ok {
		sp = &splitter{numbers: map[string]int{}}
	}
	defer s.splitters.Put(sp)
	sp.group(batch, s.keys)
	sp.narrow(batch, s.rest)
	for i, key := range sp.keys {
		rows := &sp.stored
		if len(sp.keys) > 1 {
			sp.taken.Take(&sp.stored, sp.rows[i])
			rows = &sp.taken
		}
		sp.key = append(sp.key[:0], key...)
		if err := visit(sp.key, int(sp.rows[i][0]), rows); err != nil {
			return err
		}
	}
	return nil
}

func (sp *splitter) group(batch *vector.Batch, columns []int) {
	clear(sp.numbers)
	sp.keys, sp.last = sp.keys[:0], sp.last[:0]
	number := 0
	for row := range batch.Len {
		sp.key = sp.key[:0]
		for _, column := range columns {
			sp.key = vector.AppendKey(sp.key, batch.Columns[column], row)
		}
		if !bytes.Equal(sp.key, sp.last) {
			number = sp.numberOfKey()
			sp.key, sp.last = sp.last, sp.key
		}
		sp.rows[number] = append(sp.rows[number], int32(row))
	}
}

func (sp *splitter) numberOfKey() int {
	number, ok := sp.numbers[string(sp.key)]
	if !ok {
		number = len(sp.keys)
		sp.keys = append(sp.keys, string(sp.key))
		if sp.numbers[sp.keys[number]] = number; number == len(sp.rows) {
			sp.rows = append(sp.rows, nil)
		}
		sp.rows[number] = sp.rows[number][:0]
	}
	return number
}

// narrow makes stored the given columns of a batch.
func (sp *splitter) narrow(batch *vector.Batch, columns []int) {
	sp.stored.Columns, sp.stored.Len = sp.stored.Columns[:0], batch.Len
	for _, column := range columns {
		sp.stored.Columns = append(sp.stored.Columns, batch.Columns[column])
	}
	for len(sp.taken.Columns) < len(columns) { // columns are only ever added
		sp.taken.Columns = append(sp.taken.Columns, &vector.Vector{})
	}
}
