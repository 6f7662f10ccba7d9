package nest

import "flightd/internal/vector"

// Mapping tells where a file keeps a field of the table, or a part of one. The
// zero value finds the field by the table's name for it, without regard to case.
type Mapping struct {
	// Name, unless empty, is the field's name in the file.
	Name string
	// ID finds the field if HasID is set, unless none of the fields beside it in
	// the file has an id.
	ID    int32
	HasID bool
	// Missing says that the file lacks the field, whatever names it has.
	Missing bool
	// Default, if it has a Type, stands in for NULL where the file lacks the field.
	Default vector.Value
	// Position makes a top-level BIGINT field each row's position in the file, from 0.
	Position bool
	// Children, unless nil, match the Fields of the type. A list's element and
	// a map's key and value are found by position.
	Children []Mapping

	// Convert, unless nil, makes the values of a leaf from those that are read as
	// the type Stored. It must be safe for concurrent use. Statistics go unused.
	Convert func(*vector.Vector) (*vector.Vector, error)
	Stored  *vector.Type
}
