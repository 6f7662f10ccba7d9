package group

import (
	"flightd/internal/exec/pipeline"
	"flightd/internal/vector"
)

const (
	// firstCapacity is how many groups a lane's table takes before it is emptied.
	// With one more batch, its slots still number a power of two.
	firstCapacity = 32<<10 - vector.BatchRows
	// passingRows is how many rows skip a table that found few repetitions,
	// before it is tried again.
	passingRows = 16 * firstCapacity
	// One in so many keys is watched, up to mostWatched of them.
	watchedOneIn = 256
	mostWatched  = 64 << 10
)

// partial is one lane's first pass over the input. It adapts to the number of
// groups: while keys repeat closely, a small table merges them; if they repeat
// far apart, the table grows; and if they hardly repeat, rows skip it.
type partial struct {
	*groupTable
	capacity int
	passing  int // rows that are still to skip the table

	watched           map[uint64]struct{} // hashes that have left the table
	emitted, returned int                 // watched keys since the last decision
}

func (p *partial) add(lane *pipeline.Lane, keys *vector.Batch, hashes []uint64, update updater) error {
	if p.passing > 0 {
		p.passing -= keys.Len
		return p.pass(lane, keys, hashes, update)
	}
	groups, err := p.assign(keys, hashes)
	if err != nil {
		return err
	}
	if err := update(p.groupTable, groups); err != nil || len(p.keyTypes) == 0 {
		return err
	}
	if size := p.size(); p.len() < p.capacity && !p.query.ShouldSpill(size, size) {
		return nil
	}
	full := p.len() >= p.capacity
	if full && 4*p.rows < 5*p.len() {
		p.passing = passingRows
	}
	if err := p.empty(lane); err != nil || !full || p.passing > 0 {
		return err
	}
	return p.groups.Reserve(firstCapacity)
}

// pass makes each row a group of its own.
func (p *partial) pass(lane *pipeline.Lane, keys *vector.Batch, hashes []uint64, update updater) error {
	all := vector.Rows(keys.Len)
	if hashes == nil {
		hashes = p.prober.Hash(keys.Columns, all)
	}
	if err := p.grow(keys.Len); err != nil {
		return err
	}
	if err := update(p.groupTable, vector.Reinterpret[uint32](all)); err != nil {
		return err
	}
	rows, err := p.partialRows(keys, hashes, 0)
	if err != nil {
		return err
	}
	if err := p.partition(lane, rows); err != nil {
		return err
	}
	return p.reset()
}

// empty moves the table's groups to the partitions.
func (p *partial) empty(lane *pipeline.Lane) error {
	if err := p.export(lane, p.partition); err != nil {
		return err
	}
	return p.reset()
}

func (p *partial) partition(lane *pipeline.Lane, rows *vector.Batch) error {
	p.once.Do(func() { p.partitions = p.file.NewPartitions(p.query, p.partialTypes(), p.depth) })
	_, hashes, _ := p.split(rows)
	p.watch(hashes)
	return p.partitions.Add(lane, rows, hashes)
}

// watch grows the table once the keys that leave it keep coming back.
func (p *partial) watch(hashes []uint64) {
	if p.watched == nil {
		p.watched = map[uint64]struct{}{}
	}
	for _, hash := range hashes {
		if hash>>32%watchedOneIn != 0 {
			continue
		}
		p.emitted++
		if _, again := p.watched[hash]; again {
			p.returned++
		} else if len(p.watched) < mostWatched {
			p.watched[hash] = struct{}{}
		}
	}
	if p.emitted < firstCapacity/watchedOneIn/2 {
		return
	}
	if 3*p.returned > p.emitted {
		// The share that returns tells what part of all keys has been seen.
		p.capacity, p.passing = max(p.capacity, 2*len(p.watched)*watchedOneIn*p.emitted/p.returned), 0
	}
	p.emitted, p.returned = 0, 0
}
