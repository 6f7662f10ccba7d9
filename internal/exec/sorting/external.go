package sorting

import (
	"slices"
	"sort"

	"flightd/internal/exec/pipeline"
	"flightd/internal/exec/spill"
	"flightd/internal/exec/table"
	"flightd/internal/memory"
	"flightd/internal/vector"
)

const (
	// runBlockBytes is the size of the blocks of a run. A merge holds about one
	// block of each run, so they are small.
	runBlockBytes = 128 << 10
	// roundBytes is what each lane merges at a time, if the runs are few. Rows
	// are gathered fastest from a table that stays in the caches.
	roundBytes = 6 << 20
)

// writeRun sorts a lane's rows and moves them to the file.
func (s *Sorter) writeRun(lane *pipeline.Lane, mine *share) error {
	if mine.rows.Len == 0 {
		return nil
	}
	account := s.query.Memory
	rows, err := table.Merge(lane, mine.rows)
	if err != nil {
		return err
	}
	defer rows.Close()
	defer s.held.Add(-int64(rows.Len))
	order, err := Order(lane, account, &rows.Batch, s.Order)
	if err != nil {
		return err
	}
	defer memory.Free(account, order)
	var picker pipeline.Picker
	piece := table.New(s.Types, account)
	defer piece.Close()
	blockRows := max(1, int(int64(rows.Len)*runBlockBytes/(rows.Size()+1)))
	if s.query.ForceSpill {
		blockRows = min(blockRows, 1+rows.Len/4)
	}
	return pipeline.EachRange(lane, len(order), blockRows, func(_ *pipeline.Lane, from, to int) error {
		if err := mine.firsts.Append(picker.Take(&rows.Batch, order[from:from+1])); err != nil {
			return err
		}
		if err := piece.Append(&rows.Batch, order[from:to]); err != nil {
			return err
		}
		block, err := s.file.Write(lane, piece)
		mine.blocks = append(mine.blocks, block)
		return err
	})
}

// merger reads the blocks of all runs in the order of their first rows, as
// many as fit at a time. The rows at hand that precede the next block's first
// row precede all unread ones, so they are sorted and leave; the others stay
// for the next round. That lets the parallel sort do the merging.
type merger struct {
	*Sorter
	blocks []*spill.Block
	firsts *table.Table
	unread []int32 // positions in blocks and firsts
	kept   *table.Pile
}

func (s *Sorter) mergeRuns(sink pipeline.Sink) (err error) {
	q, shares := s.query, s.lanes.All()
	if err := q.Each(len(shares), func(lane *pipeline.Lane, i int) error { return s.writeRun(lane, shares[i]) }); err != nil {
		return err
	}
	m := &merger{Sorter: s, kept: table.NewPile(s.Types, q.Memory)}
	defer m.kept.Close()
	var firsts []*table.Pile
	for _, mine := range shares {
		m.blocks, firsts = append(m.blocks, mine.blocks...), append(firsts, mine.firsts)
	}
	if m.firsts, err = table.Merge(q, firsts...); err != nil {
		return err
	}
	defer m.firsts.Close()
	if m.unread, err = Order(q, q.Memory, &m.firsts.Batch, s.Order); err != nil {
		return err
	}
	defer memory.Free(q.Memory, m.unread)
	for len(m.unread) > 0 && err == nil {
		err = m.round(sink)
	}
	return err
}

func (m *merger) round(sink pipeline.Sink) error {
	q := m.query
	rows, err := m.load(m.nextBlocks())
	if err != nil {
		return err
	}
	defer rows.Close()
	order, err := Order(q, q.Memory, &rows.Batch, m.Order)
	if err != nil {
		return err
	}
	defer memory.Free(q.Memory, order)
	final := m.countFinal(&rows.Batch, order)
	var picker pipeline.Picker
	for kept := range slices.Chunk(order[final:], vector.BatchRows) {
		if err := m.kept.Append(picker.Take(&rows.Batch, kept)); err != nil {
			return err
		}
	}
	return m.emit(&rows.Batch, order[:final], sink)
}

// nextBlocks takes more rows than were kept, so that no row is sorted often,
// even in a group that outlasts many rounds.
func (m *merger) nextBlocks() []*spill.Block {
	room := min(m.query.Budget()/3, max(roundBytes*int64(m.query.Width()), 8*m.kept.Size()))
	if m.query.ForceSpill {
		room = 0
	}
	var blocks []*spill.Block
	for rows := 0; len(m.unread) > 0 && (rows <= m.kept.Len || room > 0 && rows < table.MaxRows/2); m.unread = m.unread[1:] {
		block := m.blocks[m.unread[0]]
		blocks, rows = append(blocks, block), rows+block.Len
		room -= block.Size + m.workspace(int64(block.Len), block.Size)
	}
	return blocks
}

func (m *merger) load(blocks []*spill.Block) (*table.Table, error) {
	q := m.query
	piles := []*table.Pile{m.kept}
	for len(piles) < q.Width() {
		pile := table.NewPile(m.Types, q.Memory)
		defer pile.Close()
		piles = append(piles, pile)
	}
	err := q.Each(len(blocks), func(lane *pipeline.Lane, i int) error { return blocks[i].Read(lane, m.Types, piles[lane.Index].Append) })
	if err != nil {
		return nil, err
	}
	return table.Merge(q, piles...)
}

// countFinal returns how many of the ordered rows no unread row can precede,
// or join in a group.
func (m *merger) countFinal(rows *vector.Batch, order []int32) int {
	if len(m.unread) == 0 {
		return len(order)
	}
	return sort.Search(len(order), func(i int) bool {
		if m.Grouped {
			return Compare(m.Order[:m.GroupKeys], rows, int(order[i]), &m.firsts.Batch, int(m.unread[0])) >= 0
		}
		return Compare(m.Order, rows, int(order[i]), &m.firsts.Batch, int(m.unread[0])) > 0
	})
}
