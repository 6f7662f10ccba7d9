package values

import (
	"slices"
	"testing"

	"flightd/internal/fault"
	"flightd/internal/memory"
	"flightd/internal/vector"
	"flightd/reader/internal/format"
)

var leaves = []*format.Node{
	{Physical: format.Boolean, Type: vector.Bool},
	{Physical: format.Int32, Type: vector.Int32},
	{Physical: format.Int64, Type: vector.Int64},
	{Physical: format.Int96, Type: vector.Timestamp},
	{Physical: format.Float, Type: vector.Float32},
	{Physical: format.Double, Type: vector.Float64},
	{Physical: format.ByteArray, Type: vector.Text},
	{Physical: format.FixedByteArray, Length: 2, Type: vector.Blob},
	{Physical: format.FixedByteArray, Length: 2, Type: vector.Float32, Annotation: format.Annotation{Logical: format.LogicalFloat16}},
	{Physical: format.ByteArray, Type: vector.DecimalOf(20, 1), Annotation: format.Annotation{Logical: format.LogicalDecimal, Scale: 1}},
}

// decode returns a page's values as a list.
func decode(leaf *format.Node, encoding format.Encoding, page []byte, n int) (string, error) {
	d, err := NewDecoder(leaf, leaf.Type)
	if err != nil {
		return "", err
	}
	var a Array
	if err := d.Decode(&a, memory.NewPool(16<<20).NewAccount(), encoding, slices.Grow(slices.Clone(page), Padding), n); err != nil || n == 0 {
		return "", err
	}
	v := vector.New(leaf.Type, n)
	if leaf.Type.Layout() != vector.LayoutView {
		a.Gather(v.Data, vector.Rows(n), 0)
	} else if err := a.Views(vector.Values[vector.View](v), vector.Rows(n), 0, v.AddBuffer(a.Data())); err != nil {
		return "", err
	}
	list := vector.Value{Type: vector.ListOf(leaf.Type)}
	for row := range n {
		list.Items = append(list.Items, v.Value(row))
	}
	return list.String(), nil
}

// The pages are worked out by hand from the format's specification.
var pages = []struct {
	leaf     int
	encoding format.Encoding
	page     string
	n        int
	want     string
}{
	{0, format.Plain, "\x05", 3, "[true, false, true]"},
	{0, format.RLE, "\x04\x00\x00\x00\x04\x01\x02\x00", 3, "[true, true, false]"},
	{1, format.DeltaBinaryPacked, "\x08\x01\x08\x0e\x03\x02\xc0\x3f", 8, "[7, 5, 3, 1, 2, 3, 4, 5]"},
	{2, format.ByteStreamSplit, "\x01\xff\x00\xff\x00\xff\x00\xff\x00\xff\x00\xff\x00\xff\x00\xff", 2, "[1, -1]"},
	{3, format.Plain, "\xe8\x03\x00\x00\x00\x00\x00\x00\x8d\x3d\x25\x00", 1, "['1970-01-02 00:00:00.000001']"},
	{4, format.ALP, "\x00\x00\x03\x02\x00\x00\x00\x04\x00\x00\x00\x00\x01\x01\x00\x03\x00\x00\x00\x01\x01\x01\x00\x00\x00\x00\x3f", 2, "[40.0, 0.5]"},
	{6, format.Plain, "\x02\x00\x00\x00é\x00\x00\x00\x00", 2, "[é, '']"},
	{6, format.DeltaLengthByteArray, "\x08\x01\x02\x04\x02\x00abcde", 2, "[ab, cde]"},
	{7, format.DeltaByteArray, "\x08\x01\x02\x00\x02\x00\x08\x01\x02\x04\x01\x00abc", 2, "[ab, ac]"},
	{8, format.Plain, "\x00\xc0\x01\x00", 2, "[-2.0, 5.9604645e-08]"},
	{9, format.Plain, "\x02\x00\x00\x00\xff\x00", 1, "[-25.6]"},
}

func TestEncodings(t *testing.T) {
	for _, c := range pages {
		leaf := leaves[c.leaf]
		if got, err := decode(leaf, c.encoding, []byte(c.page), c.n); got != c.want {
			t.Errorf("%s %s: got %s (%v), want %s", c.encoding, leaf.Type, got, err, c.want)
		}
		if _, err := decode(leaf, c.encoding, []byte(c.page[:len(c.page)-1]), c.n); fault.KindOf(err) != fault.Corrupt {
			t.Errorf("%s %s, cut short: got %v", c.encoding, leaf.Type, err)
		}
	}
}

func TestACharacterSplitBetweenStringsIsRefused(t *testing.T) {
	if _, err := decode(leaves[6], format.Plain, []byte("\x01\x00\x00\x00\xc3\x01\x00\x00\x00\xa9"), 2); fault.KindOf(err) != fault.Corrupt {
		t.Errorf("got %v", err)
	}
}

func FuzzPage(f *testing.F) {
	for _, c := range pages {
		f.Add(uint8(c.leaf), uint8(c.encoding), []byte(c.page), uint8(c.n))
	}
	f.Fuzz(func(t *testing.T, leaf, encoding uint8, page []byte, n uint8) {
		if _, err := decode(leaves[int(leaf)%len(leaves)], format.Encoding(encoding%12), page, int(n)); err != nil && fault.KindOf(err) == fault.Internal {
			t.Fatal(err)
		}
	})
}
