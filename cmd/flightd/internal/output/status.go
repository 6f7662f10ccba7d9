package output

import (
	"fmt"
	"io"
	"time"
)

// How often a status is drawn on a terminal, and added to a log.
const (
	terminalInterval = 200 * time.Millisecond
	logInterval      = 5 * time.Second
)

// Status shows how a long job stands.
type Status struct{ stop, stopped chan struct{} }

// StartStatus shows what describe returns, unless that is empty, with the time
// so far: on one line of a terminal, or else on a new line now and then. The
// caller must call Stop.
func StartStatus(to io.Writer, isTerminal bool, describe func() string) *Status {
	s := &Status{stop: make(chan struct{}), stopped: make(chan struct{})}
	interval, before, after := logInterval, "", "\n"
	if isTerminal {
		interval, before, after = terminalInterval, "\r\x1b[K", ""
	}
	go func(start time.Time) {
		defer close(s.stopped)
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for isLast := false; !isLast; {
			select {
			case <-ticker.C:
			case <-s.stop:
				isLast, after = true, "\n"
			}
			if text := describe(); text != "" {
				fmt.Fprintf(to, "%s%s, %.1f s%s", before, text, time.Since(start).Seconds(), after)
			}
		}
	}(time.Now())
	return s
}

// Stop leaves the last status in view.
func (s *Status) Stop() {
	close(s.stop)
	<-s.stopped
}
