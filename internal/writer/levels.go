package writer

import (
	"flightd/internal/fault"
	"flightd/internal/vector"
)

// stepElements is how many elements of lists go down the tree at once, unless
// one row has more.
const stepElements = 4096

// slots are the entries that some whole rows put into a node's columns. A slot
// with the highest definition level so far stands for a value; any other for a
// NULL or an empty list further up.
//
//	rows          [1, NULL]   NULL   []   [2]
//	repetitions    0   1      0      0     0
//	definitions    3   2      0      1     3
//	positions      0                       2
type slots struct {
	definitions []uint8
	repetitions []uint8 // nil outside lists
	positions   []int32 // of the values, in their vector
}

// write adds the values of v that the parent's slots stand for.
func (n *node) write(v *vector.Vector, in slots) error {
	coded := v.Form != vector.Flat
	if coded {
		v, in.positions = n.locate(v, in.positions)
	}
	out, err := n.dropNulls(v.Valid, in)
	if err != nil {
		return err
	}
	n.nulls += int64(len(out.definitions) - len(out.positions))
	switch {
	case n.column != nil:
		return n.column.write(v, coded, out)
	case n.variants != nil:
		if v, out.positions, err = n.variants.encode(v, out.positions); err != nil {
			return err
		}
		return n.writeChildren(v, out)
	case n.typ.Kind == vector.KindStruct:
		return n.writeChildren(v, out)
	}
	return n.writeElements(v, out)
}

func (n *node) writeChildren(v *vector.Vector, in slots) error {
	for i, child := range n.children {
		if err := child.write(v.Children[i], in); err != nil {
			return err
		}
	}
	return nil
}

// locate returns where a constant or a dictionary vector holds the values of rows.
func (n *node) locate(v *vector.Vector, rows []int32) (*vector.Vector, []int32) {
	n.located = vector.Resized(n.located, len(rows))
	if v.Form == vector.Constant {
		clear(n.located)
		return v, n.located
	}
	vector.Gather(n.located, vector.Reinterpret[int32](v.Codes), rows)
	return v.Dict, n.located
}

// dropNulls raises the level of each slot whose value is not NULL, and keeps
// the positions of only those.
func (n *node) dropNulls(valid vector.Bitmap, in slots) (slots, error) {
	if n.isRequired {
		return in, checkKeys(valid, in.positions)
	}
	n.present.definitions = vector.Resized(n.present.definitions, len(in.definitions))
	out := slots{n.present.definitions, in.repetitions, in.positions}
	parent, levels := n.defined-1, out.definitions
	if valid == nil && len(in.positions) == len(levels) {
		fill(levels, n.defined)
		return out, nil
	}
	if valid == nil {
		for i, level := range in.definitions {
			if level == parent {
				level++
			}
			levels[i] = level
		}
		return out, nil
	}
	n.present.positions = vector.Resized(n.present.positions, len(in.positions))
	kept, taken, count := n.present.positions, 0, 0
	for i, level := range in.definitions {
		if level == parent {
			position := in.positions[taken]
			bit := valid[position>>6] >> (uint(position) & 63) & 1
			kept[count] = position
			taken, count, level = taken+1, count+int(bit), level+uint8(bit)
		}
		levels[i] = level
	}
	out.positions = kept[:count]
	return out, nil
}

func checkKeys(valid vector.Bitmap, positions []int32) error {
	for i := 0; valid != nil && i < len(positions); i++ {
		if !valid.Get(int(positions[i])) {
			return fault.Invalidf("a map has a NULL key")
		}
	}
	return nil
}

// writeElements turns each slot of a list or map into one for each element.
func (n *node) writeElements(v *vector.Vector, in slots) error {
	spans, out, taken := vector.Values[vector.Span](v), &n.elements, 0
	out.clear()
	for i, level := range in.definitions {
		var repetition uint8
		if in.repetitions != nil {
			repetition = in.repetitions[i]
		}
		if repetition == 0 && len(out.definitions) >= stepElements {
			if err := n.writeChildren(v, *out); err != nil {
				return err
			}
			out.clear()
		}
		var span vector.Span
		if level == n.defined {
			span = spans[in.positions[taken]]
			taken++
		}
		if span.Len == 0 {
			out.definitions, out.repetitions = append(out.definitions, level), append(out.repetitions, repetition)
			continue
		}
		repetitions := extend(&out.repetitions, int(span.Len))
		fill(repetitions, n.depth+1)
		repetitions[0] = repetition
		fill(extend(&out.definitions, int(span.Len)), level+1)
		countFrom(extend(&out.positions, int(span.Len)), span.Offset)
	}
	return n.writeChildren(v, *out)
}

func (s *slots) clear() {
	s.definitions, s.repetitions, s.positions = s.definitions[:0], s.repetitions[:0], s.positions[:0]
}

// extend lengthens a slice by n arbitrary elements, and returns them.
func extend[T any](s *[]T, n int) []T {
	old := len(*s)
	if old+n > cap(*s) {
		*s = append(make([]T, 0, max(old+n, cap(*s)+cap(*s)/2)), *s...)
	}
	*s = (*s)[:old+n]
	return (*s)[old:]
}

func fill(levels []uint8, level uint8) {
	const byHand = 16
	for i := range min(len(levels), byHand) {
		levels[i] = level
	}
	for done := byHand; done < len(levels); done *= 2 {
		copy(levels[done:], levels[:done])
	}
}

func countFrom(positions []int32, first int32) {
	for i := range positions {
		positions[i] = first + int32(i)
	}
}
