package server

import (
	"cmp"
	"errors"
	"time"

	"flightd/internal/engine/admission"
)

// Limits bound what clients may hold, all together or as one user. A user's
// counts apply within the server's, and a user's times in place of the
// server's. Zero is the default for a server, and the server's for a user.
type Limits struct {
	// RunningQueries run at once; the default follows from the memory limit.
	RunningQueries int
	// QueuedQueries wait for their turn, 1,000 by default. More are refused.
	QueuedQueries int
	// Connections are open at once, 10,000 by default. Calls on more are refused.
	Connections int
	// PreparedStatements are kept, 200,000 by default. The least recently used makes way.
	PreparedStatements int

	// QueueTimeout ends a query that has not had its turn, by default after ten minutes.
	QueueTimeout time.Duration
	// QueryTimeout ends any call, by default after 24 hours.
	QueryTimeout time.Duration
	// StreamTimeout ends a call whose client neither reads nor sends, by default after an hour.
	StreamTimeout time.Duration
}

// defaultLimits leaves those of admission to the engine.
var defaultLimits = Limits{Connections: 10_000, PreparedStatements: 200_000, QueryTimeout: 24 * time.Hour, StreamTimeout: time.Hour}

// or fills the limits that are not set.
func (l Limits) or(wider Limits) Limits {
	return Limits{
		RunningQueries:     cmp.Or(l.RunningQueries, wider.RunningQueries),
		QueuedQueries:      cmp.Or(l.QueuedQueries, wider.QueuedQueries),
		Connections:        cmp.Or(l.Connections, wider.Connections),
		PreparedStatements: cmp.Or(l.PreparedStatements, wider.PreparedStatements),
		QueueTimeout:       cmp.Or(l.QueueTimeout, wider.QueueTimeout),
		QueryTimeout:       cmp.Or(l.QueryTimeout, wider.QueryTimeout),
		StreamTimeout:      cmp.Or(l.StreamTimeout, wider.StreamTimeout),
	}
}

func (l Limits) check() error {
	if min(l.RunningQueries, l.QueuedQueries, l.Connections, l.PreparedStatements) < 0 || min(l.QueueTimeout, l.QueryTimeout, l.StreamTimeout) < 0 {
		return errors.New("a limit cannot be negative")
	}
	return nil
}

func (l Limits) ofAdmission() admission.Limits {
	return admission.Limits{Running: l.RunningQueries, Queued: l.QueuedQueries, QueueTimeout: l.QueueTimeout}
}
