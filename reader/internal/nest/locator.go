package nest

import (
	"fmt"
	"slices"

	"flightd/internal/shredding"
	"flightd/internal/vector"
	"flightd/reader/internal/column"
)

// demand is some wants of the values of a shredded map: of one key, or of all
// the keys that no other demand names.
type demand struct {
	key   int // or otherKeys
	wants []want
}

const otherKeys = -1

// readsValues is false if it only matters which entries there are.
func (d demand) readsValues() bool {
	return slices.ContainsFunc(d.wants, func(w want) bool { return w.kept != nil })
}

// lot is the entries that meet one demand in one slot, or in the overflow.
type lot struct {
	demand int
	parts  nodes
	values []*vector.Vector // for each of the demand's wants, a row for each entry

	// The entries of the current batch: where they are stored, the position of
	// each one's map among the rows, and each one's key.
	items        column.Items
	owners, keys []int32

	// A lot in an evident slot has one key, and no list of them. The leader's
	// items are entries from the given definition level on.
	leader *column.Cursor
	level  int
	key    int32
}

func (l *lot) add(item, owner, key int32) {
	l.items.At, l.owners, l.keys = append(l.items.At, item), append(l.owners, owner), append(l.keys, key)
}

// locator finds the entries of a shredded map that meet some demands.
type locator struct {
	*shredded
	env      *column.Env
	demandOf []int32 // by key; negative if it is not wanted
	// lots are in the order in which duplicates count: by slot, then the overflow.
	lots []*lot

	// A search has no cursor if no lot needs it.
	inMapping, inOverflows search
	// mapped has the lots by slot and demand, and overflowing by demand.
	mapped      [][]*lot
	overflowing []*lot
	rows        extents // of the mapping
}

// locatorBuilder makes the lots of a locator.
type locatorBuilder struct {
	*builder
	*locator
	demands []demand
	// isProbing says that the keys are few enough to be sought in each row group.
	isProbing bool
}

// buildLocator takes one demand at least. Only the first may be for otherKeys.
func (b *builder) buildLocator(s *shredded, demands []demand) *locator {
	l := &locator{
		shredded: s, env: b.decoder.env, demandOf: slices.Repeat([]int32{-1}, len(s.Keys)),
		mapped: make([][]*lot, s.Slots), overflowing: make([]*lot, len(demands)),
	}
	for i, d := range demands {
		if d.key == otherKeys {
			clear(l.demandOf)
		} else {
			l.demandOf[d.key] = int32(i)
		}
	}
	lb := locatorBuilder{b, l, demands, demands[0].key != otherKeys}
	isMapped := make([]bool, len(s.Keys))
	for slot, keys := range s.tenants {
		for _, key := range keys {
			if l.demandOf[key] >= 0 && lb.addSlot(slot, key) {
				isMapped[key] = true
			}
		}
	}
	for number, key := range s.Keys {
		if d := l.demandOf[number]; d >= 0 && key.Overflows && l.overflowing[d] == nil {
			l.overflowing[d] = lb.addSought(&l.inOverflows, s.inOverflow(key.ID), d)
		}
	}
	l.inOverflows.keys = s.keysWhere(func(key int32) bool { return l.demandOf[key] >= 0 })
	l.inMapping.keys = s.keysWhere(func(key int32) bool { return isMapped[key] })
	l.rows = extents{field: s.mapping, leader: l.inMapping.cursor}
	return l
}

func (s *shredded) keysWhere(isWanted func(key int32) bool) *column.Keys {
	return column.KeysOf(func(id int32) int32 {
		if key := s.Position(id); key >= 0 && isWanted(key) {
			return key
		}
		return -1
	})
}

// addSlot sees to a wanted key of a slot, and reports whether that takes the mapping.
func (b locatorBuilder) addSlot(slot int, key int32) bool {
	d := b.demandOf[key]
	if values := b.slots[slot]; b.isEvident[slot] && b.demands[d].readsValues() {
		since := len(b.uses)
		l := b.addLot(values, d, nil)
		l.leader, l.level, l.key = b.leader(values, since), values.node.Defined, key
		return false
	}
	if b.mapped[slot] == nil {
		b.mapped[slot] = make([]*lot, len(b.demands))
	}
	if b.mapped[slot][d] == nil {
		b.mapped[slot][d] = b.addSought(&b.inMapping, b.inMappedSlot(slot, b.Keys[key].ID), d)
	}
	return true
}

// addSought adds a lot whose entries a search finds by their ids.
func (b locatorBuilder) addSought(s *search, p place, demand int32) *lot {
	var probes []int
	if b.isProbing {
		probes = b.probesOf(p)
	}
	s.cursor, s.group, s.probes = b.cursor(p.ids, probes...), &b.decoder.group, append(s.probes, probes...)
	return b.addLot(p.values, demand, probes)
}

func (b locatorBuilder) addLot(values *field, demand int32, guards []int) *lot {
	l, wants := &lot{demand: int(demand)}, slices.Clone(b.demands[demand].wants)
	for i := range wants {
		wants[i].out = &vector.Vector{}
		l.values = append(l.values, wants[i].out)
	}
	l.parts, b.lots = b.buildGuarded(values, wants, guards), append(b.lots, l)
	return l
}

// locate fills the lots with the entries of some rows, and returns how many those are.
func (l *locator) locate(rows column.Items) (entries int, err error) {
	for _, lot := range l.lots {
		lot.items.At, lot.owners, lot.keys = lot.items.At[:0], lot.owners[:0], lot.keys[:0]
		if lot.leader != nil {
			if err := lot.findDefined(rows); err != nil {
				return 0, err
			}
		}
	}
	if l.inMapping.cursor != nil && !l.inMapping.isFutile() {
		err = l.searchMapping(rows)
	}
	if l.inOverflows.cursor != nil && err == nil {
		err = l.searchOverflow(rows)
	}
	if err != nil {
		return 0, err
	}
	for _, lot := range l.lots {
		entries += len(lot.owners)
	}
	return entries, l.env.Claim(12 * int64(entries))
}

// countEntries adds to counts how many entries locate would find in each row.
// No demand may read values.
func (l *locator) countEntries(rows column.Items, counts []int32) error {
	for _, s := range []*search{&l.inMapping, &l.inOverflows} {
		if s.cursor == nil || s.isFutile() {
			continue
		}
		err := s.cursor.Count(rows, s.keys, &s.hits, counts)
		if err == nil && s == &l.inMapping {
			_, err = l.measureMapping(rows)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *lot) findDefined(rows column.Items) (err error) {
	if l.owners, err = l.leader.Defined(l.owners, 0, rows, l.level); err != nil {
		return err
	}
	l.items = column.Items{Base: rows.Base, At: vector.Resized(l.items.At, len(l.owners)), IsComplete: rows.IsDense()}
	if l.items.IsComplete {
		l.items.Base += int64(rows.At[0])
		copy(l.items.At, l.owners)
	} else {
		vector.Gather(l.items.At, rows.At, l.owners)
	}
	return nil
}

func (l *locator) searchMapping(rows column.Items) error {
	hits, err := l.inMapping.find(rows)
	if err != nil {
		return err
	}
	base, err := l.measureMapping(rows)
	if err != nil {
		return err
	}
	shift := int32(hits.Slots.Base - base)
	for i, owner := range hits.Maps {
		key, span := hits.Keys[i], l.rows.spans[owner]
		slot := int(hits.Slots.At[i] + shift - span.Offset)
		if int(span.Len) != l.Slots {
			return l.errMappingLength(span)
		}
		if !slices.Contains(l.Keys[key].Slots, slot) {
			return l.mismatch("key %q is in slot %d, where it is not said to be", l.Keys[key].Name, slot)
		}
		if lots := l.mapped[slot]; lots != nil { // else the slot is evident
			lot := lots[l.demandOf[key]]
			lot.items.Base = rows.Base
			lot.add(rows.At[owner], owner, key)
		}
	}
	return nil
}

// measureMapping finds each row's items. A NULL map has one, which stands for none.
func (l *locator) measureMapping(rows column.Items) (base int64, err error) {
	l.rows.spans = vector.Resized(l.rows.spans, len(rows.At))
	if base, err = l.rows.measure(rows, l.rows.spans); err != nil {
		return 0, err
	}
	for _, span := range l.rows.spans {
		if int(span.Len) != l.Slots && span.Len != 1 {
			return 0, l.errMappingLength(span)
		}
	}
	return base, nil
}

func (l *locator) searchOverflow(rows column.Items) error {
	hits, err := l.inOverflows.find(rows)
	if err != nil {
		return err
	}
	for _, key := range hits.Keys {
		if !l.Keys[key].Overflows {
			return l.mismatch("key %q is in the overflow, where it is not said to be", l.Keys[key].Name)
		}
	}
	if only := l.overflowing[0]; len(l.overflowing) == 1 {
		only.items.Base, only.items.At = hits.Slots.Base, append(only.items.At, hits.Slots.At...)
		only.owners, only.keys = append(only.owners, hits.Maps...), append(only.keys, hits.Keys...)
		return nil
	}
	for i, key := range hits.Keys {
		lot := l.overflowing[l.demandOf[key]]
		lot.items.Base = hits.Slots.Base
		lot.add(hits.Slots.At[i], hits.Maps[i], key)
	}
	return nil
}

func (s *shredded) errMappingLength(row vector.Span) error {
	return s.mismatch("a row of %s has %d items for %d slots", shredding.MappingField, row.Len, s.Slots)
}

func (s *shredded) mismatch(format string, args ...any) error {
	return fmt.Errorf("column %s: %w", s.name, shredding.Mismatchf(format, args...))
}
