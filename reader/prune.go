package reader

import (
	"flightd/internal/scan"
	"flightd/internal/vector"
	"flightd/reader/internal/column"
	"flightd/reader/internal/format"
	"flightd/reader/internal/nest"
)

// prepare narrows the group to the rows that its dictionaries, bloom filters and
// page indexes cannot rule out, cheapest first, and asks for their pages.
func (g *group) prepare(w *worker) error {
	g.expectMetadata()
	for _, step := range []func(*worker) error{
		g.preload, g.probeKeys, g.findSuspects, g.testBloomFilters, g.loadOffsetIndexes, g.testPages, g.testDictionaries,
	} {
		if err := step(w); err != nil || g.isSkipped {
			return inFile(g.file.Object, err)
		}
	}
	if g.expect(nest.Early); !g.source.isSelective() {
		g.expectLateColumns()
	}
	return g.file.loadDeleted(w)
}

// preload reads the chunks of a small group in one call.
func (g *group) preload(w *worker) error {
	first, end := g.file.Object.Size, int64(0)
	for leaf, need := range g.needs {
		if chunk := g.chunkOf(leaf); need != nest.Never {
			first, end = min(first, chunk.Offset), max(end, chunk.End())
		}
	}
	return g.bytes.Preload(w.env.Context, format.Range{Offset: first, Length: end - first})
}

func (g *group) expectLateColumns() { g.expectLate.Do(func() { g.expect(nest.Late) }) }

// testedSources returns where the values of a filter's only column lie, or nil.
func (g *group) testedSources(filter scan.Filter) []nest.Source {
	if columns := filter.Columns(); len(columns) == 1 && !filter.Guarded() {
		return g.file.layout.Origins[columns[0]].Sources
	}
	return nil
}

// expectMetadata lets all that prepare may read come in one round trip.
func (g *group) expectMetadata() {
	if !g.file.Object.Remote() {
		return
	}
	var ranges []format.Range
	add := func(r format.Range) {
		if r.Length > 0 && !g.source.cache.has(cacheKey{g.file.Object, r.Offset}) {
			ranges = append(ranges, r)
		}
	}
	addValues := func(leaf int, mayUseBloom bool) {
		if c := g.Chunks[leaf]; c.Meta.AllCoded {
			add(format.Range{Offset: c.Meta.Offset, Length: c.Meta.DictionaryLength})
		} else if mayUseBloom {
			add(c.Meta.Bloom)
		}
	}
	for i, probe := range g.file.layout.Probes {
		if !g.Absent[i] {
			addValues(probe.Leaf, true)
		}
	}
	for _, filter := range g.file.filters {
		for _, source := range g.testedSources(filter) {
			if source.IsVerbatim() {
				addValues(source.Leaf, filter.Candidates() != nil)
			}
		}
	}
	for leaf, need := range g.needs {
		if need != nest.Never && g.wantsIndexes() {
			add(g.chunkOf(leaf).OffsetIndex)
		}
		if need == nest.Early {
			add(g.chunkOf(leaf).ColumnIndex)
		}
	}
	g.bytes.Expect(ranges)
}

// probeKeys finds the wanted map keys that the group lacks.
func (g *group) probeKeys(w *worker) error {
	layout := g.file.layout
	for leaf, c := range g.Chunks {
		var probes []int
		var keys []vector.Value
		for i, probe := range layout.Probes {
			if probe.Leaf == leaf && !g.Absent[i] {
				probes, keys = append(probes, i), append(keys, probe.Key)
			}
		}
		if len(keys) == 0 {
			continue
		}
		mayHave, reason, err := g.lookUp(w, c, keys)
		if err != nil {
			return err
		}
		for i, probe := range probes {
			if !mayHave[i] {
				g.Absent[probe], g.absentReason = true, reason
			}
		}
	}
	if g.absentReason != scan.Statistics {
		if g.needs = layout.Needs(g.Absent); !g.mayMatch() {
			g.skip(g.absentReason)
		}
	}
	return nil
}

// lookUp tells which of some values a chunk may have, and how it knows.
func (g *group) lookUp(w *worker, c *column.Chunk, values []vector.Value) ([]bool, scan.Reason, error) {
	if c.Meta.AllCoded {
		dictionary, err := c.Dictionary(&w.env)
		if err != nil {
			return nil, 0, err
		}
		return column.NewKeys(values).In(dictionary), scan.DictionaryMiss, nil
	}
	bloom, err := g.bloomFilter(w, c)
	mayHave := make([]bool, len(values))
	for i, value := range values {
		stored, ok := c.Stored(value)
		mayHave[i] = !ok || bloom.MayHold(stored)
	}
	return mayHave, scan.BloomFilter, err
}

// wantsIndexes reports whether any page may be passed over.
func (g *group) wantsIndexes() bool {
	return g.parts > 1 || len(g.file.filters) > 0 || g.source.isTopN()
}

func (g *group) loadOffsetIndexes(w *worker) (err error) {
	if !g.wantsIndexes() {
		return nil
	}
	g.isAnchored = g.file.Object.Remote()
	for leaf, c := range g.Chunks {
		if g.needs[leaf] == nest.Never {
			continue
		}
		if c.Index, err = g.offsetIndex(w, c); err != nil {
			return err
		}
		g.isAnchored = g.isAnchored && (c.Index != nil || c.Leaf.Depth == 0)
	}
	return nil
}
