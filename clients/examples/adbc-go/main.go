// Adbc-go queries flightd through ADBC's Flight SQL driver, with database/sql.
//
//	flightd demo --serve --port 32010
//	go run ./clients/examples/adbc-go grpc://127.0.0.1:32010
package main

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"os"

	_ "github.com/apache/arrow-adbc/go/adbc/sqldriver/flightsql"
)

const query = `
	SELECT tags['cloud.region'] AS region, count(*) FROM metrics
	WHERE tags['service.name'] = ? GROUP BY region ORDER BY region`

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: adbc-go grpc://HOST:PORT")
	}
	if err := printRegions(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func printRegions(ctx context.Context, uri string) error {
	// To log in, add ";username=NAME;password=PASSWORD".
	db, err := sql.Open("flightsql", "uri="+uri)
	if err != nil {
		return err
	}
	defer db.Close()
	// The driver binds parameters only to a statement that was prepared.
	statement, err := db.PrepareContext(ctx, query)
	if err != nil {
		return err
	}
	defer statement.Close()
	rows, err := statement.QueryContext(ctx, "checkout")
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var region string
		var samples int64
		if err := rows.Scan(&region, &samples); err != nil {
			return err
		}
		fmt.Println(region, samples)
	}
	return rows.Err()
}
