package format_test

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"flightd/internal/ingest/format"
	"flightd/internal/ingest/record"
	"flightd/internal/ingest/typed"
	"flightd/reader"
)

var typedRows = []string{`{"n":1,"s":"7","l":[{"x":1.5}]}`, `{"n":null,"s":"no number","l":[]}`, `{"n":3,"s":null,"l":null}`}

func check(t testing.TB, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

// typedFiles returns typedRows as arrow-go writes them.
func typedFiles(t testing.TB) (stream, file, parquet string) {
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "n", Type: arrow.PrimitiveTypes.Int32, Nullable: true},
		{Name: "s", Type: arrow.BinaryTypes.String, Nullable: true},
		{Name: "l", Type: arrow.ListOf(arrow.StructOf(arrow.Field{Name: "x", Type: arrow.PrimitiveTypes.Float64, Nullable: true})), Nullable: true},
	}, nil)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader("["+strings.Join(typedRows, ",")+"]"))
	check(t, err)
	var a, b, c bytes.Buffer
	streamWriter := ipc.NewWriter(&a, ipc.WithSchema(schema))
	fileWriter, err := ipc.NewFileWriter(&b, ipc.WithSchema(schema), ipc.WithZstd())
	check(t, err)
	check(t, streamWriter.Write(batch), streamWriter.Close(), fileWriter.Write(batch), fileWriter.Close())
	check(t, pqarrow.WriteTable(array.NewTableFromRecords(schema, []arrow.RecordBatch{batch}), &c, 1, nil, pqarrow.DefaultWriterProps()))
	return a.String(), b.String(), c.String()
}

func parquetReading(t testing.TB, content string) reading {
	path := filepath.Join(t.TempDir(), "input")
	check(t, os.WriteFile(path, []byte(content), 0o600))
	return reading{split: func(options record.Options) (record.Splitter, error) {
		return typed.SplitParquet(t.Context(), "input", path, reader.NewCache(options.Memory.Pool()), options)
	}}
}

func arrowFileReading(content string) reading {
	return reading{split: func(options record.Options) (record.Splitter, error) {
		stream, err := typed.ArrowFileAsStream(strings.NewReader(content), int64(len(content)))
		return typed.SplitArrow("input", stream, options), err
	}}
}

func TestTypedFormats(t *testing.T) {
	stream, file, parquet := typedFiles(t)
	for input, r := range map[string]reading{stream: {format: format.Arrow}, file: arrowFileReading(file), parquet: parquetReading(t, parquet)} {
		if format.OfBytes([]byte(input)) == nil {
			t.Errorf("%.8q is not recognized", input)
		}
		if got := r.of(t, input); !slices.Equal(got.rows, typedRows) || got.schema != "n INTEGER, s VARCHAR, l STRUCT(x DOUBLE)[]" {
			t.Errorf("%+v", got)
		}
		r.schema = "S BIGINT, n BIGINT, l STRUCT(x DOUBLE)[], more DATE"
		got := r.of(t, input)
		want := []string{`{"S":7,"n":1,"l":[{"x":1.5}],"more":null}`, `{"S":null,"n":3,"l":null,"more":null}`}
		if !slices.Equal(got.rows, want) || len(got.bad) != 1 || !strings.HasPrefix(got.bad[0], "2: the field S: cannot cast") {
			t.Errorf("with casts: %+v", got)
		}
		r.schema = "n INTEGER, s VARCHAR, l STRUCT(x INTEGER)[]"
		if got := r.of(t, input); !slices.Equal(got.rows, typedRows[1:]) || len(got.bad) != 1 || !strings.Contains(got.bad[0], "would not read back") {
			t.Errorf("with a cast that rounds: %+v", got)
		}
		r.schema = "n INTEGER, s VARCHAR, l STRUCT(y DOUBLE)[]"
		if got := r.of(t, input); got.err == nil || !strings.Contains(got.err.Error(), "l[].x is new") {
			t.Errorf("with a field too few: %+v", got)
		}
	}
}

func TestArrowStreamsInARowAndCutShort(t *testing.T) {
	stream, _, _ := typedFiles(t)
	if got := (reading{format: format.Arrow}).of(t, stream+stream); !slices.Equal(got.rows, slices.Concat(typedRows, typedRows)) {
		t.Errorf("%+v", got)
	}
	const endMarker = 8
	for _, missing := range []int{1, endMarker + 1, endMarker + 100} {
		if got := (reading{format: format.Arrow}).of(t, stream[:len(stream)-missing]); got.err == nil {
			t.Errorf("without its last %d bytes: %+v", missing, got)
		}
	}
}

func TestArrowBuffersStayWithinTheMemoryLimit(t *testing.T) {
	_, file, _ := typedFiles(t)
	// A compressed buffer starts with the length that it inflates to.
	at := strings.Index(file, "\x28\xb5\x2f\xfd") - 8
	huge := file[:at] + string(binary.LittleEndian.AppendUint64(nil, 3<<30)) + file[at+8:]
	if got := arrowFileReading(huge).of(t, huge); got.err == nil || !strings.Contains(got.err.Error(), "inflate to more than") {
		t.Errorf("%+v", got)
	}
}

func TestArrowRowsWithoutDataStayWithinTheMemoryLimit(t *testing.T) {
	var stream strings.Builder
	schema := arrow.NewSchema(nil, nil)
	writer := ipc.NewWriter(&stream, ipc.WithSchema(schema))
	if err := writer.Write(array.NewRecordBatch(schema, nil, 100_000_000)); err != nil {
		t.Fatal(err)
	}
	if got := (reading{format: format.Arrow}).of(t, stream.String()); got.err == nil || !strings.Contains(got.err.Error(), "100000000 rows") {
		t.Error(got.err)
	}
}

func FuzzArrow(f *testing.F) {
	stream, file, _ := typedFiles(f)
	f.Add(stream)
	f.Add(file)
	f.Fuzz(func(t *testing.T, input string) {
		reading{format: format.Arrow}.of(t, input)
		arrowFileReading(input).of(t, input)
	})
}

func FuzzParquet(f *testing.F) {
	_, _, parquet := typedFiles(f)
	f.Add(parquet)
	f.Fuzz(func(t *testing.T, input string) { parquetReading(t, input).of(t, input) })
}
