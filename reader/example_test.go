package reader_test

import (
	"context"
	"fmt"
	"log"

	"flightd/reader"
)

// One key of a map is read without building the map.
func ExampleOpen() {
	ctx := context.Background()
	file, err := reader.Open(ctx, "testdata/requests.parquet")
	if err != nil {
		log.Fatal(err)
	}
	records, err := file.Read(ctx, reader.Path{"status"}, reader.Path{"tags", "region"})
	if err != nil {
		log.Fatal(err)
	}
	for records.Next() {
		for i, column := range records.RecordBatch().Columns() {
			fmt.Println(records.Schema().Field(i).Name, column)
		}
	}
	err = records.Err()
	if records.Release(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// status [200 404 200]
	// region ["eu" (null) "us"]
}
