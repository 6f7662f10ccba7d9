package service

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"

	"flightd/internal/fault"
)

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
func (s *sqlService) checkTransaction(c *Caller, id []byte) error {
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
