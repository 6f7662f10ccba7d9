package table

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// Parser turns text into values as a cast in UTC does. The zero value is ready
// for use by one goroutine.
type Parser struct {
	casts map[*vector.Type]*function.Evaluator
	row   *vector.Batch
}

// Parse returns the value of a type that the text spells.
func (p *Parser) Parse(text string, t *vector.Type) (vector.Value, error) {
	switch t.Kind {
	case vector.KindText, vector.KindBlob:
		return vector.Value{Type: t, Bytes: text}, nil
	case vector.KindInt8, vector.KindInt16, vector.KindInt32, vector.KindInt64:
		n, err := strconv.ParseInt(text, 10, 8*t.Width())
		if err != nil { // a cast would round 1.5
			return vector.Value{}, fault.Invalidf("%q is no %s", text, t)
		}
		return vector.IntValue(t, n), nil
	}
	cast, err := p.castTo(t)
	if err != nil {
		return vector.Value{}, err
	}
	p.row.Clear()
	p.row.Columns[0].AppendValue(vector.TextValue(text))
	p.row.Len = 1
	result, err := cast.Eval(p.row)
	if err != nil {
		return vector.Value{}, fault.Invalidf("%q is no %s", text, t)
	}
	return result.Value(0), nil
}

func (p *Parser) castTo(t *vector.Type) (*function.Evaluator, error) {
	if p.casts == nil {
		p.casts, p.row = map[*vector.Type]*function.Evaluator{}, vector.NewBatch([]*vector.Type{vector.Text})
	}
	var err error
	if p.casts[t] == nil {
		input := plan.NewColumn("text", vector.Text)
		p.casts[t], err = NewCast(input, input, t)
	}
	return p.casts[t], err
}

// NewCast returns the evaluator of a cast, in UTC, of an expression on one column.
func NewCast(input *plan.Column, value plan.Expr, to *vector.Type) (*function.Evaluator, error) {
	cast, err := function.Cast(value, to, false)
	if err != nil {
		return nil, err
	}
	return function.Compile(cast, []*plan.Column{input}, &function.Env{Zone: time.UTC})
}

// DecimalType reads decimal(P, S), in any case and spacing. It is nil for any other text.
func DecimalType(text string) *vector.Type {
	var precision, scale int
	_, err := fmt.Sscanf(strings.ToLower(strings.ReplaceAll(text, " ", "")), "decimal(%d,%d)", &precision, &scale)
	if err != nil || precision < 1 || precision > vector.MaxPrecision || scale < 0 || scale > precision {
		return nil
	}
	return vector.DecimalOf(precision, scale)
}

// Instant returns the date or timestamp that holds a time, rounded down. The
// result has no Type if the time is out of the type's range.
func Instant(at time.Time, t *vector.Type) vector.Value {
	if t.Kind == vector.KindDate {
		const day = 24 * time.Hour
		return vector.IntValue(t, at.Truncate(day).Unix()/int64(day/time.Second))
	}
	perSecond := t.Unit.PerSecond()
	count, _ := vector.Mul64(at.Unix(), perSecond).Add(vector.Int128From(int64(at.Nanosecond()) / (1e9 / perSecond)))
	if n, ok := count.Int64(); ok {
		return vector.IntValue(t, n)
	}
	return vector.Value{}
}

// Decimal returns the decimal with the given big-endian two's complement digits.
// The result has no Type if they do not fit.
func Decimal(digits []byte, t *vector.Type) vector.Value {
	if len(digits) == 0 || len(digits) > 16 {
		return vector.Value{}
	}
	n := vector.Int128From(int64(int8(digits[0])))
	for _, b := range digits[1:] {
		n = vector.Int128{Hi: n.Hi<<8 | int64(n.Lo>>56), Lo: n.Lo<<8 | uint64(b)}
	}
	if !n.Fits(t.Precision) {
		return vector.Value{}
	}
	return vector.DecimalValue(t, n)
}

// AfterPrefix returns a bound above every text that starts with the given one.
func AfterPrefix(prefix vector.Value) vector.Value {
	prefix.Bytes += "\xff" // which UTF-8 never holds
	return prefix
}
