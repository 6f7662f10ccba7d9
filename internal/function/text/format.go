package text

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"flightd/internal/fault"
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/vector"
)

func init() {
	for name, parse := range map[string]func(string) ([]field, error){"format": parseBraces, "printf": parsePercents} {
		registry.Define(name, fn(varchar, varchar, registry.Any).Repeating().MayFail().Refined(formatSignature).
			Runs(kernel.With(func(last *kernel.Parsed[[]field]) kernel.Prepare {
				return kernel.Strings(func(r *row, dst []byte) []byte {
					fields, err := last.Get(r.Bytes(0), parse)
					for i := 0; r.Check(err) && i < len(fields) && r.Fits(int64(len(dst)), 1); i++ {
						dst, err = fields[i].append(dst, r)
					}
					return dst
				})
			})))
	}
}

func formatSignature(s *registry.Signature) error {
	for i, t := range s.Params {
		if t.IsFloat() || t.Kind == vector.KindDecimal && t.Scale > 0 {
			s.Params[i] = vector.Float64
		} else if !t.IsNumber() && t.Kind != vector.KindBool {
			s.Params[i] = varchar
		}
	}
	return nil
}

// field is some plain text, and then how to write an argument.
type field struct {
	plain            string
	arg              int // from 1; 0 for none
	fill, align      string
	sign, thousands  string
	prefixed, zeros  bool
	width, precision int // precision is -1 if there is none
	verb             string
}

var (
	braceField   = regexp.MustCompile(`\{\{|\}\}|\{(\d{0,4})(?::(?:([^{}]?)([<>^]))?([-+ ]?)(#?)(0?)(\d{0,6})([,_']?)(?:\.(\d{1,4}))?([a-zA-Z]?))?\}|[{}]`)
	percentField = regexp.MustCompile(`%%|%(?:(\d{1,4})\$)?([-+ #0,_']*)(\d{0,6})(\.\d{0,4})?[hlLjzt]*([a-zA-Z])|%`)
)

// parseFields splits a format at the matches of syntax. A match that is a sign
// twice stands for that sign, and the sign alone is a mistake.
func parseFields(format string, syntax *regexp.Regexp, read func(m []string) field) (fields []field, err error) {
	done, next := 0, 0
	for _, at := range syntax.FindAllStringIndex(format, -1) {
		f, match := field{}, format[at[0]:at[1]]
		switch {
		case len(match) == 1:
			return nil, fault.Invalidf("the format %.100q is malformed at byte %d", format, at[0])
		case match[0] == match[1]:
			at[0]++
		default:
			m := syntax.FindStringSubmatch(match)
			if f = read(m); m[1] == "" {
				next++
				f.arg = next
			}
		}
		f.plain, done = format[done:at[0]], at[1]
		fields = append(fields, f)
	}
	return append(fields, field{plain: format[done:]}), nil
}

func number(digits string, otherwise int) int {
	if n, err := strconv.Atoi(digits); err == nil {
		return n
	}
	return otherwise
}

func parseBraces(format string) ([]field, error) {
	return parseFields(format, braceField, func(m []string) field {
		return field{
			arg: number(m[1], 0) + 1, fill: m[2], align: m[3], sign: strings.Trim(m[4], "-"), prefixed: m[5] != "", zeros: m[6] != "",
			width: number(m[7], 0), thousands: m[8], precision: number(m[9], -1), verb: m[10],
		}
	})
}

func parsePercents(format string) ([]field, error) {
	return parseFields(format, percentField, func(m []string) field {
		flag := func(flags ...string) string {
			for _, flag := range flags {
				if strings.Contains(m[2], flag) {
					return flag
				}
			}
			return ""
		}
		f := field{
			arg: number(m[1], 0), align: ">", sign: flag("+", " "), prefixed: flag("#") != "", zeros: flag("-", "0") == "0",
			width: number(m[3], 0), thousands: flag(",", "_", "'"), precision: -1, verb: strings.NewReplacer("i", "d", "u", "d").Replace(m[5]),
		}
		if m[4] != "" {
			f.precision = number(m[4][1:], 0)
		}
		if flag("-") != "" {
			f.align = "<"
		}
		return f
	})
}

func (f *field) append(dst []byte, r *row) ([]byte, error) {
	if dst = append(dst, f.plain...); f.arg == 0 {
		return dst, nil
	}
	if !r.Has(f.arg) {
		return dst, fault.Invalidf("the format %s needs more than %d arguments", kernel.Show(r.Value(0)), len(r.Args)-1)
	}
	x := r.Value(f.arg)
	prefix, body, ok := f.spell(x)
	if !ok {
		return dst, fault.Invalidf("the format type %q does not apply to %s %s", f.verb, x.Type, kernel.Show(x))
	}
	missing := max(0, f.width-len(prefix)-countCharacters([]byte(body)))
	if f.zeros && x.Type.IsNumber() {
		return append(dst, prefix+strings.Repeat("0", missing)+body...), nil
	}
	before, fill := missing*kernel.Bit(f.align == ">" || f.align == "" && x.Type.IsNumber()), cmp.Or(f.fill, " ")
	if f.align == "^" {
		before = missing / 2
	}
	return append(dst, strings.Repeat(fill, before)+prefix+body+strings.Repeat(fill, missing-before)...), nil
}

// spell returns a value without padding. Zeros would go between the two parts.
func (f *field) spell(x vector.Value) (prefix, body string, ok bool) {
	switch {
	case !x.Type.IsNumber() && (f.verb == "" || f.verb == "s"):
		if body = x.String(); f.precision >= 0 {
			body = string(characters([]byte(body), 0, int64(f.precision)))
		}
		return "", body, true
	case x.Type.Kind == vector.KindText:
		return "", "", false
	case x.Type.IsFloat():
		body, ok = f.spellFloat(math.Abs(x.Float))
	case f.verb == "c":
		return "", string(rune(x.Int)), true
	default:
		prefix, body, ok = f.spellInteger(x.Unscaled().Abs())
	}
	if math.Signbit(x.Float) || x.Unscaled().Hi < 0 {
		return "-" + prefix, f.grouped(body), ok
	}
	return f.sign + prefix, f.grouped(body), ok
}

func (f *field) spellInteger(n vector.Int128) (prefix, body string, ok bool) {
	verb := cmp.Or(f.verb, "d")
	if f.prefixed && verb != "d" {
		prefix = strings.TrimSuffix("0"+verb, "o")
	}
	return prefix, fmt.Sprintf("%0*"+verb, max(f.precision, 0), n.Big()), strings.ContainsAny(verb, "dxXob")
}

func (f *field) spellFloat(x float64) (body string, ok bool) {
	const usualPrecision = 6
	precision, verb := f.precision, strings.ToLower(cmp.Or(f.verb, "g"))
	if precision < 0 {
		precision = usualPrecision
	}
	if f.verb == "" && f.precision < 0 || math.IsInf(x, 0) || math.IsNaN(x) {
		body = vector.DoubleValue(x).String()
	} else {
		body = strconv.FormatFloat(x, verb[0], precision, 64)
	}
	if f.verb != strings.ToLower(f.verb) {
		body = strings.ToUpper(body)
	}
	return body, strings.ContainsAny(verb, "efg")
}

func (f *field) grouped(body string) string {
	digits := len(body) - len(strings.TrimLeft(body, "0123456789"))
	for at := digits - 3; f.thousands != "" && at > 0; at -= 3 {
		body = body[:at] + f.thousands + body[at:]
	}
	return body
}
