package shredding

import (
	"encoding/binary"
	"maps"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/pierrec/lz4/v4"

	"flightd/internal/fault"
	"flightd/internal/vector"
)

func unlimited(int64) error { return nil }

const sampleDictionary = `{"région":0,"host":1,"rare":7}`

var sampleKeys = []Key{
	{Name: "host", ID: 1, Slots: []int{0, 1}, Overflows: true},
	{Name: "rare", ID: 7, Overflows: true},
	{Name: "région", ID: 0, Slots: []int{0}},
}

func latin1(data string) string {
	runes := make([]rune, len(data))
	for i := range len(data) {
		runes[i] = rune(data[i])
	}
	return string(runes)
}

// sample is metadata as the specification spells it, with some entries changed.
func sample(changes ...string) map[string]string {
	metadata := map[string]string{"paimon.map.storage-layout": "shared-shredding"}
	entries := append([]string{
		"version", "1", "field-dict", latin1(sampleDictionary), "field-dict-compression", "none",
		"field-dict-original-size", strconv.Itoa(len(sampleDictionary)), "field-columns", `{"0":[0],"1":[1,0]}`,
		"overflow-set", "[1,7]", "num-columns", "2", "max-row-width", "3",
	}, changes...)
	for i := 0; i < len(entries); i += 2 {
		metadata["paimon.map.shared-shredding."+entries[i]] = entries[i+1]
	}
	maps.DeleteFunc(metadata, func(_, value string) bool { return value == "" })
	return metadata
}

func TestDecodesEverySpellingOfTheDictionary(t *testing.T) {
	block := make([]byte, 100)
	n, _ := lz4.CompressBlock([]byte(sampleDictionary), block, nil)
	header := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, uint32(n)), uint32(len(sampleDictionary)))
	encoder, _ := zstdEncoder()
	for compression, stored := range map[string]string{
		"none": sampleDictionary, "LZ4": string(header) + string(block[:n]), "": string(encoder.EncodeAll([]byte(sampleDictionary), nil)),
	} {
		for _, spelling := range []string{stored, latin1(stored)} {
			l, err := Decode(sample("field-dict-compression", compression, "field-dict", spelling), unlimited)
			if err != nil || !reflect.DeepEqual(l.Keys, sampleKeys) || l.Slots != 2 || l.MaxRowWidth != 3 {
				t.Fatalf("%s %q: got %+v, %v", compression, spelling, l, err)
			}
			for id, want := range map[int32]int32{0: 2, 1: 0, 7: 1, 2: -1, 99: -1, Vacant: -1, -5: -1} {
				if got := l.Position(id); got != want {
					t.Errorf("id %d is at %d, want %d", id, got, want)
				}
			}
		}
	}
}

func TestEncodedLayoutDecodes(t *testing.T) {
	metadata, err := (&Layout{Slots: 2, Keys: sampleKeys, MaxRowWidth: 3, WithoutNulls: []int{1}}).Encode()
	if err != nil || !IsShredded(metadata) {
		t.Fatal(metadata, err)
	}
	l, err := Decode(metadata, unlimited)
	if err != nil || !reflect.DeepEqual(l.Keys, sampleKeys) || !reflect.DeepEqual(l.WithoutNulls, []int{1}) {
		t.Fatalf("got %+v, %v", l, err)
	}
}

func TestBadMetadataIsRefused(t *testing.T) {
	dictionary := func(text string) []string {
		return []string{"field-dict", text, "field-dict-original-size", strconv.Itoa(len(text))}
	}
	for want, changes := range map[string][]string{
		"unsupported: version 2":          {"version", "2"},
		`compression "snappy"`:            {"field-dict-compression", "snappy"},
		"lacks " + overflowEntry:          {"overflow-set", ""},
		"lacks " + dictionaryEntry:        {"field-dict", ""},
		"num-columns: invalid character":  {"num-columns", "two"},
		"claims 0 slots":                  {"num-columns", "0"},
		"claims to hold 2000000000":       {"field-dict-original-size", "2000000000"},
		"another size":                    {"field-dict-original-size", "5"},
		"field-dict: invalid input":       {"field-dict-compression", "zstd"},
		"field-dict: json":                dictionary(`["a"]`),
		"negative or another key's":       dictionary(`{"a":1,"b":1}`),
		"names slot 2 of 2":               {"field-columns", `{"0":[2]}`},
		"field-columns is null":           {"field-columns", "null"},
		"places the id 3, which no key h": {"overflow-set", "[3]"},
	} {
		_, err := Decode(sample(changes...), unlimited)
		if err == nil || !strings.Contains(err.Error(), want) || fault.KindOf(err) == fault.Internal {
			t.Errorf("%q: got %v, want %q", changes, err, want)
		}
	}
}

func TestMapTypeChecksTheStruct(t *testing.T) {
	l, mapType := &Layout{Slots: 2, Keys: sampleKeys}, vector.MapOf(vector.Text, vector.Date)
	if got, err := l.MapType(PhysicalType(mapType, 2)); err != nil || !got.Equal(mapType) {
		t.Fatal(got, err)
	}
	renamed, retyped := PhysicalType(mapType, 2), PhysicalType(mapType, 2)
	renamed.Fields[2].Name, retyped.Fields[2].Type = "__col_5", vector.Int32
	for _, physical := range []*vector.Type{
		mapType, vector.Text, PhysicalType(mapType, 3), renamed, retyped, vector.StructOf(PhysicalType(mapType, 2).Fields[:3]...),
	} {
		if _, err := l.MapType(physical); fault.KindOf(err) != fault.Corrupt {
			t.Errorf("%s: got %v", physical, err)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(sampleDictionary, "none", len(sampleDictionary), `{"0":[0],"1":[1,0]}`, "[1,7]")
	f.Add("\x02\x00\x00\x00\x01\x00\x00\x00\x10{", "lz4", 1, "{}", "[]")
	f.Add("\x28\xb5\x2f\xfd\x20\x02\x11\x00\x00{}", "zstd", 2, "{}", "[]")
	f.Fuzz(func(t *testing.T, dictionary, compression string, size int, slots, overflow string) {
		l, err := Decode(sample("field-dict", dictionary, "field-dict-compression", compression,
			"field-dict-original-size", strconv.Itoa(size), "field-columns", slots, "overflow-set", overflow), unlimited)
		if err != nil {
			if fault.KindOf(err) == fault.Internal {
				t.Fatal(err)
			}
			return
		}
		for i, key := range l.Keys {
			if at, ok := l.Find(key.Name); !ok || at != i || l.Position(key.ID) != int32(i) {
				t.Fatalf("key %d, %+v, is not found", i, key)
			}
		}
	})
}
