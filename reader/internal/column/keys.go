package column

import (
	"slices"

	"flightd/internal/vector"
	"flightd/reader/internal/packed"
)

// Keys is some different keys of a map, numbered from 0, for one goroutine.
type Keys struct {
	count   int
	numbers map[string]int32 // by spelling
	// sieve has a bit for the hash of each key's first word. It spares most
	// other values the lookup.
	sieve    [sieveBits / 64]uint64
	spelling []byte
	// numberOf, unless nil, takes the place of all the above.
	numberOf func(id int32) int32

	dictionary uint64 // the ID of the one that wanted is for
	wanted     packed.Wanted
}

const sieveBits = 1 << 12

// NewKeys returns a set of keys, which have one type and are not NULL.
func NewKeys(keys []vector.Value) *Keys {
	k := &Keys{count: len(keys), numbers: map[string]int32{}}
	all := vector.FromValues(keys[0].Type, keys...)
	for i := range keys {
		k.numbers[string(k.spell(all, i))] = int32(i)
		vector.Bitmap(k.sieve[:]).Set(sift(all.Data[i*all.Type.Width():][:all.Type.Width()]))
	}
	if hasManySpellings(all.Type) {
		vector.Bitmap(k.sieve[:]).Fill()
	}
	return k
}

// KeysOf returns a set of INTEGER keys that may be too many to list. Others
// have a negative number. It serves only Cursor.Find.
func KeysOf(numberOf func(id int32) int32) *Keys { return &Keys{numberOf: numberOf} }

// hasManySpellings tells whether equal values can differ in their bits.
func hasManySpellings(t *vector.Type) bool { return t.IsFloat() || t.Kind == vector.KindInterval }

// sift hashes the first word of a value. A string's holds its length and prefix.
func sift(value []byte) int {
	word := uint64(value[0])
	if len(value) >= 8 {
		word = vector.Reinterpret[uint64](value)[0]
	} else if len(value) == 4 {
		word = uint64(vector.Reinterpret[uint32](value)[0])
	}
	return int(word * 0x9e3779b97f4a7c15 >> 32 % sieveBits)
}

func (k *Keys) spell(v *vector.Vector, row int) []byte {
	switch width := v.Type.Width(); {
	case v.Type.Layout() == vector.LayoutView:
		return v.Bytes(row)
	case hasManySpellings(v.Type):
		k.spelling = vector.AppendKey(k.spelling[:0], v, row)
		return k.spelling
	default:
		return v.Data[row*width:][:width]
	}
}

// each calls found for the rows of a flat vector without NULLs that hold a key.
func (k *Keys) each(v *vector.Vector, found func(row int, key int32)) {
	if k.numberOf != nil {
		for row, id := range vector.Values[int32](v) {
			if key := k.numberOf(id); key >= 0 {
				found(row, key)
			}
		}
		return
	}
	sieve, width := vector.Bitmap(k.sieve[:]), v.Type.Width()
	for row := range v.Len {
		if sieve.Get(sift(v.Data[row*width:][:width])) {
			if key, ok := k.numbers[string(k.spell(v, row))]; ok {
				found(row, key)
			}
		}
	}
}

// In tells for each key whether a dictionary has it.
func (k *Keys) In(d *Dictionary) []bool {
	has := make([]bool, k.count)
	k.each(&d.Entries, func(_ int, key int32) { has[key] = true })
	return has
}

// codesIn returns the keys' codes, labelled with their numbers.
func (k *Keys) codesIn(d *Dictionary) *packed.Wanted {
	if w := &k.wanted; k.dictionary != d.Entries.ID {
		k.dictionary, w.Labels = d.Entries.ID, slices.Grow(w.Labels[:0], d.Entries.Len)[:d.Entries.Len]
		for i := range w.Labels {
			w.Labels[i] = -1
		}
		found := 0
		k.each(&d.Entries, func(code int, key int32) { w.Labels[code], found = key, found+1 })
		w.List(found)
	}
	return &k.wanted
}
