package temporal

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"flightd/internal/fault"
	"flightd/internal/function/calendar"
	"flightd/internal/function/cast"
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

func init() {
	for name, try := range map[string]bool{"strptime": false, "try_strptime": true} {
		for _, formats := range []*vector.Type{varchar, vector.ListOf(varchar)} {
			overload := fn(nil, varchar, formats).Refined(strptimeSignature).Runs(prepareStrptime(try))
			overload.Fallible = !try
			registry.Define(name, overload)
		}
	}
}

// literalFormats returns the formats of a literal, or of a list of literals.
func literalFormats(e plan.Expr) (formats [][]directive, err error) {
	var texts []vector.Value
	items := []plan.Expr{e}
	if list, ok := plan.AsCall(e, "list_value"); ok {
		items = list.Args
	}
	for _, item := range items {
		literal, ok := item.(*plan.Literal)
		switch {
		case !ok && !cast.IsOpen(item):
			return nil, fault.Invalidf("the format must be a literal")
		case ok && item.Type().IsNested():
			texts = append(texts, literal.Value.Items...)
		case ok:
			texts = append(texts, literal.Value)
		}
	}
	formats = make([][]directive, len(texts))
	for i := 0; i < len(texts) && err == nil; i++ {
		formats[i], err = parseFormat(texts[i].Bytes)
	}
	return formats, err
}

// strptimeSignature gives a zone, or nanoseconds, to the result if a format has them.
func strptimeSignature(s *registry.Signature) error {
	formats, err := literalFormats(s.Args[1])
	s.Result = vector.TimestampOf(vector.Micro, false)
	for _, d := range slices.Concat(formats...) {
		if s.Result.Zoned = s.Result.Zoned || d.verb == 'z' || d.verb == 'Z'; d.verb == 'n' {
			s.Result.Unit = vector.Nano
		}
	}
	return err
}

func prepareStrptime(try bool) kernel.Prepare {
	return func(site *kernel.Site) (kernel.Func, error) {
		formats, err := literalFormats(site.Call.Args[1])
		if err != nil {
			return nil, err
		}
		clock := calendar.ClockOf(site.Call.Result, site.Env.Location())
		return kernel.Scalars(func(r *row) int64 {
			for _, format := range formats {
				if moment, ok := readMoment(r.Text(0), format); ok {
					if count, ok := moment.Timestamp(site.Call.Result, clock); ok {
						return count
					}
				}
			}
			if r.SetNull(); !try {
				r.Failf("cannot read %s as a timestamp in the format %s", kernel.Show(r.Value(0)), kernel.Show(r.Value(1)))
			}
			return 0
		})(site)
	}
}

// reading is the fields of a timestamp that have been read, by their verbs.
type reading struct {
	calendar.Moment
	numbers ['z' + 1]int32
	seen    ['z' + 1]bool
}

func (g *reading) set(verb byte, n int64) { g.numbers[verb], g.seen[verb] = int32(n), true }

func (g *reading) get(verb byte, otherwise int64) int64 {
	if g.seen[verb] {
		return int64(g.numbers[verb])
	}
	return otherwise
}

func readMoment(text string, format []directive) (calendar.Moment, bool) {
	s := calendar.Scanner(strings.TrimSpace(text))
	if s == "infinity" || s == "-infinity" || s == "epoch" {
		return calendar.ParseMoment(text)
	}
	var g reading
	for _, d := range format {
		if !g.read(&s, d) {
			return g.Moment, false
		}
	}
	ok := s == "" && g.resolveDay() && g.resolveTime()
	return g.Moment, ok
}

func (g *reading) read(s *calendar.Scanner, d directive) (ok bool) {
	switch d.verb {
	case 0:
		return readPlain(s, d.text)
	case 'a', 'A':
		return g.readName(s, 'w', 0, 6, d.verb == 'a', func(i int) string { return time.Weekday(i).String() })
	case 'b', 'h', 'B':
		return g.readName(s, 'm', 1, 12, d.verb != 'B', func(i int) string { return time.Month(i).String() })
	case 'p':
		return g.readName(s, 'p', 0, 1, false, func(i int) string { return [...]string{"AM", "PM"}[i] })
	case 'z':
		if g.HasOffset = s.Skip("Z"); !g.HasOffset {
			g.Offset, g.HasOffset = s.Offset()
		}
		return g.HasOffset
	case 'Z':
		name, _, _ := strings.Cut(string(*s), " ")
		zone, err := calendar.LoadZone(name)
		g.Zone = zone
		return err == nil && s.Skip(name)
	}
	n, digits := s.Number(numberFields[d.verb].digits)
	if d.verb == 'f' || d.verb == 'g' || d.verb == 'n' {
		d.verb, n = 'n', n*vector.Unit(9-digits).PerSecond()
	}
	g.set(d.verb, n)
	return digits > 0
}

// readPlain lets any run of white space stand for any other.
func readPlain(s *calendar.Scanner, text string) bool {
	for text != "" {
		if trimmed := strings.TrimLeftFunc(text, unicode.IsSpace); trimmed != text {
			before := *s
			if s.Spaces(); *s == before && before != "" {
				return false
			}
			text = trimmed
		} else if *s == "" || (*s)[0] != text[0] {
			return false
		} else {
			*s, text = (*s)[1:], text[1:]
		}
	}
	return true
}

func (g *reading) readName(s *calendar.Scanner, verb byte, first, last int, short bool, nameOf func(int) string) bool {
	for i := first; i <= last; i++ {
		if name := nameOf(i); short && s.Skip(name[:3]) || !short && s.Skip(name) {
			g.set(verb, int64(i))
			return true
		}
	}
	return false
}

func (g *reading) resolveDay() (ok bool) {
	const firstOfLastCentury = 69
	year := g.get('Y', 1900)
	if short := g.get('y', -1); short >= 0 {
		year = 1900 + short + 100*int64(kernel.Bit(short < firstOfLastCentury))
	}
	g.Days, ok = calendar.Date(year, g.get('m', 1), g.get('d', 1))
	newYear, fromMonday := calendar.Days(year, 1, 1), g.get('u', (g.get('w', 1)+6)%7+1)-1
	switch {
	case g.seen['d']:
	case g.seen['j']:
		g.Days, ok = newYear+g.get('j', 0)-1, g.get('j', 0) >= 1 && g.get('j', 0) <= calendar.Days(year+1, 1, 1)-newYear
	case g.seen['V'] || g.seen['G']:
		g.Days = calendar.ISOYearStart(g.get('G', year)) + 7*(g.get('V', 1)-1) + fromMonday
	case g.seen['W']:
		g.Days = newYear + calendar.FloorMod(-calendar.Weekday(newYear), 7) + 7*(g.get('W', 0)-1) + fromMonday
	case g.seen['U']:
		g.Days = newYear + 6 - calendar.Weekday(newYear) + 7*(g.get('U', 0)-1) + g.get('w', g.get('u', 0)%7)
	}
	return ok && fromMonday >= 0 && fromMonday < 7 && g.get('w', 0) < 7 && max(g.get('U', 0), g.get('V', 0), g.get('W', 0)) <= 53
}

func (g *reading) resolveTime() bool {
	hour, minute, second := g.get('I', g.get('H', 0)), g.get('M', 0), g.get('S', 0)
	if (g.seen['I'] || g.seen['p']) && hour > 12 || g.get('I', 1) == 0 {
		return false
	}
	if g.seen['p'] {
		hour = hour%12 + 12*g.get('p', 0)
	}
	g.Nanos = (hour*3600+minute*60+second)*1e9 + g.get('n', 0)
	return hour < 24 && minute < 60 && second < 60
}
