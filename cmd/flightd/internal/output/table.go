package output

import (
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/mattn/go-runewidth"

	"flightd/internal/vector"
	"flightd/internal/vector/arrowconv"
)

const (
	// pageRows is how many rows are measured before any is printed. Columns only
	// widen from one page to the next.
	pageRows = 1000
	// widestColumn limits padding. A longer value is printed whole, and pushes its own row out.
	widestColumn = 80
)

// tableEncoder aligns text to the left and numbers to the right:
//
//	host  | requests
//	------+---------
//	web-1 |      120
type tableEncoder struct {
	to      io.Writer
	numeric []bool
	widths  []int
	page    [][]string
	started bool // the header, which opens the first page, has been printed
}

func openTable(to io.Writer, schema *arrow.Schema) (encoder, error) {
	e := &tableEncoder{to: to, widths: make([]int, schema.NumFields())}
	var header []string
	for _, field := range schema.Fields() {
		id := field.Type.ID()
		e.numeric = append(e.numeric, arrow.IsInteger(id) || arrow.IsFloating(id) || arrow.IsDecimal(id))
		header = append(header, Printable(field.Name))
	}
	e.page = [][]string{header}
	return e, nil
}

func (e *tableEncoder) Write(record arrow.RecordBatch) error {
	return arrowconv.EachRow(record, func(row []vector.Value) error {
		cells := make([]string, len(row))
		for i, value := range row {
			cells[i] = Printable(value.String())
		}
		if e.page = append(e.page, cells); len(e.page) < pageRows {
			return nil
		}
		return e.printPage()
	})
}

func (e *tableEncoder) Close() error { return e.printPage() }

func (e *tableEncoder) printPage() error {
	for _, cells := range e.page {
		for i, cell := range cells {
			e.widths[i] = max(e.widths[i], min(runewidth.StringWidth(cell), widestColumn))
		}
	}
	var text strings.Builder
	for _, cells := range e.page {
		e.addLine(&text, cells)
		if !e.started {
			e.started = true
			e.addRule(&text)
		}
	}
	e.page = e.page[:0]
	_, err := io.WriteString(e.to, text.String())
	return err
}

func (e *tableEncoder) addLine(text *strings.Builder, cells []string) {
	for i, cell := range cells {
		if e.numeric[i] {
			cells[i] = runewidth.FillLeft(cell, e.widths[i])
		} else if i < len(cells)-1 {
			cells[i] = runewidth.FillRight(cell, e.widths[i])
		}
	}
	text.WriteString(strings.Join(cells, " | ") + "\n")
}

func (e *tableEncoder) addRule(text *strings.Builder) {
	dashes := make([]string, len(e.widths))
	for i, width := range e.widths {
		dashes[i] = strings.Repeat("-", width)
	}
	text.WriteString(strings.Join(dashes, "-+-") + "\n")
}

// Align lays out a header and rows of text as a table. The columns from
// firstNumber on are aligned to the right.
func Align(rows [][]string, firstNumber int) string {
	var text strings.Builder
	e := &tableEncoder{to: &text, widths: make([]int, len(rows[0]))}
	for i := range e.widths {
		e.numeric = append(e.numeric, i >= firstNumber)
	}
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = Printable(cell)
		}
		e.page = append(e.page, cells)
	}
	_ = e.printPage() // a Builder takes all
	return text.String()
}

// Printable escapes control characters, so that data cannot steer a terminal.
func Printable(text string) string {
	if !strings.ContainsFunc(text, unicode.IsControl) && utf8.ValidString(text) {
		return text
	}
	var escaped strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) {
			escaped.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}
