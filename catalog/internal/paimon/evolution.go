package paimon

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"flightd/catalog/internal/table"
	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/vector"
	"flightd/reader"
)

// layoutOf tells how to read files of the stored schema as the wanted one. A
// file's statistics have a slot for each of its own schema's fields.
func layoutOf(wanted, stored []field) *table.Layout {
	layout := &table.Layout{Mapping: mapByID(wanted, stored), Slots: map[table.Leaf]table.Slot{}}
	for i, mapping := range layout.Mapping {
		if at := indexOfID(stored, wanted[i].id); at >= 0 && mapping.Convert == nil {
			layout.Slots[table.Leaf{Field: i}] = table.Slot{Index: at, Type: stored[at].Type}
		}
	}
	return layout
}

func indexOfID(fields []field, id int32) int {
	return slices.IndexFunc(fields, func(f field) bool { return f.id == id })
}

// mapByID goes by the stored schema's names, since the ids inside a file are not always there or unique.
func mapByID(wanted, stored []field) []reader.Mapping {
	mappings := make([]reader.Mapping, len(wanted))
	for i, to := range wanted {
		if at := indexOfID(stored, to.id); at < 0 {
			mappings[i].Missing = true
		} else {
			mappings[i] = mappingOf(to, stored[at])
			mappings[i].Name = stored[at].Name
		}
	}
	return mappings
}

func mappingOf(to, from field) (m reader.Mapping) {
	switch {
	case to.Type.Kind != from.Type.Kind && (to.Type.IsNested() || from.Type.IsNested()): // the reader refuses it
	case to.Type.Kind == vector.KindStruct:
		m.Children = mapByID(to.children, from.children)
	case to.Type.IsNested():
		for i := range to.children {
			m.Children = append(m.Children, mappingOf(to.children[i], from.children[i]))
		}
	case !isWidening(from, to):
		m.Stored, m.Convert = from.Type, conversionOf(from, to)
	}
	return m
}

func isWidening(from, to field) bool {
	wide, ok := reader.Widen(from.Type, to.Type)
	if from.Type.Kind == to.Type.Kind && (to.Type.Layout() == vector.LayoutView && (isShorter(to, from) || padsMore(to, from)) ||
		to.Type.Kind == vector.KindTimestamp && to.length < from.length) {
		return false
	}
	return ok && wide.Equal(to.Type)
}

func isShorter(a, b field) bool { return a.length > 0 && (b.length == 0 || a.length < b.length) }

func padsMore(a, b field) bool { return a.isPadded && (!b.isPadded || a.length != b.length) }

type conversion = func(*vector.Vector) (*vector.Vector, error)

// conversionOf follows Paimon's casts, which are ours but for rounding, printing
// and timestamps. Where those depend on a time zone, it is UTC.
func conversionOf(from, to field) conversion {
	switch a, b := from.Type, to.Type; {
	case to.isPadded && to.length > longestPadding:
	case isBounded(to):
		if a.Kind == vector.KindText || a.Kind == b.Kind {
			return eachValue(b, func(x vector.Value) vector.Value { return vector.Value{Type: b, Bytes: fit(x.Bytes, to)} })
		}
	case a.Kind == vector.KindDecimal && b.Kind == vector.KindText:
		return eachValue(b, func(x vector.Value) vector.Value { return vector.TextValue(spellDecimal(x)) })
	case a.Kind == vector.KindTimestamp && b.Kind == vector.KindText:
		return eachValue(b, func(x vector.Value) vector.Value { return vector.TextValue(spellTimestamp(x, from.length)) })
	case a.Kind == vector.KindTimestamp && b.Kind == a.Kind:
		return truncation(to)
	case a.Kind == vector.KindText && b.Kind == vector.KindTimestamp:
		return chain(castTo(b), truncation(to))
	case a.Kind == vector.KindText && b.Kind == vector.KindTime:
		return chain(castTo(b), eachValue(b, func(x vector.Value) vector.Value { return vector.IntValue(b, (x.Int+500)/1000*1000) }))
	case a.Kind == vector.KindText && b.IsInteger():
		return chain(eachValue(a, dropFraction), castTo(b))
	case a.IsFloat() && b.Kind == vector.KindDecimal: // it rounds the shortest digits, not the exact value
		spell := func(x vector.Value) vector.Value { return vector.TextValue(strconv.FormatFloat(x.Float, 'f', -1, 64)) }
		return chain(eachValue(vector.Text, spell), castTo(b))
	case a.Kind == vector.KindTimestamp && b.IsInteger():
		return eachValue(b, func(x vector.Value) vector.Value {
			return vector.IntValue(b, vector.TimeFrom(x.Int, a.Unit).UnixMilli()/1000)
		})
	case a.IsInteger() && b.Kind == vector.KindTimestamp:
		return eachValue(b, func(x vector.Value) vector.Value { return table.Instant(time.Unix(x.Int, 0), b) })
	case a.IsNumber() && b.IsNumber(), a.Kind == vector.KindBool && b.IsNumber(), a.IsInteger() && b.Kind == vector.KindBool,
		a.Kind == vector.KindText, a.Kind == vector.KindTimestamp && b.Kind == vector.KindDate,
		b.Kind == vector.KindText && (a.IsInteger() || a.Kind == vector.KindBool || a.Kind == vector.KindDate):
		return castTo(b)
	}
	target := to.Type.String()
	if isBounded(to) {
		target += " of length " + strconv.Itoa(to.length)
	}
	return func(*vector.Vector) (*vector.Vector, error) {
		return nil, fault.Unsupportedf("Paimon's change of column %q from %s to %s", to.Name, from.Type, target)
	}
}

const (
	// longestValue is the length of a VARCHAR or VARBINARY that has no real bound.
	longestValue = 1<<31 - 1
	// longestPadding keeps a schema from making short values take any amount of memory.
	longestPadding = 1024
)

func isBounded(f field) bool {
	return f.Type.Layout() == vector.LayoutView && f.length > 0 && f.length < longestValue
}

// fit cuts or pads a value to a column's length, which counts characters for text.
func fit(value string, to field) string {
	length, padding := len(value), "\x00"
	if to.Type.Kind == vector.KindText {
		length, padding = utf8.RuneCountInString(value), " "
	}
	switch {
	case length > to.length && to.Type.Kind == vector.KindText:
		return string([]rune(value)[:to.length])
	case length > to.length:
		return value[:to.length]
	case to.isPadded:
		return value + strings.Repeat(padding, to.length-length)
	}
	return value
}

// dropFraction keeps the cast from rounding a number in text.
func dropFraction(x vector.Value) vector.Value {
	if whole, fraction, ok := strings.Cut(x.Bytes, "."); ok && strings.Trim(fraction, "0123456789") == "" {
		x.Bytes = whole + ".0"
	}
	return x
}

func truncation(to field) conversion {
	step := time.Duration(vector.Pow10(int(vector.Nano) - to.length).Lo)
	return eachValue(to.Type, func(x vector.Value) vector.Value {
		return table.Instant(vector.TimeFrom(x.Int, x.Type.Unit).Truncate(step), to.Type)
	})
}

func chain(first, second conversion) conversion {
	return func(in *vector.Vector) (*vector.Vector, error) {
		between, err := first(in)
		if err != nil {
			return nil, err
		}
		return second(between)
	}
}

func castTo(t *vector.Type) conversion {
	return func(in *vector.Vector) (*vector.Vector, error) { return cast(in, t) }
}

// cast compiles for each call, so that lanes share nothing.
func cast(in *vector.Vector, to *vector.Type) (*vector.Vector, error) {
	input := plan.NewColumn("stored", in.Type)
	var value plan.Expr = input
	var err error
	if in.Type.IsNumber() && !in.Type.IsInteger() && to.IsInteger() {
		if value, err = function.BindSQL("trunc", input); err != nil {
			return nil, err
		}
	}
	evaluator, err := table.NewCast(input, value, to)
	if err != nil {
		return nil, err
	}
	return evaluator.Eval(&vector.Batch{Columns: []*vector.Vector{in}, Len: in.Len})
}

func eachValue(to *vector.Type, convert func(vector.Value) vector.Value) conversion {
	return func(in *vector.Vector) (*vector.Vector, error) {
		out := vector.New(to, 0)
		for row := range in.Len {
			x := in.Value(row)
			if !x.Null {
				x = convert(x)
			}
			if x.Type == nil {
				return nil, fault.Invalidf("%s does not fit the column's new type, %s", in.Value(row), to)
			}
			out.AppendValue(x)
		}
		return out, nil
	}
}

// spellTimestamp prints exactly so many digits of the fraction.
func spellTimestamp(x vector.Value, digits int) string {
	return vector.TimeFrom(x.Int, x.Type.Unit).UTC().Format(strings.TrimSuffix(time.DateTime+"."+strings.Repeat("0", digits), "."))
}
