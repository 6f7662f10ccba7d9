package format_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"flightd/internal/ingest/format"
	"flightd/internal/ingest/record"
	"flightd/internal/ingest/spelling"
)

func TestCSVAsPeopleSaveIt(t *testing.T) {
	want := []string{`{"id":1,"who":"a b","price":1234.5,"born":"2026-04-13"}`, `{"id":2,"who":null,"price":-0.25,"born":"2026-04-03"}`}
	const rows = "1,a b,1234.5,2026-04-13\n2,,-0.25,2026-04-03\n"
	const clean = "id,who,price,born\n" + rows
	for name, input := range map[string]string{
		"clean":               clean,
		"CRLF":                strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                  strings.ReplaceAll(clean, "\n", "\r"),
		"no last line break":  strings.TrimSpace(clean),
		"blank lines":         "\n" + strings.ReplaceAll(clean, "\n", "\n  \n,,,\n"),
		"tabs":                strings.ReplaceAll(clean, ",", "\t"),
		"bars":                strings.ReplaceAll(clean, ",", "|"),
		"trailing separator":  strings.ReplaceAll(clean, "\n", ",\n"),
		"separator named":     "sep=:\n" + strings.ReplaceAll(clean, ",", ":"),
		"title":               "Sales, by day\nExported 2026-04-14\n\n" + clean,
		"padded title":        "Sales,,,\nExported,2026-04-14,,\n,,,\n" + clean,
		"spaces in header":    "id, who , price,\"born\"\n" + rows,
		"spaces after commas": strings.ReplaceAll(clean, ",", ", "),
		"German":              "id;who;price;born\n1;a b;1.234,5;13.04.2026\n2;;-0,25;03.04.2026\n",
		"American":            "id,who,price,born\n1,\"a b\", \"1,234.5\",4/13/2026\n2,,\u22120.25,4/3/2026\n",
		"month names":         "id,who,price,born\n1,a b,1234.50,13-Apr-2026\n2,,-.25,\"April 3, 2026\"\n",
	} {
		for _, schema := range []string{"", "id BIGINT, who VARCHAR, price DOUBLE, born DATE"} {
			if got := (reading{format: format.CSV, schema: schema}).of(t, input); !slices.Equal(got.rows, want) || got.bad != nil {
				t.Errorf("%s, with the schema %q: %+v", name, schema, got)
			}
		}
	}
	if got := (reading{format: format.CSV, schema: "id BIGINT, who VARCHAR, price DOUBLE, born DATE"}).of(t, "ID,Who,PRICE,Born\n"+rows); !slices.Equal(got.rows, want) {
		t.Errorf("another letter case: %+v", got)
	}
}

func TestCSVSchemaFromTheData(t *testing.T) {
	got := reading{format: format.CSV}.of(t, ",zip,n,f,b,t,word,e\n0,007,NA,inf,TRUE,2026-04-03 10:00,NA,\n1,12,5,2,false,2026-04-03,NULL,\n")
	const want = `column0 BIGINT, zip VARCHAR, n BIGINT, f DOUBLE, b BOOLEAN, t TIMESTAMP, word VARCHAR, e "NULL"`
	if got.schema != want || got.bad != nil || !strings.Contains(got.rows[0], `"zip":"007","n":null`) || !strings.Contains(got.rows[0], `"word":"NA"`) {
		t.Errorf("%+v", got)
	}
}

func TestAmbiguousCSVNamesTheFlagThatSettlesIt(t *testing.T) {
	for _, c := range []struct {
		input, message string
		options        record.Options
		schema, want   string
	}{
		{"a,b\n1,03/04/2026", `line 2: the field b has "03/04/2026", which is ambiguous.*--date-order`,
			record.Options{Habits: spelling.Habits{Order: spelling.MonthFirst}}, "", `{"a":1,"b":"2026-03-04"}`},
		{"a,b\n1,\"1,234\"", `line 2: .*--decimal-mark`, record.Options{Habits: spelling.Habits{Mark: spelling.Point}}, "", `{"a":1,"b":1234}`},
		{"a;b\n1;1.234", `line 2: .*--decimal-mark`, record.Options{Habits: spelling.Habits{Mark: spelling.Comma}}, "", `{"a":1,"b":1234}`},
		{"1,x\n2,y", `line 1: .*--no-header`, record.Options{HeaderLine: record.NoHeader}, "a BIGINT, b VARCHAR", `{"a":1,"b":"x"}`},
		{"who,2025\nx,2", `line 1: .*--header-line`, record.Options{HeaderLine: 1}, "", `{"who":"x","2025":2}`},
		{"name,city\nAnn,Paris\nBob,Paris, TX\nCy,Rome, NY\nDi,Kent, OH\n", `line 1, with 2 fields, or line 3, with 3.*--header-line`,
			record.Options{HeaderLine: 1}, "", `{"name":"Ann","city":"Paris"}`},
		{"Exported,2026-04-14\nsku,price\nsaw,19.5\n", `line 1: .*--header-line`, record.Options{HeaderLine: 2}, "", `{"sku":"saw","price":19.5}`},
	} {
		got := reading{format: format.CSV, schema: c.schema}.of(t, c.input)
		if before, after, _ := strings.Cut(c.message, ".*"); got.err == nil || !strings.Contains(got.err.Error(), before) || !strings.Contains(got.err.Error(), after) {
			t.Errorf("%q: %+v, want the error %s", c.input, got, c.message)
		}
		if got := (reading{format: format.CSV, schema: c.schema, options: c.options}).of(t, c.input); len(got.rows) == 0 || got.rows[0] != c.want {
			t.Errorf("%q with its flag: %+v, want %s", c.input, got, c.want)
		}
	}
}

func TestCSVHeaderIsToldByNames(t *testing.T) {
	for _, c := range []struct{ input, schema, want string }{
		{"Exported,2026-04-14\nsku,price\nsaw,19.5\n", "sku TEXT, price DOUBLE", `{"sku":"saw","price":19.5}`},
		{"id,2025\n1,2\n", "", `{"id":1,"2025":2}`},
	} {
		if got := (reading{format: format.CSV, schema: c.schema}).of(t, c.input); !slices.Equal(got.rows, []string{c.want}) || got.bad != nil {
			t.Errorf("%q: %+v, want %s", c.input, got, c.want)
		}
	}
}

func TestBadCSVNamesItsLineAndCause(t *testing.T) {
	for line, want := range map[string]string{
		`1`:              "1 of the 2 fields",
		`1,x,y`:          "3 fields",
		`1.5,x`:          `the field a has "1.5"`,
		`1,"x"y`:         "after its closing quote",
		"1,\xe9":         "--encoding",
		`1,"x` + "\n2,y": "no closing quote",
	} {
		got := reading{format: format.CSV, schema: "a BIGINT, b VARCHAR"}.of(t, "a,b\n1,\"two\nlines\"\n\n2,5\" disk\n"+line)
		if len(got.rows) != 2 || len(got.bad) != 1 || !strings.HasPrefix(got.bad[0], "6: ") || !strings.Contains(got.bad[0], want) {
			t.Errorf("%q: %+v, want %q at line 6", line, got, want)
		}
	}
}

func TestCSVAgreesWithTheStandardLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var input strings.Builder
	writer, want := csv.NewWriter(&input), [][]string{{"a", "b"}}
	for range 2000 {
		want = append(want, []string{"x" + randomText(random), "y," + randomText(random)})
	}
	if err := writer.WriteAll(want); err != nil {
		t.Fatal(err)
	}
	for _, size := range []int{100, 1 << 20} {
		got := reading{format: format.CSV, chunkBytes: size}.of(t, input.String()+"short\n")
		if line := fmt.Sprint(1+strings.Count(input.String(), "\n"), ": "); len(got.rows) != len(want)-1 || len(got.bad) != 1 || !strings.HasPrefix(got.bad[0], line) {
			t.Fatalf("%d rows and %v, want one bad record at line %s%v", len(got.rows), got.bad, line, got.err)
		}
		for i, row := range got.rows {
			var back struct{ A, B string }
			if err := json.Unmarshal([]byte(row), &back); err != nil || back.A != want[i+1][0] || back.B != want[i+1][1] {
				t.Fatalf("got %s, want %q; %v", row, want[i+1], err)
			}
		}
	}
}

// FuzzCSV checks that a schema from all of the data holds it, and that where
// chunks end changes no record.
func FuzzCSV(f *testing.F) {
	for _, seed := range []string{"a,b\n1,\"x\"\"\ny\"\n", "Title\r\na;b\r\n1,5;13.04.2026 10:00\r\n", "sep=|\na|b\nNA|1e5\n", "a\tb\n\"1,234.5\"\t3 Apr 2026\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		if got := (reading{format: format.CSV}).of(t, input); got.flaws&^record.Malformed != 0 {
			t.Errorf("the schema %s does not hold the data: %v", got.schema, got.bad)
		}
		plain := reading{format: format.CSV, schema: "a VARCHAR, b VARCHAR", options: record.Options{Separator: ',', HeaderLine: record.NoHeader}}
		whole := plain.of(t, input)
		plain.chunkBytes = 1
		if cut := plain.of(t, input); !slices.Equal(cut.rows, whole.rows) || !slices.Equal(cut.bad, whole.bad) {
			t.Errorf("%+v, and in small chunks %+v", whole, cut)
		}
	})
}
