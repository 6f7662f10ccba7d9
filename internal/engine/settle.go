package engine

import (
	"context"

	"flightd/catalog"
	"flightd/internal/exec"
	"flightd/internal/plan"
	"flightd/internal/scan"
)

// scannedTable is all the reads of one snapshot in a rewritten plan.
type scannedTable struct {
	current  *catalog.Snapshot
	reads    []*plan.Read
	requests []scan.Request
	mayStop  bool
}

func (t *scannedTable) replace(with *catalog.Snapshot) {
	t.current = with
	for _, read := range t.reads {
		read.Table = with
	}
}

// scannedTables returns the plan's tables, by the snapshot that was bound.
func (s *Statement) scannedTables() (map[*catalog.Snapshot]*scannedTable, error) {
	scans, err := exec.Scans(s.query.Node, s.env)
	tables := map[*catalog.Snapshot]*scannedTable{}
	for _, each := range scans {
		snapshot, ok := each.Read.Table.(*catalog.Snapshot)
		if !ok {
			continue
		}
		if tables[snapshot] == nil {
			tables[snapshot] = &scannedTable{current: snapshot}
		}
		t := tables[snapshot]
		t.reads, t.requests, t.mayStop = append(t.reads, each.Read), append(t.requests, each.Request), t.mayStop || each.MayStop
	}
	return tables, err
}

// settle lists the files that the query needs of each lazy table. With pinned
// versions it checks them against those; without, it adds them to s.Versions.
// It returns no tables if there is nothing to list or to divide.
func (s *Statement) settle(ctx context.Context, pinned map[string]string) (map[*catalog.Snapshot]*scannedTable, error) {
	if len(s.divisible) == 0 && !hasRead(s.query.Node, isLazy) {
		return nil, nil
	}
	tables, err := s.scannedTables()
	if err != nil {
		return nil, err
	}
	for key, copies := range lazyByName(tables) {
		var requests []scan.Request
		mayStop := false
		for _, t := range copies {
			requests, mayStop = append(requests, t.requests...), mayStop || t.mayStop
		}
		// The newest rows of years of folders are found by listing one or two.
		if pinned[key] == "" && (pinned != nil || mayStop && s.settings.Partitions() == 1) {
			continue
		}
		settled, listing, err := copies[0].current.Settle(ctx, requests, pinned[key])
		if err != nil {
			return nil, err
		}
		s.Versions[key] = listing
		for _, t := range copies {
			t.replace(settled)
		}
	}
	return tables, nil
}

func hasRead(root plan.Node, of func(plan.Table) bool) (found bool) {
	plan.Walk(root, func(node plan.Node) {
		read, ok := node.(*plan.Read)
		found = found || ok && of(read.Table)
	})
	return found
}

func isLazy(table plan.Table) bool {
	snapshot, ok := table.(*catalog.Snapshot)
	return ok && snapshot.IsLazy()
}

// lazyByName groups the copies of each lazy snapshot under its key in Versions.
func lazyByName(tables map[*catalog.Snapshot]*scannedTable) map[string][]*scannedTable {
	lazy := map[string][]*scannedTable{}
	for snapshot, t := range tables {
		if name := snapshot.Name(); snapshot.IsLazy() {
			key := "files of " + Table{Schema: name[0], Name: name[1]}.String()
			lazy[key] = append(lazy[key], t)
		}
	}
	return lazy
}
