package reader

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"flightd/internal/fault"
	"flightd/internal/scan"
	"flightd/internal/vector"
	"flightd/reader/internal/fetch"
)

const (
	// How many footers are read ahead, on disk and in a remote store.
	localFilesAhead  = 8
	remoteFilesAhead = 64
	// remoteGroupsAhead is how many row groups may be on their way from a remote store.
	remoteGroupsAhead = 24
)

// Scan reads the tasks that next returns, until it returns nil. The fields are
// the table's. Calls of next do not overlap, and may run ahead of the rows. It
// is for the engine alone.
func (c *Cache) Scan(ctx context.Context, fields []vector.Field, next func(context.Context) (*Task, error), request scan.Request) (scan.Source, error) {
	for _, column := range request.Columns {
		if column.Field < 0 || column.Field >= len(fields) {
			return nil, fault.Internalf("a scan asks for field %d of %d", column.Field, len(fields))
		}
	}
	if request.Counters == nil {
		request.Counters = &scan.Counters{}
	}
	if request.BatchRows <= 0 {
		request.BatchRows = vector.BatchRows
	}
	s := &source{Request: request, cache: c, fields: fields, nextTask: next, open: map[*group]struct{}{}, lanes: runtime.GOMAXPROCS(0)}
	s.ctx, s.stop = context.WithCancel(ctx)
	s.fetcher = fetch.New(s.ctx, request.Memory, request.Counters)
	return s, nil
}

// source turns tasks into files, files into row groups, and those into morsels.
type source struct {
	scan.Request
	cache   *Cache
	fields  []vector.Field
	fetcher *fetch.Fetcher
	lanes   int // that may be expected to read at once

	ctx        context.Context // of the work that runs ahead
	stop       context.CancelFunc
	background sync.WaitGroup

	// Only Next uses these.
	nextTask   func(context.Context) (*Task, error)
	isDrained  bool
	filesTaken int
	files      []*file  // whose footers may be on their way
	candidates []*group // the row groups of the files before those
	started    []*group // the row groups before those
	turns      int      // how many have been started
	layouts    layouts

	// Of the windows that filters have seen, how many had a row left.
	windows, fruitful atomic.Int64

	mu   sync.Mutex
	open map[*group]struct{}
}

// morsel is one of the parts of a row group.
type morsel struct {
	group *group
	part  int
}

func (s *source) Next(ctx context.Context) (scan.Morsel, error) {
	for len(s.started) == 0 {
		if err := s.findCandidates(ctx); err != nil || len(s.candidates) == 0 {
			return nil, err
		}
		s.startCandidate()
	}
	g := s.started[0]
	if g.file.Object.Remote() {
		if err := s.startAhead(ctx); err != nil {
			return nil, err
		}
	}
	if g.partsGiven++; g.partsGiven == g.parts {
		s.started = s.started[1:]
	}
	return morsel{g, g.partsGiven - 1}, nil
}

// ahead limits work ahead of need. A scan that may stop early starts small.
func (s *source) ahead(most, done int) int {
	if s.Limit > 0 || s.Order != nil {
		return min(most, 1+2*done)
	}
	return most
}

// startAhead starts the row groups after the one that is due.
func (s *source) startAhead(ctx context.Context) error {
	for len(s.started) < s.ahead(remoteGroupsAhead, s.turns-len(s.started)) && (len(s.candidates) > 0 || len(s.files) > 0) {
		if len(s.candidates) > 0 {
			s.startCandidate()
		} else if err := s.takeFile(ctx); err != nil {
			return err
		}
	}
	return nil
}

// findCandidates leaves none only at the end of the scan.
func (s *source) findCandidates(ctx context.Context) error {
	for len(s.candidates) == 0 {
		if err := s.takeTasks(ctx); err != nil || len(s.files) == 0 {
			return err
		}
		mustRank := s.Order != nil && !s.files[0].Ranked
		for isFirst := true; isFirst || mustRank && len(s.files) > 0; isFirst = false {
			if err := s.takeFile(ctx); err != nil {
				return err
			}
		}
		if s.Order != nil {
			s.rank(s.candidates)
		}
	}
	return nil
}

// takeTasks starts to read the footers of the next files.
func (s *source) takeTasks(ctx context.Context) error {
	for most := localFilesAhead; !s.isDrained; {
		if len(s.files) > 0 && s.files[0].Object.Remote() {
			most = remoteFilesAhead
		}
		if len(s.files) >= s.ahead(most, s.filesTaken) {
			break
		}
		task, err := s.nextTask(ctx)
		if err != nil {
			return err
		}
		if s.isDrained = task == nil; !s.isDrained {
			s.files = append(s.files, s.openFile(task))
		}
	}
	return ctx.Err()
}

// takeFile waits for the next file's footer, and makes candidates of its row groups.
func (s *source) takeFile(ctx context.Context) error {
	f := s.files[0]
	s.files, s.filesTaken = s.files[1:], s.filesTaken+1
	s.Counters.Files.Add(1)
	if err := f.footer.wait(ctx); err != nil {
		return err
	}
	var err error
	if f.layout, err = s.layouts.of(s, f); err != nil {
		return inFile(f.Object, err)
	}
	numbers, err := f.groupNumbers()
	if err != nil {
		return err
	}
	f.groups = len(numbers)
	f.unclosed.Store(int32(len(numbers)))
	for _, number := range numbers {
		if g := s.newGroup(f, number); g.survivesStatistics() {
			s.candidates = append(s.candidates, g)
		}
	}
	return s.takeTasks(ctx)
}

// startCandidate starts the first candidate, unless a filter has since tightened
// enough to rule it out.
func (s *source) startCandidate() {
	g := s.candidates[0]
	s.candidates[0], s.candidates = nil, s.candidates[1:]
	if slices.ContainsFunc(g.file.filters, scan.Filter.Optional) && !g.survivesStatistics() {
		return
	}
	g.start(s.turns, len(s.candidates)+len(s.files))
	s.turns, s.started = s.turns+1, append(s.started, g)
	s.mu.Lock()
	s.open[g] = struct{}{}
	s.mu.Unlock()
	if g.file.Object.Remote() {
		s.background.Go(func() {
			w := s.newWorker(withoutSlot)
			defer w.close()
			w.env.Context = s.ctx
			g.prepared.run(func() error { return g.prepare(w) })
		})
	}
}

// rank sorts row groups so that a top-N meets its winners early.
func (s *source) rank(groups []*group) {
	best := make(map[*group]*vector.Value, len(groups))
	for _, g := range groups {
		best[g] = new(bestOf(g.bounds(s.Order.Column), s.Order))
	}
	slices.SortStableFunc(groups, func(a, b *group) int { return compareBest(best[a], best[b], s.Order) })
}

func (s *source) noteWindow(isFruitful bool) {
	if s.windows.Add(1); isFruitful {
		s.fruitful.Add(1)
	}
}

// isSelective reports whether so few rows pass the filters that the other
// columns are better fetched only when one does.
func (s *source) isSelective() bool {
	const trial, rarity = 64, 64
	windows := s.windows.Load()
	return s.isTopN() || windows >= trial && s.fruitful.Load() < windows/rarity
}

// finish notes that one part of a row group is done with.
func (s *source) finish(g *group) {
	if int(g.partsDone.Add(1)) < g.parts || !g.prepared.isDone() {
		return // Close will see to one that is still being prepared
	}
	s.mu.Lock()
	delete(s.open, g)
	s.mu.Unlock()
	g.close()
}

func (s *source) Close() {
	s.stop()
	s.background.Wait()
	for g := range s.open {
		g.close()
	}
	clear(s.open)
	s.fetcher.Wait()
}
