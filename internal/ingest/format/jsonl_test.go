package format_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"flightd/internal/ingest/format"
	"flightd/internal/ingest/record"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

func TestJSONSchemaFromTheData(t *testing.T) {
	var manyKeys strings.Builder
	for i := range 600 {
		fmt.Fprintf(&manyKeys, `{"m":{"k%d":%d,"always":"x"}}`+"\n", i, i)
	}
	for input, want := range map[string]string{
		`{"a":1,"b":1.5,"c":"x","d":true,"e":null}`:            `a BIGINT, b DOUBLE, c VARCHAR, d BOOLEAN, e "NULL"`,
		`{"a":1}|{"a":2.5}|{"A":null}`:                         `a DOUBLE`,
		`{"a":1}|{"a":"x"}|{"b":[1]}|{"b":{"c":1}}`:            `a VARCHAR, b VARCHAR`,
		`{"a":9223372036854775807,"b":9223372036854775808}`:    `a BIGINT, b DECIMAL(38,0)`,
		`{"a":"2026-04-03","b":"2026-04-03 10:00:00"}`:         `a DATE, b TIMESTAMP`,
		`{"a":"2026-04-03T10:00:00Z"}|{"a":"2026-04-03"}`:      `a TIMESTAMP WITH TIME ZONE`,
		`{"a":"2026-02-30","b":"03/04/2026","c":"12"}`:         `a VARCHAR, b VARCHAR, c VARCHAR`,
		`{"a":[]}|{"a":[{"b":1},{"c":[["x"]]}]}`:               `a STRUCT(b BIGINT, c VARCHAR[][])[]`,
		`{"u":{"a":"x","b":"y","c":"z","d":"w"}}`:              `u STRUCT(a VARCHAR, b VARCHAR, c VARCHAR, d VARCHAR)`,
		`{"m":{"a":"x","b":"y"}}|{"m":{"c":"z","d":"w"}}`:      `m MAP(VARCHAR, VARCHAR)`,
		`{"u":{"a":"x","b":1}}|{"u":{"c":[1],"d":true}}`:       `u STRUCT(a VARCHAR, b BIGINT, c BIGINT[], d BOOLEAN)`,
		`{"m":{"k8s.pod":"x","k8s.node":"y"}}`:                 `m MAP(VARCHAR, VARCHAR)`,
		`{"m":{"17":{"n":1}}}|{"m":{"42":{"n":2.5}}}|{"m":{}}`: `m MAP(VARCHAR, STRUCT(n DOUBLE))`,
		`{"m":{}}`:                  `m MAP(VARCHAR, "NULL")`,
		`{"a":1}|{"b": broken}|[1]`: `a BIGINT`,
		manyKeys.String():           `m MAP(VARCHAR, VARCHAR)`,
	} {
		got := reading{format: format.JSON, chunkBytes: 100}.of(t, strings.ReplaceAll(input, "|", "\n"))
		if got.schema != want || got.flaws&^record.Malformed != 0 {
			t.Errorf("%.80s\n got %s %v\nwant %s", input, got.schema, got.bad, want)
		}
	}
}

func TestJSONValues(t *testing.T) {
	for _, c := range []struct{ t, value, want string }{
		{"BIGINT", `-9223372036854775808`, `-9223372036854775808`},
		{"BIGINT", `"12"`, `12`},
		{"BIGINT", `2.0`, `2`},
		{"BIGINT", `1e3`, `1000`},
		{"TINYINT", `-128`, `-128`},
		{"DECIMAL(5,2)", `1.25`, `1.25`},
		{"DOUBLE", `-Infinity`, `-Infinity`},
		{"VARCHAR", `"\u00e9\ud83d\ude00\n\"\/ and a long tail"`, `"é😀\n\"/ and a long tail"`},
		{"VARCHAR", `"\ud83d!"`, "\"\ufffd!\""},
		{"VARCHAR", `{"k": [1]}`, `"{\"k\": [1]}"`},
		{"JSON", `"x"`, `"x"`},
		{"BOOLEAN", `"true"`, `true`},
		{"DATE", `"13/04/2026"`, `"2026-04-13"`},
		{"TIMESTAMP", `"2026-04-03T10:00:00.25+02:00"`, `"2026-04-03 08:00:00.25"`},
		{"TIME", `"10:20:30"`, `"10:20:30"`},
		{"MAP(INTEGER, BOOLEAN)", `{"7":true,"8":null}`, `{"7":true,"8":null}`},
		{"STRUCT(x BIGINT)[]", `[null, {"X" : 1, "new": null}, {}]`, `[null,{"x":1},{"x":null}]`},
	} {
		got := reading{format: format.JSON, schema: "a " + c.t}.of(t, `{"a":`+c.value+`}`)
		if want := []string{`{"a":` + c.want + `}`}; !slices.Equal(got.rows, want) {
			t.Errorf("%s as %s: got %v %v %v, want %v", c.value, c.t, got.rows, got.bad, got.err, want)
		}
	}
}

func TestBadJSONNamesItsLineAndCause(t *testing.T) {
	const schema = "a BIGINT, d DATE, l STRUCT(x TINYINT)[], m MAP(VARCHAR, BIGINT)"
	for line, want := range map[string]string{
		`{"a":1`:                      "ends too early",
		`{"a":"x`:                     "ends too early",
		`{"a":"x", "l": [}`:           "at byte 17: expected a value",
		`{"a":1,}`:                    "expected a key",
		`{"a":01}`:                    "starts with a zero",
		`{"a":1} {"a":2}`:             "more after the record",
		`12`:                          "must be an object",
		`{"a":"\x"}`:                  "unknown escape",
		"{\"m\":{\"\xe9\":1}}":        "--encoding",
		`{"a":1.5}`:                   "the field a has 1.5, which is not of type BIGINT",
		`{"a":9223372036854775808}`:   "not of type BIGINT",
		`{"d":"2026-04-03 10:00:00"}`: "not of type DATE",
		`{"l":[{"x":1},{"x":300}]}`:   "the field l[].x has 300",
		`{"l":{"x":1}}`:               "not a LIST",
		`{"l":[{"y":1}]}`:             "the field l[].y is new; add it with --add-columns",
		`{"a":1,"A":2}`:               "appears twice",
		`{"m":{"k":1,"j":2,"k":3}}`:   "the key m.k appears twice",
		`{"b":` + strings.Repeat("[", record.MaxDepth) + strings.Repeat("]", record.MaxDepth) + `}`: "limit of 64 levels",
	} {
		good := `{"a":7,"d":null,"l":[{"x":5}],"m":{"k":9}}`
		got := reading{format: format.JSON, schema: schema}.of(t, good+"\r\n\n"+line+"\n"+good)
		if len(got.bad) != 1 || !strings.HasPrefix(got.bad[0], "3: ") || !strings.Contains(got.bad[0], want) || !slices.Equal(got.rows, []string{good, good}) {
			t.Errorf("%.80s: got %v and %v, want %q at line 3", line, got.bad, got.rows, want)
		}
	}
}

func TestLongLineIsOneBadRecord(t *testing.T) {
	const frame = `{"a":1,"s":""}`
	line := func(length int) string { return `{"a":1,"s":"` + strings.Repeat("x", length-len(frame)) + "\"}\n" }
	onlyA := func([]vector.Field) *record.Need {
		return &record.Need{Fields: map[string]*record.Need{"a": record.Everything}}
	}
	got := reading{format: format.JSON, schema: "a BIGINT", need: onlyA}.of(t, line(record.MaxBytes)+line(record.MaxBytes+1)+"{\"a\":2}\n{")
	if !slices.Equal(got.rows, []string{`{"a":1}`, `{"a":2}`}) || len(got.bad) != 2 ||
		got.bad[0] != "2: the record is longer than the limit of 32 MiB" || !strings.HasPrefix(got.bad[1], "4: ") {
		t.Errorf("got %v and %v", got.rows, got.bad)
	}
}

func TestUnusedFieldsAreNotDecoded(t *testing.T) {
	need := func(fields []vector.Field) *record.Need {
		field := func(name string) plan.Step { return plan.Step{Kind: plan.FieldStep, Field: name} }
		t := vector.StructOf(fields...)
		need := (*record.Need)(nil).Add(t, plan.Path{field("l"), {Kind: plan.EveryStep}, field("x")})
		return need.Add(t, plan.Path{field("m"), {Kind: plan.KeyStep, Key: vector.TextValue("k")}})
	}
	got := reading{format: format.JSON, schema: "a BIGINT, l STRUCT(x BIGINT, y BIGINT)[], m MAP(VARCHAR, BIGINT)", need: need}.
		of(t, `{"a":"no number","new":1,"l":[{"x":1,"y":"no","z":2}],"m":{"j":"no","k":2}}`+"\n"+`{"a":broken}`)
	if want := []string{`{"a":null,"l":[{"x":1,"y":null}],"m":{"k":2}}`}; !slices.Equal(got.rows, want) || len(got.bad) != 1 {
		t.Errorf("got %v and %v, want %v and the broken line", got.rows, got.bad, want)
	}
}

func TestLaidOutJSON(t *testing.T) {
	want := []string{`{"a":1,"s":"}]\""}`, `{"a":2,"s":null}`}
	for _, input := range []string{
		`[{"a":1,"s":"}]\""},{"a":2}]`,
		"[\n  {\n    \"a\": 1,\n    \"s\": \"}]\\\"\"\n  },\n  {\"a\": 2}\n]\n",
		"{\r\n \"a\": 1, \"s\": \"}]\\\"\"\r\n}\r\n{\r\n \"a\": 2\r\n}",
	} {
		for _, size := range []int{1, 50, 1000} {
			if got := (reading{format: format.JSON, chunkBytes: size}).of(t, input); !slices.Equal(got.rows, want) || got.bad != nil || got.err != nil {
				t.Errorf("%q in chunks of %d: %+v", input, size, got)
			}
		}
	}
	if got := (reading{format: format.JSON}).of(t, "[\n{\"a\":1},\n5,\n{\"a\":\n2}]"); len(got.rows) != 2 || len(got.bad) != 1 || got.bad[0][0] != '3' {
		t.Errorf("an element that is no object: %+v", got)
	}
	if got := (reading{format: format.JSON}).of(t, `[{"a":1},`); got.err == nil || !strings.Contains(got.err.Error(), "no closing bracket") {
		t.Errorf("a cut array: %+v", got)
	}
}

// event is written and read back by encoding/json.
type event struct {
	N     *int64             `json:"n,omitempty"`
	F     *float64           `json:"f,omitempty"`
	S     *string            `json:"a_rather_long_name,omitempty"`
	Tags  map[string]*string `json:"tags"`
	Items []*item            `json:"items"`
}

type item struct {
	B    *bool     `json:"b,omitempty"`
	Grid [][]int64 `json:"grid"`
}

func maybe[T any](random *rand.Rand, value T) *T {
	if random.IntN(4) == 0 {
		return nil
	}
	return &value
}

func randomText(random *rand.Rand) string {
	letters := []rune("ab \"\\/\n\t\x00<é😀!#[]")
	text := make([]rune, random.IntN(30))
	for i := range text {
		text[i] = letters[random.IntN(len(letters))]
	}
	return string(text)
}

func randomEvent(random *rand.Rand) event {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(random.NormFloat64()*1e4, 'f', random.IntN(12), 64), 64)
	floats := []float64{short, random.NormFloat64() * math.Pow(10, float64(random.IntN(80)-40))}
	e := event{N: maybe(random, int64(random.Uint64())>>random.IntN(64)), F: maybe(random, floats[random.IntN(2)]), S: maybe(random, randomText(random))}
	for range random.IntN(3) {
		e.Tags = map[string]*string{randomText(random): maybe(random, randomText(random)), "k": nil}
		e.Items = append(e.Items, maybe(random, item{maybe(random, random.IntN(2) == 0), [][]int64{nil, {}, {random.Int64N(99), 0}}[:random.IntN(4)]}))
	}
	return e
}

func TestJSONAgreesWithTheStandardLibrary(t *testing.T) {
	const schema = "n BIGINT, f DOUBLE, a_rather_long_name VARCHAR, tags MAP(VARCHAR, VARCHAR), items STRUCT(b BOOLEAN, grid BIGINT[][])[]"
	random := rand.New(rand.NewPCG(1, 2))
	var input bytes.Buffer
	events := make([]event, 3000)
	for i := range events {
		events[i] = randomEvent(random)
		line, _ := json.MarshalIndent(events[i], "", []string{"", " "}[i%2])
		if i == 0 || random.IntN(2) == 0 {
			line, _ = json.Marshal(events[i])
		}
		input.Write(append(bytes.ReplaceAll(line, []byte("\n"), nil), '\n'))
	}
	for _, size := range []int{200, 1 << 20} {
		got := reading{format: format.JSON, schema: schema, chunkBytes: size}.of(t, input.String())
		if len(got.rows) != len(events) {
			t.Fatalf("%d rows, %v, %v", len(got.rows), got.bad, got.err)
		}
		for i, row := range got.rows {
			var back event
			if err := json.Unmarshal([]byte(row), &back); err != nil || !reflect.DeepEqual(back, events[i]) {
				want, _ := json.Marshal(events[i])
				t.Fatalf("got %s, want %s; %v", row, want, err)
			}
		}
	}
}

// FuzzJSON checks that a schema from all of the data holds it, whatever the
// chunks, and that a line is malformed exactly if encoding/json says so.
func FuzzJSON(f *testing.F) {
	for _, seed := range []string{
		`{"a":1,"b":[{"c":"\u00e9\n"},null],"d":{"1":2.5e3}}`, "{\"t\":\"2026-04-03T10:00:00Z\"}\n{\"t\":true}", "[\n{\"a\":NaN},{}]", `{"":{"":[]}}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		whole := reading{format: format.JSON}.of(t, input)
		if whole.flaws&(record.Misfit|record.Untyped) != 0 || whole.err != nil && strings.Contains(whole.err.Error(), "ambiguous") {
			t.Errorf("the schema %s does not hold the data: %v %v", whole.schema, whole.bad, whole.err)
		}
		if cut := (reading{format: format.JSON, chunkBytes: 1}).of(t, input); len(cut.rows) != len(whole.rows) && !strings.ContainsAny(input, "[ \t\r") {
			t.Errorf("%d rows, and %d in small chunks", len(whole.rows), len(cut.rows))
		}
		line := `{"a":` + input + "}"
		if strings.ContainsAny(input, "\nNI") || !utf8.ValidString(input) || strings.Count(input, "[")+strings.Count(input, "{") >= record.MaxDepth {
			return
		}
		nothing := func([]vector.Field) *record.Need { return &record.Need{} }
		if got := (reading{format: format.JSON, schema: "a BIGINT", need: nothing}).of(t, line); (got.bad == nil) != json.Valid([]byte(line)) {
			t.Errorf("%s: %v, and encoding/json disagrees", line, got.bad)
		}
	})
}

func TestNumbersAreNotRounded(t *testing.T) {
	for number, fits := range map[string]bool{
		"1.23": true, "-1.2300": true, "100": true, "1.239e1": true, "120e-3": true, "-0.0e-9": true,
		"0.001": false, "1.239": false, "-1e-3": false, "1.2391E+1": false, "121e-3": false, "1e-99999999999": false,
	} {
		const schema = "v DECIMAL(5,2)"
		for _, got := range []outcome{
			reading{format: format.JSON, schema: schema}.of(t, `{"v":`+number+"}"),
			reading{format: format.CSV, schema: schema}.of(t, "v\n"+number),
		} {
			if len(got.rows)+len(got.bad) != 1 || (got.bad == nil) != fits {
				t.Errorf("%s: %+v", number, got)
			}
		}
	}
}

func TestAFieldWithoutANameCannotBeAdded(t *testing.T) {
	for _, input := range []string{`{"":5}`, `{"s":{"":5}}`} {
		got := reading{format: format.JSON, schema: "s STRUCT(a BIGINT)"}.of(t, input)
		if len(got.bad) != 1 || !strings.Contains(got.bad[0], "--transform") || strings.Contains(got.bad[0], "--add-columns") {
			t.Errorf("%s: %+v", input, got)
		}
	}
}
