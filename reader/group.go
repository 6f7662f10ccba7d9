package reader

import (
	"slices"
	"sync"
	"sync/atomic"

	"flightd/internal/scan"
	"flightd/reader/internal/column"
	"flightd/reader/internal/fetch"
	"flightd/reader/internal/format"
	"flightd/reader/internal/nest"
)

// group is a row group while it is scanned.
type group struct {
	nest.Group
	source *source
	file   *file
	meta   *format.RowGroup

	parts      int
	partsGiven int
	partsDone  atomic.Int32

	// prepared finds the rows that metadata cannot rule out.
	prepared *job
	bytes    *fetch.File
	spans    []span
	needs    []nest.Need
	// suspects has, for each filter that tests one column, those of the column's
	// sources that may still hold a value that passes.
	suspects [][]nest.Source
	// isAnchored says that lanes start from the offset index, not from the first page.
	isAnchored bool
	expectLate sync.Once

	// Why what is not read was not: in the whole group, or of the absent keys.
	isSkipped            bool
	reason, absentReason scan.Reason
}

// newGroup returns a group that can answer from its statistics.
func (s *source) newGroup(f *file, number int) *group {
	meta := &f.meta.Groups[number]
	g := &group{source: s, file: f, meta: meta, spans: []span{{0, meta.Rows}}, absentReason: scan.Statistics}
	g.Constants, g.FirstRow = f.Constants, meta.FirstRow
	layout := f.layout
	g.Absent = make([]bool, len(layout.Probes))
	for i, probe := range layout.Probes {
		g.Absent[i] = excludes(g.leafBounds(probe.Leaf), probe.Key)
	}
	return g
}

func (g *group) chunkOf(leaf int) *format.Chunk {
	return &g.meta.Chunks[g.file.layout.Leaves[leaf].Leaf.Column]
}

// start readies the group for prepare. About so many more will follow it.
func (g *group) start(turn, following int) {
	layout := g.file.layout
	g.prepared, g.bytes = newJob(), g.source.fetcher.Open(g.file.Object, turn)
	chunks := make([]column.Chunk, len(layout.Leaves))
	g.Chunks = make([]*column.Chunk, len(chunks))
	var size int64
	isIndexed := true
	g.needs = layout.Needs(g.Absent)
	for leaf, need := range g.needs {
		c := &chunks[leaf]
		c.Decoder, c.Meta, c.File, g.Chunks[leaf] = layout.Leaves[leaf], g.chunkOf(leaf), g.bytes, c
		if need != nest.Never {
			size += min(c.Meta.Uncompressed, 1<<40)
			isIndexed = isIndexed && c.Meta.OffsetIndex.Length > 0
		}
	}
	g.parts = int(min(countParts(size, g.source.lanes, turn, following), g.meta.Rows))
	if g.file.Object.Remote() && !isIndexed && size > usefulIndex {
		g.parts = 1
	}
}

// pagesOf returns the bytes of a chunk that the group's spans need.
func (g *group) pagesOf(c *column.Chunk) []format.Range {
	if c.Index == nil {
		return []format.Range{c.Meta.Range}
	}
	ranges := []format.Range{{Offset: c.Meta.Offset, Length: c.Index[0].Offset - c.Meta.Offset}}
	for _, s := range g.spans {
		first, end := c.Index[c.Index.PageOf(s.first)].Offset, c.Index[c.Index.PageOf(s.end-1)].End()
		if last := &ranges[len(ranges)-1]; first <= last.End() {
			last.Length = end - last.Offset
		} else {
			ranges = append(ranges, format.Range{Offset: first, Length: end - first})
		}
	}
	return ranges
}

// expect fetches ahead the pages of the leaves with one of the given needs.
func (g *group) expect(needs ...nest.Need) {
	if !g.file.Object.Remote() {
		return
	}
	var ranges []format.Range
	for leaf, c := range g.Chunks {
		if slices.Contains(needs, g.needs[leaf]) {
			ranges = append(ranges, g.pagesOf(c)...)
		}
	}
	g.bytes.Expect(ranges)
}

func (g *group) skip(reason scan.Reason) { g.spans, g.isSkipped, g.reason = nil, true, reason }

// close frees the group's memory, and counts what it did not read.
func (g *group) close() {
	s, f := g.source, g.file
	s.Counters.RowGroups.Add(1)
	if g.isSkipped {
		s.Counters.RowGroupsSkipped.Add(1)
		if int(f.skipped.Add(1)) == f.groups {
			s.Counters.FilesSkipped.Add(1)
		}
	}
	g.countSkipped()
	for _, c := range g.Chunks {
		c.Close(s.Memory)
	}
	if g.bytes != nil {
		g.bytes.Close()
	}
	if f.unclosed.Add(-1) == 0 {
		s.Memory.Release(8 * int64(len(f.deleted)))
	}
}

func (g *group) countSkipped() {
	layout := g.file.layout
	var skipped [scan.Reasons]int64
	isUsed := make([]bool, len(g.meta.Chunks))
	for leaf, decoder := range layout.Leaves {
		if isUsed[decoder.Leaf.Column] {
			continue
		}
		isUsed[decoder.Leaf.Column] = true
		unread := g.chunkOf(leaf).Length
		if g.Chunks != nil {
			unread = max(unread-g.Chunks[leaf].BytesRead.Load(), 0)
		}
		switch {
		case g.isSkipped:
			skipped[g.reason] += unread
		case g.partsDone.Load() < int32(g.parts): // the scan ended first
		case g.needs[leaf] == nest.Never:
			skipped[g.absentReason] += unread
		default:
			ruledOut := g.chunkOf(leaf).Length
			for _, r := range g.pagesOf(g.Chunks[leaf]) {
				ruledOut -= r.Length
			}
			ruledOut = min(ruledOut, unread)
			skipped[scan.PageIndex] += ruledOut
			skipped[scan.NoMatchingRow] += unread - ruledOut
		}
	}
	for i, used := range isUsed {
		switch {
		case used:
		case layout.InWantedField[i]:
			skipped[scan.UnusedSubfield] += g.meta.Chunks[i].Length
		default:
			skipped[scan.UnusedColumn] += g.meta.Chunks[i].Length
		}
	}
	for reason, bytes := range skipped {
		g.source.Counters.BytesSkipped[reason].Add(bytes)
	}
}
