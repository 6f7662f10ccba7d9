package csv

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"flightd/internal/fault"
	"flightd/internal/ingest/infer"
	"flightd/internal/ingest/record"
	"flightd/internal/ingest/spelling"
)

// layout is what the beginning of a file tells of all of it.
type layout struct {
	separator byte
	names     []string
	// width is the fields that a record must have. Later ones have no name.
	width  int
	habits []spelling.Habits // of each column
	null   string
	// isSpaced is set if a space follows each separator of the header, and so belongs to no value.
	isSpaced bool
}

// sampledRecords is how many records show the separator and the header.
const sampledRecords = 64

// row is a record of the sample.
type row struct {
	cells       []string // trimmed
	width       int      // without the empty cells at its end
	isSpaced    bool
	line        int
	end, breaks int // the offset after it, and the line breaks before that
}

// sample returns the first records that are not blank, from a line on.
func sample(text []byte, separator byte, firstLine int) (rows []row) {
	l := lexer{text: text, separator: separator}
	for at, line := 0, 1; len(rows) < sampledRecords && at < len(text); line += l.lines {
		var whole bool
		if at, whole = l.next(at); !whole || line < firstLine || l.isBlank() {
			continue
		}
		r := row{width: l.width(), line: line, end: at, breaks: line + l.lines - 1}
		r.isSpaced = r.width > 1
		for i, c := range l.cells {
			r.cells = append(r.cells, string(l.trimmed(c)))
			r.isSpaced = r.isSpaced && (i == 0 || i >= r.width || text[c.start] == ' ' || c.quoted && text[c.start-2] == ' ')
		}
		if l.problem != "" {
			r.cells = r.cells[:1] // so that a wrong separator gains nothing by it
			r.width = 1
		}
		rows = append(rows, r)
	}
	return rows
}

// usualLength returns the most frequent number of cells, and its frequency.
// Of two as frequent, the larger wins.
func usualLength(rows []row) (usual, count int) {
	counts := map[int]int{}
	for _, r := range rows {
		n := len(r.cells)
		if counts[n]++; counts[n] > count || counts[n] == count && n > usual {
			usual, count = n, counts[n]
		}
	}
	return usual, count
}

// excelHint is the first line by which a file names its separator.
var excelHint = regexp.MustCompile(`^"?sep=([[:punct:]\t])"?[,;]*\r?\n`)

// findSeparator returns the one that splits the most records evenly.
func findSeparator(text []byte, firstLine int) byte {
	if hint := excelHint.FindSubmatch(text); hint != nil {
		return hint[1][0]
	}
	best, bestCount, bestLength := byte(','), 0, 0
	for _, separator := range []byte("\t;|,") {
		rows := sample(text, separator, firstLine)
		length, count := usualLength(rows)
		if length > 1 && cmp.Or(count-bestCount, length-bestLength) > 0 && (count > 1 || len(rows) == 1) {
			best, bestCount, bestLength = separator, count, length
		}
	}
	return best
}

// findHeader returns the first record that is not a title.
func findHeader(rows []row, known []string) (row, error) {
	isKnown := func(name string) bool {
		return slices.ContainsFunc(known, func(k string) bool { return strings.EqualFold(k, name) })
	}
	length, _ := usualLength(rows)
	width := 0
	for _, r := range rows {
		if len(r.cells) == length {
			width = max(width, r.width)
		}
	}
	isNamed := func(r row) bool { return 2*count(r.cells, isKnown) > r.filled() }
	isTitle := func(r row) bool { return r.width < width && (len(r.cells) < width || 2*r.filled() <= width) }
	// Known names show the header even below a title as wide as it. Only the
	// first row with any counts, since a record may hold such words too.
	first := slices.IndexFunc(rows, func(r row) bool { return slices.ContainsFunc(r.cells, isKnown) })
	if first >= 0 && isNamed(rows[first]) && !isTitle(rows[first]) {
		return rows[first], nil
	}
	for i, r := range rows {
		if isNamed(r) {
			return r, nil
		}
		if !isTitle(r) {
			return r, cmp.Or(checkTitles(rows[:i], r), checkHeader(r, rows[i+1:], i > 0))
		}
	}
	return rows[0], nil
}

func (r row) filled() int { return count(r.cells, func(cell string) bool { return cell != "" }) }

func count(cells []string, test func(string) bool) (n int) {
	for _, cell := range cells {
		if test(cell) {
			n++
		}
	}
	return n
}

func isValue(cell string) bool {
	return classify([]byte(cell), spelling.Habits{})&^(infer.Text|infer.Missing|infer.NonFinite) != 0
}

// checkTitles refuses titles that may be a header and its records, which would be lost.
func checkTitles(titles []row, header row) error {
	for i, title := range titles {
		fits := func(r row) bool { return r.width == title.width || len(r.cells) == title.width }
		if title.width > 1 && !slices.ContainsFunc(title.cells, isValue) && slices.ContainsFunc(titles[i+1:], fits) {
			return fault.Invalidf("the header is ambiguous: it may be line %d, with %d fields, or line %d, with %d; say --header-line N",
				title.line, title.width, header.line, header.width)
		}
	}
	return nil
}

// checkHeader refuses a header that may be a record, which would be lost, or a title.
func checkHeader(header row, below []row, afterTitle bool) error {
	namesValue := false
	for i, name := range header.cells {
		if len(below) > 0 && i < len(below[0].cells) && isValue(below[0].cells[i]) && !isValue(name) && name != "" {
			namesValue = true
		}
	}
	if slices.ContainsFunc(header.cells, isValue) && (afterTitle || !namesValue) {
		return fault.Invalidf("line %d: this should be the header, and looks like a record or a title; "+
			"say --header-line N, or --no-header with a --schema", header.line)
	}
	return nil
}

// readLayout also returns the header, or the zero row if there is none. The
// layout is nil if the text has no record.
func readLayout(text []byte, separator byte, options record.Options) (_ *layout, header row, err error) {
	l := &layout{separator: separator, names: options.Names, width: len(options.Names), null: options.Null}
	if options.HeaderLine != record.NoHeader {
		rows := sample(text, separator, max(options.HeaderLine, 1+bytes.Count(excelHint.Find(text), []byte("\n"))))
		if len(rows) == 0 {
			return nil, header, nil
		}
		if header = rows[0]; options.HeaderLine == 0 {
			header, err = findHeader(rows, options.Names)
		}
		if err == nil {
			err = l.name(header)
		}
	}
	l.learnHabits(text[header.end:], options.Habits)
	return l, header, err
}

func (l *layout) name(header row) error {
	l.names, l.width, l.isSpaced = slices.Clone(header.cells[:header.width]), header.width, header.isSpaced
	if l.width > infer.MaxFields {
		return fault.Errorf(fault.Exhausted, "line %d: the header has more than the limit of %d fields", header.line, infer.MaxFields)
	}
	seen := map[string]bool{}
	for i, name := range l.names {
		if name == "" {
			l.names[i] = fmt.Sprint("column", i)
		}
		folded := strings.ToLower(l.names[i])
		if !utf8.ValidString(name) {
			return fault.Invalidf("line %d: %s", header.line, record.ExplainEncoding)
		} else if seen[folded] {
			return fault.Invalidf("line %d: the header has %.60q twice; if it is not the header, say --header-line N or --no-header", header.line, name)
		}
		seen[folded] = true
	}
	return nil
}

// habitRecords is how many records show how dates and numbers are written.
const habitRecords = 2000

func (l *layout) learnHabits(text []byte, given spelling.Habits) {
	var file spelling.Evidence
	columns := make([]spelling.Evidence, l.width)
	lex := lexer{text: text, separator: l.separator}
	for at, n := 0, 0; at < len(text) && n < habitRecords; n++ {
		at, _ = lex.next(at)
		for i, c := range lex.cells[:min(len(lex.cells), l.width)] {
			columns[i].Observe(lex.trimmed(c))
			file.Observe(lex.trimmed(c))
		}
	}
	var usual spelling.Habits
	if l.separator == ';' { // as where the comma is the decimal mark
		usual.Mark = spelling.UnknownMark
	}
	for i := range columns {
		habits := columns[i].Habits(file.Habits(usual))
		if habits.Mark == spelling.Comma && l.separator == ',' {
			habits.Mark = spelling.LikelyPoint // there, "1,5" is as likely a list
		}
		l.habits = append(l.habits, given.Or(habits))
	}
}
