package record

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"

	"flightd/internal/function/calendar"
	"flightd/internal/function/cast"
	"flightd/internal/function/kernel"
	"flightd/internal/ingest/infer"
	"flightd/internal/ingest/spelling"
	"flightd/internal/vector"
)

// Borrow sets a row of text to a part of the text that the Assembler began with.
func (c *Column) Borrow(row int, part []byte, offset int) {
	c.Views[row] = vector.ViewOf(part, 0, offset)
	c.Valid.Set(row)
}

// Copy sets a row of text to bytes that lie elsewhere.
func (c *Column) Copy(row int, text []byte) {
	c.Views[row] = c.values.Store(text)
	c.Valid.Set(row)
}

// SetBool sets a row of booleans.
func (c *Column) SetBool(row int, value bool) {
	vector.Values[bool](&c.values)[row] = value
	c.Valid.Set(row)
}

// SetSpan sets a row of lists or maps to the elements from first on.
func (c *Column) SetSpan(row, first int) {
	c.Spans[row] = vector.Span{Offset: int32(first), Len: int32(c.Elements - first)}
	c.Valid.Set(row)
}

// Bytes returns a row of text, or the memory of another scalar.
func (c *Column) Bytes(row int) []byte {
	if c.Type.Layout() == vector.LayoutView {
		return c.Views[row].Bytes(c.values.Buffers)
	}
	return c.values.Data[row*c.Type.Width():][:c.Type.Width()]
}

// Show spells a row of scalars.
func (c *Column) Show(row int) string { return c.values.Value(row).String() }

// IsGuess reports whether the column's type will be widened for a value that it refuses.
func (c *Column) IsGuess() bool { return c.assembler.Mends&Misfit != 0 }

// Parse sets a row from text, which must mean exactly a value of the column's
// type. It returns zero, or why not.
func (c *Column) Parse(row int, text []byte, habits spelling.Habits) Flaw {
	verdict := spelling.Unreadable
	switch t := c.Type; {
	case t.Kind == vector.KindNull:
		return Untyped
	case t.Kind == vector.KindTimestamp || t.Kind == vector.KindDate:
		verdict = c.parseMoment(row, text, habits)
	case t.IsNumber():
		verdict = c.parseNumber(row, text, habits)
	case t.Kind == vector.KindBool && c.IsGuess() && !IsBool(text):
	case c.parseAsCast(row, text):
		verdict = spelling.Clear
	}
	switch verdict {
	case spelling.Unreadable:
		return Misfit
	case spelling.Ambiguous:
		return Ambiguous
	}
	c.Valid.Set(row)
	return 0
}

// IsBool reports whether text is true or false, in any letter case.
func IsBool(text []byte) bool {
	return strings.EqualFold(kernel.String(text), "true") || strings.EqualFold(kernel.String(text), "false")
}

// IsNonFinite reports whether text names a float that has no digits.
func IsNonFinite(text []byte) bool {
	word := strings.TrimPrefix(kernel.String(text), "-")
	return strings.EqualFold(word, "nan") || strings.EqualFold(word, "inf") || strings.EqualFold(word, "infinity")
}

func (c *Column) parseAsCast(row int, text []byte) bool {
	if c.cast == nil {
		c.cast = cast.TextParser(c.Type, c.assembler.Env)
	}
	return c.cast != nil && c.cast(kernel.String(text), &c.values, row)
}

func (c *Column) parseNumber(row int, text []byte, habits spelling.Habits) spelling.Verdict {
	scratch := &c.assembler.scratch
	if !c.IsGuess() {
		text = bytes.TrimPrefix(text, []byte("+"))
	}
	plain, verdict := habits.AppendNumber((*scratch)[:0], text)
	*scratch = plain
	if verdict == spelling.Unreadable && c.Type.IsFloat() && IsNonFinite(text) {
		plain, verdict = text, spelling.Clear
	}
	if verdict != spelling.Clear {
		return verdict
	}
	if c.IsGuess() {
		if class := infer.OfNumber(plain); class == infer.Text || class == infer.Float && !c.Type.IsFloat() {
			return spelling.Unreadable
		}
	}
	if !c.setNumber(row, plain) {
		return spelling.Unreadable
	}
	return spelling.Clear
}

// setNumber takes a number in plain form.
func (c *Column) setNumber(row int, plain []byte) bool {
	if c.Type.Kind == vector.KindInt64 {
		if n, err := strconv.ParseInt(kernel.String(plain), 10, 64); err == nil {
			c.Ints[row] = n
			return true
		}
	}
	if c.Type.Kind == vector.KindFloat64 {
		x, _ := strconv.ParseFloat(kernel.String(plain), 64) // infinite past the range, as in SQL
		c.Ints[row] = int64(math.Float64bits(x))
		return !bytes.EqualFold(plain, []byte("-nan")) || c.parseAsCast(row, plain)
	}
	return (c.Type.IsFloat() || fitsScale(plain, int64(c.Type.Scale))) && c.parseAsCast(row, plain)
}

// fitsScale reports whether a cast to so many decimal places would round nothing away.
func fitsScale(plain []byte, scale int64) bool {
	if at := bytes.IndexAny(plain, "eE"); at >= 0 {
		exponent, _ := strconv.ParseInt(kernel.String(plain[at+1:]), 10, 32) // the nearest, past the range
		plain, scale = plain[:at], scale+exponent
	}
	whole, fraction, _ := bytes.Cut(plain, []byte("."))
	if places := len(bytes.TrimRight(fraction, "0")); places > 0 {
		return int64(places) <= scale
	}
	significant := bytes.TrimRight(whole, "-0")
	return len(significant) == 0 || int64(len(significant)-len(whole)) <= scale
}

func (c *Column) parseMoment(row int, text []byte, habits spelling.Habits) spelling.Verdict {
	var m spelling.Moment
	if verdict := habits.ParseMoment(text, &m); verdict != spelling.Clear {
		return verdict
	}
	if !c.SetMoment(row, &m) {
		return spelling.Unreadable
	}
	return spelling.Clear
}

// SetMoment sets a row of dates or timestamps, unless that would lose the time
// of day. In a timestamp without a zone, a moment with one is stored as UTC.
func (c *Column) SetMoment(row int, m *spelling.Moment) (ok bool) {
	if c.Type.Kind == vector.KindDate {
		vector.Values[int32](&c.values)[row] = int32(m.Days)
		ok = !m.HasTime || m.Nanos == 0 && !c.IsGuess()
	} else {
		if c.clock == nil {
			c.clock = calendar.ClockOf(c.Type, c.assembler.Env.Location())
		}
		as := vector.Type{Unit: c.Type.Unit, Zoned: c.Type.Zoned || m.IsZoned()}
		c.Ints[row], ok = m.Timestamp(&as, c.clock)
		ok = ok && (as.Zoned == c.Type.Zoned || !c.IsGuess())
	}
	if ok {
		c.Valid.Set(row)
	}
	return ok
}

// Explain words the flaw of a value.
func (c *Column) Explain(flaw Flaw, value []byte) string {
	subject := fmt.Sprintf("the field %s has %s", c.Path(), shortened(string(value)))
	switch {
	case flaw == Ambiguous && c.Type.IsNumber():
		return subject + ", whose decimal mark is ambiguous; say --decimal-mark point or comma, or make it VARCHAR with --schema"
	case flaw == Ambiguous:
		return subject + ", which is ambiguous: the day or the month may come first; say --date-order dmy or mdy"
	case flaw == Untyped:
		return subject + ", and had only been NULL; give it a type with --schema"
	case c.Type.IsNested():
		return fmt.Sprintf("%s, which is not a %s", subject, c.Type.Kind)
	}
	return fmt.Sprintf("%s, which is not of type %s", subject, c.Type)
}

// ExplainNewField words the flaw NewField.
func ExplainNewField(path string) string {
	if strings.HasSuffix("."+path, `.""`) {
		return fmt.Sprintf("the field %s has no name, which a column needs; leave it out with --transform", path)
	}
	return fmt.Sprintf("the field %s is new; add it with --add-columns, or leave it out with --transform", path)
}

// ExplainEncoding words the flaw of text that is not UTF-8.
const ExplainEncoding = "the text is not UTF-8; name its encoding with --encoding, such as windows-1252"

func shortened(text string) string {
	const longest = 60
	if len(text) > longest {
		text = text[:longest] + "..."
	}
	return strings.Map(func(r rune) rune {
		if r < ' ' {
			return ' '
		}
		return r
	}, strings.ToValidUTF8(text, ""))
}
