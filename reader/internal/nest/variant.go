package nest

import (
	"cmp"
	"fmt"

	"flightd/internal/plan"
	"flightd/internal/scan"
	"flightd/internal/vector"
	"flightd/reader/internal/column"
	"flightd/reader/internal/variant"
)

// storedVariant is the struct in which a file holds a variant.
type storedVariant struct {
	*field
	shape *variant.Shape
}

// bindVariant takes a struct without the annotation too, as table formats have them.
func (f *field) bindVariant() (err error) {
	node := *f.node
	if node.Type = cmp.Or(node.Storage, node.Type); node.Type.Kind != vector.KindStruct {
		return f.errType()
	}
	f.variant = &storedVariant{}
	if f.variant.shape, err = variant.ShapeOf(node.Type); err != nil {
		return fmt.Errorf("column %s: %w", node.Name, err)
	}
	if f.variant.field, err = bind(node.Type, &node, Mapping{}); err == nil {
		f.children = f.variant.children // for a parent that needs any leaf's levels
	}
	return err
}

// inVariant returns what is kept at the end of a path of keys and positions.
func (k *kept) inVariant(path plan.Path) *kept {
	for ; len(path) > 0 && k != nil && k != keepAll; path = path[1:] {
		k = keep(k.rests[nameOf(path[0])]...)
	}
	return k
}

// selection keeps a value whole if any position in it is named.
func (k *kept) selection() variant.Selection {
	if k == keepAll || len(k.stepsOf(plan.IndexStep)) > 0 {
		return nil
	}
	keys := variant.Selection{}
	for _, step := range k.stepsOf(plan.KeyStep) {
		keys[step.Key.Bytes] = k.inVariant(plan.Path{step}).selection()
	}
	return keys
}

// traceVariant adds the typed and the encoded leaf of a part of a variant.
func (l *Layout) traceVariant(origin *Origin, v *storedVariant, w want, probes []int) {
	if w.kept.inVariant(w.path) == nil {
		return
	}
	at, shape, rest := v.shape.Descend(w.path)
	add := func(name string, translate func(scan.Bounds) scan.Bounds) {
		f := v.field
		for _, step := range variant.Into(at, name) {
			f = f.partAt(step)
		}
		source := Source{Leaf: -1, Probes: probes}
		if f.decoder != nil {
			source.Leaf, source.Translate = l.leaf(f.decoder), translate
		}
		origin.Sources = append(origin.Sources, source)
	}
	if shape.HasValue() {
		add(variant.ValueField, variant.EncodedBounds)
	}
	if shape.HasTyped() && len(rest) == 0 {
		add(variant.TypedField, variant.TypedBounds)
	}
}

// variantNode makes a part of a variant from the leaves that can hold it.
type variantNode struct {
	variant.Assembler
	env    *column.Env
	name   string
	parts  nodes
	stored vector.Vector
	out    *vector.Vector

	// The metadata of the items is read when a row first needs it.
	items         column.Items
	metadataParts nodes
	metadata      vector.Vector
	hasMetadata   bool

	// entries is the dictionary with that ID, as variants.
	entries    vector.Vector
	dictionary uint64
	writer     vector.VariantWriter
}

func (b *builder) buildVariant(f *field, w want) node {
	k := w.kept.inVariant(w.path)
	if k == nil {
		return constantOf(vector.NullValue(f.typ), w.out)
	}
	n := &variantNode{env: b.decoder.env, name: f.node.Name, out: w.out}
	n.Keep, n.Metadata = k.selection(), n.metadataOf
	var at plan.Path
	at, n.Shape, n.Rest = f.variant.shape.Descend(w.path)
	var paths []plan.Path
	for _, below := range n.Paths() {
		paths = append(paths, append(variant.Into(at), below...))
	}
	if paths == nil {
		return constantOf(vector.NullValue(f.typ), w.out)
	}
	n.parts = b.build(f.variant.field, []want{{path: at, kept: keep(paths...), out: &n.stored}})
	n.metadataParts = b.build(f.variant.field, []want{{path: variant.Into(nil, variant.MetadataField), kept: keepAll, out: &n.metadata}})
	return n
}

func (n *variantNode) metadataOf(row int) ([]byte, error) {
	if !n.hasMetadata {
		if err := n.metadataParts.read(n.items); err != nil {
			return nil, err
		}
		n.hasMetadata = true
	}
	if n.metadata.IsNull(row) {
		return nil, nil
	}
	return n.metadata.Bytes(row), nil
}

func (n *variantNode) read(items column.Items) error {
	if err := n.parts.read(items); err != nil {
		return err
	}
	n.items, n.hasMetadata = items, false
	if typed := n.Typed(&n.stored); typed != nil && typed.Form == vector.Dictionary {
		return n.readCodes(typed)
	}
	if err := n.env.Claim(int64(len(items.At) * vector.Variant.Width())); err != nil {
		return err
	}
	n.out.Reset(vector.Variant, len(items.At))
	for row := range items.At {
		value, err := n.Row(&n.stored, row)
		if err == nil && len(value) > vector.MaxInline {
			err = n.env.Claim(int64(len(value)))
		}
		if err != nil {
			return fmt.Errorf("column %s: %w", n.name, err)
		}
		n.out.SetVariant(row, value)
	}
	return nil
}

// readCodes lets shredded strings keep their dictionary.
func (n *variantNode) readCodes(typed *vector.Vector) error {
	if dict := typed.Dict; dict.ID != n.dictionary {
		n.entries.Reset(vector.Variant, dict.Len)
		for entry := range dict.Len {
			n.writer.Bytes = n.writer.Bytes[:0]
			n.writer.Row(dict, entry)
			n.entries.SetVariant(entry, vector.VariantOf(n.writer.Bytes))
		}
		n.entries.ID, n.dictionary = vector.NewID(), dict.ID
		if err := n.env.Claim(int64(n.entries.Size())); err != nil {
			return err
		}
	}
	n.out.Alias(typed)
	n.out.Type, n.out.Dict = vector.Variant, &n.entries
	return nil
}
