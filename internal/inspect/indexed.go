package inspect

import (
	"flightd/internal/shred"
	"flightd/internal/vector"
)

// AsMap returns the type of a map, or of a list of keys and values as the map
// that a query can index it like. For any other type it returns nil.
func AsMap(t *vector.Type) *vector.Type {
	switch t.Kind {
	case vector.KindMap:
		return t
	case vector.KindList:
		return shred.MapType(t)
	}
	return nil
}
