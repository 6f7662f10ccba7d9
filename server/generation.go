package server

import (
	"context"
	"errors"
	"sync"

	"flightd/internal/engine"
	"flightd/server/internal/auth"
	"flightd/server/internal/service"
	"flightd/server/internal/session"
)

// generation is a server as one configuration describes it. A call sees one
// generation from start to end, and Reload makes the next.
type generation struct {
	config        Config
	authenticator *auth.Authenticator
	profiles      profiles
	engine        *engine.Engine
	service       *service.Service
	calls         sync.RWMutex // each call holds it for reading
}

func firstGeneration(ctx context.Context, config Config, sessions *session.Store) (*generation, error) {
	g := &generation{config: config}
	var err error
	if g.authenticator, err = auth.New(config.authentication()); err != nil {
		return nil, err
	}
	if g.profiles, err = newProfiles(config); err != nil {
		return nil, err
	}
	if g.engine, err = engine.Open(ctx, config.engine()); err != nil {
		return nil, err
	}
	if g.service, err = service.New(config.service(), g.engine, sessions, g.authenticator); err != nil {
		g.engine.Close()
		return nil, err
	}
	g.limitPrepared()
	return g, nil
}

// next keeps all that clients hold, and all that only a restart changes.
func (g *generation) next(ctx context.Context, given Config) (*generation, error) {
	config := g.config
	config.Lake, config.Views, config.Settings = given.Lake, given.Views, given.Settings
	config.TLS, config.Users, config.JWT = given.TLS, given.Users, given.JWT
	config.Limits, config.UserLimits = given.Limits, given.UserLimits
	config.Lake.Writable = g.config.Lake.Writable
	err := config.complete()
	if err != nil {
		return nil, err
	}
	next := &generation{config: config}
	if next.authenticator, err = g.authenticator.Reconfigured(config.authentication()); err != nil {
		return nil, err
	}
	if next.profiles, err = newProfiles(config); err != nil {
		return nil, err
	}
	switch {
	case (config.TLS == nil) != (g.config.TLS == nil):
		return nil, errors.New("turning TLS on or off needs a restart")
	case g.authenticator.Required() && !next.authenticator.Required():
		return nil, errors.New("the new configuration would let anyone in; turning authentication off needs a restart")
	}
	if next.engine, err = g.engine.Reconfigured(ctx, config.engine()); err != nil {
		return nil, err
	}
	next.service = g.service.Reconfigured(next.engine, next.authenticator)
	next.limitPrepared()
	return next, nil
}

func (g *generation) limitPrepared() {
	g.service.LimitPrepared(g.config.Limits.PreparedStatements, func(user string) int {
		return g.profiles.of(g.authenticator.AccountOf(user)).limits.PreparedStatements
	})
}

// retire waits for the generation's calls, and admits no more.
func (g *generation) retire() {
	g.calls.Lock()
	g.engine.Close()
}

// Reload applies a configuration's Lake (but for Writable), Views, Settings, TLS,
// Users, JWT and limits to the calls that start from now on. Connections, logins
// and sessions last. After an error nothing has changed.
func (s *Server) Reload(ctx context.Context, config Config) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	if s.stopping.Err() != nil {
		return errStopping
	}
	old := s.gate.current.Load()
	next, err := old.next(ctx, config)
	if err != nil {
		return err
	}
	s.gate.current.Store(next)
	s.retiring.Go(old.retire)
	return nil
}
