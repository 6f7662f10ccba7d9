package service

import (
	"context"

	"flightd/internal/engine"
	"flightd/server/internal/auth"
	"flightd/server/internal/console"
)

// Console returns the server as the console sees it for an admitted call.
func (s *Service) Console(ctx context.Context) console.Caller {
	return consoleCaller{callerOf(ctx), s.sql, s.authenticator}
}

type consoleCaller struct {
	*Caller
	sql           *sqlService
	authenticator *auth.Authenticator
}

func (c consoleCaller) LogIn() (user, token string, err error) {
	if c.authenticator.Required() {
		user = c.User
	}
	if c.Login == "" {
		token, err = c.authenticator.LogIn(c.Identity)
	}
	return user, token, err
}

func (c consoleCaller) Engine() (*engine.Engine, engine.Request, error) {
	t, err := c.sql.newTicket(c.Caller, query{})
	if err != nil {
		return nil, engine.Request{}, err
	}
	return c.sql.engine, c.sql.requestOf(t, c.Caller, nil), nil
}

func (c consoleCaller) Plan(ctx context.Context, sql string, plan []byte) (*engine.Statement, error) {
	e, err := c.sql.inspect(ctx, query{SQL: sql, Plan: plan, traced: true})
	if err != nil {
		return nil, err
	}
	return e.first, nil
}

func (c consoleCaller) Start(ctx context.Context, sql string, plan []byte) (_ *engine.Statement, changed *int64, err error) {
	e, err := c.sql.start(ctx, query{SQL: sql, Plan: plan, traced: true})
	switch {
	case err != nil:
		return nil, nil, err
	case !e.ticket.Done:
		return e.first, nil, nil
	case e.first.HasEffect():
		return nil, &e.rows, nil
	}
	return nil, nil, nil
}
