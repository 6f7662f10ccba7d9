package delta

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"math/rand/v2"
	"time"

	"github.com/google/uuid"

	"flightd/internal/fault"
)

const (
	// A writer loses a race only to another that wins it, so it may try for long.
	maxCommitAttempts = 2000
	longestPause      = 200 * time.Millisecond
)

// operation is what a commit says of itself in the table's history.
type operation struct {
	name          string
	parameters    map[string]string
	isBlindAppend bool
}

// commit adds the next version, with the actions that build makes of the newest
// one, which is nil for a new table. If another writer is first, build is called
// again. If it returns no actions, nothing is committed and the version is -1.
// After any error but store.ErrUnconfirmed the table is unchanged.
func (t *Table) commit(ctx context.Context, op operation, build func(*replay) ([]action, error)) (int64, error) {
	for attempt := 1; attempt <= maxCommitAttempts; attempt++ {
		version := int64(-1)
		err := t.withNewest(ctx, func(r *replay) error {
			actions, err := build(r)
			if err != nil || len(actions) == 0 {
				return err
			}
			if version = 0; r != nil {
				version = r.version + 1
			}
			return t.put(ctx, version, op, actions)
		})
		if !errors.Is(err, fs.ErrExist) {
			return version, err
		}
		select {
		case <-time.After(rand.N(min(time.Duration(attempt)*2*time.Millisecond, longestPause))):
		case <-ctx.Done():
			return -1, ctx.Err()
		}
	}
	return -1, fault.Errorf(fault.Stale, "other writers were first %d times in a row; try again", maxCommitAttempts)
}

func (t *Table) put(ctx context.Context, version int64, op operation, actions []action) error {
	info := &commitInfo{
		Timestamp: time.Now().UnixMilli(), Operation: op.name, Parameters: orEmpty(op.parameters), IsBlindAppend: op.isBlindAppend,
		Engine: "flightd", ID: uuid.NewString(), // so no two commits have the same bytes
	}
	var text bytes.Buffer
	lines := json.NewEncoder(&text)
	for _, each := range append([]action{{CommitInfo: info}}, actions...) {
		if err := lines.Encode(each); err != nil {
			return fault.Internalf("encoding a commit: %w", err)
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	// A put that is cut short would leave its outcome unknown.
	if err := t.commitAt(version).PutIfAbsent(context.WithoutCancel(ctx), text.Bytes()); err != nil || version == 0 {
		return err
	}
	return t.follow(context.WithoutCancel(ctx), version, op)
}

// follow sees to what comes after a commit. The name of a commit is also free
// when a whole table was dropped just before, and then it is taken back.
func (t *Table) follow(ctx context.Context, version int64, op operation) error {
	log, err := t.list(ctx, version-1)
	switch {
	case err != nil:
	case log.anchor(version-1).Store == nil && log.checkpointFor(log.newest) < version:
		_ = t.commitAt(version).Delete(ctx) // if it stays, the folder is a damaged table and says so
		return errDroppedMeanwhile
	case op.name != dropOperation && log.anchor(version).Store != nil && isCheckpointDue(t.newest, version, op):
		if err = t.advance(ctx, t.newest, log, version); err == nil {
			err = t.writeCheckpoint(ctx, t.newest)
		}
	}
	if err != nil {
		t.env.Log.Warn("a commit succeeded, but its checkpoint did not", "table", t.root.String(), "version", version, "error", err)
	}
	return nil
}

func orEmpty(m map[string]string) map[string]string {
	if m == nil {
		return map[string]string{}
	}
	return m
}

// removal returns the action that takes a file out of the table.
func removal(add *fileAction, dataChange bool) action {
	return action{Remove: &fileAction{
		Path: add.Path, Size: add.Size, PartitionValues: add.PartitionValues, IsExtended: true,
		Deleted: time.Now().UnixMilli(), DataChange: dataChange,
	}}
}
