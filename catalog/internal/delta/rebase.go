package delta

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"flightd/catalog/internal/fit"
	"flightd/internal/fault"
	"flightd/internal/vector"
)

// changesTo returns all actions but the additions, or why they cannot follow a version.
func (x *Transaction) changesTo(r *replay, progress []Progress) (actions []action, err error) {
	if err := cmp.Or(x.start.checkFilesRemain(r), x.checkClaim(), x.options.CheckPresence(r != nil)); err != nil {
		return nil, err
	}
	for _, step := range progress {
		if now := r.progressOf(step.App); now != step.From {
			return nil, fault.Errorf(fault.Stale, "%s is at %d, and no longer at %d: %w", step.App, now, step.From, ErrMoved)
		}
		actions = append(actions, action{Txn: &application{ID: step.App, Version: step.To, Updated: time.Now().UnixMilli()}})
	}
	switch {
	case r == nil:
		return append(x.define(newMetadata(), nil, x.fields, ""), actions...), nil
	case x.options.IfExists == fit.Replace:
		for _, add := range inOrder(r.files) {
			actions = append(actions, removal(add, true))
		}
		return append(x.define(r.metadata, r.protocol, x.fields, ""), actions...), checkReplaceable(r.metadata.Configuration)
	}
	evolved, err := x.evolve(r)
	return append(evolved, actions...), err
}

// start is what a write must remember of the version that it began with.
type start struct {
	at       time.Time
	id       string // empty if there was no table
	vacuumed int64
}

func startAt(r *replay) start {
	s := start{at: time.Now(), vacuumed: r.progressOf(vacuumApplication)}
	if r != nil {
		s.id = r.metadata.ID
	}
	return s
}

var errDroppedMeanwhile = fault.Errorf(fault.Stale, "it was dropped during the write")

// checkFilesRemain fails if a drop or a vacuum may have removed the files written since.
func (s start) checkFilesRemain(r *replay) error {
	if s.id != "" && (r == nil || r.metadata.ID != s.id) {
		return errDroppedMeanwhile
	}
	if cutoff := r.progressOf(vacuumApplication); cutoff > s.vacuumed && s.at.Add(-clockSkew).UnixMilli() < cutoff {
		return fault.Errorf(fault.Stale, "the write took longer than the retention time of a compaction, which may have removed its files")
	}
	return nil
}

// checkClaim fails if another writer has created the table, and somebody has dropped it.
func (x *Transaction) checkClaim() error {
	if x.claim.Store == nil {
		return nil
	}
	_, err := x.claim.Stat(x.ctx)
	if errors.Is(err, fs.ErrNotExist) {
		return errDroppedMeanwhile
	}
	return err
}

func (r *replay) progressOf(app string) int64 {
	if r == nil || r.applications[app] == nil {
		return NoProgress
	}
	return r.applications[app].Version
}

// evolve returns what an append changes in the metadata of a version.
func (x *Transaction) evolve(r *replay) ([]action, error) {
	current := r.fields()
	fields, err := fit.Widen(current, x.fields, x.addition(false))
	if err != nil || !fit.Holds(fields, x.fields) || !slices.Equal(r.partitionBy(), x.partitionBy) {
		return nil, fault.Errorf(fault.Stale, "another writer gave it other columns or partitions during the write")
	}
	hasProperties := true
	for name, value := range x.options.Properties {
		hasProperties = hasProperties && r.metadata.Configuration[name] == value
	}
	if hasProperties && fit.Same(fields, current) {
		return nil, nil
	}
	return x.define(r.metadata, r.protocol, fields, r.metadata.Schema), nil
}

func newMetadata() *metadata {
	m := &metadata{ID: uuid.NewString(), Created: time.Now().UnixMilli(), Configuration: map[string]string{formatProperty: formatVersion}}
	m.Format.Provider = "parquet"
	return m
}

// define returns the actions that give a table these fields, and the transaction's partitions and properties.
func (x *Transaction) define(before *metadata, speaks *protocol, fields []vector.Field, earlierSchema string) (actions []action) {
	if needed := protocolFor(fields, speaks); needed != speaks {
		actions = append(actions, action{Protocol: needed})
	}
	m := before.with(x.options.Properties)
	m.Schema, m.PartitionColumns = encodeSchema(fields, earlierSchema), x.partitionBy
	return append(actions, action{Metadata: m})
}

// with returns a copy that has some more properties.
func (m *metadata) with(properties map[string]string) *metadata {
	changed := *m
	changed.Configuration, changed.Format.Options = orEmpty(maps.Clone(m.Configuration)), orEmpty(m.Format.Options)
	maps.Copy(changed.Configuration, properties)
	return &changed
}
