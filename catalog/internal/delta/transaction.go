package delta

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"flightd/catalog/internal/datafile"
	"flightd/catalog/internal/fit"
	"flightd/internal/fault"
	"flightd/internal/memory"
	"flightd/internal/names"
	"flightd/internal/scan"
	"flightd/internal/store"
	"flightd/internal/vector"
	"flightd/internal/writer"
)

// ErrMoved is in the error of a commit whose application another writer has advanced.
var ErrMoved = errors.New("another writer has committed its progress")

// NoProgress is the version of an application that has committed none.
const NoProgress = -1

// Progress moves an application's version, in the same commit as its rows.
type Progress struct {
	App      string
	From, To int64
}

// Options describe a transaction.
type Options struct {
	fit.Rules
	Properties map[string]string
	Codec      writer.Codec
	FileBytes  int64
	Memory     *memory.Account
}

// Committed describes a commit. Its Version is -1 if there was nothing to commit.
type Committed struct{ Version, Rows, Files, Bytes int64 }

// Transaction adds rows to a table, or replaces them, all at once. Only Write,
// Check and Bytes are safe for concurrent use.
type Transaction struct {
	ctx     context.Context
	table   *Table
	options Options
	start   start
	before  *Description // nil if there was no table

	fields      []vector.Field // the table's, as the transaction would leave them
	partitionBy []string
	caster      *fit.Caster
	files       *datafile.Set
	claim       store.Location // in creatingFolder, once it was put
	ended       bool
}

// Begin starts a transaction for batches of the given fields. It must be aborted, if only after Commit.
func (t *Table) Begin(ctx context.Context, incoming []vector.Field, options Options) (_ *Transaction, err error) {
	x := &Transaction{ctx: ctx, table: t, options: options, partitionBy: options.PartitionBy}
	if x.before, x.start, err = t.look(ctx); err != nil {
		return nil, err
	}
	if err := options.CheckPresence(x.before != nil); err != nil {
		return nil, err
	}
	if x.before != nil && options.IfExists == fit.Replace {
		if err := checkReplaceable(x.before.Properties); err != nil {
			return nil, err
		}
	} else if x.before != nil {
		if len(x.partitionBy) > 0 && !slices.EqualFunc(x.partitionBy, x.before.PartitionBy, strings.EqualFold) {
			return nil, fault.Invalidf("it is partitioned by %q, and not by %q", x.before.PartitionBy, x.partitionBy)
		}
		x.fields, x.partitionBy = x.before.Fields, x.before.PartitionBy
	}
	x.files = datafile.New(ctx, datafile.Options{
		Folder: t.root, Codec: options.Codec, FileBytes: options.FileBytes, Memory: options.Memory, FolderOf: x.folderOf, Prepare: x.stake,
	})
	if err := x.Expect(incoming); err != nil {
		return nil, err
	}
	return x, nil
}

func checkReplaceable(properties map[string]string) error {
	switch {
	case properties[formatProperty] == "":
		return errForeign
	case says(properties, "delta.appendOnly", "true"):
		return fault.Errorf(fault.Denied, "it has the property delta.appendOnly")
	}
	return nil
}

// defines reports whether the transaction decides the table's columns.
func (x *Transaction) defines() bool { return x.before == nil || x.options.IfExists == fit.Replace }

// Expect sets the fields of the batches to come.
func (x *Transaction) Expect(incoming []vector.Field) error {
	fields, err := fit.Widen(x.fields, incoming, x.addition(x.defines()))
	if err != nil {
		return err
	}
	if x.caster == nil || !fit.Same(fields, x.fields) {
		keys, err := x.findKeys(fields)
		if err != nil {
			return err
		}
		if err := x.files.Shape(fields, keys); err != nil {
			return err
		}
	}
	x.fields = fields
	x.caster, err = fit.NewCaster(fields, incoming)
	return err
}

func (x *Transaction) addition(isFree bool) fit.Addition {
	if isFree || x.options.AddColumns {
		return storedType
	}
	return fit.NoAddition
}

// findKeys returns the positions of the partition columns, and spells them as the fields do.
func (x *Transaction) findKeys(fields []vector.Field) (keys []int, err error) {
	x.partitionBy = append([]string{}, x.partitionBy...)
	for i, name := range x.partitionBy {
		key := vector.FindField(fields, name)
		switch {
		case key < 0:
			return nil, fault.Invalidf("there is no column %s to partition by", names.Quote(name))
		case slices.Contains(keys, key):
			return nil, fault.Invalidf("the partition column %s is named twice", names.Quote(name))
		case !canPartition(fields[key].Type):
			return nil, fault.Unsupportedf("partitioning by %s, of the type %s", names.Quote(name), fields[key].Type)
		}
		keys, x.partitionBy[i] = append(keys, key), fields[key].Name
	}
	if len(keys) == len(fields) {
		return nil, fault.Invalidf("a table needs a column that it is not partitioned by")
	}
	return keys, nil
}

func (x *Transaction) folderOf(values []vector.Value) (string, error) {
	texts, err := encodePartition(x.partitionBy, values)
	return folderOf(x.partitionBy, texts), err
}

// stake marks the folder of a new table, before any data goes there.
func (x *Transaction) stake() error {
	if x.before != nil {
		return nil
	}
	x.claim = x.table.log.Join(creatingFolder, rand.Text())
	return x.claim.Put(x.ctx, nil)
}

// Write adds rows. Whatever waits for storage runs within wait, unless that is nil.
func (x *Transaction) Write(batch *vector.Batch, wait scan.Waiter) error {
	return x.caster.Apply(batch, func(rows *vector.Batch) error { return x.files.Write(rows, wait) })
}

// Check returns the error that Write would have for a value, and writes nothing.
func (x *Transaction) Check(batch *vector.Batch) error { return x.caster.Apply(batch, x.files.Check) }

// Bytes estimates the size of the rows so far, once they are in files.
func (x *Transaction) Bytes() int64 { return x.files.Bytes() }

// Commit makes the rows durable and visible. It retries for as long as other
// writers' commits leave its own valid.
func (x *Transaction) Commit(progress ...Progress) (done Committed, err error) {
	defer x.Abort()
	files, err := x.files.Finish()
	if err != nil {
		return done, err
	}
	var adds []action
	now := time.Now().UnixMilli()
	for _, file := range files {
		partition, _ := encodePartition(x.partitionBy, file.Partition) // as it did for the folder
		add := addition(file, partition, now)
		add.DataChange = true
		adds, done.Rows, done.Files, done.Bytes = append(adds, action{Add: add}), done.Rows+file.Rows, done.Files+1, done.Bytes+file.Bytes
	}
	op := operation{name: "WRITE", parameters: map[string]string{"mode": "Append"}, isBlindAppend: true}
	if x.options.IfExists == fit.Replace {
		op.parameters["mode"], op.isBlindAppend = "Overwrite", false
	}
	done.Version, err = x.table.commit(x.ctx, op, func(r *replay) ([]action, error) {
		changes, err := x.changesTo(r, progress)
		return append(changes, adds...), err
	})
	if x.ended = err == nil || errors.Is(err, store.ErrUnconfirmed); err == nil {
		x.unstake()
	}
	return done, err
}

// Abort removes the transaction's files, unless it was committed or may have been.
func (x *Transaction) Abort() {
	if !x.ended {
		x.ended = true
		if x.files.Discard() && x.claim.Store != nil {
			x.unstake()
			x.table.root.Prune(context.WithoutCancel(x.ctx))
		}
	}
}

func (x *Transaction) unstake() {
	if x.claim.Store != nil {
		_ = x.claim.Delete(context.WithoutCancel(x.ctx)) // it harms nobody, and a vacuum takes it later
	}
}
