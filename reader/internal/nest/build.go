package nest

import (
	"math"
	"slices"

	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/internal/vector"
	"flightd/reader/internal/column"
	"flightd/reader/internal/format"
	"flightd/reader/internal/values"
)

// want asks for the part of a field at the end of a path.
type want struct {
	path plan.Path
	kept *kept
	// only, unless nil, narrows the part to its SizeStep or PresenceStep.
	only *plan.Step
	out  *vector.Vector
}

// builder turns wants into nodes, and notes in the inventory what those read.
type builder struct {
	inventory
	decoder *Decoder
	guards  []int // the probes on the way to the field being built
	isLate  bool
	wishes  wishes
	refusal error
}

// cursor returns the cursor of a leaf that is read if the guards' keys are there.
func (b *builder) cursor(leaf *values.Decoder, guards ...int) *column.Cursor {
	number := b.leaf(leaf)
	if number == len(b.decoder.cursors) {
		b.decoder.cursors = append(b.decoder.cursors, column.NewCursor(b.decoder.env, leaf.Leaf))
	}
	b.uses = append(b.uses, use{number, slices.Concat(b.guards, guards), b.isLate})
	return b.decoder.cursors[number]
}

// leader returns a cursor whose levels describe a nested field. If it can, it
// picks one that has been used since the given count of uses.
func (b *builder) leader(f *field, since int) *column.Cursor {
	var best *values.Decoder
	for _, u := range b.uses[since:] {
		if leaf := b.Leaves[u.leaf]; best == nil || leaf.Leaf.Depth < best.Leaf.Depth {
			best = leaf
		}
	}
	if best == nil {
		best = f.decoderOf(f.node.Shallowest())
	}
	return b.cursor(best)
}

// decoderOf returns the decoder of a leaf below f. If the table has no use for
// the leaf, the decoder serves only for its levels.
func (f *field) decoderOf(leaf *format.Node) *values.Decoder {
	for _, child := range f.children {
		if child.node == nil {
			continue
		}
		if first, end := child.node.Columns(); first <= leaf.Column && leaf.Column < end {
			return child.decoderOf(leaf)
		}
	}
	if f.node == leaf {
		return f.decoder
	}
	return &values.Decoder{Leaf: leaf, Type: leaf.Type}
}

// step is the wants that begin with one step, after they have taken it.
type step struct {
	plan.Step
	to    *field
	wants []want
}

func (b *builder) build(f *field, wants []want) (all nodes) {
	var steps [plan.EveryStep][]*step // by kind
	positions := map[stepName]int{}   // in those lists
	var whole *vector.Vector
	for _, w := range wants {
		switch {
		case f.node == nil || w.kept == nil:
			all = append(all, constantOf(f.substitute(w), w.out))
		case f.variant != nil:
			all = append(all, b.buildVariant(f, w))
		case len(w.path) > 0:
			first := w.path[0]
			to, rest := w.kept.follow(f, first)
			if rest == nil {
				all = append(all, constantOf(vector.NullValue(typeAt(f.typ, w.path)), w.out))
				continue
			}
			at := intern(positions, nameOf(first), &steps[first.Kind], &step{Step: first, to: to})
			s := steps[first.Kind][at]
			s.wants = append(s.wants, want{w.path[1:], rest, w.only, w.out})
		case f.decoder != nil && whole != nil:
			all = append(all, aliasNode{w.out, whole})
		default:
			all, whole = append(all, b.buildValue(f, w)), w.out
		}
	}
	for _, s := range steps[plan.FieldStep] {
		all = append(all, b.buildField(f, s.to, s.wants)...)
	}
	if keys := steps[plan.KeyStep]; len(keys) > 0 {
		all = append(all, b.buildKeys(f, keys))
	}
	if indexes := steps[plan.IndexStep]; len(indexes) > 0 {
		all = append(all, b.buildIndexes(f, indexes))
	}
	return all
}

// buildField builds a field of a struct. Its default is NULL where the struct is.
func (b *builder) buildField(parent, f *field, wants []want) (all nodes) {
	if f.node != nil || f.mapping.Default.Type == nil || parent.node.Defined == 0 {
		return b.build(f, wants)
	}
	for _, w := range wants {
		all = append(all, &defaultNode{parent: parent, leader: b.leader(parent, len(b.uses)), value: f.substitute(w), out: w.out})
	}
	return all
}

// substitute returns what stands for a part that is not read.
func (f *field) substitute(w want) vector.Value {
	if value := f.mapping.Default; value.Type != nil && !value.Type.IsNested() && w.kept != nil {
		return value
	}
	return vector.NullValue(typeAt(f.typ, w.path))
}

func (b *builder) buildValue(f *field, w want) node {
	if w.only != nil && w.only.Kind == plan.PresenceStep {
		w.kept = keep(plan.Path{*w.only})
	}
	switch {
	case f.decoder != nil:
		return &leafNode{cursor: b.cursor(f.decoder), convert: f.mapping.Convert, out: w.out}
	case f.shredded != nil:
		return b.buildShreddedMap(f, w)
	case f.typ.Kind == vector.KindStruct:
		return b.buildStruct(f, w, f.node.Defined > 0)
	}
	return b.buildList(f, w)
}

func (b *builder) buildStruct(f *field, w want, mayBeNull bool) node {
	n, since := &structNode{field: f, out: w.out}, len(b.uses)
	for i, child := range f.children {
		out := &vector.Vector{}
		n.fields = append(n.fields, out)
		n.parts = append(n.parts, b.buildField(f, child, []want{{kept: w.kept.ofField(f.typ.Fields[i].Name), out: out}})...)
	}
	if mayBeNull {
		n.leader = b.leader(f, since)
	}
	return n
}

func (b *builder) buildBranch(s *step, guards ...int) *branch {
	br := &branch{env: b.decoder.env}
	for i, w := range s.wants {
		s.wants[i].out = &vector.Vector{}
		br.inner, br.outer = append(br.inner, s.wants[i].out), append(br.outer, w.out)
		br.types = append(br.types, typeAt(s.to.typ, w.path))
	}
	br.parts = b.buildGuarded(s.to, s.wants, guards)
	return br
}

// buildGuarded builds nodes that are read only if the guards' keys are there.
func (b *builder) buildGuarded(f *field, wants []want, guards []int) nodes {
	outer := b.guards
	defer func() { b.guards = outer }()
	b.guards = slices.Concat(outer, guards)
	return b.build(f, wants)
}

func (b *builder) buildSearch(f *field, keys []vector.Value) *search {
	leaf := f.key().decoder
	if f.key().mapping.Convert != nil {
		b.refusal = fault.Unsupportedf("looking up a key in column %s, whose keys have changed their type", f.node.Name)
	}
	s := &search{keys: column.NewKeys(keys), group: &b.decoder.group}
	for _, key := range keys {
		probe := b.probe(leaf, key)
		s.cursor, s.probes = b.cursor(leaf, probe), append(s.probes, probe)
	}
	return s
}

func (b *builder) buildKeys(f *field, steps []*step) node {
	if f.shredded != nil {
		return b.buildShreddedKeys(f.shredded, steps)
	}
	keys := make([]vector.Value, len(steps))
	for i, s := range steps {
		keys[i] = s.Key
	}
	n := &keysNode{search: b.buildSearch(f, keys)}
	for i, s := range steps {
		n.branches = append(n.branches, b.buildBranch(s, n.probes[i]))
	}
	return n
}

func (b *builder) buildIndexes(f *field, steps []*step) node {
	n, since := &indexesNode{}, len(b.uses)
	for _, s := range steps {
		n.indexes, n.branches = append(n.indexes, s.Index), append(n.branches, b.buildBranch(s))
	}
	n.extents = extents{field: f, leader: b.leader(f, since)}
	return n
}

func (b *builder) buildList(f *field, w want) node {
	n, since := &listNode{env: b.decoder.env, out: w.out}, len(b.uses)
	n.isCounted = w.only != nil && w.only.Kind == plan.SizeStep
	n.field = f
	n.chooseElements(b, w.kept)
	for _, s := range n.shapes {
		switch element := (want{kept: s.kept, out: &s.out}); {
		case n.isCounted:
		case f.typ.Kind == vector.KindMap:
			s.parts = nodes{b.buildStruct(f.children[0], element, false)}
		default:
			s.parts = b.build(f.children[0], []want{element})
		}
	}
	n.leader = b.leader(f, since)
	return n
}

// chooseElements decides which elements are kept, and what of each.
func (n *listNode) chooseElements(b *builder, k *kept) {
	keys, indexes := k.stepsOf(plan.KeyStep), k.stepsOf(plan.IndexStep)
	if len(keys) > 0 && n.key() == nil {
		keys = nil
	}
	if len(keys) > 0 && len(indexes) > 0 {
		// Positions must hold, and an element may be named both ways.
		n.longest = math.MaxInt32
		n.shapeFor(k.ofElements(n.field, slices.Concat(keys, indexes)...))
		return
	}
	if k == keepAll || k.has(plan.EveryStep, plan.KeysStep, plan.SizeStep) {
		n.longest = math.MaxInt32
	}
	if n.longest > 0 || len(keys) == 0 {
		n.shapeFor(k.ofElements(n.field))
	}
	if n.longest > 0 && (n.isCounted || n.shapes[0].kept == keepAll) {
		return
	}
	n.shapeOfIndex = map[int32]int32{}
	for _, s := range indexes {
		index := int32(min(s.Index, math.MaxInt32))
		n.longest, n.shapeOfIndex[index] = max(n.longest, index), n.shapeFor(k.ofElements(n.field, s))
	}
	var named []vector.Value
	for _, s := range keys {
		named, n.shapeOfKey = append(named, s.Key), append(n.shapeOfKey, n.shapeFor(k.ofElements(n.field, s)))
	}
	if len(named) > 0 {
		n.search = b.buildSearch(n.field, named)
	}
}

func (n *listNode) shapeFor(k *kept) int32 {
	at := slices.IndexFunc(n.shapes, func(s *shape) bool { return s.kept.equal(k) })
	if at < 0 {
		at, n.shapes = len(n.shapes), append(n.shapes, &shape{kept: k})
	}
	return int32(at)
}
