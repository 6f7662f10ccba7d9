// Package turn starts the parts of a result in order, a few at a time.
//
// JDBC and ADBC open every part at once, and read one after another. A part that
// is not read keeps its memory and its place in the queue, so later parts could
// leave no room for the one that the driver waits for.
package turn

import (
	"context"
	"slices"
	"sync"
	"time"
)

// settling is how long a part in a crowd waits for earlier ones, which were
// asked for at the same time and may arrive after it.
const settling = 100 * time.Millisecond

// Lines holds the open parts of each result. Its zero value is ready, and it is
// safe for concurrent use.
type Lines struct {
	mu     sync.Mutex
	byName map[string][]*Turn // each in order
}

// Turn is a part's place in its line.
type Turn struct {
	lines   *Lines
	name    string
	order   []int
	width   int
	settled time.Time
	movedUp chan struct{}
}

// Join adds a part to a line, which it must Leave. It may start once fewer than
// width parts are before it, so with those that it overtakes twice as many run.
func (l *Lines) Join(name string, width int, order ...int) *Turn {
	t := &Turn{lines: l, name: name, order: order, width: width, movedUp: make(chan struct{}, 1)}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.byName == nil {
		l.byName = map[string][]*Turn{}
	}
	line := l.byName[name]
	if len(line) >= width {
		t.settled = time.Now().Add(settling)
	}
	at, _ := slices.BinarySearchFunc(line, order, func(other *Turn, order []int) int { return slices.Compare(other.order, order) })
	l.byName[name] = slices.Insert(line, at, t)
	return t
}

// Wait returns when the part may start.
func (t *Turn) Wait(ctx context.Context) error {
	time.Sleep(time.Until(t.settled))
	for !t.isAtFront() {
		select {
		case <-t.movedUp:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func (t *Turn) isAtFront() bool {
	t.lines.mu.Lock()
	defer t.lines.mu.Unlock()
	return slices.Index(t.lines.byName[t.name], t) < t.width
}

// Leave lets the next part start.
func (t *Turn) Leave() {
	l := t.lines
	l.mu.Lock()
	defer l.mu.Unlock()
	line := slices.DeleteFunc(l.byName[t.name], func(other *Turn) bool { return other == t })
	if l.byName[t.name] = line; len(line) == 0 {
		delete(l.byName, t.name)
	}
	for i, next := range line {
		if i < next.width && len(next.movedUp) == 0 {
			next.movedUp <- struct{}{}
		}
	}
}
