package server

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

const sessionCookie = "flightd_session"

// sessionKeys name a call's session: by its cookie, else by its login, else by
// its connection. Each key includes the user, so nobody reaches another's.
type sessionKeys struct {
	current string
	// offered names the same session by the cookie that this call is sent, since
	// only the next call shows whether the client keeps cookies.
	offered string
	// connection is set if it is what names the session.
	connection *connection
}

func sessionKey(user, kind, name string) string { return kind + " " + name + " " + user }

func identifySession(ctx context.Context, who auth.Identity, headers metadata.MD) sessionKeys {
	// The clients of one connection or proxy must not share a cookie, so each offer is new.
	offer := rand.Text()
	request := http.Request{Header: http.Header{"Cookie": headers["cookie"]}}
	if cookie, err := request.Cookie(sessionCookie); err == nil && len(cookie.Value) == len(offer) {
		return sessionKeys{current: sessionKey(who.User, "cookie", cookie.Value)}
	}
	// SetHeader fails only once the call has ended.
	_ = grpc.SetHeader(ctx, metadata.Pairs("set-cookie", sessionCookie+"="+offer))
	keys := sessionKeys{offered: sessionKey(who.User, "cookie", offer)}
	if who.Login != "" {
		keys.current = sessionKey(who.User, "login", who.Login)
	} else {
		keys.connection, _ = ctx.Value(connectionKey{}).(*connection)
		keys.current = sessionKey(who.User, "connection", keys.connection.id)
	}
	return keys
}

// sessions holds the settings of each session that has changed any, and the state
// of each that has some. A stored map is never changed. As a stats.Handler it follows connections.
type sessions struct {
	mu       sync.Mutex // orders changes
	settings *lease.Table[engine.Settings]
	states   *lease.Table[*sessionState]
}

// sessionState is a session's temporary tables and its transaction.
type sessionState struct {
	*engine.Session
	// outlastsConnection is set once the client has sent the cookie that it was offered.
	outlastsConnection bool // guarded by sessions.mu
}

func newSessions(idle time.Duration) *sessions {
	limits := lease.Limits{Idle: idle, Bytes: 32 << 20, PerGroup: 16_384}
	return &sessions{settings: lease.NewTable[engine.Settings](limits), states: lease.NewTable[*sessionState](limits)}
}

func (s *sessions) get(c *caller) engine.Settings {
	settings, _ := s.settings.Get(c.session.current)
	return settings
}

func (s *sessions) apply(c *caller, change engine.Change) {
	s.mu.Lock()
	defer s.mu.Unlock()
	settings := engine.Settings{}
	maps.Copy(settings, s.get(c))
	if settings[change.Name] = change.Value; change.Reset {
		delete(settings, change.Name)
	}
	bytes := 0
	for name, value := range settings {
		bytes += len(name) + len(value)
	}
	keep(s.settings, c, settings, bytes)
}

// keep stores something under each name of the caller's session. It needs sessions.mu.
func keep[V any](table *lease.Table[V], c *caller, value V, bytes int) {
	table.Put(c.User, c.session.current, value, bytes)
	if c.session.offered != "" {
		// Most offers are never taken up, so they evict only each other.
		table.Put("offered to "+c.User, c.session.offered, value, bytes)
	}
	if c.session.connection != nil {
		c.session.connection.sessions[c.session.current] = true
	}
}

// sessionOf finds the caller's state for the engine. One that is evicted frees its tables as they expire.
func (s *sqlService) sessionOf(c *caller) engine.SessionOf {
	return func(create bool) *engine.Session {
		s.sessions.mu.Lock()
		defer s.sessions.mu.Unlock()
		state, ok := s.sessions.states.Get(c.session.current)
		switch {
		case !ok && !create:
			return nil
		case !ok:
			state = &sessionState{Session: s.openSession()}
			keep(s.sessions.states, c, state, 0)
		}
		state.outlastsConnection = state.outlastsConnection || c.session.connection == nil
		return state.Session
	}
}

func (s *sessions) close(c *caller) {
	s.settings.Take(c.session.current)
	if state, ok := s.states.Take(c.session.current); ok {
		state.Close()
	}
}

// connection is a client's connection, and the sessions that end with it.
type connection struct {
	id       string
	sessions map[string]bool // guarded by sessions.mu
}

type connectionKey struct{}

func (s *sessions) TagConn(ctx context.Context, _ *stats.ConnTagInfo) context.Context {
	return context.WithValue(ctx, connectionKey{}, &connection{id: rand.Text(), sessions: map[string]bool{}})
}

func (s *sessions) HandleConn(ctx context.Context, event stats.ConnStats) {
	closed, ok := ctx.Value(connectionKey{}).(*connection)
	if _, ended := event.(*stats.ConnEnd); !ended || !ok {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for key := range closed.sessions {
		s.settings.Take(key)
		if state, ok := s.states.Take(key); ok && !state.outlastsConnection {
			state.Close()
		}
	}
}

func (s *sessions) TagRPC(ctx context.Context, _ *stats.RPCTagInfo) context.Context { return ctx }

func (s *sessions) HandleRPC(context.Context, stats.RPCStats) {}
