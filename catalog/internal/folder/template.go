package folder

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"flightd/internal/fault"
)

// Template says which span of time each folder of a table holds.
type Template struct {
	levels []level
	column string
	// lateness is how far a row's time may lie outside its folder's span.
	lateness time.Duration
}

// level matches the names of the folders at one depth.
type level struct {
	pattern *regexp.Regexp
	units   []int // what each group of the pattern is, as an index of units
}

// units are the parts of a time, in the order in which they must become known.
var units = []struct {
	placeholder string
	digits      string
}{
	{"{yyyy}", `(\d{4})`}, {"{MM}", `(\d\d?)`}, {"{dd}", `(\d\d?)`}, {"{HH}", `(\d\d?)`}, {"{mm}", `(\d\d?)`},
}

var templateToken = regexp.MustCompile(`\{[^}]*\}?|\*|[^{*]+`)

// ParseTemplate reads a template such as region=*/{yyyy}/{MM}/{dd}/{HH}.
func ParseTemplate(text, column string, lateness time.Duration) (*Template, error) {
	if column == "" || lateness < 0 {
		return nil, fault.Invalidf("a path template needs a time_column, and a lateness that is not negative")
	}
	t := &Template{column: column, lateness: lateness}
	var seen []int
	for name := range strings.SplitSeq(strings.Trim(text, "/"), "/") {
		next, err := parseLevel(name)
		if err != nil {
			return nil, fault.Invalidf("path template %q: %w", text, err)
		}
		t.levels, seen = append(t.levels, next), append(seen, next.units...)
	}
	slices.Sort(seen)
	if seen = slices.Compact(seen); len(seen) == 0 || seen[len(seen)-1] != len(seen)-1 {
		return nil, fault.Invalidf("path template %q needs {yyyy}, and each of {MM}, {dd}, {HH} and {mm} needs those before it", text)
	}
	return t, nil
}

func parseLevel(name string) (level, error) {
	var l level
	var pattern strings.Builder
	for _, token := range templateToken.FindAllString(name, -1) {
		unit := slices.IndexFunc(units, func(u struct{ placeholder, digits string }) bool { return u.placeholder == token })
		switch {
		case unit >= 0:
			pattern.WriteString(units[unit].digits)
			l.units = append(l.units, unit)
		case token == "*":
			pattern.WriteString(".*")
		case token[0] == '{':
			return l, fault.Invalidf("%s is none of {yyyy}, {MM}, {dd}, {HH} and {mm}", token)
		default:
			pattern.WriteString(regexp.QuoteMeta(token))
		}
	}
	var err error
	l.pattern, err = regexp.Compile("^" + pattern.String() + "$")
	return l, err
}

// moment is the parts of a time that a folder's path has given so far.
type moment struct {
	parts [5]int
	known [5]bool
}

// match returns the moment of a folder at this level, below one at m.
func (l level) match(m moment, name string) (moment, bool) {
	groups := l.pattern.FindStringSubmatch(name)
	if groups == nil {
		return m, false
	}
	for i, unit := range l.units {
		m.parts[unit], _ = strconv.Atoi(groups[i+1]) // the pattern allows only digits
		m.known[unit] = true
	}
	return m, true
}

// span returns the time that the moment covers, in UTC, without its end.
func (m moment) span() (start, end time.Time, ok bool) {
	parts, depth := [5]int{0, 1, 1, 0, 0}, 0
	for ; depth < len(parts) && m.known[depth]; depth++ {
		parts[depth] = m.parts[depth]
	}
	if depth == 0 {
		return start, end, false
	}
	at := func() time.Time {
		return time.Date(parts[0], time.Month(parts[1]), parts[2], parts[3], parts[4], 0, 0, time.UTC)
	}
	start = at()
	parts[depth-1]++
	return start, at(), true
}
