package nest

import (
	"cmp"
	"slices"

	"flightd/internal/plan"
	"flightd/internal/vector"
	"flightd/reader/internal/column"
)

// shreddedMapNode puts maps together again, whole or in part, in the order of
// their keys.
type shreddedMapNode struct {
	*field
	*locator                // nil if no entry is kept
	leader   *column.Cursor // nil if no map is NULL
	// isCounted says that only the lengths are wanted.
	isCounted bool
	out       *vector.Vector

	// byKey numbers the lots so that their entries come nearly in order, and
	// exactly so if all are in evident slots.
	byKey     []int
	strands   []strand // one for each lot
	positions []int32  // of the entries, lot after lot
	next      []int32  // for each row, where its next entry goes
	order     []uint64
}

func (b *builder) buildShreddedMap(f *field, w want) node {
	s, since := f.shredded, len(b.uses)
	n := &shreddedMapNode{field: f, out: w.out, isCounted: w.only != nil && w.only.Kind == plan.SizeStep}
	if demands := s.demandsOf(w.kept, n.isCounted); demands != nil {
		n.locator = b.buildLocator(s, demands)
		n.strands = make([]strand, len(n.lots))
		for i := range n.lots {
			n.byKey = append(n.byKey, i)
		}
		slices.SortStableFunc(n.byKey, func(i, j int) int { return cmp.Compare(n.lots[i].rank(), n.lots[j].rank()) })
	}
	if f.node.Defined > 0 {
		// Any leaf tells which maps are NULL, and the overflow is the emptiest.
		n.leader = b.leader(cmp.Or(s.overflow, s.mapping), since)
	}
	return n
}

// rank puts the lots that have one key in its order, and before the others.
func (l *lot) rank() uint32 {
	if l.leader == nil {
		return 1 << 31
	}
	return uint32(l.key)
}

// demandsOf returns the keys of which something is kept, or nil.
func (s *shredded) demandsOf(k *kept, isCounted bool) (demands []demand) {
	add := func(key int, values *kept) {
		if isCounted {
			values = nil
		}
		demands = append(demands, demand{key, []want{{kept: values}}})
	}
	if k == keepAll || k.has(plan.EveryStep, plan.KeysStep, plan.SizeStep) {
		add(otherKeys, k.ofValues())
	}
	for _, step := range k.stepsOf(plan.KeyStep) {
		if number, isThere := s.Find(step.Key.Bytes); isThere {
			add(number, k.ofValues(step))
		}
	}
	return demands
}

func (n *shreddedMapNode) read(rows column.Items) error {
	n.out.Reset(n.typ, len(rows.At))
	spans := vector.Values[vector.Span](n.out)
	clear(spans)
	if n.leader != nil {
		if err := n.leader.Undefined(0, rows, n.node.Defined, n.out.SetNull); err != nil {
			return err
		}
	}
	if n.locator == nil {
		return nil
	}
	n.next = vector.Resized(n.next, len(spans))
	if clear(n.next); n.isCounted {
		err := n.countEntries(rows, n.next)
		n.makeSpans(spans)
		return err
	}
	entries, err := n.locate(rows)
	if err != nil || entries == 0 {
		return err
	}
	if err := n.env.Claim(int64(12*len(spans) + 16*entries)); err != nil {
		return err
	}
	for _, l := range n.lots {
		countOwners(n.next, l.owners)
	}
	n.makeSpans(spans)
	n.arrange(spans, n.out.Children[0].ResetDictionary(n.names(), entries))
	return n.readValues(entries)
}

func countOwners(counts, owners []int32) {
	for _, owner := range owners {
		counts[owner]++
	}
}

// makeSpans takes each row's length from next, and leaves its start there.
func (n *shreddedMapNode) makeSpans(spans []vector.Span) {
	next, first := n.next, int32(0)
	for row, count := range next {
		spans[row], next[row], first = vector.Span{Offset: first, Len: count}, first, first+count
	}
}

// arrange gives each entry its position, and writes the keys there.
func (n *shreddedMapNode) arrange(spans []vector.Span, keys []uint32) {
	n.positions = vector.Resized(n.positions, len(keys))
	rest, isInOrder := n.positions, true
	for i, l := range n.lots {
		n.strands[i], rest = strand{l.values[0], rest[:len(l.owners)]}, rest[len(l.owners):]
		isInOrder = isInOrder && len(l.keys) == 0
	}
	for _, i := range n.byKey {
		l, at := n.lots[i], n.strands[i].at
		takePositions(at, keys, n.next, l.owners, uint32(l.key))
		for k, key := range l.keys {
			keys[at[k]] = uint32(key)
		}
	}
	if !isInOrder {
		n.sortRows(spans, keys)
	}
}

func takePositions(at []int32, keys []uint32, next, owners []int32, key uint32) {
	at = at[:len(owners)]
	for i, owner := range owners {
		position := next[owner]
		at[i], keys[position], next[owner] = position, key, position+1
	}
}

// sortRows orders each row's entries by key, and duplicates by their lots.
func (n *shreddedMapNode) sortRows(spans []vector.Span, keys []uint32) {
	n.order = vector.Resized(n.order, len(keys))
	for entry, position := range n.positions {
		n.order[position] = uint64(keys[position])<<32 | uint64(entry)
	}
	for _, span := range spans {
		if row := n.order[span.Offset:span.End()]; !slices.IsSorted(row) {
			slices.Sort(row)
		}
	}
	for position, word := range n.order {
		keys[position], n.positions[uint32(word)] = uint32(word>>32), int32(position)
	}
}

func (n *shreddedMapNode) readValues(entries int) error {
	filled := n.strands[:0] // arrange makes them anew
	for i, l := range n.lots {
		if len(l.owners) == 0 {
			continue
		}
		if err := l.parts.read(l.items); err != nil {
			return err
		}
		filled = append(filled, n.strands[i])
	}
	return weave(n.env, n.out.Children[1], n.typ.Element(), filled, entries)
}
