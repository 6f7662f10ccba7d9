package shredding

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"flightd/internal/fault"
)

// The entries of the field metadata.
const (
	layoutEntry       = "paimon.map.storage-layout"
	prefix            = "paimon.map.shared-shredding."
	versionEntry      = prefix + "version"
	dictionaryEntry   = prefix + "field-dict"
	compressionEntry  = prefix + "field-dict-compression"
	sizeEntry         = prefix + "field-dict-original-size"
	slotsOfKeysEntry  = prefix + "field-columns"
	overflowEntry     = prefix + "overflow-set"
	slotCountEntry    = prefix + "num-columns"
	rowWidthEntry     = prefix + "max-row-width"
	withoutNullsEntry = "flightd.map.shared-shredding.columns-without-nulls"
)

const (
	layoutName = "shared-shredding"
	version    = 1
	// expansion bounds the memory that a byte of the JSON takes once it is decoded.
	expansion = 12
)

// IsShredded reports whether a field's metadata marks it as a shredded map.
func IsShredded(metadata map[string]string) bool { return metadata[layoutEntry] == layoutName }

// Encode returns the Arrow field metadata of the struct that has the layout.
func (l *Layout) Encode() (map[string]string, error) {
	ids, slots, overflowing := make(map[string]int32, len(l.Keys)), map[int32][]int{}, []int32{}
	for _, key := range l.Keys {
		if ids[key.Name] = key.ID; len(key.Slots) > 0 {
			slots[key.ID] = key.Slots
		}
		if key.Overflows {
			overflowing = append(overflowing, key.ID)
		}
	}
	slices.Sort(overflowing)
	dictionary := toJSON(ids)
	packed, err := packDictionary(dictionary)
	if err != nil {
		return nil, err
	}
	metadata := map[string]string{
		layoutEntry: layoutName, versionEntry: strconv.Itoa(version),
		dictionaryEntry: packed, compressionEntry: "zstd", sizeEntry: strconv.Itoa(len(dictionary)),
		slotsOfKeysEntry: toJSON(slots), overflowEntry: toJSON(overflowing),
		slotCountEntry: strconv.Itoa(l.Slots), rowWidthEntry: strconv.Itoa(l.MaxRowWidth),
	}
	if len(l.WithoutNulls) > 0 {
		metadata[withoutNullsEntry] = toJSON(l.WithoutNulls)
	}
	return metadata, nil
}

func toJSON(value any) string {
	text, _ := json.Marshal(value) // strings and integers cannot fail
	return string(text)
}

// decoder reads entries, and keeps the first error.
type decoder struct {
	metadata map[string]string
	err      error
}

func (d *decoder) read(entry string, into any) {
	text, ok := d.metadata[entry]
	switch {
	case d.err != nil:
	case !ok:
		d.err = damaged("it lacks %s", entry)
	default:
		d.err = fromJSON(entry, []byte(text), into)
	}
}

func fromJSON(entry string, text []byte, into any) error {
	if err := json.Unmarshal(text, into); err != nil {
		return damaged("%s: %w", entry, err)
	}
	if string(text) == "null" {
		return damaged("%s is null", entry)
	}
	return nil
}

// Decode reads and checks the metadata of a field for which IsShredded holds.
// It calls reserve with the memory that the layout will take.
func Decode(metadata map[string]string, reserve func(bytes int64) error) (*Layout, error) {
	d, l := decoder{metadata: metadata}, &Layout{}
	var stated int
	if d.read(versionEntry, &stated); d.err == nil && stated != version {
		return nil, fault.Unsupportedf("version %d of the shredding metadata", stated)
	}
	var size int32
	d.read(sizeEntry, &size)
	d.read(slotCountEntry, &l.Slots)
	d.read(rowWidthEntry, &l.MaxRowWidth)
	switch {
	case d.err != nil:
		return nil, d.err
	case l.Slots < 1 || l.MaxRowWidth < 0 || size < 0:
		return nil, damaged("it claims %d slots, rows of %d entries and a dictionary of %d bytes", l.Slots, l.MaxRowWidth, size)
	}
	if err := l.decodeKeys(metadata, int(size), reserve); err != nil {
		return nil, err
	}
	if err := reserve(expansion * int64(len(metadata[slotsOfKeysEntry])+len(metadata[withoutNullsEntry]))); err != nil {
		return nil, err
	}
	return l, l.decodePlaces(&d)
}

func (l *Layout) decodeKeys(metadata map[string]string, size int, reserve func(int64) error) error {
	text, err := unpackDictionary(metadata, size, reserve)
	if err != nil {
		return err
	}
	var ids map[string]int32
	if err := fromJSON(dictionaryEntry, text, &ids); err != nil {
		return err
	}
	l.Keys = make([]Key, len(ids))
	for i, name := range slices.Sorted(maps.Keys(ids)) {
		l.Keys[i] = Key{Name: name, ID: ids[name]}
	}
	return l.index()
}

func (l *Layout) decodePlaces(d *decoder) error {
	var slots map[int32][]int
	var overflowing []int32
	d.read(slotsOfKeysEntry, &slots)
	d.read(overflowEntry, &overflowing)
	if _, ok := d.metadata[withoutNullsEntry]; ok {
		d.read(withoutNullsEntry, &l.WithoutNulls)
	}
	if d.err != nil {
		return d.err
	}
	for _, id := range slices.AppendSeq(slices.Clip(overflowing), maps.Keys(slots)) {
		if l.Position(id) < 0 {
			return damaged("it places the id %d, which no key has", id)
		}
	}
	for _, id := range overflowing {
		l.Keys[l.Position(id)].Overflows = true
	}
	var err error
	for id, of := range slots {
		if l.Keys[l.Position(id)].Slots, err = l.sortSlots(of); err != nil {
			return err
		}
	}
	l.WithoutNulls, err = l.sortSlots(l.WithoutNulls)
	return err
}

func (l *Layout) sortSlots(slots []int) ([]int, error) {
	slices.Sort(slots)
	for _, slot := range slots {
		if slot < 0 || slot >= l.Slots {
			return nil, damaged("it names slot %d of %d", slot, l.Slots)
		}
	}
	return slices.Compact(slots), nil
}
