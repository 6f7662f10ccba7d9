package main

import (
	"context"
	"fmt"
	"net"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
)

// client has a connection of its own.
type client struct {
	*flightsql.Client
	address string
	socket  atomic.Pointer[net.TCPConn]
}

// connect replaces the client's connection.
func (c *client) connect() (err error) {
	if c.Client != nil {
		c.Close()
	}
	c.Client, err = flightsql.NewClient(c.address, nil, nil,
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithStaticStreamWindowSize(1<<20), grpc.WithStaticConnWindowSize(4<<20), // so that a stall reaches the server
		grpc.WithContextDialer(func(ctx context.Context, address string) (net.Conn, error) {
			conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
			if socket, ok := conn.(*net.TCPConn); ok {
				c.socket.Store(socket)
			}
			return conn, err
		}))
	return err
}

// vanish resets the connection, as when a client's process is killed.
func (c *client) vanish() {
	socket := c.socket.Load()
	_ = socket.SetLinger(0) // fails if it is closed already
	socket.Close()
}

// ask runs a query and checks its answer. midway, unless nil, is called once the stream is open.
func (c *client) ask(ctx context.Context, q query, midway func(*flight.FlightInfo)) error {
	info, err := c.Execute(ctx, q.sql)
	if err != nil {
		return fmt.Errorf("%s: %w", q.sql, err)
	}
	records, err := c.DoGet(ctx, info.GetEndpoint()[0].GetTicket())
	if err != nil {
		return fmt.Errorf("%s: %w", q.sql, err)
	}
	defer records.Release()
	if midway != nil {
		midway(info)
	}
	got, err := digestOf(records)
	if err != nil {
		return fmt.Errorf("%s: %w", q.sql, err)
	}
	if got != q.want {
		return fmt.Errorf("wrong answer to %s: %+v, expected %+v", q.sql, got, q.want)
	}
	return nil
}

func digestOf(records array.RecordReader) (d digest, _ error) {
	row, columns := make([]int64, records.Schema().NumFields()), make([][]int64, records.Schema().NumFields())
	for records.Next() {
		for i, column := range records.RecordBatch().Columns() {
			numbers, ok := column.(*array.Int64)
			if !ok || numbers.NullN() > 0 {
				return d, fmt.Errorf("column %d is not all BIGINT", i+1)
			}
			columns[i] = numbers.Int64Values()
		}
		for at := range columns[0] {
			for i := range row {
				row[i] = columns[i][at]
			}
			d.add(row...)
		}
	}
	return d, records.Err()
}
