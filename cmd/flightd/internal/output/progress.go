package output

import (
	"io"
	"sync/atomic"

	"github.com/dustin/go-humanize"
)

// Progress keeps one line of a terminal up to date with what has been written.
// A nil Progress shows nothing.
type Progress struct {
	*Status
	rows, bytes atomic.Int64
}

// StartProgress starts to draw. The caller must call Stop.
func StartProgress(terminal io.Writer) *Progress {
	p := &Progress{}
	p.Status = StartStatus(terminal, true, func() string {
		return CountRows(p.rows.Load()) + ", " + Bytes(p.bytes.Load())
	})
	return p
}

// AddRows counts rows.
func (p *Progress) AddRows(rows int64) {
	if p != nil {
		p.rows.Add(rows)
	}
}

// Watch returns a writer whose bytes are counted.
func (p *Progress) Watch(to io.Writer) io.Writer {
	if p == nil {
		return to
	}
	return countingWriter{to, &p.bytes}
}

type countingWriter struct {
	io.Writer
	count *atomic.Int64
}

func (w countingWriter) Write(data []byte) (int, error) {
	w.count.Add(int64(len(data)))
	return w.Writer.Write(data)
}

// CountRows spells a number of rows.
func CountRows(rows int64) string { return Count(rows, "row") }

// Count spells a number of things whose plural ends in s.
func Count(n int64, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return humanize.Comma(n) + " " + thing + "s"
}

// Bytes spells a size.
func Bytes(n int64) string { return humanize.IBytes(uint64(n)) }
