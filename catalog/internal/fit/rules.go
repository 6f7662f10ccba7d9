package fit

import (
	"errors"

	"flightd/internal/fault"
	"flightd/internal/vector"
)

// IfExists says what a write does to a table that is there.
type IfExists uint8

// The choices.
const (
	Append IfExists = iota
	Replace
	Refuse
)

// Rules say what a write may do to its table.
type Rules struct {
	IfExists    IfExists
	MustExist   bool
	AddColumns  bool
	PartitionBy []string
}

// CheckPresence returns an error if the rules need the table to be absent and it is present, or the reverse.
func (r Rules) CheckPresence(isPresent bool) error {
	switch {
	case isPresent && r.IfExists == Refuse:
		return fault.Errorf(fault.Exists, "it already exists")
	case !isPresent && r.MustExist:
		return fault.Errorf(fault.Missing, "it does not exist")
	}
	return nil
}

// ErrNewColumn is in the error for a column or a struct's field that a table lacks and may not gain.
var ErrNewColumn = errors.New("the table has no such column")

// NoAddition is the Addition that refuses every column.
func NoAddition(*vector.Type) (*vector.Type, error) { return nil, fault.Invalidf("%w", ErrNewColumn) }
