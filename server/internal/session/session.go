// Package session tells which calls belong together, and keeps what they share:
// settings, temporary tables and a transaction.
package session

import (
	"context"
	"crypto/rand"
	"maps"
	"net/http"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/stats"

	"flightd/internal/engine"
	"flightd/server/internal/auth"
	"flightd/server/internal/lease"
)

const cookieName = "flightd_session"

// Keys name a call's session: by its cookie, else by its login, else by
// its connection. Each key includes the user, so nobody reaches another's.
type Keys struct {
	user, current string
	// offered names the same session by the cookie that this call is sent, since
	// only the next call shows whether the client keeps cookies.
	offered string
	// connection is set if it is what names the session.
	connection *connection
}

func key(user, kind, name string) string { return kind + " " + name + " " + user }

// Name is the same for all calls of one session.
func (k Keys) Name() string { return k.current }

// OfLogin returns the session of a login token, or else one for this call alone.
func OfLogin(who auth.Identity) Keys {
	if who.Login == "" {
		return Keys{user: who.User, current: key(who.User, "request", rand.Text())}
	}
	return Keys{user: who.User, current: key(who.User, "login", who.Login)}
}

// OfCall returns the session of a call over gRPC, and offers a cookie if it has none.
func OfCall(ctx context.Context, who auth.Identity, headers metadata.MD) Keys {
	// The clients of one connection or proxy must not share a cookie, so each offer is new.
	offer := rand.Text()
	request := http.Request{Header: http.Header{"Cookie": headers["cookie"]}}
	if cookie, err := request.Cookie(cookieName); err == nil && len(cookie.Value) == len(offer) {
		return Keys{user: who.User, current: key(who.User, "cookie", cookie.Value)}
	}
	// SetHeader fails only once the call has ended.
	_ = grpc.SetHeader(ctx, metadata.Pairs("set-cookie", cookieName+"="+offer))
	keys := Keys{user: who.User, offered: key(who.User, "cookie", offer)}
	if who.Login != "" {
		keys.current = key(who.User, "login", who.Login)
	} else {
		keys.connection, _ = ctx.Value(connectionKey{}).(*connection)
		keys.current = key(who.User, "connection", keys.connection.id)
	}
	return keys
}

// Store holds the settings of each session that has changed any, and the state
// of each that has some. A stored map is never changed. As a stats.Handler it follows connections.
type Store struct {
	mu       sync.Mutex // orders changes
	settings *lease.Table[engine.Settings]
	states   *lease.Table[*state]
}

// state is a session's temporary tables and its transaction.
type state struct {
	*engine.Session
	// outlastsConnection is set once the client has sent the cookie that it was offered.
	outlastsConnection bool // guarded by Store.mu
}

// NewStore returns a store whose sessions end when they have been idle so long.
func NewStore(idle time.Duration) *Store {
	limits := lease.Limits{Idle: idle, Bytes: 32 << 20, PerGroup: 16_384}
	return &Store{settings: lease.NewTable[engine.Settings](limits), states: lease.NewTable[*state](limits)}
}

// Settings returns those that a session has changed.
func (s *Store) Settings(k Keys) engine.Settings {
	settings, _ := s.settings.Get(k.current)
	return settings
}

// Apply changes a setting.
func (s *Store) Apply(k Keys, change engine.Change) {
	s.mu.Lock()
	defer s.mu.Unlock()
	settings := engine.Settings{}
	maps.Copy(settings, s.Settings(k))
	if settings[change.Name] = change.Value; change.Reset {
		delete(settings, change.Name)
	}
	bytes := 0
	for name, value := range settings {
		bytes += len(name) + len(value)
	}
	keep(s.settings, k, settings, bytes)
}

// keep stores something under each name of a session. It needs Store.mu.
func keep[V any](table *lease.Table[V], k Keys, value V, bytes int) {
	table.Put(k.user, k.current, value, bytes)
	if k.offered != "" {
		// Most offers are never taken up, so they evict only each other.
		table.Put("offered to "+k.user, k.offered, value, bytes)
	}
	if k.connection != nil {
		k.connection.sessions[k.current] = true
	}
}

// State returns a session's state for the engine. If it has none, open makes it,
// unless open is nil. One that is evicted frees its tables as they expire.
func (s *Store) State(k Keys, open func() *engine.Session) *engine.Session {
	s.mu.Lock()
	defer s.mu.Unlock()
	found, ok := s.states.Get(k.current)
	switch {
	case !ok && open == nil:
		return nil
	case !ok:
		found = &state{Session: open()}
		keep(s.states, k, found, 0)
	}
	found.outlastsConnection = found.outlastsConnection || k.connection == nil
	return found.Session
}

// Close ends a session.
func (s *Store) Close(k Keys) {
	s.settings.Take(k.current)
	if ended, ok := s.states.Take(k.current); ok {
		ended.Close()
	}
}

// connection is a client's connection, and the sessions that end with it.
type connection struct {
	id       string
	sessions map[string]bool // guarded by Store.mu
}

type connectionKey struct{}

// TagConn implements stats.Handler.
func (s *Store) TagConn(ctx context.Context, _ *stats.ConnTagInfo) context.Context {
	return context.WithValue(ctx, connectionKey{}, &connection{id: rand.Text(), sessions: map[string]bool{}})
}

// HandleConn implements stats.Handler.
func (s *Store) HandleConn(ctx context.Context, event stats.ConnStats) {
	closed, ok := ctx.Value(connectionKey{}).(*connection)
	if _, isEnd := event.(*stats.ConnEnd); !isEnd || !ok {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for name := range closed.sessions {
		s.settings.Take(name)
		if ended, ok := s.states.Take(name); ok && !ended.outlastsConnection {
			ended.Close()
		}
	}
}

// TagRPC implements stats.Handler.
func (s *Store) TagRPC(ctx context.Context, _ *stats.RPCTagInfo) context.Context { return ctx }

// HandleRPC implements stats.Handler.
func (s *Store) HandleRPC(context.Context, stats.RPCStats) {}
