// Package engine joins the stages of a query, for the server and the command
// line alike: Prepare binds and rewrites a request, and Statement.Run runs it.
package engine

import (
	"cmp"
	"context"
	"runtime"

	lru "github.com/hashicorp/golang-lru/v2"

	"flightd/catalog"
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
}

// Engine answers queries over one lake. It is safe for concurrent use.
type Engine struct {
	lake      *catalog.Lake
	views     map[Table]*view
	settings  Settings
	pool      *memory.Pool
	scheduler *exec.Scheduler
	spill     *exec.SpillFolder
	admission *admission
	parsed    *lru.Cache[string, *sql.Statement]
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
	}
	e.admission = newAdmission(e.pool, threads)
	if e.parsed, err = lru.New[string, *sql.Statement](parsedStatements); err != nil {
		return nil, err
	}
	if e.settings, err = overridden(defaultSettings, config.Settings); err != nil {
		return nil, err
	}
	if e.views, err = parseViews(config.Views); err != nil {
		return nil, err
	}
	if e.spill, err = exec.OpenSpillFolder(config.SpillFolder, config.SpillLimit); err != nil {
		return nil, err
	}
	if e.lake, err = catalog.Open(ctx, config.Lake, e.pool); err != nil {
		return nil, err
	}
	return e, nil
}

// Close frees the engine's caches. No query may be running.
func (e *Engine) Close() { e.lake.Close() }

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
