package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
)

// Every value follows from its row's id, so plain loops give the right answers.
const (
	events    = 2_000_000
	customers = 200_000
	hosts     = 50
	regions   = 20
	groupRows = 100_000
)

func scramble(id int64) int64     { return int64((uint64(id) * 0x9E3779B97F4A7C15) >> 33) }
func customerOf(id int64) int64   { return scramble(id) % customers }
func amountOf(id int64) int64     { return scramble(id+events) % 1000 }
func hostOf(id int64) int64       { return scramble(id+2*events) % hosts }
func regionOf(client int64) int64 { return scramble(client) % regions }
func hostName(host int64) string  { return fmt.Sprint("host-", host) }

// column is a field, and the way to append a row's value to it.
type column struct {
	arrow.Field
	add func(to array.Builder, id int64)
}

func numbers(name string, of func(id int64) int64) column {
	return column{arrow.Field{Name: name, Type: arrow.PrimitiveTypes.Int64}, func(to array.Builder, id int64) {
		to.(*array.Int64Builder).Append(of(id))
	}}
}

func tags() column {
	var names [hosts]string
	for host := range names {
		names[host] = hostName(int64(host))
	}
	return column{arrow.Field{Name: "tags", Type: arrow.MapOf(arrow.BinaryTypes.String, arrow.BinaryTypes.String)}, func(to array.Builder, id int64) {
		entries := to.(*array.MapBuilder)
		entries.Append(true)
		for _, entry := range [][2]string{{"peer", names[id%hosts]}, {"host", names[hostOf(id)]}} {
			entries.KeyBuilder().(*array.StringBuilder).Append(entry[0])
			entries.ItemBuilder().(*array.StringBuilder).Append(entry[1])
		}
	}}
}

func writeLake(folder string) error {
	id := numbers("id", func(id int64) int64 { return id })
	return errors.Join(
		os.Mkdir(folder, 0o700),
		writeTable(filepath.Join(folder, "events.parquet"), events, id, numbers("customer", customerOf), numbers("amount", amountOf), tags()),
		writeTable(filepath.Join(folder, "customers.parquet"), customers, id, numbers("region", regionOf)),
	)
}

func writeTable(path string, rows int64, columns ...column) error {
	var fields []arrow.Field
	for _, c := range columns {
		fields = append(fields, c.Field)
	}
	builder := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema(fields, nil))
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	properties := parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Snappy),
		parquet.WithDictionaryFor("id", false), parquet.WithDictionaryFor("customer", false))
	writer, err := pqarrow.NewFileWriter(builder.Schema(), file, properties, pqarrow.DefaultWriterProps())
	if err != nil {
		return errors.Join(err, file.Close())
	}
	for first := int64(0); first < rows && err == nil; first += groupRows {
		for i, c := range columns {
			for id := first; id < first+groupRows; id++ {
				c.add(builder.Field(i), id)
			}
		}
		err = writer.Write(builder.NewRecordBatch())
	}
	return errors.Join(err, writer.Close())
}
