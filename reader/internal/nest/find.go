package nest

import "flightd/reader/internal/format"

// FindField returns the column of a file that holds a table's field, or nil.
func FindField(root *format.Node, name string, m Mapping) *format.Node {
	return findChild(root, name, m)
}
