package nest

import (
	"flightd/internal/vector"
	"flightd/reader/internal/column"
)

// buildShreddedKeys reads a key that has a slot to itself as a column, and one
// that the file lacks as NULL. Only the others are searched for.
func (b *builder) buildShreddedKeys(s *shredded, steps []*step) node {
	var all nodes
	n := &shreddedKeysNode{}
	for _, step := range steps {
		number, isThere := s.Find(step.Key.Bytes)
		switch {
		case !isThere:
			for _, w := range step.wants {
				all = append(all, constantOf(vector.NullValue(typeAt(step.to.typ, w.path)), w.out))
			}
		case s.ownSlot(number) != nil:
			all = append(all, b.build(s.ownSlot(number), step.wants)...)
		default:
			n.demands = append(n.demands, demand{number, step.wants})
		}
	}
	if n.demands == nil {
		return all
	}
	n.locator, n.lotsOf = b.buildLocator(s, n.demands), make([][]*lot, len(n.demands))
	for _, l := range n.lots {
		n.lotsOf[l.demand] = append(n.lotsOf[l.demand], l)
	}
	return append(all, n)
}

// shreddedKeysNode makes a column of each key, from the several places that hold it.
type shreddedKeysNode struct {
	*locator
	demands []demand
	lotsOf  [][]*lot // by demand

	found   vector.Bitmap // the rows that have had the key
	filled  []*lot
	strands []strand
}

func (n *shreddedKeysNode) read(rows column.Items) error {
	if _, err := n.locate(rows); err != nil {
		return err
	}
	for d, demand := range n.demands {
		if err := n.readLots(n.lotsOf[d], len(rows.At)); err != nil {
			return err
		}
		for i, w := range demand.wants {
			n.strands = n.strands[:0]
			for _, l := range n.filled {
				n.strands = append(n.strands, strand{l.values[i], l.owners})
			}
			if err := weave(n.env, w.out, typeAt(n.slots[0].typ, w.path), n.strands, len(rows.At)); err != nil {
				return err
			}
		}
	}
	return nil
}

// readLots reads the first entry that each row has in the lots of one key.
func (n *shreddedKeysNode) readLots(lots []*lot, rows int) error {
	n.found, n.filled = vector.Resized(n.found, vector.Words(rows)), n.filled[:0]
	clear(n.found)
	for _, l := range lots {
		if l.dropFound(n.found); len(l.owners) == 0 {
			continue
		}
		if err := l.parts.read(l.items); err != nil {
			return err
		}
		n.filled = append(n.filled, l)
	}
	return nil
}

// dropFound drops the entries of the rows that are marked, and marks the others'.
func (l *lot) dropFound(found vector.Bitmap) {
	kept := 0
	for i, owner := range l.owners {
		if !found.Get(int(owner)) {
			found.Set(int(owner))
			l.owners[kept], l.items.At[kept] = owner, l.items.At[i]
			kept++
		}
	}
	l.items.IsComplete = l.items.IsComplete && kept == len(l.owners)
	l.owners, l.items.At = l.owners[:kept], l.items.At[:kept]
}
