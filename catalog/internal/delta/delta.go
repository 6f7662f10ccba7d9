// Package delta reads Delta Lake tables by replaying their logs, and writes them
// by adding commits.
package delta

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"flightd/catalog/internal/table"
	"flightd/internal/fault"
	"flightd/internal/store"
)

const logFolder = "_delta_log"

// Format describes Delta's tables.
var Format = &table.Format{
	Name: "Delta", Folder: logFolder,
	NewLoader: func(env *table.Env, root store.Location) table.Loader { return New(env, root) },
}

func init() { table.Register(Format) }

// Loader is the table.Loader of a Delta table.
type Loader struct {
	env       *table.Env
	root, log store.Location
	newest    *replay // as of the last load
	writes    bool    // so it needs what only checkpoints and vacuums use
}

// New returns the loader of the table in a folder.
func New(env *table.Env, root store.Location) *Loader {
	return &Loader{env: env, root: root, log: root.Join(logFolder)}
}

// Size estimates the bytes that the loader remembers.
func (l *Loader) Size() int64 {
	if l.newest == nil {
		return 0
	}
	return l.newest.bytes
}

func (l *Loader) commitAt(version int64) store.Location {
	return l.log.Join(versionPrefix(version) + ".json")
}

// Load reads the commits that are new, and then goes back if an earlier version is wanted.
func (l *Loader) Load(ctx context.Context, want table.Want) (*table.State, error) {
	if err := l.refresh(ctx); err != nil {
		return nil, err
	}
	if l.newest.metadata.isDropped() {
		return nil, errDropped // and so are its earlier versions
	}
	if want.Pinned == "" {
		return l.travel(ctx, want)
	}
	text, _, _ := strings.Cut(want.Pinned, "@")
	version, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return nil, table.ErrGone()
	}
	state, err := l.travel(ctx, table.Want{Number: &version})
	if fault.KindOf(err) == fault.Invalid || err == nil && state.Version != want.Pinned {
		return nil, table.ErrGone()
	}
	return state, err
}

func (l *Loader) travel(ctx context.Context, want table.Want) (*table.State, error) {
	version := l.newest.version
	if want.Number != nil {
		if version = *want.Number; version < 0 || version > l.newest.version {
			return nil, fault.Invalidf("it has no version %d; the newest is %d", version, l.newest.version)
		}
	}
	if version == l.newest.version && want.Time == nil {
		return l.stateOf(ctx, l.newest)
	}
	log, err := l.list(ctx, 0)
	if err == nil && want.Time != nil {
		version, err = l.versionAt(ctx, log, *want.Time)
	}
	r := l.newest
	if err == nil && version != r.version {
		r, err = l.rebuild(ctx, log, version)
	}
	if err != nil {
		return nil, err
	}
	return l.stateOf(ctx, r)
}

var errNoCommits = errors.New("holds no commits")

// refresh brings l.newest up to date.
func (l *Loader) refresh(ctx context.Context) error {
	if r := l.newest; r != nil {
		log, err := l.list(ctx, r.version)
		if err != nil {
			return err
		}
		if log.anchor(r.version) == r.anchor && log.firstMissing(r.version+1, log.newest) < 0 {
			return l.advance(ctx, r, log, log.newest)
		}
	}
	l.newest = nil
	log, err := l.listFromLastCheckpoint(ctx)
	if err != nil {
		return err
	}
	if log.newest < 0 {
		return fault.Invalidf("%s %w", l.log, errNoCommits)
	}
	r, err := l.rebuild(ctx, log, log.newest)
	if err == nil {
		l.newest = r
	} else if isDropped, _ := l.endsInDrop(ctx, log); isDropped {
		return errDropped
	}
	return err
}

const lastCheckpoint = "_last_checkpoint"

// listFromLastCheckpoint takes _last_checkpoint as a hint, which may be absent, damaged or wrong.
func (l *Loader) listFromLastCheckpoint(ctx context.Context) (*listing, error) {
	var hint struct {
		Version int64 `json:"version"`
	}
	if table.ReadJSON(ctx, l.log.Join(lastCheckpoint), &hint) == nil && hint.Version > 0 {
		if log, err := l.list(ctx, hint.Version); err != nil || len(log.checkpoints) > 0 {
			return log, err
		}
	}
	return l.list(ctx, 0)
}
