package server

import (
	"context"
	"errors"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"

	"flightd/internal/engine"
	"flightd/internal/fault"
	"flightd/server/internal/lease"
	"flightd/server/internal/seal"
)

// sqlService is the state of Flight SQL, and the part of the protocol that
// arrow-go's flightsql decodes for us: actions and uploads.
type sqlService struct {
	flightsql.BaseServer

	engine   *engine.Engine
	sessions *sessions
	running  *running
	replicas replicas
	// openSession outlasts a reload, so that temporary tables keep one limit.
	openSession func() *engine.Session

	tickets      *seal.Sealer[ticket]
	transactions *seal.Sealer[transaction]
	plans        *lease.Table[*engine.Statement] // by ticket, from GetFlightInfo until DoGet
	prepared     *lease.Table[*prepared]         // by handle

	writable                  bool
	ticketLifetime, keepAlive time.Duration
}

func newSQLService(config Config, lake *engine.Engine, sessions *sessions) (*sqlService, error) {
	tickets, ticketErr := seal.New[ticket](config.SigningKey, "ticket")
	transactions, transactionErr := seal.New[transaction](config.SigningKey, "transaction")
	return &sqlService{
		engine: lake, sessions: sessions, running: newRunning(config.TicketLifetime), replicas: newReplicas(config),
		openSession: lake.Sessions(config.IdleTimeout),
		tickets:     tickets, transactions: transactions,
		plans:    lease.NewTable[*engine.Statement](lease.Limits{Idle: planLifetime, Bytes: planCacheBytes, PerGroup: cachedPlans}),
		prepared: lease.NewTable[*prepared](lease.Limits{Idle: config.IdleTimeout, Bytes: preparedBytes, PerGroup: preparedPerSession}),
		writable: config.Writable, ticketLifetime: config.TicketLifetime, keepAlive: config.KeepAlive,
	}, errors.Join(ticketErr, transactionErr)
}

// transaction is a transaction's id. Each statement has its own snapshot and its
// own commit, but drivers begin one when they connect.
type transaction struct{ User string }

func (s *sqlService) BeginTransaction(ctx context.Context, _ flightsql.ActionBeginTransactionRequest) ([]byte, error) {
	c := callerOf(ctx)
	s.sessionOf(c)(true).Begin()
	id, _, err := s.transactions.Seal(&transaction{User: c.User})
	return id, err
}

func (s *sqlService) EndTransaction(ctx context.Context, request flightsql.ActionEndTransactionRequest) error {
	c := callerOf(ctx)
	session := s.sessionOf(c)(false)
	if err := s.checkTransaction(c, request.GetTransactionId()); err != nil || session == nil {
		return err
	}
	if request.GetAction() == flightsql.EndTransactionRollback {
		return session.Rollback()
	}
	session.Commit()
	return nil
}

// checkTransaction accepts an empty id, which means no transaction.
func (s *sqlService) checkTransaction(c *caller, id []byte) error {
	if found, _, ok := s.transactions.Open(id); len(id) > 0 && (!ok || found.User != c.User) {
		return fault.Invalidf("the transaction was not begun by this user on this server: connect again")
	}
	return nil
}

func (s *sqlService) BeginSavepoint(context.Context, flightsql.ActionBeginSavepointRequest) ([]byte, error) {
	return nil, fault.Unsupportedf("savepoints")
}

func (s *sqlService) EndSavepoint(context.Context, flightsql.ActionEndSavepointRequest) error {
	return fault.Unsupportedf("savepoints")
}
