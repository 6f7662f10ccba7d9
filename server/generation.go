package server

import (
	"context"
	"errors"
	"sync"

	"flightd/internal/engine"
	"flightd/server/internal/auth"
)

// generation is a server as one configuration describes it. A call sees one
// generation from start to end, and Reload makes the next.
type generation struct {
	config        Config
	authenticator *auth.Authenticator
	profiles      profiles
	service       *flightService
	calls         sync.RWMutex // each call holds it for reading
}

func firstGeneration(ctx context.Context, config Config, sessions *sessions) (*generation, error) {
	g := &generation{config: config}
	var err error
	if g.authenticator, err = auth.New(config.authentication()); err != nil {
		return nil, err
	}
	if g.profiles, err = newProfiles(config); err != nil {
		return nil, err
	}
	lake, err := engine.Open(ctx, config.engine())
	if err != nil {
		return nil, err
	}
	sql, err := newSQLService(config, lake, sessions)
	if err != nil {
		lake.Close()
		return nil, err
	}
	g.serve(sql)
	return g, nil
}

// next keeps all that clients hold, and all that only a restart changes.
func (g *generation) next(ctx context.Context, given Config) (*generation, error) {
	config := g.config
	config.Lake, config.Views, config.Settings = given.Lake, given.Views, given.Settings
	config.TLS, config.Users, config.JWT = given.TLS, given.Users, given.JWT
	config.Limits, config.UserLimits = given.Limits, given.UserLimits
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
	sql := *g.service.sql
	if sql.engine, err = sql.engine.Reconfigured(ctx, config.engine()); err != nil {
		return nil, err
	}
	sql.plans = sql.plans.Blank() // they were made under the old grants and views
	next.serve(&sql)
	return next, nil
}

func (g *generation) serve(sql *sqlService) {
	sql.prepared.LimitOwners(g.config.Limits.PreparedStatements, func(p *prepared) (string, int) {
		return p.user, g.profiles.of(g.authenticator.AccountOf(p.user)).limits.PreparedStatements
	})
	g.service = newFlightService(sql, g.authenticator)
}

func (g *generation) engine() *engine.Engine { return g.service.sql.engine }

// retire waits for the generation's calls, and admits no more.
func (g *generation) retire() {
	g.calls.Lock()
	g.engine().Close()
}

// Reload applies a configuration's Lake, Views, Settings, TLS, Users, JWT and
// limits to the calls that start from now on. Connections, logins and sessions
// last. After an error nothing has changed.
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
