package substrait_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/substrait-io/substrait-protobuf/go/substraitpb"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"flightd/internal/fault"
	"flightd/internal/testenv"
	"flightd/substrait"
	"flightd/substrait/internal/wire"
)

func sharedFiles(t testing.TB, folder, pattern string) map[string][]byte {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(testenv.Shared(t, "testdata/"+folder), pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no files match %s in %s: %v", pattern, folder, err)
	}
	files := map[string][]byte{}
	for _, path := range paths {
		if files[filepath.Base(path)], err = os.ReadFile(path); err != nil {
			t.Fatal(err)
		}
	}
	return files
}

func TestJSONAndBinaryDecodeAlike(t *testing.T) {
	files := sharedFiles(t, "substrait-compliance/tpch/plans", "*")
	for name, text := range files {
		if stem, isJSON := strings.CutSuffix(name, ".json"); isJSON {
			want := &substraitpb.Plan{}
			if err := (proto.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(files[stem+".bin"], want); err != nil {
				t.Fatal(err)
			}
			got, err := substrait.Decode(text)
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			if !proto.Equal(got.GetRelations()[0], want.GetRelations()[0]) {
				t.Errorf("%s differs from its binary form", name)
			}
		}
	}
}

func TestJSONScalarsAgreeWithProtojson(t *testing.T) {
	for _, literal := range []string{
		`"i64": "-9223372036854775808"`, `"i64": 7`, `"i32": "-5"`, `"i32": 5.0`, `"i32": 1e3`, `"i32": 2147483648`, `"i32": 1.5`, `"i32": true`,
		`"fp64": "NaN"`, `"fp64": "-Infinity"`, `"fp64": 1e-320`, `"fp32": 0.1`, `"fp32": 1e39`, `"boolean": true`, `"boolean": "true"`,
		`"binary": "_-8"`, `"binary": "/+8="`, `"binary": "*"`, `"string": "\u00e9\n"`, `"string": 1`, `"string": "a", "i8": 1`,
		`"null": {"i8": {"nullability": 1}}`, `"null": {"i8": {"nullability": "NULLABILITY_REQUIRED"}}, "nullable": null`,
		`"type_variation_reference": 4294967295`, `"typeVariationReference": -1`, `"list": {"values": [{"i8": 1}, {"i8": 2}]}`, `"list": []`,
	} {
		text := []byte(planOf(project(`{"literal": {` + literal + `}}`)))
		want := &substraitpb.Plan{}
		wantErr := protojson.Unmarshal(text, want)
		got, err := substrait.Decode(text)
		if (err == nil) != (wantErr == nil) || err == nil && !proto.Equal(got, want) {
			t.Errorf("%s: got %v, %v; protojson gives %v, %v", literal, got, err, want, wantErr)
		}
	}
}

func nested(number protowire.Number, message []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), message)
}

func TestDecodeRefusals(t *testing.T) {
	// A filter is field 2 of a Rel, and its input field 2 of the filter.
	var deep []byte
	for range wire.MaxDepth {
		deep = nested(2, deep)
	}
	for name, test := range map[string]struct {
		data    string
		kind    fault.Kind
		message string
	}{
		"text":            {"// a comment\n{}", fault.Invalid, "neither binary Substrait nor a JSON object"},
		"word for number": {planOf(`{"fetch": {"count": "N/A"}}`), fault.Invalid, `count must be a valid int64, not "N/A"`},
		"cut binary":      {string(nested(3, []byte("12345"))[:4]), fault.Invalid, "malformed plan: field 3 of substrait.Plan"},
		"cut JSON":        {`{"relations": [{"root": `, fault.Invalid, "unexpected EOF"},
		"syntax":          {"{\n\"relations\": [}", fault.Invalid, "line 2, column 15"},
		"two plans":       {`{} {}`, fault.Invalid, "text follows the plan"},
		"unknown name":    {planOf(`{"fetch": {"cont": 1}}`), fault.Unsupported, `field "cont" of substrait.FetchRel; did you mean "count"?`},
		"unknown enum":    {planOf(`{"join": {"type": "JOIN_TYPE_ASOF"}}`), fault.Unsupported, `value "JOIN_TYPE_ASOF"`},
		"unknown number":  {string(nested(3, nested(1, nested(99, nil)))), fault.Unsupported, "field 99 of substrait.Rel"},
		"wrong wire type": {string(protowire.AppendVarint(protowire.AppendTag(nil, 3, protowire.VarintType), 1)), fault.Invalid, "wrong wire type"},
		"set twice":       {planOf(`{"fetch": {"count": 1, "count": 2}}`), fault.Invalid, "set twice"},
		"deep binary":     {string(nested(3, nested(1, deep))), fault.Exhausted, "nested more than 9000"},
		"deep JSON":       {planOf(strings.Repeat(`{"filter": {"input": `, 1_000_000)), fault.Exhausted, "nested more than 9000"},
		"deep top-N":      {planOf(strings.Repeat(`{"topN": {"input": `, 100) + readTable + strings.Repeat("}}", 100)), fault.Exhausted, "nested"},
		"deep Any":        {`{"advancedExtensions": {"enhancement": {"x": ` + strings.Repeat("[", 1_000_000), fault.Invalid, "depth"},
		"large":           {string(bytes.Repeat([]byte(" "), wire.MaxBytes+1)), fault.Exhausted, "the limit is 67108864"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := substrait.Decode([]byte(test.data))
			expectError(t, err, test.kind, test.message)
		})
	}
}

func TestJSONMayStartWithAByteOrderMark(t *testing.T) {
	if decoded, err := substrait.Decode([]byte("\ufeff" + planOf(readTable))); err != nil || len(decoded.GetRelations()) != 1 {
		t.Errorf("it decodes to %v, %v", decoded, err)
	}
}

// A first extension URI of 123 bytes makes a binary plan start with a newline and a brace.
func TestBinaryPlanThatLooksLikeJSON(t *testing.T) {
	uri := append([]byte{8, 1}, nested(2, bytes.Repeat([]byte("u"), 119))...)
	data := append(nested(1, uri), nested(3, nil)...)
	if decoded, err := substrait.Decode(data); !bytes.HasPrefix(data, []byte("\n{")) || err != nil || len(decoded.GetRelations()) != 1 {
		t.Errorf("%q decodes to %v, %v", data, decoded, err)
	}
}
