package output

import (
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
)

const progressInterval = 200 * time.Millisecond

// Progress keeps one line of a terminal up to date with what has been written.
// A nil Progress shows nothing.
type Progress struct {
	rows, bytes   atomic.Int64
	stop, stopped chan struct{}
}

// StartProgress starts to draw. The caller must call Stop.
func StartProgress(terminal io.Writer) *Progress {
	p := &Progress{stop: make(chan struct{}), stopped: make(chan struct{})}
	go p.draw(terminal, time.Now())
	return p
}

func (p *Progress) draw(terminal io.Writer, start time.Time) {
	defer close(p.stopped)
	ticker := time.NewTicker(progressInterval)
	defer ticker.Stop()
	for ending := ""; ending == ""; {
		select {
		case <-ticker.C:
		case <-p.stop:
			ending = "\n"
		}
		const clearLine = "\r\x1b[K"
		fmt.Fprintf(terminal, "%s%s, %s, %.1f s%s", clearLine, CountRows(p.rows.Load()),
			humanize.IBytes(uint64(p.bytes.Load())), time.Since(start).Seconds(), ending)
	}
}

// Stop leaves the totals on the terminal.
func (p *Progress) Stop() {
	close(p.stop)
	<-p.stopped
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
func CountRows(rows int64) string {
	if rows == 1 {
		return "1 row"
	}
	return humanize.Comma(rows) + " rows"
}
