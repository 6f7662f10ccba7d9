package jsonl

import (
	"bytes"
	"fmt"
	"math"

	"flightd/internal/function/kernel"
	"flightd/internal/ingest/record"
	"flightd/internal/ingest/spelling"
	"flightd/internal/vector"
)

// decoder reads values straight into columns, guided by their types.
type decoder struct {
	scanner
	habits spelling.Habits
	keys   keySet
	// Why a record of valid syntax does not load.
	flaw   record.Flaw
	reason string
}

// target is a column with what the decoder has learned of it.
type target struct {
	*record.Column
	kind    vector.Kind
	element *target // of a list, or a map's value; nil if it is not needed

	// Of a struct: the keys that were met, and what came first last time.
	members map[string]*member
	start   member
}

func newTarget(column *record.Column) *target {
	if column == nil || column.Need == nil {
		return nil
	}
	t := &target{Column: column, kind: column.Type.Kind}
	if t.kind == vector.KindList || t.kind == vector.KindMap {
		t.element = newTarget(column.Children[len(column.Children)-1])
	}
	return t
}

func (d *decoder) refuse(flaw record.Flaw, reason string) int {
	d.flaw, d.reason = flaw, reason
	return failed
}

// settle ends a value, which lies between two offsets.
func (d *decoder) settle(t *record.Column, flaw record.Flaw, start, end int) int {
	if flaw == 0 {
		return end
	}
	return d.refuse(flaw, t.Explain(flaw, d.text[start:end]))
}

// value decodes into a row of t, or skips if t is nil.
func (d *decoder) value(t *target, row, at, depth int) int {
	if t == nil {
		return d.skip(at, depth)
	}
	switch first := d.text[at]; {
	case first == '"':
		return d.textValue(t, row, at)
	case (first-'0' <= 9 || first == '-') && (t.kind == vector.KindInt64 || t.kind == vector.KindFloat64):
		return d.numberValue(t, row, at)
	case first == '{' && t.kind == vector.KindStruct:
		return d.structValue(t, row, at, depth+1)
	case first == '[' && t.kind == vector.KindList:
		return d.listValue(t, row, at, depth+1)
	case first == '{' && t.kind == vector.KindMap:
		return d.mapValue(t, row, at, depth+1)
	case first == 'n':
		return d.literal(at, "null")
	}
	return d.otherValue(t, row, at, depth)
}

func (d *decoder) textValue(t *target, row, start int) int {
	end := d.quoted(start)
	var moment spelling.Moment
	switch {
	case end < 0:
	case t.Type.IsJSON:
		t.Borrow(row, d.text[start:end], start)
	case t.kind == vector.KindText && d.escaped:
		t.Copy(row, d.contents(start, end))
	case t.kind == vector.KindText:
		t.Borrow(row, d.text[start+1:end-1], start+1)
	case isMoment(t.kind) && spelling.ParseISO(d.contents(start, end), &moment) && t.SetMoment(row, &moment):
	case t.IsGuess() && t.kind != vector.KindNull:
		return d.settle(t.Column, record.Misfit, start, end)
	default:
		return d.settle(t.Column, t.Parse(row, d.contents(start, end), d.habits), start, end)
	}
	return end
}

func isMoment(kind vector.Kind) bool { return kind == vector.KindTimestamp || kind == vector.KindDate }

// exactDigits is the most digits of which a float64 holds every integer.
const exactDigits = 15

var powersOfTen = [exactDigits + 1]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

func (d *decoder) numberValue(t *target, row, start int) int {
	end := d.numeral(start)
	switch n := &d.number; {
	case end < 0:
		return failed
	case t.kind == vector.KindInt64 && !n.isOdd && n.fraction == 0 && n.digits <= vector.MaxShortPrecision:
		t.Ints[row] = int64(n.mantissa) * int64(1-2*kernel.Bit(n.negative))
	case t.kind == vector.KindFloat64 && !n.isOdd && n.digits <= exactDigits:
		// Both operands are exact, so the quotient is rounded correctly.
		t.Ints[row] = int64(math.Float64bits(float64(int64(n.mantissa))/powersOfTen[n.fraction])) | int64(kernel.Bit(n.negative))<<63
	default:
		return d.settle(t.Column, t.Parse(row, d.text[start:end], d.habits), start, end)
	}
	t.Valid.Set(row)
	return end
}

// otherValue takes what has no fast path. Text holds any value, as it was written.
func (d *decoder) otherValue(t *target, row, start, depth int) int {
	end := d.skip(start, depth)
	switch {
	case end < 0:
	case t.kind == vector.KindText:
		t.Borrow(row, d.text[start:end], start)
	case t.kind == vector.KindBool && (d.text[start] == 't' || d.text[start] == 'f'):
		t.SetBool(row, d.text[start] == 't')
	case t.kind == vector.KindNull || t.kind == vector.KindBool || t.Type.IsNumber():
		return d.settle(t.Column, t.Parse(row, d.text[start:end], d.habits), start, end)
	default:
		return d.settle(t.Column, record.Misfit, start, end)
	}
	return end
}

func (d *decoder) tooLarge() int {
	return d.refuse(record.Malformed, fmt.Sprintf("decoded, the record is larger than the limit of %d MiB", record.MaxDecodedBytes>>20))
}

func (d *decoder) listValue(t *target, row, at, depth int) int {
	first, more := t.Elements, false
	for at, more = d.open(at, depth, ']'); more; at, more = d.step(at, ']') {
		element := t.NextElement()
		if element < 0 {
			return d.tooLarge()
		}
		at = d.value(t.element, element, at, depth)
	}
	t.SetSpan(row, first)
	return at
}

func (d *decoder) mapValue(t *target, row, at, depth int) int {
	first, more := t.Elements, false
	for at, more = d.open(at, depth, '}'); more; at, more = d.step(at, '}') {
		at = d.entry(t, at, depth)
	}
	if at < 0 {
		return failed
	}
	t.SetSpan(row, first)
	if key, found := d.keys.duplicate(t.Children[0], first, t.Elements); found {
		return d.duplicate(t.Column, key)
	}
	return at
}

func (d *decoder) entry(t *target, start, depth int) int {
	end, at := d.key(start)
	if at < 0 {
		return failed
	}
	key, keys := d.contents(start, end), t.Children[0]
	if need := t.Need; !need.Whole && !need.AllKeys && !need.Keys[string(key)] {
		return d.skip(at, depth)
	}
	switch entry := t.NextElement(); {
	case entry < 0:
		return d.tooLarge()
	case keys.Type.Kind != vector.KindText:
		if d.settle(keys, keys.Parse(entry, key, d.habits), start, end) < 0 {
			return failed
		}
	case d.escaped:
		keys.Copy(entry, key)
	default:
		keys.Borrow(entry, key, start+1)
	}
	return d.value(t.element, t.Elements-1, at, depth)
}

func (d *decoder) duplicate(object *record.Column, key string) int {
	return d.refuse(record.Malformed, "the key "+object.PathTo(key)+" appears twice")
}

// member is a key of a struct, as the input spells it. Records mostly repeat
// their order of keys, so each member predicts the next, and one comparison
// stands for scanning the key and looking it up.
type member struct {
	token      []byte // from the opening quote up to the value
	head, mask uint64 // its first word
	name       string
	target     *target
	isNew      bool
	next       *member
}

// maxMembers bounds what is remembered of an object whose keys are data.
const maxMembers = 1 << 13

func (d *decoder) structValue(t *target, row, at, depth int) int {
	previous, more := &t.start, false
	for at, more = d.open(at, depth, '}'); more; at, more = d.step(at, '}') {
		m := previous.next
		if m == nil || d.word(at)&m.mask != m.head || len(m.token) > 8 && !bytes.HasPrefix(d.text[at:], m.token) {
			if m = d.member(t, at); m == nil {
				return failed
			}
			previous.next = m
		}
		switch previous, at = m, d.space(at+len(m.token)); {
		case m.isNew && d.text[at] != 'n':
			return d.refuse(record.NewField, record.ExplainNewField(t.PathTo(m.name)))
		case m.target != nil && m.target.Valid.Get(row):
			return d.duplicate(t.Column, m.name)
		}
		at = d.value(m.target, row, at, depth)
	}
	t.Valid.Set(row)
	return at
}

func (d *decoder) member(t *target, start int) *member {
	end, value := d.key(start)
	if value < 0 {
		return nil
	}
	token := d.text[start:value]
	if m := t.members[string(token)]; m != nil {
		return m
	}
	name := d.contents(start, end)
	column := t.Find(name)
	m := &member{token: token, name: string(name), target: newTarget(column), isNew: column == nil && t.Need.Whole}
	m.mask = 1<<(8*uint(min(len(token), 8))) - 1
	m.head = d.word(start) & m.mask
	if t.members == nil {
		t.members = map[string]*member{}
	}
	if len(t.members) < maxMembers {
		t.members[string(token)] = m
	}
	return m
}
