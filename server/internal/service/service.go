// Package service speaks Flight SQL, and plain Flight, to callers who have been
// admitted: statements, tickets, prepared statements, uploads and settings.
package service

import (
	"errors"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"

	"flightd/internal/engine"
	"flightd/server/internal/auth"
	"flightd/server/internal/lease"
	"flightd/server/internal/seal"
	"flightd/server/internal/session"
	"flightd/server/internal/turn"
)

// Config is the part of a server's configuration that only a restart changes.
type Config struct {
	SigningKey []byte
	Replicas   []string
	Writable   bool

	TicketLifetime, PartitionLifetime, IdleTimeout, KeepAlive time.Duration
}

// Service is arrow-go's Flight SQL server with our own way to results, which
// takes plain Flight's requests too and copies no record.
type Service struct {
	flight.FlightServer
	sql           *sqlService
	authenticator *auth.Authenticator
}

// New returns the service of a lake.
func New(config Config, lake *engine.Engine, sessions *session.Store, authenticator *auth.Authenticator) (*Service, error) {
	sql, err := newSQLService(config, lake, sessions)
	return &Service{flightsql.NewFlightServer(sql), sql, authenticator}, err
}

// Reconfigured returns the service after a reload, which keeps all that clients hold.
func (s *Service) Reconfigured(lake *engine.Engine, authenticator *auth.Authenticator) *Service {
	sql := *s.sql
	sql.engine, sql.plans = lake, sql.plans.Blank() // plans were made under the old grants and views
	return &Service{flightsql.NewFlightServer(&sql), &sql, authenticator}
}

// LimitPrepared bounds the prepared statements of all users, and of each.
func (s *Service) LimitPrepared(overall int, ofUser func(name string) int) {
	s.sql.prepared.LimitOwners(overall, func(p *prepared) (string, int) { return p.user, ofUser(p.user) })
}

// Prepared returns the number of prepared statements.
func (s *Service) Prepared() int { return s.sql.prepared.Len() }

// sqlService is the state of Flight SQL, and the part of the protocol that
// arrow-go's flightsql decodes for us: actions and uploads.
type sqlService struct {
	flightsql.BaseServer

	engine   *engine.Engine
	sessions *session.Store
	running  *running
	replicas replicas
	parts    *turn.Lines
	// openSession outlasts a reload, so that temporary tables keep one limit.
	openSession func() *engine.Session

	tickets      *seal.Sealer[ticket]
	transactions *seal.Sealer[transaction]
	plans        *lease.Table[*engine.Statement] // by ticket, from GetFlightInfo until DoGet
	prepared     *lease.Table[*prepared]         // by handle

	writable                  bool
	ticketLifetime, keepAlive time.Duration
}

func newSQLService(config Config, lake *engine.Engine, sessions *session.Store) (*sqlService, error) {
	tickets, ticketErr := seal.New[ticket](config.SigningKey, "ticket")
	transactions, transactionErr := seal.New[transaction](config.SigningKey, "transaction")
	return &sqlService{
		engine: lake, sessions: sessions, running: newRunning(config.TicketLifetime), replicas: newReplicas(config),
		parts: &turn.Lines{}, openSession: lake.Sessions(config.IdleTimeout),
		tickets: tickets, transactions: transactions,
		plans:    lease.NewTable[*engine.Statement](lease.Limits{Idle: planLifetime, Bytes: planCacheBytes, PerGroup: cachedPlans}),
		prepared: lease.NewTable[*prepared](lease.Limits{Idle: config.IdleTimeout, Bytes: preparedBytes, PerGroup: preparedPerSession}),
		writable: config.Writable, ticketLifetime: config.TicketLifetime, keepAlive: config.KeepAlive,
	}, errors.Join(ticketErr, transactionErr)
}

// sessionOf finds the caller's state for the engine.
func (s *sqlService) sessionOf(c *Caller) engine.SessionOf {
	return func(create bool) *engine.Session {
		if create {
			return s.sessions.State(c.Session, s.openSession)
		}
		return s.sessions.State(c.Session, nil)
	}
}
