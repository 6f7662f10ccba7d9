package reader

import (
	"flightd/internal/scan"
	"flightd/reader/internal/nest"
)

// pageTest judges pages by a filter, for one of its columns.
type pageTest struct {
	*group
	worker   *worker
	filter   scan.Filter
	position int // of the column, among the filter's
}

// testPages drops the rows of pages whose statistics fail a filter.
func (g *group) testPages(w *worker) error {
	for _, filter := range g.file.filters {
		for i, column := range filter.Columns() {
			if err := (pageTest{g, w, filter, i}).run(g.file.layout.Origins[column].Sources); err != nil {
				return err
			}
		}
	}
	if len(g.spans) == 0 {
		g.skip(scan.PageIndex)
	}
	return nil
}

// run keeps the rows in which the value of any source may pass.
func (t pageTest) run(sources []nest.Source) error {
	if len(sources) == 0 {
		return nil
	}
	var kept []span
	for _, source := range sources {
		if len(sources) > 1 && !t.mayPass(t.boundsFor(t.filter), t.sourceBounds(source)) {
			continue
		}
		spans, err := t.rowsOf(source)
		if err != nil {
			return err
		}
		kept = union(kept, spans)
	}
	t.spans = kept
	return nil
}

func (t pageTest) mayPass(all []scan.Bounds, own scan.Bounds) bool {
	all[t.position] = own
	return t.filter.MayMatch(all)
}

func (t pageTest) rowsOf(source nest.Source) (spans []span, err error) {
	if spans = t.spans; source.Leaf >= 0 {
		spans, err = t.keepPages(spans, source.Leaf, func(page scan.Bounds) (scan.Bounds, bool) {
			return t.columnBounds(source, page), true
		})
	}
	for _, number := range source.Probes {
		if probe := t.file.layout.Probes[number]; err == nil {
			spans, err = t.keepPages(spans, probe.Leaf, func(keys scan.Bounds) (scan.Bounds, bool) {
				return allNull, excludes(keys, probe.Key)
			})
		}
	}
	return spans, err
}

// keepPages narrows spans by each page of a leaf. From the page's bounds, infer
// tells those of the column, if it can.
func (t pageTest) keepPages(spans []span, leaf int, infer func(scan.Bounds) (scan.Bounds, bool)) ([]span, error) {
	c := t.Chunks[leaf]
	if len(c.Index) < 2 || len(spans) == 0 {
		return spans, nil
	}
	index, err := t.columnIndex(t.worker, c)
	if index == nil {
		return spans, err
	}
	all := t.boundsFor(t.filter)
	var kept []span
	for i, page := range c.Index {
		slots := page.EndRow - page.FirstRow
		if c.Leaf.Depth > 0 {
			slots = max(slots, index[i].Nulls) // a null page has no more slots than NULLs
		}
		if own, isKnown := infer(c.Bounds(&index[i], slots)); !isKnown || t.mayPass(all, own) {
			kept = extend(kept, span{page.FirstRow, page.EndRow})
		}
	}
	return intersect(spans, kept), nil
}
