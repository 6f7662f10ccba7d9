package shred

import (
	"slices"
	"sort"

	"flightd/internal/vector"
)

// A key that is alone in its slot reads like a flat column, and one in the
// overflow like a key of a small map. A shared slot needs the mapping, with an
// item for every slot in every row. So keys share only where the overflow would
// otherwise cost more than that.
const (
	// rareShare is the share of rows below which a key is not worth a slot of its
	// own. If keys above it must overflow too, the bar is crowdedShare: a sparse
	// slot costs a read of whole maps more than its entries do in the overflow.
	rareShare    = 0.001
	crowdedShare = 0.01
	// frequentShare is the share from which a key keeps a slot to itself, if one is left.
	frequentShare = 0.1
	// meetingShare is the share of its rows in which a key may find a shared slot taken.
	meetingShare = 0.05
	// itemsPerEntry is how many items of the mapping cost a reader as much as one overflowing entry.
	itemsPerEntry = 32
	// maxPlacedKeys bounds the keys that have a slot.
	maxPlacedKeys = maxFileKeys / 4
)

// placement lists the keys of each slot.
type placement [][]string

// place chooses at most maxSlots slots, of which the first are for the pinned keys.
func place(c census, pinned []string, maxSlots int) placement {
	var slots placement
	for _, name := range pinned {
		slots = append(slots, []string{name})
	}
	// A key that was seen once tells nothing of how often it comes, or with which others.
	keys := slices.DeleteFunc(c.keys, func(key keyRows) bool {
		return len(key.rows) < min(2, c.rows) || slices.Contains(pinned, key.name)
	})
	keys = keys[:min(len(keys), maxPlacedKeys)]
	chosen, spilled := placeAlone(keys, c.rows, maxSlots-len(pinned))
	if spilled > 0 {
		shared, stillSpilled := placeShared(keys, c.rows, maxSlots-len(pinned))
		if mapping := c.rows * (len(pinned) + len(shared)) / itemsPerEntry; mapping+stillSpilled < spilled {
			chosen = shared
		}
	}
	if slots = append(slots, chosen...); len(slots) == 0 {
		return placement{nil} // the layout needs one
	}
	return slots
}

// CountAlone returns how many keys are worth a slot of their own, given the
// descending counts of the rows that have each. It needs maxSlots+1 counts at most.
func CountAlone(counts []int64, rows int64, maxSlots int) int {
	reaching := func(share float64) int {
		return sort.Search(len(counts), func(i int) bool { return float64(counts[i]) < share*float64(rows) })
	}
	if n := reaching(rareShare); n <= maxSlots {
		return n
	}
	return min(reaching(crowdedShare), maxSlots)
}

// placeAlone gives the most frequent keys a slot each, and counts the entries of the rest.
func placeAlone(keys []keyRows, rows, maxSlots int) (slots placement, spilled int) {
	counts := make([]int64, len(keys))
	for i, key := range keys {
		counts[i] = int64(len(key.rows))
	}
	alone := CountAlone(counts, int64(rows), maxSlots)
	for i, key := range keys {
		if i < alone {
			slots = append(slots, []string{key.name})
		} else {
			spilled += len(key.rows)
		}
	}
	return slots, spilled
}

// placeShared packs keys into few slots, and counts the entries that will find none.
func placeShared(keys []keyRows, rows, maxSlots int) (slots placement, spilled int) {
	var taken []vector.Bitmap // the rows in which each slot is
	slotOf := map[string]int{}
	for _, key := range keys {
		slot, meetings := leastTaken(taken, key.rows)
		switch {
		case (slot < 0 || meetings > 0) && len(slots) < maxSlots:
			slot, meetings = len(slots), 0
			slots, taken = append(slots, nil), append(taken, make(vector.Bitmap, vector.Words(rows)))
		case slot < 0:
			spilled += len(key.rows)
			continue
		}
		for _, row := range key.rows {
			taken[slot].Set(int(row))
		}
		slots[slot], slotOf[key.name], spilled = append(slots[slot], key.name), slot, spilled+meetings
	}
	for _, key := range keys {
		slot, isPlaced := slotOf[key.name]
		if isPlaced && len(slots[slot]) > 1 && len(slots) < maxSlots && float64(len(key.rows)) >= frequentShare*float64(rows) {
			slots[slot] = slices.DeleteFunc(slots[slot], func(name string) bool { return name == key.name })
			slots = append(slots, []string{key.name})
		}
	}
	return slots, spilled
}

// leastTaken returns the slot that is taken in the fewest of a key's rows, and in
// how many. The slot is -1 if all are taken too often.
func leastTaken(taken []vector.Bitmap, rows []int32) (best, fewest int) {
	best, fewest = -1, int(meetingShare*float64(len(rows)))+1
	for slot := 0; slot < len(taken) && fewest > 0; slot++ {
		meetings := 0
		for i := 0; i < len(rows) && meetings < fewest; i++ {
			if taken[slot].Get(int(rows[i])) {
				meetings++
			}
		}
		if meetings < fewest {
			best, fewest = slot, meetings
		}
	}
	return best, fewest
}
