package temporal

import (
	"strconv"
	"strings"
	"time"

	"flightd/internal/fault"
	"flightd/internal/function/calendar"
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/vector"
)

func init() {
	registry.Define("strftime",
		fn(varchar, timestamp, varchar).Runs(kernel.With(strftime)).Refined(func(s *registry.Signature) (err error) {
			format, known := s.Literal(1)
			if s.Fallible = !known; known {
				_, err = parseFormat(format.Bytes)
			}
			return err
		}),
		swapped("strftime", varchar, timestamp))
}

// directive is a % sequence of a format, or some plain text.
type directive struct {
	verb byte // zero for plain text
	bare bool // without padding
	text string
}

var shorthands = map[byte]string{'c': "%Y-%m-%d %H:%M:%S", 'x': "%Y-%m-%d", 'F': "%Y-%m-%d", 'X': "%H:%M:%S", 'T': "%H:%M:%S"}

// numberField is a directive that stands for a number.
type numberField struct {
	digits int
	of     func(time.Time) int
}

func isoWeekday(t time.Time) int { return (int(t.Weekday())+6)%7 + 1 }

var numberFields = ['z' + 1]numberField{
	'Y': {4, time.Time.Year}, 'm': {2, func(t time.Time) int { return int(t.Month()) }}, 'd': {2, time.Time.Day},
	'y': {2, func(t time.Time) int { return max(t.Year(), -t.Year()) % 100 }}, 'j': {3, time.Time.YearDay},
	'H': {2, time.Time.Hour}, 'I': {2, func(t time.Time) int { return (t.Hour()+11)%12 + 1 }},
	'M': {2, time.Time.Minute}, 'S': {2, time.Time.Second}, 'n': {9, time.Time.Nanosecond},
	'f': {6, func(t time.Time) int { return t.Nanosecond() / 1e3 }}, 'g': {3, func(t time.Time) int { return t.Nanosecond() / 1e6 }},
	'w': {1, func(t time.Time) int { return int(t.Weekday()) }}, 'u': {1, isoWeekday},
	'U': {2, func(t time.Time) int { return (t.YearDay() + 6 - int(t.Weekday())) / 7 }},
	'W': {2, func(t time.Time) int { return (t.YearDay() + 7 - isoWeekday(t)) / 7 }},
	'V': {2, func(t time.Time) int { _, week := t.ISOWeek(); return week }},
	'G': {4, func(t time.Time) int { year, _ := t.ISOWeek(); return year }},
}

// wordLayouts are the directives that stand for a word, as package time spells them.
var wordLayouts = ['z' + 1]string{'a': "Mon", 'A': "Monday", 'b': "Jan", 'h': "Jan", 'B': "January", 'p': "PM"}

func parseFormat(format string) (directives []directive, err error) {
	for rest := format; rest != ""; rest = rest[1:] {
		plain, after, found := strings.Cut(rest, "%")
		if plain != "" {
			directives = append(directives, directive{text: plain})
		}
		if !found {
			break
		}
		var bare bool
		if rest, bare = strings.CutPrefix(after, "-"); rest == "" {
			return nil, fault.Invalidf("the date format %.100q ends with %%", format)
		}
		switch verb := rest[0]; {
		case verb == '%':
			directives = append(directives, directive{text: "%"})
		case shorthands[verb] != "":
			expanded, _ := parseFormat(shorthands[verb])
			directives = append(directives, expanded...)
		case verb == 'z' || verb == 'Z' || verb < 'z' && (numberFields[verb].of != nil || wordLayouts[verb] != ""):
			directives = append(directives, directive{verb: verb, bare: bare})
		default:
			return nil, fault.Invalidf("the date format %.100q has the unknown specifier %%%.1s", format, rest)
		}
	}
	return directives, nil
}

func strftime(last *kernel.Parsed[[]directive]) kernel.Prepare {
	return onClock(0, func(clock *calendar.Clock) kernel.Prepare {
		return kernel.Strings(func(r *row, dst []byte) []byte {
			format, err := last.Get(r.Bytes(1), parseFormat)
			if !r.Check(err) || !calendar.IsFinite(r.Int(0)) {
				return r.Value(0).AppendText(dst, clock.Zone)
			}
			at := vector.TimeFrom(r.Int(0), r.Type(0).Unit).In(clock.Zone)
			for _, d := range format {
				dst = d.append(dst, at, r.Type(0).Zoned)
			}
			return dst
		})
	})
}

func (d directive) append(dst []byte, at time.Time, zoned bool) []byte {
	switch field := numberFields[d.verb]; {
	case field.of != nil:
		n := field.of(at)
		for digits := field.digits - 1; !d.bare && n >= 0 && digits > 0 && n < int(vector.Pow10(digits).Lo); digits-- {
			dst = append(dst, '0')
		}
		return strconv.AppendInt(dst, int64(n), 10)
	case d.verb == 'z':
		if _, offset := at.Zone(); offset/60%60 != 0 {
			return at.AppendFormat(dst, "-07:00")
		}
		return at.AppendFormat(dst, "-07")
	case d.verb == 'Z' && zoned:
		return append(dst, at.Location().String()...)
	case d.verb == 0:
		return append(dst, d.text...)
	}
	return at.AppendFormat(dst, wordLayouts[d.verb])
}
