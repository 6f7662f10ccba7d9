// Package ingest loads records through a transform into a table.
//
//	source ─► chunks ─┬► decode ─► transform ─┬► transaction ─► commit
//	                  └► decode ─► transform ─┘
//
// A load is a series of rounds, each one commit: a single round for files, and
// for a stream a new one whenever the last is large or old enough. In a round
// each worker takes a chunk, decodes what the transform uses, runs the
// transform on it and writes the rows.
package ingest

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"flightd/catalog"
	"flightd/internal/engine"
	"flightd/internal/fault"
	"flightd/internal/ingest/record"
	"flightd/internal/ingest/transform"
	"flightd/internal/memory"
	"flightd/internal/vector"
)

// Source is where records come from.
type Source interface {
	record.Splitter
	Close()
}

// rewinder is a source that can be read again. Any other is a stream.
type rewinder interface {
	Rewind()
	Fraction() float64
}

// resumer is a stream whose position is stored with its rows.
type resumer interface {
	Resume(ctx context.Context, stored map[string]int64) error
	Progress() []catalog.Progress
	Committed()
}

// Config describes a load.
type Config struct {
	Table     string
	Open      func(record.Options) (Source, error)
	Format    record.Options // Memory and Names are set by the load
	Transform transform.Text
	// Schema, unless nil, is that of the records.
	Schema      []vector.Field
	AddColumns  bool
	PartitionBy []string
	Codec       string
	Threads     int
	// Rejects, unless empty, is the file to which bad records are added.
	Rejects string

	// A stream commits when it has written so many bytes, or so long after a
	// round's first record. With neither it commits at its end, as files do.
	CommitBytes    int64
	CommitInterval time.Duration
	// OnCommit, unless nil, is told of each commit.
	OnCommit func(catalog.Committed)
}

// Load is one run of an ingest.
type Load struct {
	config  Config
	engine  *engine.Engine
	account *memory.Account
	name    catalog.Name
	table   *catalog.Description // as of the round's start; nil until it exists

	source  Source
	feed    *feed
	ledger  *ledger
	schema  schema
	preview *Preview // nil unless this is a dry run
}

// Open prepares a load, and reads no record yet. The load must be closed.
func Open(ctx context.Context, e *engine.Engine, config Config) (_ *Load, err error) {
	l := &Load{config: config, engine: e, account: e.NewAccount(), ledger: newLedger()}
	defer func() {
		if err != nil {
			l.Close()
		}
	}()
	if l.name, err = e.Target(ctx, config.Table); err != nil {
		return nil, err
	}
	if l.table, err = e.Lake().Describe(ctx, l.name); err != nil {
		return nil, err
	}
	if err := l.openSource(); err != nil {
		return nil, err
	}
	if config.Schema != nil { // so a mistake shows before a stream's first record
		l.schema = schema{fields: config.Schema, isDeclared: true}
		_, err = l.prepare(ctx)
	}
	return l, err
}

func (l *Load) openSource() error {
	options := &l.config.Format
	options.Memory, options.Notice = l.account, withoutRepeats(options.Notice)
	for _, field := range l.declared() {
		options.Names = append(options.Names, field.Name)
	}
	if options.HeaderLine == record.NoHeader && options.Names == nil {
		return fault.Invalidf("--no-header needs the names of the fields, from --schema or from the table")
	}
	source, err := l.config.Open(*options)
	if err != nil {
		return err
	}
	l.source, l.feed = source, &feed{source: source, chunkBytes: chunkBytes}
	if !l.isStream() && l.commitsEarly() {
		return fault.Invalidf("files are loaded in one commit; --commit-size and --commit-interval are for streams")
	}
	return nil
}

// withoutRepeats drops a notice that was given in the last minute, as when files are read again.
func withoutRepeats(notice func(string, ...any)) func(string, ...any) {
	var mu sync.Mutex
	given := map[string]time.Time{}
	return func(format string, args ...any) {
		mu.Lock()
		defer mu.Unlock()
		if text := fmt.Sprintf(format, args...); notice != nil && time.Since(given[text]) > time.Minute {
			given[text] = time.Now()
			notice("%s", text)
		}
	}
}

func (l *Load) isStream() bool {
	_, canRewind := l.source.(rewinder)
	return !canRewind
}

func (l *Load) commitsEarly() bool { return l.config.CommitBytes > 0 || l.config.CommitInterval > 0 }

// Run loads every record. When the context ends, a load that commits as it
// goes commits what it has read and returns nil; any other writes nothing.
func (l *Load) Run(ctx context.Context) (err error) {
	defer fault.Recover(&err)
	if l.preview == nil && l.config.Rejects != "" {
		if l.ledger.rejects, err = openRejects(l.config.Rejects); err != nil {
			return err
		}
	}
	work := ctx
	if l.commitsEarly() {
		work = context.WithoutCancel(ctx)
	}
	err = l.resume(ctx)
	for more := true; more && err == nil; {
		more, err = l.round(work, ctx)
		switch {
		case errors.Is(err, record.ErrReshape) && !l.isStream():
			more, err = true, l.revise(ctx, everything)
		case errors.Is(err, catalog.ErrMoved):
			l.config.Format.Notice("another process has stored these records; going on after them")
			more, err = ctx.Err() == nil, l.resume(work)
		}
	}
	return err
}

// resume forgets what was not committed, and moves a stream to where the table is.
func (l *Load) resume(ctx context.Context) (err error) {
	stream, ok := l.source.(resumer)
	if !ok {
		return nil
	}
	l.feed.restart()
	l.ledger.forget()
	if l.table, err = l.engine.Lake().Describe(ctx, l.name); err != nil {
		return err
	} else if l.table == nil {
		return stream.Resume(ctx, nil)
	}
	return stream.Resume(ctx, l.table.Progress)
}

// Counts returns what has been done so far, committed or not. Any goroutine may ask.
func (l *Load) Counts() Counts { return l.ledger.total() }

// Fraction tells how much of the source has been read, unless it is a stream.
func (l *Load) Fraction() (float64, bool) {
	if files, ok := l.source.(rewinder); ok {
		return files.Fraction(), true
	}
	return 0, false
}

// Close frees what the load holds.
func (l *Load) Close() {
	if l.source != nil {
		l.feed.restart()
		l.source.Close()
	}
	l.ledger.rejects.close()
	l.account.Close()
}
