package service

import (
	"context"
	"fmt"

	"google.golang.org/grpc/metadata"

	"flightd/internal/engine"
	"flightd/internal/engine/activity"
	"flightd/server/internal/auth"
	"flightd/server/internal/session"
)

// Rights are what the configuration gives a user.
type Rights struct {
	MayRead  func(schema, table string) bool // nil allows all
	ReadOnly bool
	Settings engine.Settings
}

// Caller is who makes a call, and how.
type Caller struct {
	auth.Identity
	Rights
	Session session.Keys
	Headers metadata.MD
	Query   *activity.Query

	announced string
}

type callerKey struct{}

// WithCaller returns the context that every call of a Service needs.
func WithCaller(ctx context.Context, c *Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, c)
}

func callerOf(ctx context.Context) *Caller {
	c, _ := ctx.Value(callerKey{}).(*Caller)
	return c
}

// Announced returns the query's id, once the call is known to hold a statement.
func (c *Caller) Announced() string { return c.announced }

// announce lists the call's first statement as a query, and returns its id.
func (c *Caller) announce(q query) string {
	if c.announced == "" && q.size() > 0 {
		c.announceAs(c.Query.ID(), q)
	}
	return c.announced
}

func (c *Caller) announceAs(id string, q query) {
	text := q.SQL
	if q.Plan != nil {
		text = fmt.Sprintf("-- a Substrait plan of %d bytes", len(q.Plan))
	}
	c.announced = id
	c.Query.Describe(id, text)
}
