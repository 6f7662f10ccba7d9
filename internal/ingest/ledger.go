package ingest

import (
	"maps"
	"slices"
	"sync"

	"flightd/internal/ingest/record"
)

// Counts say what a load has done.
type Counts struct {
	Records int64
	Rows    int64
	// Barren counts the records that gave no row, unless Across is set: then
	// the transform looks across records, and rows belong to none.
	Barren   int64
	Across   bool
	Rejected int64
}

func (c *Counts) add(more Counts) {
	c.Records, c.Rows, c.Barren, c.Rejected = c.Records+more.Records, c.Rows+more.Rows, c.Barren+more.Barren, c.Rejected+more.Rejected
	c.Across = c.Across || more.Across
}

// note counts a batch's records, and keeps its bad ones in order.
func (t *task) note(batch *record.Batch, good int, bad []*record.Bad) {
	slices.SortFunc(bad, func(a, b *record.Bad) int { return int(a.Index - b.Index) })
	t.bad = append(t.bad, bad...)
	t.counts.add(Counts{Records: int64(good + len(bad) + batch.Void), Barren: int64(batch.Void), Rejected: int64(len(bad))})
}

// ledger takes in finished tasks in the order of the source, each once.
type ledger struct {
	rejects *rejects // nil drops bad records

	mu                 sync.Mutex
	committed, pending Counts
	next               int
	early              map[int]*task
}

func newLedger() *ledger { return &ledger{early: map[int]*task{}} }

func (l *ledger) settle(t *task) error {
	t.chunk.Release()
	l.mu.Lock()
	defer l.mu.Unlock()
	if t.number >= l.next {
		l.early[t.number] = t
	}
	for l.early[l.next] != nil {
		if err := l.enter(l.next); err != nil {
			return err
		}
	}
	return nil
}

func (l *ledger) enter(number int) error {
	t := l.early[number]
	delete(l.early, number)
	l.pending.add(t.counts)
	l.next = number + 1
	return l.rejects.add(t.bad)
}

func (l *ledger) add(counts Counts) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pending.add(counts)
}

// publish makes the bad records durable. It comes before the commit, so a crash
// between the two repeats them and loses none.
func (l *ledger) publish() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, number := range slices.Sorted(maps.Keys(l.early)) { // a LIMIT leaves gaps
		if err := l.enter(number); err != nil {
			return err
		}
	}
	return l.rejects.publish()
}

func (l *ledger) commit() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.committed.add(l.pending)
	l.pending = Counts{}
}

// forget goes back to the last commit, for a feed that has restarted.
func (l *ledger) forget() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pending, l.next = Counts{}, 0
	clear(l.early)
	l.rejects.forget()
}

func (l *ledger) total() Counts {
	l.mu.Lock()
	defer l.mu.Unlock()
	total := l.committed
	total.add(l.pending)
	return total
}
