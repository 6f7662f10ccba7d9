package server

import (
	"context"
	"errors"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight"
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
		tickets: tickets, transactions: transactions,
		plans:    lease.NewTable[*engine.Statement](lease.Limits{Idle: planLifetime, Bytes: planCacheBytes, PerGroup: cachedPlans}),
		prepared: lease.NewTable[*prepared](lease.Limits{Idle: config.IdleTimeout, Bytes: preparedBytes, PerGroup: preparedPerSession}),
		writable: config.Writable, ticketLifetime: config.TicketLifetime, keepAlive: config.KeepAlive,
	}, errors.Join(ticketErr, transactionErr)
}

// transaction is a transaction's id. Statements only read, each from its own
// snapshot, so there is nothing to commit; drivers begin one when they connect.
type transaction struct{ User string }

func (s *sqlService) BeginTransaction(ctx context.Context, _ flightsql.ActionBeginTransactionRequest) ([]byte, error) {
	id, _, err := s.transactions.Seal(&transaction{User: callerOf(ctx).User})
	return id, err
}

func (s *sqlService) EndTransaction(ctx context.Context, request flightsql.ActionEndTransactionRequest) error {
	return s.checkTransaction(callerOf(ctx), request.GetTransactionId())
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

func (s *sqlService) DoPutCommandStatementIngest(ctx context.Context, _ flightsql.StatementIngest, _ flight.MessageReader) (int64, error) {
	switch c := callerOf(ctx); {
	case !s.writable:
		return 0, fault.Errorf(fault.Denied, "this server is read-only: it was started without --writable")
	case c.readOnly:
		return 0, fault.Errorf(fault.Denied, "user %q may only read", c.User)
	}
	return 0, fault.Unsupportedf("bulk ingest")
}
