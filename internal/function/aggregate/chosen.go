package aggregate

import (
	"flightd/internal/memory"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// choice says which row of a group wins.
type choice struct {
	// direction, unless zero, prefers the least or greatest last argument, and
	// skips rows in which that is NULL. Of equals the first wins.
	direction int
	latest    bool // without a direction: the last row wins, not the first
	skipNull  bool // a row whose first argument is NULL never wins
}

func init() {
	defineChoice("first arbitrary", anyOne(sameType), choice{})
	defineChoice("last", anyOne(sameType), choice{latest: true})
	defineChoice("any_value", anyOne(sameType), choice{skipNull: true})
	defineChoice("arg_min argmin min_by", withCount(2), choice{direction: least, skipNull: true})
	defineChoice("arg_max argmax max_by", withCount(2), choice{direction: greatest, skipNull: true})
	defineChoice("arg_min_null", withCount(2), choice{direction: least})
	defineChoice("arg_max_null", withCount(2), choice{direction: greatest})
}

func defineChoice(names string, bind binder, c choice) {
	define(names, definition{bind: bind, ordered: true, states: func(m plan.Measure, account *memory.Account) States {
		if len(m.Args) > 2 {
			return newBest(m, account, c.direction)
		}
		return newChosen(m, account, c)
	}})
}

// chosen keeps the arguments of one row for each group, in any type. Winners
// are appended to rows, and the beaten ones are dropped now and then.
type chosen struct {
	choice
	types  []*vector.Type
	rows   *vector.Batch // row 0 is all NULL
	winner []int32       // by group: a row of rows, or -1-r for row r of the batch at hand
	charge charge

	compactAt int // the size of rows
	touched   []uint32
	picked    []int32
	zeros     []uint32
}

const smallestCompaction = 1 << 20

func newChosen(m plan.Measure, account *memory.Account, c choice) States {
	s := &chosen{choice: c, types: plan.Types(m.Args), charge: charge{account: account}, compactAt: smallestCompaction}
	s.rows = s.newRows()
	return s
}

func (s *chosen) newRows() *vector.Batch {
	rows := vector.NewBatch(s.types)
	for _, column := range rows.Columns {
		column.AppendNulls(1)
	}
	rows.Len = 1
	return rows
}

func (s *chosen) Grow(groups int) error { return growZeroed(s.charge.account, &s.winner, groups) }

func (s *chosen) Update(groups []uint32, args []*vector.Vector) error {
	return s.offer(groups, args[:len(s.types)], vector.Rows(len(groups)))
}

func (s *chosen) UpdateOne(rows int, args []*vector.Vector) error {
	return s.Update(groupZero(&s.zeros, rows), args)
}

func (s *chosen) offer(groups []uint32, args []*vector.Vector, rows []int32) error {
	key, keptKey := args[len(args)-1], s.rows.Columns[len(args)-1]
	s.touched = s.touched[:0]
	for _, r := range rows {
		row, group := int(r), groups[r]
		if s.skipNull && args[0].IsNull(row) || s.direction != 0 && key.IsNull(row) {
			continue
		}
		winner, wins := int(s.winner[group]), s.latest
		switch {
		case winner == 0:
			wins = true
		case s.direction == 0:
		case winner > 0:
			wins = vector.Compare(key, row, keptKey, winner) == s.direction
		default:
			wins = vector.Compare(key, row, key, -1-winner) == s.direction
		}
		if wins {
			if s.winner[group] = -1 - r; winner >= 0 {
				s.touched = append(s.touched, group)
			}
		}
	}
	return s.keepWinners(args)
}

func (s *chosen) keepWinners(args []*vector.Vector) error {
	picked := vector.Resized(s.picked, len(s.touched))
	for i, group := range s.touched {
		picked[i], s.winner[group] = -1-s.winner[group], int32(s.rows.Len+i)
	}
	s.picked = picked
	if err := s.charge.ahead(args, picked); err != nil {
		return err
	}
	s.rows.Append(&vector.Batch{Columns: args}, picked)
	if s.rows.Size() > s.compactAt {
		s.compact()
	}
	return s.charge.set(s.rows.Size())
}

func (s *chosen) compact() {
	var live []int32
	for group, winner := range s.winner {
		if winner > 0 {
			live = append(live, winner)
			s.winner[group] = int32(len(live))
		}
	}
	rows := s.newRows()
	rows.Append(s.rows, live)
	s.rows, s.compactAt = rows, 3*rows.Size()+4*len(s.winner)+smallestCompaction
}

// PartialTypes are the arguments' types, then whether the group has a winner.
func (s *chosen) PartialTypes() []*vector.Type {
	return append(s.types[:len(s.types):len(s.types)], vector.Bool)
}

func (s *chosen) Export(groups []int32, into []*vector.Vector) error {
	s.picked = vector.Resized(s.picked, len(groups))
	vector.Gather(s.picked, s.winner, groups)
	for i, column := range s.rows.Columns {
		into[i].Reset(column.Type, 0)
		into[i].Append(column, s.picked)
	}
	hasWinner := into[len(s.types)]
	hasWinner.Reset(vector.Bool, len(groups))
	for i, winner := range s.picked {
		vector.Values[bool](hasWinner)[i] = winner > 0
	}
	return nil
}

func (s *chosen) Import(groups []uint32, from []*vector.Vector) error {
	s.picked = s.picked[:0]
	for row := range groups {
		if hasWinner, at := from[len(s.types)].Locate(row); hasWinner.Data[at] != 0 {
			s.picked = append(s.picked, int32(row))
		}
	}
	return s.offer(groups, from[:len(s.types)], s.picked)
}

func (s *chosen) Finish(first, n int, into *vector.Vector) error {
	into.Reset(s.types[0], 0)
	into.Append(s.rows.Columns[0], s.winner[first:first+n])
	return nil
}

func (s *chosen) Close() {
	memory.Free(s.charge.account, s.winner)
	s.winner = nil
	s.charge.release()
}
