package delta

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"flightd/catalog/internal/table"
	"flightd/internal/fault"
	"flightd/internal/store"
)

const (
	// commitsAtOnce are read before they are applied, which bounds a long log's memory.
	commitsAtOnce = 256
	// actionOverhead is about the size of a fileAction with its key and its map.
	actionOverhead = 700
)

// replay is a table after the actions up to some version.
type replay struct {
	version  int64
	anchor   store.Object
	metadata *metadata
	protocol *protocol
	files    map[fileKey]*fileAction
	bytes    int64
	// These are nil unless the loader writes.
	removed      map[fileKey]*fileAction
	applications map[string]*application

	// These are made on demand, and are nil after an action has outdated them.
	schema *schema
	state  *table.State
}

func (r *replay) apply(actions []action) {
	r.state = nil
	for _, each := range actions {
		switch {
		case each.Add != nil:
			r.remove(each.Add.key())
			r.files[each.Add.key()] = each.Add
			r.bytes += each.Add.size()
			delete(r.removed, each.Add.key())
		case each.Remove != nil:
			if r.remove(each.Remove.key()); r.removed != nil {
				r.removed[each.Remove.key()] = each.Remove
			}
		case each.Txn != nil && r.applications != nil:
			r.applications[each.Txn.ID] = each.Txn
		case each.Metadata != nil:
			r.metadata, r.schema = each.Metadata, nil
		case each.Protocol != nil:
			r.protocol, r.schema = each.Protocol, nil
		}
	}
}

func (r *replay) remove(key fileKey) {
	if add := r.files[key]; add != nil {
		r.bytes -= add.size()
		delete(r.files, key)
	}
}

// size counts the statistics twice: as text, and packed.
func (a *fileAction) size() int64 {
	return actionOverhead + 2*int64(len(a.Path)+len(a.Stats)+len(a.ParsedStats))
}

// rebuild replays a version from the last checkpoint before it, or from the start.
func (l *Loader) rebuild(ctx context.Context, log *listing, version int64) (*replay, error) {
	r := &replay{version: log.checkpointFor(version), files: map[fileKey]*fileAction{}}
	if l.writes {
		r.removed, r.applications = map[fileKey]*fileAction{}, map[string]*application{}
	}
	if missing := log.firstMissing(r.version+1, version); missing >= 0 {
		if version < log.newest && missing < log.oldest {
			return nil, fault.Invalidf("version %d is older than its log, which no longer has %s", version, l.commitAt(missing))
		}
		return nil, fault.Corruptf("its log has a gap: %s is missing", l.commitAt(missing))
	}
	if r.version >= 0 {
		actions, err := l.readCheckpoint(ctx, log.checkpoints[r.version])
		if err != nil {
			return nil, err
		}
		r.apply(actions)
		r.anchor = log.anchor(r.version)
	}
	return r, l.advance(ctx, r, log, version)
}

// advance applies the commits up to a version. If it fails, r is at one before.
func (l *Loader) advance(ctx context.Context, r *replay, log *listing, version int64) error {
	for r.version < version {
		commits := make([]store.Object, min(version-r.version, commitsAtOnce))
		for i := range commits {
			commits[i] = log.commits[r.version+1+int64(i)].Object
		}
		actions, err := l.readAll(ctx, commits)
		if err != nil {
			return err
		}
		r.apply(actions)
		r.version, r.anchor = r.version+int64(len(commits)), commits[len(commits)-1]
	}
	if r.metadata == nil || r.protocol == nil {
		return fault.Corruptf("%s has no metaData or no protocol up to version %d", l.log, version)
	}
	return nil
}

func (l *Loader) parseSchema(r *replay) (err error) {
	if r.schema != nil {
		return nil
	}
	if r.metadata.isDropped() {
		return errDropped
	}
	if err := r.protocol.check(); err != nil {
		return err
	}
	r.schema, err = newSchema(r.metadata, r.protocol)
	return table.Damaged(l.log, err)
}

// inOrder does not depend on which checkpoint a replica started from.
func inOrder(files map[fileKey]*fileAction) []*fileAction {
	return slices.SortedFunc(maps.Values(files), func(a, b *fileAction) int {
		return cmp.Or(cmp.Compare(a.Modified, b.Modified), strings.Compare(a.Path, b.Path))
	})
}

func (l *Loader) stateOf(ctx context.Context, r *replay) (*table.State, error) {
	if r.state != nil {
		return r.state, nil
	}
	if err := l.parseSchema(r); err != nil {
		return nil, err
	}
	adds := inOrder(r.files)
	files := make([]table.File, len(adds))
	for i, add := range adds {
		if add.schema != r.schema {
			if err := cmp.Or(ctx.Err(), l.describe(add, r.schema)); err != nil {
				return nil, fmt.Errorf("its file %s: %w", add.Path, err)
			}
		}
		files[i] = add.described
	}
	r.state = &table.State{Version: fmt.Sprintf("%d@%s", r.version, r.metadata.ID), Fields: table.Fields(r.schema.columns), Files: files}
	return r.state, nil
}

func (l *Loader) describe(add *fileAction, s *schema) error {
	at, err := l.env.Places.Resolve(l.root, store.Unescape(add.Path))
	if err != nil {
		return err
	}
	file := table.File{Object: at.Immutable(add.Size), Layout: s.layout}
	file.Rows, file.Stats = s.statsOf(add)
	if file.Partition, err = s.partitionOf(add.PartitionValues); err != nil {
		return err
	}
	if add.DeletionVector != nil {
		if file.Deleted, err = l.deletedBy(add.DeletionVector, at); err != nil {
			return err
		}
	}
	add.described, add.schema = file, s
	return nil
}
