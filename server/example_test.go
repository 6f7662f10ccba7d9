package server_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"net"

	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"flightd/catalog"
	"flightd/server"
)

// A program serves a lake in its own process, and queries it as any client would.
func Example() {
	ctx := context.Background()
	srv, err := server.New(ctx, server.Config{
		Lake:        catalog.Config{Root: "../reader/testdata"},
		MemoryLimit: 256 << 20,
		Logger:      slog.New(slog.DiscardHandler),
	})
	if err != nil {
		log.Panic(err)
	}
	defer srv.Shutdown(ctx)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Panic(err)
	}
	go func() {
		if err := srv.Serve(listener); err != nil {
			log.Print(err)
		}
	}()

	client, err := flightsql.NewClient(listener.Addr().String(), nil, nil, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		log.Panic(err)
	}
	defer client.Close()
	info, err := client.Execute(ctx, "select tags['region'] from requests")
	if err != nil {
		log.Panic(err)
	}
	records, err := client.DoGet(ctx, info.Endpoint[0].Ticket)
	if err != nil {
		log.Panic(err)
	}
	defer records.Release()
	for records.Next() {
		fmt.Println(records.RecordBatch().Column(0))
	}
	if err := records.Err(); err != nil {
		log.Panic(err)
	}
	// Output: ["eu" (null) "us"]
}
