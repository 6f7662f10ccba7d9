// Package client runs statements for the command line, in the same way on a
// lake in this process and on a server.
package client

import (
	"context"
	"errors"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"flightd/internal/engine"
)

// Statement is SQL or a Substrait plan.
type Statement struct {
	SQL     string
	Plan    []byte
	Explain *engine.Explain // asks for the plan in place of the rows
}

// Result is a planned statement. One without columns, such as SET, is done already.
type Result struct {
	Schema *arrow.Schema
	// Each runs the statement. A record is valid during the call that gets it.
	Each func(ctx context.Context, visit func(arrow.RecordBatch) error) error
}

// Conn is one session.
type Conn interface {
	Query(ctx context.Context, statement Statement) (*Result, error)
	Close()
}

// IsCancelled reports whether an error is the end of a statement's context.
func IsCancelled(err error) bool { return errors.Is(err, context.Canceled) }

// Rows returns a small result as text.
func Rows(ctx context.Context, conn Conn, statement Statement) (rows [][]string, err error) {
	result, err := conn.Query(ctx, statement)
	if err != nil {
		return nil, err
	}
	err = result.Each(ctx, func(record arrow.RecordBatch) error {
		for i := range int(record.NumRows()) {
			row := make([]string, record.NumCols())
			for c, column := range record.Columns() {
				row[c] = strings.Clone(column.ValueStr(i))
			}
			rows = append(rows, row)
		}
		return nil
	})
	return rows, err
}

// Explain returns a statement's plan.
func Explain(ctx context.Context, conn Conn, statement Statement, how engine.Explain) (string, error) {
	statement.Explain = &how
	rows, err := Rows(ctx, conn, statement)
	if err != nil {
		return "", err
	}
	if len(rows) != 1 || len(rows[0]) != 1 {
		return "", errors.New("the statement has no plan to explain")
	}
	return rows[0][0], nil
}
