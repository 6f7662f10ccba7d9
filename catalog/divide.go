package catalog

import (
	"context"

	"flightd/catalog/internal/table"
	"flightd/internal/fault"
	"flightd/internal/scan"
	"flightd/reader"
)

// piecesPerRange is how finely a table is weighed. A file that would be more
// than such a piece of a range is weighed by its row groups.
const piecesPerRange = 4

// Range is a run of a snapshot's files, which every process has in one order.
// It is for the engine alone.
type Range struct{ From, To Position }

// Position is the start of a file, or of one of its row groups. It is for the
// engine alone.
type Position struct {
	File int
	// Group, unless zero, lies within a file of so many Groups.
	Group, Groups int `json:",omitempty"`
}

// selection is the files that a snapshot's scans read in place of all.
type selection struct {
	files     []table.File
	rowGroups map[*table.File][]int // of the files that are read in part
}

// files returns those that a scan goes through, or a sample if IsLazy.
func (s *Snapshot) files() []table.File {
	if s.only != nil {
		return s.only.files
	}
	return s.state.Files
}

func (s *Snapshot) selecting(only *selection) *Snapshot {
	selected := *s
	selected.only = only
	return &selected
}

// Copy returns the same rows as a table that no rule takes for this one.
func (s *Snapshot) Copy() *Snapshot { return s.selecting(s.only) }

// IsLazy reports whether the files are found only as a scan goes. Version then
// does not tell which they are, and Settle does.
func (s *Snapshot) IsLazy() bool { return s.only == nil && s.state.Explore != nil }

// Settle lists the files of a lazy snapshot that some scans may need, and returns
// a snapshot of just those. The listing names them: given to Settle in any
// process it yields the same files, or else fault.Stale. It is for the engine alone.
func (s *Snapshot) Settle(ctx context.Context, scans []scan.Request, pinned string) (_ *Snapshot, listing string, err error) {
	files, listing, err := s.state.Settle(ctx, s.newPruners(scans).admit, pinned)
	if err != nil {
		return nil, "", inTable(s.table.name, err)
	}
	return s.selecting(&selection{files: files}), listing, nil
}

// Bytes returns the size of the files that some scans cannot rule out. It is
// for the engine alone.
func (s *Snapshot) Bytes(scans []scan.Request) int64 {
	return sizeOf(s.wholeFiles(s.newPruners(scans)))
}

// piece is a file or a row group that a scan has to open.
type piece struct {
	at    Position
	bytes int64
}

func sizeOf(pieces []piece) (bytes int64) {
	for _, p := range pieces {
		bytes += p.bytes
	}
	return bytes
}

// Divide cuts a snapshot that is not lazy into at most n ranges, in each of
// which the scans have about as many bytes to read. The ranges hold every row
// once, whatever the scans are. It is for the engine alone.
func (s *Snapshot) Divide(ctx context.Context, scans []scan.Request, n int) ([]Range, error) {
	pruners := s.newPruners(scans)
	pieces := s.wholeFiles(pruners)
	pieces, err := s.refine(ctx, pieces, pruners, sizeOf(pieces)/int64(piecesPerRange*n))
	if err != nil {
		return nil, err
	}
	share := float64(sizeOf(pieces)) / float64(n)
	ranges, current, before := []Range{{}}, 0, int64(0)
	for i, p := range pieces {
		// A piece goes to the share in which its middle lies.
		owner := int((float64(before) + float64(p.bytes)/2) / share)
		if i > 0 && owner > current {
			ranges[len(ranges)-1].To = p.at
			ranges = append(ranges, Range{From: p.at})
		}
		current, before = owner, before+p.bytes
	}
	ranges[len(ranges)-1].To = Position{File: len(s.files())}
	return ranges, nil
}

func (s *Snapshot) wholeFiles(pruners pruners) (pieces []piece) {
	files := s.files()
	for i := range files {
		if pruners.want(&files[i]) {
			pieces = append(pieces, piece{Position{File: i}, max(files[i].Object.Size, 1)})
		}
	}
	return pieces
}

// refine replaces each file above a size by its wanted row groups.
func (s *Snapshot) refine(ctx context.Context, pieces []piece, pruners pruners, largest int64) ([]piece, error) {
	if len(pieces) == 0 {
		return nil, nil
	}
	files, footers := s.files(), make([]*reader.Footer, len(pieces))
	err := table.Each(ctx, files[0].Object.Store, len(pieces), func(ctx context.Context, i int) error {
		if pieces[i].bytes > largest {
			// A file that cannot be read stays whole, and fails the scan that gets it.
			footers[i], _ = s.table.lake.env.Reader.Footer(ctx, files[pieces[i].at.File].Object)
		}
		return nil
	})
	var refined []piece
	for i, whole := range pieces {
		if footers[i] == nil {
			refined = append(refined, whole)
			continue
		}
		file, groups := &files[whole.at.File], footers[i].RowGroups()
		for number, group := range groups {
			if group.Rows > 0 && pruners.wantGroup(s, file, group) {
				refined = append(refined, piece{Position{whole.at.File, number, len(groups)}, max(group.Bytes(), 1)})
			}
		}
	}
	return refined, err
}

// Within returns the rows in a range from Divide.
func (s *Snapshot) Within(r Range) (*Snapshot, error) {
	end := r.To.File
	if r.To.Group > 0 {
		end++
	}
	if s.IsLazy() || r.From.File < 0 || r.From.File >= end || end > len(s.files()) {
		return nil, fault.Internalf("table %s has no files %d to %d", s.table.name, r.From.File, end)
	}
	only := &selection{files: s.files()[r.From.File:end], rowGroups: map[*table.File][]int{}}
	first, last := &only.files[0], &only.files[len(only.files)-1]
	if r.To.Group > 0 {
		only.rowGroups[last] = numbers(0, r.To.Group)
	}
	if r.From.Group > 0 {
		only.rowGroups[first] = numbers(r.From.Group, r.From.Groups)
		if r.From.File == r.To.File {
			only.rowGroups[first] = numbers(r.From.Group, r.To.Group)
		}
	}
	return s.selecting(only), nil
}

func numbers(from, to int) []int {
	all := make([]int, to-from)
	for i := range all {
		all[i] = from + i
	}
	return all
}
