package vector

// Direction is how one key of an ordering sorts. The zero value is the order of [Compare].
type Direction struct {
	Descending, NullsFirst bool
}

// Compare orders two rows of vectors of one type.
func (d Direction) Compare(a *Vector, i int, b *Vector, j int) int {
	return d.orient(Compare(a, i, b, j), a.IsNull(i) || b.IsNull(j))
}

// CompareValues orders two values of one type.
func (d Direction) CompareValues(a, b Value) int {
	return d.orient(a.Compare(b), a.Null || b.Null)
}

func (d Direction) orient(compared int, hasNull bool) int {
	if hasNull && d.NullsFirst || !hasNull && d.Descending {
		return -compared
	}
	return compared
}
