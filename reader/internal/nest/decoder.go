package nest

import (
	"maps"
	"slices"

	"flightd/internal/plan"
	"flightd/internal/vector"
	"flightd/reader/internal/column"
)

// Group is a row group as a decoder needs it.
type Group struct {
	Chunks    []*column.Chunk // one for each of the layout's leaves
	Absent    []bool          // one for each of its probes
	Constants map[int]vector.Value
	FirstRow  int64
}

// Decoder reads a layout's columns for one goroutine.
type Decoder struct {
	// Columns are filled by the reads, and valid until the batch ends.
	Columns []*vector.Vector

	env     *column.Env
	group   Group
	cursors []*column.Cursor // one for each of the layout's leaves
	early   []nodes          // by column
	late    nodes
}

// NewDecoder returns a decoder that is ready for Open.
func (l *Layout) NewDecoder(env *column.Env) *Decoder { return l.build(env).decoder }

// build makes the nodes of a decoder. Its inventory is the same every time.
func (l *Layout) build(env *column.Env) *builder {
	d := &Decoder{env: env, early: make([]nodes, len(l.Columns))}
	b := &builder{decoder: d, wishes: wishes{}, inventory: inventory{leafNumbers: map[leafName]int{}, probeNumbers: map[probeName]int{}}}
	late := map[int][]int{} // columns, by field
	for i, c := range l.Columns {
		if d.Columns = append(d.Columns, &vector.Vector{}); l.IsEarly[i] {
			d.early[i] = l.buildColumns(b, c.Field, []int{i})
		} else {
			late[c.Field] = append(late[c.Field], i)
		}
	}
	b.isLate = true
	for _, field := range slices.Sorted(maps.Keys(late)) {
		d.late = append(d.late, l.buildColumns(b, field, late[field])...)
	}
	return b
}

// buildColumns builds some columns of one field.
func (l *Layout) buildColumns(b *builder, field int, columns []int) nodes {
	var wants []want
	var last nodes
	d := b.decoder
	for _, i := range columns {
		w, out := b.wishes.wantOf(l.Columns[i]), d.Columns[i]
		switch w.out = out; {
		case l.IsConstant[i]:
			last = append(last, constantNode{func() vector.Value { return d.group.Constants[field] }, out})
			continue
		case l.fields[field].mapping.Position:
			last = append(last, positionNode{&d.group, out})
			continue
		case w.only == nil:
		case w.only.Kind == plan.SizeStep:
			w.out = &vector.Vector{}
			last = append(last, sizeNode{out, w.out})
		default:
			w.out = &vector.Vector{}
			last = append(last, isNullNode{out, w.out})
		}
		wants = append(wants, w)
	}
	return append(b.build(l.fields[field], wants), last...)
}

// Open turns to a row group. The anchor is as for column.Cursor.Open.
func (d *Decoder) Open(group Group, anchor int64) {
	d.group = group
	for i, cursor := range d.cursors {
		if chunk := group.Chunks[i]; chunk.Index != nil {
			cursor.Open(chunk, anchor)
		} else {
			cursor.Open(chunk, 0)
		}
	}
}

// ReadEarly fills an early column with some of the group's rows.
func (d *Decoder) ReadEarly(i int, rows column.Items) error { return d.early[i].read(rows) }

// ReadLate fills all the other columns.
func (d *Decoder) ReadLate(rows column.Items) error { return d.late.read(rows) }

// Close frees the decoder's pages.
func (d *Decoder) Close() {
	for _, cursor := range d.cursors {
		cursor.Close()
	}
}
