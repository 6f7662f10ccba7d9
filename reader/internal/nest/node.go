package nest

import (
	"flightd/internal/vector"
	"flightd/reader/internal/column"
)

// node fills some vectors with a row for each of the items, of which there is
// one at least. The items have the depth of the node's field.
type node interface {
	read(items column.Items) error
}

// nodes read the same items.
type nodes []node

func (all nodes) read(items column.Items) error {
	for _, n := range all {
		if err := n.read(items); err != nil {
			return err
		}
	}
	return nil
}

type leafNode struct {
	cursor  *column.Cursor
	convert func(*vector.Vector) (*vector.Vector, error)
	stored  vector.Vector
	out     *vector.Vector
}

func (n *leafNode) read(items column.Items) error {
	if n.convert == nil {
		return n.cursor.Read(items, n.out)
	}
	if err := n.cursor.Read(items, &n.stored); err != nil {
		return err
	}
	var scratch vector.Vector
	converted, err := n.convert(n.stored.Flatten(&scratch))
	if err == nil {
		n.out.Alias(converted.Flatten(&vector.Vector{}))
	}
	return err
}

// aliasNode serves a second wish for the same vector.
type aliasNode struct{ out, src *vector.Vector }

func (n aliasNode) read(column.Items) error {
	n.out.Alias(n.src)
	return nil
}

type constantNode struct {
	value func() vector.Value
	out   *vector.Vector
}

func (n constantNode) read(items column.Items) error {
	n.out.ResetConstant(n.value(), len(items.At))
	return nil
}

func constantOf(value vector.Value, out *vector.Vector) node {
	return constantNode{func() vector.Value { return value }, out}
}

// defaultNode fills a field that the file lacks, in a struct that may be NULL.
type defaultNode struct {
	parent            *field
	leader            *column.Cursor
	value             vector.Value
	constant, scratch vector.Vector
	out               *vector.Vector
}

func (n *defaultNode) read(items column.Items) error {
	n.constant.ResetConstant(n.value, len(items.At))
	n.out.Alias(n.constant.Flatten(&n.scratch))
	return n.leader.Undefined(n.parent.node.Depth, items, n.parent.node.Defined, n.out.SetNull)
}

// positionNode numbers the rows of a file.
type positionNode struct {
	group *Group
	out   *vector.Vector
}

func (n positionNode) read(rows column.Items) error {
	n.out.Reset(vector.Int64, len(rows.At))
	positions := vector.Values[int64](n.out)
	for i, row := range rows.At {
		positions[i] = n.group.FirstRow + rows.Base + int64(row)
	}
	return nil
}

type structNode struct {
	*field
	leader *column.Cursor // nil if the struct is NULL only where its parent is
	parts  nodes
	fields []*vector.Vector
	out    *vector.Vector
}

func (n *structNode) read(items column.Items) error {
	if err := n.parts.read(items); err != nil {
		return err
	}
	out := n.out
	out.Type, out.Form, out.Len, out.Valid, out.Children = n.typ, vector.Flat, len(items.At), nil, n.fields
	if n.leader == nil {
		return nil
	}
	return n.leader.Undefined(n.node.Depth, items, n.node.Defined, out.SetNull)
}

// isNullNode tells which rows of a vector are NULL.
type isNullNode struct{ out, src *vector.Vector }

func (n isNullNode) read(column.Items) error {
	if n.src.Form == vector.Constant || !n.src.MayHaveNulls() {
		n.out.ResetConstant(vector.BoolValue(n.src.IsNull(0)), n.src.Len)
		return nil
	}
	n.out.Reset(vector.Bool, n.src.Len)
	isNull := vector.Values[bool](n.out)
	for row := range isNull {
		isNull[row] = n.src.IsNull(row)
	}
	return nil
}

// sizeNode counts the elements of lists or maps, which are flat or all NULL.
type sizeNode struct{ out, src *vector.Vector }

func (n sizeNode) read(column.Items) error {
	if n.src.Form == vector.Constant {
		n.out.ResetConstant(vector.NullValue(vector.Int64), n.src.Len)
		return nil
	}
	n.out.Reset(vector.Int64, n.src.Len)
	n.out.Valid = n.src.Valid
	sizes := vector.Values[int64](n.out)
	for row, span := range vector.Values[vector.Span](n.src) {
		sizes[row] = int64(span.Len)
	}
	return nil
}
