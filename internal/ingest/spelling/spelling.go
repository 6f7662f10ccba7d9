// Package spelling reads numbers and dates as people and spreadsheets write
// them, and tells when one could mean two things.
package spelling

// Habits are how one column is written. The zero value knows nothing.
type Habits struct {
	Order DateOrder
	Mark  DecimalMark
}

// DateOrder is the order of a date whose year comes last.
type DateOrder uint8

// The orders.
const (
	UnknownOrder DateOrder = iota
	DayFirst
	MonthFirst
)

// DecimalMark is what stands before a number's fraction.
type DecimalMark uint8

// The marks. Only LikelyPoint takes 1.234 for a fraction without more evidence.
const (
	LikelyPoint DecimalMark = iota
	UnknownMark
	Point
	Comma
)

// Verdict says whether text was understood.
type Verdict uint8

// The verdicts.
const (
	Unreadable Verdict = iota
	Clear
	Ambiguous
)

// Evidence collects the values that can be read in one way only.
type Evidence struct{ dayFirst, monthFirst, point, comma bool }

// Observe takes in one value.
func (e *Evidence) Observe(text []byte) {
	if date, ok := splitDate(text); ok {
		e.dayFirst = e.dayFirst || date.first > 12 && date.second <= 12
		e.monthFirst = e.monthFirst || date.second > 12 && date.first <= 12
		return
	}
	var scratch [64]byte
	_, byPoint := appendNumber(scratch[:0], text, '.', ',')
	_, byComma := appendNumber(scratch[:0], text, ',', '.')
	e.point, e.comma = e.point || byPoint && !byComma, e.comma || byComma && !byPoint
}

// Habits returns what the evidence shows, and where it is silent, otherwise.
func (e *Evidence) Habits(otherwise Habits) Habits {
	habits := otherwise
	switch {
	case e.dayFirst && e.monthFirst:
		habits.Order = UnknownOrder
	case e.dayFirst:
		habits.Order = DayFirst
	case e.monthFirst:
		habits.Order = MonthFirst
	}
	switch {
	case e.point && e.comma:
		habits.Mark = UnknownMark
	case e.point:
		habits.Mark = Point
	case e.comma:
		habits.Mark = Comma
	}
	return habits
}

// Or returns h, with what it does not know taken from other.
func (h Habits) Or(other Habits) Habits {
	if h.Order == UnknownOrder {
		h.Order = other.Order
	}
	if h.Mark < Point {
		h.Mark = other.Mark
	}
	return h
}
