// Package engine joins the stages of a query, for the server and the command
// line alike: Prepare binds and rewrites a request, and Statement.Run runs it.
package engine

import (
	"cmp"
	"context"
	"reflect"
	"runtime"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"

	"flightd/catalog"
	"flightd/internal/engine/activity"
	"flightd/internal/engine/admission"
	"flightd/internal/exec"
	"flightd/internal/memory"
	"flightd/internal/sql"
)

// The names of the one catalog and of its default schema.
const (
	CatalogName   = "lake"
	DefaultSchema = catalog.DefaultSchema
)

const defaultMemoryLimit = 4 << 30

// Config describes an engine. Only Lake is required.
type Config struct {
	Lake        catalog.Config
	Threads     int   // zero means one for each core
	MemoryLimit int64 // in bytes, for all queries and caches together
	SpillFolder string
	SpillLimit  int64
	// Views maps a name, with or without a schema, to a query.
	Views map[string]string
	// Settings apply to every request that does not override them.
	Settings Settings
	Limits   admission.Limits
}

// Engine answers queries over one lake, as one configuration describes it. It
// never changes, and is safe for concurrent use.
type Engine struct {
	*sharedLake
	views    map[Table]*view
	settings Settings

	// These outlast a configuration.
	pool      *memory.Pool
	scheduler *exec.Scheduler
	spill     *exec.SpillFolder
	admission *admission.Queue
	queries   *activity.Registry
	parsed    *lru.Cache[string, *sql.Statement]
}

// sharedLake is a lake that engines share while its configuration stays the same.
type sharedLake struct {
	lake       *catalog.Lake
	lakeConfig catalog.Config
	engines    atomic.Int32
	dropCaches func()
}

// The bounds of the cache of parsed SQL. Parsing costs more than planning.
const (
	parsedStatements = 512
	longestCachedSQL = 16 << 10
)

// Open checks the configuration and opens the lake.
func Open(ctx context.Context, config Config) (_ *Engine, err error) {
	threads := cmp.Or(config.Threads, runtime.GOMAXPROCS(0))
	e := &Engine{
		pool:      memory.NewPool(cmp.Or(config.MemoryLimit, defaultMemoryLimit)),
		scheduler: exec.NewScheduler(threads),
		queries:   activity.NewRegistry(),
	}
	e.admission = admission.NewQueue(e.pool, threads)
	if e.parsed, err = lru.New[string, *sql.Statement](parsedStatements); err != nil {
		return nil, err
	}
	if e.spill, err = exec.OpenSpillFolder(config.SpillFolder, config.SpillLimit); err != nil {
		return nil, err
	}
	return e.Reconfigured(ctx, config)
}

// Reconfigured returns an engine with a configuration's lake, views, settings
// and limits, which shares e's threads, memory and queries. Both must be closed.
func (e *Engine) Reconfigured(ctx context.Context, config Config) (_ *Engine, err error) {
	next := *e
	if next.settings, err = overridden(defaultSettings, config.Settings); err != nil {
		return nil, err
	}
	if next.views, err = parseViews(config.Views); err != nil {
		return nil, err
	}
	if e.sharedLake == nil || !reflect.DeepEqual(e.lakeConfig, config.Lake) {
		pool, dropCaches := e.pool.Lend()
		next.sharedLake = &sharedLake{lakeConfig: config.Lake, dropCaches: dropCaches}
		if next.lake, err = catalog.Open(ctx, config.Lake, pool); err != nil {
			dropCaches()
			return nil, err
		}
	}
	next.engines.Add(1)
	next.admission.SetLimits(config.Limits)
	return &next, nil
}

// Close frees the engine's caches. None of its queries may be running.
func (e *Engine) Close() {
	if e.engines.Add(-1) == 0 {
		e.dropCaches()
		e.lake.Close()
	}
}

// Lake returns the engine's tables.
func (e *Engine) Lake() *catalog.Lake { return e.lake }

// NewAccount opens an account under the engine's memory limit.
func (e *Engine) NewAccount() *memory.Account { return e.pool.NewAccount() }

// Begin starts a query, toward which all statements count that run with its context.
func (e *Engine) Begin(ctx context.Context, caller activity.Caller) (context.Context, *activity.Query) {
	return e.queries.Begin(ctx, caller)
}

// Queries returns the running and recent queries that the context's caller may
// see, the latest first.
func (e *Engine) Queries(ctx context.Context) []activity.Report { return e.queries.Reports(ctx) }

// Cancel stops the query with an id, if the context's caller may see it.
func (e *Engine) Cancel(ctx context.Context, id string) error { return e.queries.Cancel(ctx, id) }

// Room returns how many queries can wait for their clients at once.
func (e *Engine) Room() int { return e.admission.Room() }

// Load is what an engine's queries and caches hold at one time.
type Load struct {
	Running, Queued, Paused int
	MemoryUsed, MemoryLimit int64
	SpillUsed, SpillWritten int64
}

// Load returns the present load.
func (e *Engine) Load() Load {
	running, queued, paused := e.admission.Load()
	return Load{
		Running: running, Queued: queued, Paused: paused, MemoryUsed: e.pool.Used(), MemoryLimit: e.pool.Limit(),
		SpillUsed: e.spill.Used(), SpillWritten: e.spill.Written(),
	}
}

func (e *Engine) parse(text string) (*sql.Statement, error) {
	if statement, ok := e.parsed.Get(text); ok {
		return statement, nil
	}
	statement, err := sql.Parse(text)
	if err == nil && len(text) <= longestCachedSQL {
		e.parsed.Add(text, statement)
	}
	return statement, err
}
