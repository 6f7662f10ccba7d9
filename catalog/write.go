package catalog

import (
	"cmp"
	"context"
	"time"

	"flightd/catalog/internal/datafile"
	"flightd/catalog/internal/delta"
	"flightd/catalog/internal/fit"
	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/memory"
	"flightd/internal/vector"
	"flightd/internal/writer"
)

// DefaultFileBytes is the size of the files that a write makes. It is for the engine alone.
const DefaultFileBytes = datafile.DefaultFileBytes

// rememberedWriters is how many tables' logs stay in memory from one write to the next.
const rememberedWriters = 32

// These describe writes, and are for the engine alone.
type (
	// IfExists says what a write does to a table that is there.
	IfExists = fit.IfExists
	// Description is a table as a writer sees it.
	Description = delta.Description
	// Progress moves an application's version, in the same commit as its rows.
	Progress = delta.Progress
	// Committed describes a commit.
	Committed = delta.Committed
	// ColumnCaster casts as a write does: it refuses a value that it would round.
	ColumnCaster = fit.ColumnCaster
)

// NewColumnCaster returns the conversion between two types. It is for the engine alone.
func NewColumnCaster(from, to *vector.Type, env *function.Env) (*ColumnCaster, error) {
	return fit.NewColumnCaster(from, to, env)
}

// The values of IfExists, and the version of an application that has committed
// none. They are for the engine alone.
const (
	Append     = fit.Append
	Replace    = fit.Replace
	Refuse     = fit.Refuse
	NoProgress = delta.NoProgress
)

// The causes that a writer may want to tell from others. They are for the engine alone.
var (
	// ErrMoved is in the error of a commit whose Progress another writer has made first.
	ErrMoved = delta.ErrMoved
	// ErrNewColumn is in the error for a column or a struct's field that needs AddColumns.
	ErrNewColumn = fit.ErrNewColumn
)

// WriteOptions describe a write. They are for the engine alone.
type WriteOptions struct {
	// Fields are those of the batches. They match the table's by name.
	Fields    []vector.Field
	IfExists  IfExists
	MustExist bool
	// AddColumns lets a table gain the columns and struct fields that it lacks.
	AddColumns bool
	// PartitionBy is for a new table. If it is given for another, it must match.
	PartitionBy []string
	// Properties join the table's own at the commit.
	Properties map[string]string
	Codec      string // empty for the default
	FileBytes  int64  // zero for the default
	Memory     *memory.Account
}

func (o WriteOptions) rules() fit.Rules {
	return fit.Rules{IfExists: o.IfExists, MustExist: o.MustExist, AddColumns: o.AddColumns, PartitionBy: o.PartitionBy}
}

// Transaction changes one Delta table, all at once or not at all. Write, Check
// and Bytes are safe for concurrent use. It is for the engine alone.
type Transaction struct {
	*delta.Transaction
	lake *Lake
	name Name
}

// Begin starts a write, which creates the table if need be. The caller defers
// Abort. It is for the engine alone.
func (l *Lake) Begin(ctx context.Context, name Name, options WriteOptions) (*Transaction, error) {
	settings := delta.Options{Rules: options.rules(), Properties: options.Properties, FileBytes: options.FileBytes, Memory: options.Memory}
	if err := settings.Codec.Set(cmp.Or(options.Codec, settings.Codec.String())); err != nil {
		return nil, err
	}
	t, err := l.writerOf(ctx, name)
	if err != nil {
		return nil, err
	}
	inner, err := t.Begin(ctx, options.Fields, settings)
	if err != nil {
		return nil, inTable(name, err)
	}
	return &Transaction{inner, l, name}, nil
}

// Expect sets the fields of the batches to come.
func (x *Transaction) Expect(fields []vector.Field) error {
	return inTable(x.name, x.Transaction.Expect(fields))
}

// Commit makes the rows durable, and visible to this lake's next query.
func (x *Transaction) Commit(progress ...Progress) (Committed, error) {
	done, err := x.Transaction.Commit(progress...)
	x.lake.noteChange(x.name)
	return done, inTable(x.name, err)
}

// Describe returns a table as it is now, nil if there is none, and an error if
// flightd cannot write to it. It is for the engine alone.
func (l *Lake) Describe(ctx context.Context, name Name) (*Description, error) {
	t, err := l.writerOf(ctx, name)
	if err != nil {
		return nil, err
	}
	description, err := t.Describe(ctx)
	return description, inTable(name, err)
}

// Drop removes a table that flightd created, with its files. It is for the engine alone.
func (l *Lake) Drop(ctx context.Context, name Name) error {
	t, err := l.writerOf(ctx, name)
	if err != nil {
		return err
	}
	defer l.Relist()
	defer l.noteChange(name)
	return inTable(name, t.Drop(ctx))
}

// CompactOptions describe a compaction. They are for the engine alone.
type CompactOptions struct {
	FileBytes int64 // zero for the default
	Codec     writer.Codec
	// Retention is how long a file is kept after it has left the table.
	Retention time.Duration
	Threads   int
}

// Compaction tells what a compaction did. It is for the engine alone.
type Compaction struct {
	delta.Compacted
	Removed delta.Vacuumed
}

// Compact merges a table's small files, and removes those that no version
// within the retention time needs. It is for the engine alone.
func (l *Lake) Compact(ctx context.Context, name Name, options CompactOptions) (done Compaction, err error) {
	t, err := l.writerOf(ctx, name)
	if err != nil {
		return done, err
	}
	defer l.noteChange(name)
	account := l.env.Pool.NewAccount()
	defer account.Close()
	done.Compacted, err = t.Compact(ctx, datafile.Options{Codec: options.Codec, FileBytes: options.FileBytes, Memory: account}, options.Threads)
	if err == nil {
		done.Removed, err = t.Vacuum(ctx, options.Retention)
	}
	return done, inTable(name, err)
}

var errReadOnly = fault.Errorf(fault.Denied, "the lake is read-only: flightd was started without --writable")

func (l *Lake) writerOf(ctx context.Context, name Name) (*delta.Table, error) {
	if !l.config.Writable {
		return nil, errReadOnly
	}
	d, err := l.current(ctx)
	if err != nil {
		return nil, err
	}
	if t := d.tables[name]; t != nil && t.catalog != nil {
		return nil, inTable(name, fault.Errorf(fault.Denied, "it belongs to an Iceberg catalog, and flightd writes only to Delta tables"))
	}
	at, err := l.PlaceFor(ctx, name)
	if err != nil {
		return nil, err
	}
	t := delta.NewTable(l.env, at)
	if known, ok, _ := l.writers.PeekOrAdd(at, t); ok {
		l.writers.Get(at) // a peek does not count as a use
		return known, nil
	}
	return t, nil
}

// noteChange makes the next query see what was committed to a table.
func (l *Lake) noteChange(name Name) {
	if t := l.directory.Load().tables[name]; t != nil {
		t.changed.set()
	} else {
		l.Relist()
	}
}
