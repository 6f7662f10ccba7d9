package engine

import (
	"context"
	"slices"

	"flightd/catalog"
	"flightd/internal/fault"
	"flightd/internal/plan"
)

// smallInputBytes is the most stored bytes that every part of a result reads
// beside its own share.
const smallInputBytes = 64 << 20

// Part is a share of a statement's result.
type Part struct {
	// Read says which of the query's divisible reads is divided.
	Read int
	catalog.Range
}

// noteDivisible gives each divisible read a copy of its table that no other read
// has, so that it can be found again wherever the rules move it.
func (s *Statement) noteDivisible() {
	if s.settings.Partitions() == 1 {
		return
	}
	for _, read := range divisibleReads(s.query) {
		if snapshot, ok := read.Table.(*catalog.Snapshot); ok {
			snapshot = snapshot.Copy()
			read.Table, s.divisible = snapshot, append(s.divisible, snapshot)
		}
	}
}

// Pin completes Versions, so that Resume gives the same rows in any engine over
// the same lake. It must come before the statement first runs.
func (s *Statement) Pin(ctx context.Context) (err error) {
	defer fault.Recover(&err)
	if s.query != nil && s.explain == nil && !s.unbound {
		s.scanned, err = s.settle(ctx, nil)
	}
	return err
}

// IsPortable reports whether the statement reads tables, and only those that other engines have too.
func (s *Statement) IsPortable() bool {
	return s.query != nil && len(s.Versions) > 0 && !hasRead(s.query.Node, func(table plan.Table) bool {
		_, isOfLake := table.(*catalog.Snapshot)
		return !isOfLake
	})
}

// Divide returns at most so many parts that add up to the result of a pinned
// statement, or none if it stays whole.
func (s *Statement) Divide(ctx context.Context, most int) (_ []Part, err error) {
	defer fault.Recover(&err)
	if most < 2 || len(s.scanned) == 0 {
		return nil, nil
	}
	largest, others := s.largestDivisible()
	if largest < 0 || others > smallInputBytes {
		return nil, nil
	}
	divided := s.scanned[s.divisible[largest]]
	ranges, err := divided.current.Divide(ctx, divided.requests, most)
	if len(ranges) < 2 {
		return nil, err
	}
	parts := make([]Part, len(ranges))
	for i, files := range ranges {
		parts[i] = Part{largest, files}
	}
	return parts, nil
}

// largestDivisible returns the place in s.divisible of the table with the most
// to read, or -1, and the bytes of all other inputs.
func (s *Statement) largestDivisible() (largest int, others float64) {
	largest = -1
	var most int64
	for snapshot, table := range s.scanned {
		bytes, at := table.current.Bytes(table.requests), slices.Index(s.divisible, snapshot)
		others += float64(bytes)
		if at >= 0 && (bytes > most || bytes == most && at < largest) {
			largest, most = at, bytes
		}
	}
	plan.Walk(s.query.Node, func(node plan.Node) {
		if series, ok := node.(*plan.Series); ok {
			others += float64(series.Count) * float64(series.Column.Type().Width())
		}
	})
	return largest, others - float64(most)
}

// Resume prepares a statement that was pinned, here or by another engine, from
// its request with the Versions that it had. A nil part is the whole result.
func (e *Engine) Resume(ctx context.Context, request Request, part *Part) (_ *Statement, err error) {
	defer fault.Recover(&err)
	s, err := e.Prepare(ctx, request)
	if fault.KindOf(err) == fault.Invalid {
		s, err = e.prepareAgain(ctx, request)
	}
	if err != nil || s.query == nil {
		return s, err
	}
	tables, err := s.settle(ctx, request.Versions)
	if err != nil || part == nil {
		return s, err
	}
	if part.Read >= len(s.divisible) || tables[s.divisible[part.Read]] == nil {
		return nil, fault.Errorf(fault.Stale, "this server plans the query in another way than the one that divided it; give them one release and one configuration")
	}
	divided := tables[s.divisible[part.Read]]
	within, err := divided.current.Within(part.Range)
	divided.replace(within)
	return s, err
}

// prepareAgain finds out why a request that was right has become wrong.
func (e *Engine) prepareAgain(ctx context.Context, request Request) (*Statement, error) {
	if err := e.lake.Refresh(ctx); err != nil {
		return nil, err
	}
	s, err := e.Prepare(ctx, request)
	if fault.KindOf(err) != fault.Invalid {
		return s, err
	}
	if request.MayRead != nil {
		request.MayRead = nil
		if _, ungranted := e.Prepare(ctx, request); ungranted == nil {
			return nil, fault.Errorf(fault.Denied, "on this server, user %q may not read all that the query reads: %w", request.User, err)
		}
	}
	return nil, fault.Errorf(fault.Stale, "the lake has changed since the query was planned: %w", err)
}
