package reader

import (
	"slices"

	"flightd/internal/scan"
	"flightd/internal/vector"
	"flightd/reader/internal/column"
	"flightd/reader/internal/nest"
)

// A column of a shredded map or variant may draw on several leaves. The group is
// skipped once each of them has been cleared, by whatever means, of holding a
// value that passes some filter.

// findSuspects clears the sources whose own statistics fail a filter.
func (g *group) findSuspects(*worker) error {
	g.suspects = make([][]nest.Source, len(g.file.filters))
	for i, filter := range g.file.filters {
		if g.suspects[i] = slices.Clone(g.testedSources(filter)); len(g.suspects[i]) < 2 {
			continue // mayMatch has seen to it
		}
		g.suspects[i] = slices.DeleteFunc(g.suspects[i], func(source nest.Source) bool {
			return !filter.MayMatch([]scan.Bounds{g.sourceBounds(source)})
		})
		if len(g.suspects[i]) == 0 {
			g.skip(scan.Statistics)
		}
	}
	return nil
}

// narrowSuspects keeps those in whose chunk a value may pass the filter.
func (g *group) narrowSuspects(reason scan.Reason, mayPass func(filter int, c *column.Chunk) (bool, error)) error {
	for i, sources := range g.suspects {
		kept := sources[:0]
		for _, source := range sources {
			if source.IsVerbatim() && g.needs[source.Leaf] != nest.Never {
				if isSuspect, err := mayPass(i, g.Chunks[source.Leaf]); err != nil {
					return err
				} else if !isSuspect {
					continue
				}
			}
			kept = append(kept, source)
		}
		if g.suspects[i] = kept; len(sources) > 0 && len(kept) == 0 {
			g.skip(reason)
			break
		}
	}
	return nil
}

func (g *group) testBloomFilters(w *worker) error {
	return g.narrowSuspects(scan.BloomFilter, func(filter int, c *column.Chunk) (bool, error) {
		if c.Meta.Bloom.Offset == 0 || g.file.Object.Remote() && c.Meta.AllCoded {
			return true, nil
		}
		candidates := g.file.filters[filter].Candidates()
		if candidates == nil {
			return true, nil
		}
		bloom, err := g.bloomFilter(w, c)
		return slices.ContainsFunc(candidates, func(value vector.Value) bool {
			stored, ok := c.Stored(value)
			return !ok || bloom.MayHold(stored)
		}), err
	})
}

func (g *group) testDictionaries(w *worker) error {
	return g.narrowSuspects(scan.DictionaryMiss, func(filter int, c *column.Chunk) (bool, error) {
		if !c.Meta.AllCoded {
			return true, nil
		}
		test, err := w.test(g.file, filter)
		if err != nil || test.isResting() {
			return true, err
		}
		dictionary, err := c.Dictionary(&w.env)
		if err != nil {
			return true, err
		}
		return test.passesAny(&dictionary.Entries, !g.bounds(test.Columns()[0]).NoNulls)
	})
}
