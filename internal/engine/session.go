package engine

import (
	"sync"
	"time"

	"flightd/catalog"
	"flightd/internal/fault"
)

// temporaryLifetime is how long temporary tables outlast their session's last statement.
const temporaryLifetime = time.Hour

// Session is what a client's statements leave for its later ones, apart from
// settings. It is safe for concurrent use.
type Session struct {
	temporary *catalog.Temporary

	mu            sync.Mutex
	inTransaction bool
	hasWritten    bool // since the transaction began
}

// Sessions returns a function that opens sessions whose temporary tables share
// one limit, and expire after the idle time at the latest.
func (e *Engine) Sessions(idle time.Duration) (open func() *Session) {
	shared := e.pool.NewAccount()
	return func() *Session {
		return &Session{temporary: catalog.NewTemporary(shared, min(idle, temporaryLifetime))}
	}
}

// Close drops the session's temporary tables.
func (s *Session) Close() { s.temporary.Clear() }

// Begin starts a transaction. Each statement still commits by itself: drivers
// begin one when they connect, and all that it does is keep Rollback honest.
func (s *Session) Begin() { s.reset(true) }

// Commit ends a transaction.
func (s *Session) Commit() { s.reset(false) }

// Rollback ends a transaction, and fails if there is something that it cannot undo.
func (s *Session) Rollback() error {
	if s.reset(false) {
		return fault.Unsupportedf("rolling back a write: each statement was committed when it ended")
	}
	return nil
}

func (s *Session) reset(inTransaction bool) (hadWritten bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	hadWritten, s.inTransaction, s.hasWritten = s.hasWritten, inTransaction, false
	return hadWritten
}

func (s *Session) noteWrite() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hasWritten = s.inTransaction
}

// SessionOf returns a request's session. Unless create is set, that is nil
// while no statement has needed one.
type SessionOf func(create bool) *Session

func (find SessionOf) existing() *Session {
	if find == nil {
		return nil
	}
	return find(false)
}

func (find SessionOf) temporaryTables() []*catalog.MemoryTable {
	if session := find.existing(); session != nil {
		return session.temporary.Tables()
	}
	return nil
}
