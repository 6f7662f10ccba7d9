package demo

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"golang.org/x/sync/errgroup"
)

const (
	metricRows   = 150_000
	orderRows    = 400_000
	itemRows     = 1_200_000
	customers    = 50_000
	watchedRows  = 5
	rowGroupRows = 50_000
)

// table is a sample table. Its rows are the same in every run.
type table struct {
	name   string
	fields []arrow.Field
	rows   int
	addRow func(b *array.RecordBuilder, random *rand.Rand, row int)
}

var (
	text    = arrow.BinaryTypes.String
	double  = arrow.PrimitiveTypes.Float64
	bigint  = arrow.PrimitiveTypes.Int64
	summary = arrow.StructOf(column("mean", double), column("p50", double), column("p99", double), column("max", double))
)

func column(name string, t arrow.DataType) arrow.Field {
	return arrow.Field{Name: name, Type: t, Nullable: true}
}

var tables = []table{
	{"metrics", []arrow.Field{
		column("ts", arrow.FixedWidthTypes.Timestamp_us), column("tags", arrow.MapOf(text, text)), column("stats", arrow.MapOf(text, summary)),
	}, metricRows, addMetric},
	integers("orders", orderRows, []string{"id", "customer"}, func(random *rand.Rand, row int) [2]int {
		return [2]int{row, random.IntN(customers)}
	}),
	integers("items", itemRows, []string{"order_id", "quantity"}, func(random *rand.Rand, _ int) [2]int {
		return [2]int{random.IntN(orderRows), 1 + random.IntN(9)}
	}),
	integers("watchlist", watchedRows, []string{"customer", "risk"}, func(random *rand.Rand, _ int) [2]int {
		return [2]int{random.IntN(customers), random.IntN(100)}
	}),
}

// integers returns a table of two BIGINT columns.
func integers(name string, rows int, columns []string, values func(random *rand.Rand, row int) [2]int) table {
	fields := []arrow.Field{column(columns[0], bigint), column(columns[1], bigint)}
	return table{name, fields, rows, func(b *array.RecordBuilder, random *rand.Rand, row int) {
		for i, value := range values(random, row) {
			b.Field(i).(*array.Int64Builder).Append(int64(value))
		}
	}}
}

var (
	firstSample = time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)
	services    = []string{"cart", "checkout", "login", "search", "shipping"}
	measures    = []string{"cpu", "latency_ms", "memory_mb", "queue"}
	// otherTags are the keys beside service.name, with how many values each has.
	otherTags = []struct {
		key    string
		values int
	}{
		{"cloud.region", 4}, {"cloud.zone", 12}, {"container.id", 5000}, {"host.name", 200}, {"http.method", 5},
		{"http.route", 80}, {"k8s.cluster", 3}, {"k8s.namespace", 10}, {"k8s.node", 200}, {"k8s.pod", 2000}, {"version", 30},
	}
)

func addMetric(b *array.RecordBuilder, random *rand.Rand, row int) {
	b.Field(0).(*array.TimestampBuilder).AppendTime(firstSample.Add(time.Duration(row) * time.Second))

	service := random.IntN(len(services))
	tags := b.Field(1).(*array.MapBuilder)
	tags.Append(true)
	addTag := func(key, value string) {
		tags.KeyBuilder().(*array.StringBuilder).Append(key)
		tags.ItemBuilder().(*array.StringBuilder).Append(value)
	}
	for _, tag := range otherTags {
		addTag(tag.key, fmt.Sprint(tag.key, "-", random.IntN(tag.values)))
	}
	addTag("service.name", services[service])

	stats := b.Field(2).(*array.MapBuilder)
	stats.Append(true)
	for _, measure := range measures {
		stats.KeyBuilder().(*array.StringBuilder).Append(measure)
		figures := stats.ItemBuilder().(*array.StructBuilder)
		figures.Append(true)
		for i := range figures.NumField() {
			figures.FieldBuilder(i).(*array.Float64Builder).Append(float64(random.IntN(1000*(i+1)*(service+1))) / 10)
		}
	}
}

// writeLake writes each table as one Parquet file in a folder.
func writeLake(ctx context.Context, folder string) error {
	group, ctx := errgroup.WithContext(ctx)
	for seed, t := range tables {
		group.Go(func() error { return t.write(ctx, folder, uint64(seed)) })
	}
	return group.Wait()
}

func (t table) write(ctx context.Context, folder string, seed uint64) error {
	file, err := os.Create(filepath.Join(folder, t.name+".parquet"))
	if err != nil {
		return err
	}
	schema := arrow.NewSchema(t.fields, nil)
	writer, err := pqarrow.NewFileWriter(schema, file, parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Snappy)), pqarrow.DefaultWriterProps())
	if err != nil {
		return errors.Join(err, file.Close())
	}
	builder := array.NewRecordBuilder(memory.DefaultAllocator, schema)
	random := rand.New(rand.NewPCG(seed, 0))
	for row := 0; row < t.rows && err == nil; {
		for end := min(row+rowGroupRows, t.rows); row < end; row++ {
			t.addRow(builder, random, row)
		}
		err = errors.Join(writer.Write(builder.NewRecordBatch()), ctx.Err())
	}
	return errors.Join(err, writer.Close()) // which closes the file
}
