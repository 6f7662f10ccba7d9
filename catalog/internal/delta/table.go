package delta

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/semaphore"

	"flightd/catalog/internal/folder"
	"flightd/catalog/internal/table"
	"flightd/internal/fault"
	"flightd/internal/store"
	"flightd/internal/vector"
)

// The properties by which flightd knows its tables.
const (
	formatProperty  = "flightd.format"
	formatVersion   = "1"
	droppedProperty = "flightd.dropped"
)

func (m *metadata) isOurs() bool    { return m.Configuration[formatProperty] != "" }
func (m *metadata) isDropped() bool { return m.Configuration[droppedProperty] != "" }

var (
	errDropped = fault.Errorf(fault.Missing, "it is being dropped; if that was interrupted, drop it again")
	errForeign = fault.Errorf(fault.Denied, "it was not created by flightd, which replaces and drops only its own tables")
)

// Table changes the Delta table in a folder, which need not exist yet. It is
// safe for concurrent use, also beside other processes.
type Table struct {
	*Loader
	turn *semaphore.Weighted // for the loader, and so that our own commits never collide
}

// NewTable returns the writer of the table in a folder.
func NewTable(env *table.Env, root store.Location) *Table {
	t := &Table{Loader: New(env, root), turn: semaphore.NewWeighted(1)}
	t.writes = true
	return t
}

// Description is a table as a writer sees it.
type Description struct {
	Fields      []vector.Field
	PartitionBy []string
	Properties  map[string]string
	// Progress has the version that each application has committed.
	Progress map[string]int64
}

// Describe returns the table as it is now, or nil if there is none.
func (t *Table) Describe(ctx context.Context) (*Description, error) {
	d, _, err := t.look(ctx)
	return d, err
}

func (t *Table) look(ctx context.Context) (d *Description, s start, err error) {
	err = t.withNewest(ctx, func(r *replay) error {
		if d, s = r.description(), startAt(r); r == nil {
			return t.checkVacant(ctx)
		}
		return nil
	})
	return d, s, err
}

// errAbsent says what is there in place of a Delta table.
func (t *Table) errAbsent(ctx context.Context) error {
	return cmp.Or(t.checkVacant(ctx), fault.Errorf(fault.Missing, "it does not exist"))
}

func (r *replay) description() *Description {
	if r == nil {
		return nil
	}
	d := &Description{Fields: r.fields(), PartitionBy: r.partitionBy(), Properties: maps.Clone(r.metadata.Configuration), Progress: map[string]int64{}}
	for id, each := range r.applications {
		d.Progress[id] = each.Version
	}
	return d
}

func (r *replay) fields() []vector.Field { return table.Fields(r.schema.columns) }

// partitionBy spells the partition columns as the schema does.
func (r *replay) partitionBy() []string {
	names := make([]string, len(r.schema.partitioned))
	for i, field := range r.schema.partitioned {
		names[i] = r.schema.columns[field].Name
	}
	return names
}

// withNewest calls use with the newest version, which flightd may write to, or
// with nil if there is no Delta table.
func (t *Table) withNewest(ctx context.Context, use func(*replay) error) error {
	if err := t.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer t.turn.Release(1)
	err := t.refresh(ctx)
	switch {
	case errors.Is(err, errNoCommits):
		return use(nil)
	case err != nil:
		return err
	}
	if err := t.parseSchema(t.newest); err != nil {
		return err
	}
	if err := t.newest.checkWritable(); err != nil {
		return err
	}
	return use(t.newest)
}

// checkVacant refuses a place that holds anything but the start of a Delta table.
func (t *Table) checkVacant(ctx context.Context) error {
	place, err := t.root.Stat(ctx)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !place.IsFolder:
		return errNotDelta("a file")
	}
	entries, err := t.root.List(ctx)
	if err != nil {
		return store.UnlessMissing(err)
	}
	switch format, err := table.Detect(ctx, entries); {
	case err != nil || format == Format:
		return err
	case format != table.Plain:
		return errNotDelta("in the " + format.Name + " format")
	}
	files, err := t.root.Store.ListTree(ctx, t.root.Path, folder.IsHidden)
	hasLog := slices.ContainsFunc(files, func(file store.Entry) bool { return file.Path == t.log.Path }) // made meanwhile
	if !hasLog && slices.ContainsFunc(files, func(file store.Entry) bool { return !folder.IsHidden(file.Name()) }) {
		return errNotDelta("a plain folder")
	}
	return store.UnlessMissing(err)
}

func errNotDelta(what string) error {
	return fault.Errorf(fault.Denied, "it is %s, and flightd changes only Delta tables", what)
}

// featuresVersion is the writer version at which a protocol lists its features.
const featuresVersion = 7

// harmlessFeatures ask nothing of an append or a compaction, unless the table has one of demands.
var harmlessFeatures = []string{
	"appendOnly", "invariants", "checkConstraints", "changeDataFeed", "generatedColumns", "columnMapping",
	"identityColumns", "timestampNtz", "vacuumProtocolCheck",
}

// demands are what a schema may ask of a writer, by how its JSON shows them.
var demands = [][2]string{
	{`"delta.invariants"`, "invariants"}, {`"delta.generationExpression"`, "generated columns"}, {`"delta.identity.`, "identity columns"},
	{`"nullable":false`, "NOT NULL columns"}, {`"containsNull":false`, "NOT NULL elements"}, {`"valueContainsNull":false`, "NOT NULL map values"},
	{`"__CHAR_VARCHAR_TYPE_STRING"`, "text of a bounded length"}, {`"type":"void"`, "VOID columns"}, {`Type":"void"`, "VOID in a list or a map"},
}

// checkWritable refuses a table whose rules a write of ours could break.
func (r *replay) checkWritable() error {
	refuse := func(what string) error { return fault.Unsupportedf("writing to a Delta table with %s", what) }
	switch m := r.metadata; {
	case r.protocol.WriterVersion > featuresVersion:
		return refuse("a newer writer version")
	case m.isOurs() && m.Configuration[formatProperty] != formatVersion:
		return refuse("the format of a newer flightd")
	case r.schema.mode != "":
		return refuse("column mapping")
	}
	for _, feature := range r.protocol.WriterFeatures {
		if !slices.Contains(harmlessFeatures, feature) {
			return refuse("the feature " + feature)
		}
	}
	for property := range r.metadata.Configuration {
		if strings.HasPrefix(property, "delta.constraints.") {
			return refuse("CHECK constraints")
		}
	}
	compact := strings.Join(strings.Fields(r.metadata.Schema), "")
	for _, demand := range demands {
		if strings.Contains(compact, demand[0]) {
			return refuse(demand[1])
		}
	}
	return nil
}

// creatingFolder, in the log, has a file for each write that would create the
// table. So their data never passes for a plain folder's.
const creatingFolder = "_creating"

// IsUnborn reports whether a folder holds only a table's first write, which is
// not committed or never was.
func IsUnborn(ctx context.Context, root store.Location) (bool, error) {
	l := New(nil, root)
	if _, err := l.log.Join(creatingFolder).Stat(ctx); err != nil {
		return false, store.UnlessMissing(err)
	}
	log, err := l.list(ctx, 0)
	return err == nil && log.newest < 0, err
}
