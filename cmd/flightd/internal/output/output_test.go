package output

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

func TestTextFormats(t *testing.T) {
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "a,b", Type: arrow.BinaryTypes.String, Nullable: true},
		{Name: "n", Type: &arrow.Decimal128Type{Precision: 2, Scale: 2}, Nullable: true},
		{Name: "m", Type: arrow.MapOf(arrow.PrimitiveTypes.Int32, arrow.ListOf(arrow.FixedWidthTypes.Boolean)), Nullable: true},
	}, nil)
	record, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(`[
		{"a,b": "日本語", "n": "-0.5", "m": [{"key": 1, "value": [true, null]}, {"key": 2, "value": null}]},
		{"a,b": "", "m": []},
		{"a,b": "\"\n\u001b<"}]`))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"table": `
a,b      |    n | m
---------+------+-------------------------
日本語   | -.50 | {1=[true, NULL], 2=NULL}
         | NULL | {}
"\n\x1b< | NULL | NULL
`,
		"csv": "\n\"a,b\",n,m\n日本語,-.50,\"{1=[true, NULL], 2=NULL}\"\n\"\",,{}\n\"\"\"\n\x1b<\",,\n",
		"json": `
{"a,b":"日本語","n":-0.50,"m":{"1":[true,null],"2":null}}
{"a,b":"","n":null,"m":{}}
{"a,b":"\"\n\u001b<","n":null,"m":null}
`,
	} {
		format, _ := Choose(name, "")
		var got strings.Builder
		rows, err := format.Write(&got, schema, func(write func(arrow.RecordBatch) error) error { return write(record) })
		if err != nil || rows != 3 || got.String() != want[1:] {
			t.Errorf("%s: %d rows, %v:\n%s\nwant:%s", name, rows, err, &got, want)
		}
	}
}

func TestAFailedWriteLeavesTheOldFileAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.csv")
	write := func(text string, failure error) error {
		return ToFile(path, func(file io.Writer) error {
			_, err := io.WriteString(file, text)
			return errors.Join(err, failure)
		})
	}
	if err := write("old", nil); err != nil {
		t.Fatal(err)
	}
	if err := write("half", io.ErrUnexpectedEOF); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Fatalf("ToFile = %v", err)
	}
	content, _ := os.ReadFile(path)
	if files, _ := os.ReadDir(filepath.Dir(path)); string(content) != "old" || len(files) != 1 {
		t.Errorf("the file holds %q, among %d files", content, len(files))
	}
}
