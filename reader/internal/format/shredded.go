package format

import (
	"fmt"
	"slices"

	"flightd/internal/shredding"
	"flightd/internal/vector"
)

// mayBeShredded spares most files the decoding of their Arrow schema.
func mayBeShredded(n *Node) bool {
	return n.Type.Kind == vector.KindStruct && slices.ContainsFunc(n.Children, func(child *Node) bool {
		return child.Name == shredding.MappingField || child.Name == shredding.OverflowField || child.Name == shredding.SlotField(0)
	})
}

// findShreddedMaps turns the structs that are marked as shredded into maps.
func (p *footerParser) findShreddedMaps() error {
	root := p.Schema.Root
	if p.arrowSchema == nil || !slices.ContainsFunc(root.Children, mayBeShredded) {
		return nil
	}
	metadata, err := arrowMetadata(p.arrowSchema)
	if err != nil {
		return err
	}
	for i, node := range root.Children {
		if !shredding.IsShredded(metadata[node.Name]) {
			continue
		}
		if err := p.makeShredded(node, metadata[node.Name]); err != nil {
			return fmt.Errorf("column %s: %w", node.Name, err)
		}
		root.Type.Fields[i].Type = node.Type
	}
	return nil
}

func (p *footerParser) makeShredded(node *Node, metadata map[string]string) (err error) {
	if node.Shredding, err = shredding.Decode(metadata, p.reserve); err != nil {
		return err
	}
	if node.Type, err = node.Shredding.MapType(node.Type); err != nil {
		return err
	}
	unused := unusedPlaces(node)
	for i := range p.Groups {
		if err := checkShredded(node, unused, &p.Groups[i]); err != nil {
			return err
		}
	}
	return nil
}

// unusedPlaces returns the slots and the overflow, if the layout puts no key there.
func unusedPlaces(node *Node) []*Node {
	layout := node.Shredding
	places := append(slices.Clone(node.Children[1:]), nil) // the overflow may be missing
	for _, key := range layout.Keys {
		for _, slot := range key.Slots {
			places[slot] = nil
		}
		if key.Overflows {
			places[layout.Slots] = nil
		}
	}
	return slices.DeleteFunc(places, func(place *Node) bool { return place == nil })
}

// checkShredded compares a layout with the counts of a row group, since a scan
// that trusts the layout never reads the columns that would contradict it.
func checkShredded(node *Node, unused []*Node, group *RowGroup) error {
	if group.Rows == 0 {
		return nil
	}
	for _, place := range unused {
		if group.Chunks[place.Shallowest().Column].holdsValue() {
			return shredding.Mismatchf("%s holds values, and no key is said to be there", place.Name)
		}
	}
	// A NULL map has one level in the mapping, and any other one for each slot.
	levels := group.Chunks[node.Children[0].Shallowest().Column].Slots
	further, each := levels-group.Rows, int64(node.Shredding.Slots-1)
	if maps := further / max(each, 1); maps*each != further || maps > group.Rows {
		return shredding.Mismatchf("%s has %d items in %d rows of %d slots", shredding.MappingField, levels, group.Rows, each+1)
	}
	return nil
}

// holdsValue is true only if the statistics prove it.
func (c *Chunk) holdsValue() bool { return c.HasRange && c.Nulls >= 0 && c.Nulls < c.Slots }
