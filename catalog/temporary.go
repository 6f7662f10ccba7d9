package catalog

import (
	"crypto/rand"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"flightd/catalog/internal/fit"
	"flightd/internal/fault"
	"flightd/internal/memory"
	"flightd/internal/scan"
	"flightd/internal/vector"
)

// TemporarySchema holds a session's temporary tables. It is for the engine alone.
const TemporarySchema = "temp"

// The limits of one session. All sessions together may take a quarter of the memory limit.
const (
	maxTemporaryBytes  = 256 << 20
	maxTemporaryTables = 1000
	// columnBytes is charged for each column of a table, so that empty ones count too.
	columnBytes = 256
)

// Temporary is the tables of one session, which live in memory until nobody has
// used them for a while. It is safe for concurrent use, and for the engine alone.
type Temporary struct {
	account *memory.Account // of all sessions
	idle    time.Duration

	mu     sync.Mutex
	tables map[string]*MemoryTable
	bytes  int64 // of the tables, and of the loads that are running
	expiry *time.Timer
}

// NewTemporary returns a session's set of no tables. It is for the engine alone.
func NewTemporary(shared *memory.Account, idle time.Duration) *Temporary {
	return &Temporary{account: shared, idle: idle, tables: map[string]*MemoryTable{}}
}

// Tables returns the tables as they are now, and puts off their expiry.
func (t *Temporary) Tables() []*MemoryTable {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.renew()
	return slices.Collect(maps.Values(t.tables))
}

func (t *Temporary) renew() {
	switch {
	case len(t.tables) == 0:
	case t.expiry == nil:
		t.expiry = time.AfterFunc(t.idle, t.Clear)
	default:
		t.expiry.Reset(t.idle)
	}
}

// Drop removes the table of an exact name, if there is one. Queries that read it go on.
func (t *Temporary) Drop(name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.drop(name)
}

func (t *Temporary) drop(name string) {
	if dropped := t.tables[name]; dropped != nil {
		t.release(dropped.bytes)
		delete(t.tables, name)
	}
}

// Clear removes every table.
func (t *Temporary) Clear() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for name := range t.tables {
		t.drop(name)
	}
	if t.expiry != nil {
		t.expiry.Stop()
	}
}

func (t *Temporary) release(bytes int64) {
	t.bytes -= bytes
	t.account.Release(bytes)
}

func (t *Temporary) reserve(bytes int64) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch shared := t.account.Pool().Limit() / 4; {
	case t.bytes+bytes > maxTemporaryBytes:
		return fault.Errorf(fault.Exhausted, "the session's temporary tables would pass their limit of %s", humanize.IBytes(maxTemporaryBytes))
	case t.account.Used()+bytes > shared:
		return fault.Errorf(fault.Exhausted, "the temporary tables of all sessions would pass their limit of %s, a quarter of --memory-limit",
			humanize.IBytes(uint64(shared)))
	}
	if err := t.account.Reserve(bytes); err != nil {
		return err
	}
	t.bytes += bytes
	return nil
}

// TemporaryWrite is a Transaction on a temporary table, for one goroutine at a
// time. It is for the engine alone.
type TemporaryWrite struct {
	session *Temporary
	rules   fit.Rules
	added   MemoryTable
	caster  *fit.Caster
}

// Begin starts a write. The caller defers Abort.
func (t *Temporary) Begin(name string, options WriteOptions) (*TemporaryWrite, error) {
	t.mu.Lock()
	before := t.tables[name]
	t.mu.Unlock()
	w := &TemporaryWrite{session: t, rules: options.rules(), added: MemoryTable{name: name}}
	err := w.rules.CheckPresence(before != nil)
	switch {
	case err != nil:
	case len(options.PartitionBy) > 0 || options.AddColumns:
		err = fault.Unsupportedf("partitions and added columns in a temporary table")
	case before != nil && options.IfExists == Append:
		w.added.fields, err = fit.Widen(before.fields, options.Fields, fit.NoAddition)
	default:
		w.added.fields, err = fit.Widen(nil, options.Fields, temporaryType)
	}
	if err == nil {
		w.caster, err = fit.NewCaster(w.added.fields, options.Fields)
	}
	return w, w.blame(err)
}

func temporaryType(t *vector.Type) (*vector.Type, error) {
	if t.Kind == vector.KindNull {
		return vector.Text, nil
	}
	return t, nil
}

func (w *TemporaryWrite) blame(err error) error {
	return inTable(Name{TemporarySchema, w.added.name}, err)
}

// Write copies rows.
func (w *TemporaryWrite) Write(batch *vector.Batch, _ scan.Waiter) error {
	return w.caster.Apply(batch, func(rows *vector.Batch) error { return w.charge(w.added.append(rows)) })
}

func (w *TemporaryWrite) charge(bytes int64) error {
	if err := w.session.reserve(bytes); err != nil {
		return err
	}
	w.added.bytes += bytes
	return nil
}

// Commit shows the rows to the session's next query.
func (w *TemporaryWrite) Commit(...Progress) (Committed, error) {
	defer w.Abort()
	if err := w.charge(int64(len(w.added.name) + columnBytes*len(w.added.fields))); err != nil {
		return Committed{}, err
	}
	t, after := w.session, w.added
	t.mu.Lock()
	defer t.mu.Unlock()
	before := t.tables[after.name]
	switch err := w.rules.CheckPresence(before != nil); {
	case err != nil:
		return Committed{}, w.blame(err)
	case before == nil && len(t.tables) == maxTemporaryTables:
		return Committed{}, fault.Errorf(fault.Exhausted, "the session has %d temporary tables, which is the limit", maxTemporaryTables)
	case before == nil || w.rules.IfExists == Replace:
		t.drop(after.name)
	case !fit.Same(before.fields, after.fields):
		return Committed{}, w.blame(fault.Errorf(fault.Stale, "it was replaced during the write"))
	default:
		after.batches, after.rows, after.bytes = slices.Concat(before.batches, after.batches), before.rows+after.rows, before.bytes+after.bytes
	}
	after.version, t.tables[after.name], w.added.bytes = rand.Text(), &after, 0
	t.renew()
	return Committed{Rows: w.added.rows}, nil
}

// Abort frees the rows, unless they were committed.
func (w *TemporaryWrite) Abort() {
	w.session.mu.Lock()
	defer w.session.mu.Unlock()
	w.session.release(w.added.bytes)
	w.added.bytes = 0
}
