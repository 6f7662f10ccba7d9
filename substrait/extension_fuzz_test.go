package substrait_test

import (
	"reflect"
	"testing"

	"github.com/substrait-io/substrait-protobuf/go/substraitpb"
	"google.golang.org/protobuf/proto"

	"flightd/substrait"
)

const nestedRead = `{"read": {"namedTable": {"names": ["t"]}, "baseSchema": {"names": ["m", "s", "l", "n"], "struct": {"types": [
	{"map": {"key": {"string": {}}, "value": {"list": {"type": {"i64": {}}}}}},
	{"struct": {"types": [{"list": {"type": {"map": {"key": {"date": {}}, "value": {"string": {}}}}}}]}},
	{"map": {"key": {"i32": {}}, "value": {"string": {}}}}]}}}}`

// FuzzExtension makes its input the required subfields of a read of nested columns.
func FuzzExtension(f *testing.F) {
	decoded, err := substrait.Decode([]byte(planOf(nestedRead)))
	if err != nil {
		f.Fatal(err)
	}
	read := decoded.GetRelations()[0].GetRoot().GetInput().GetRead()
	for _, seed := range [][]substrait.Subfield{
		{{Column: "m", Path: []substrait.Step{{Kind: substrait.StringKey, Text: "k"}, {Kind: substrait.LongKey, Number: 2}}}},
		{{Column: "m", Path: []substrait.Step{{Kind: substrait.Every}, {Kind: substrait.Size}}}, {Column: "n", Path: []substrait.Step{{Kind: substrait.Keys}}}},
		{{Column: "s", Path: []substrait.Step{{Kind: substrait.Field, Text: "l"}, {Kind: substrait.Every}, {Kind: substrait.CastKey, Text: "2024-02-29"}, {Kind: substrait.Presence}}}},
	} {
		if err := substrait.SetRequiredSubfields(read, seed...); err != nil {
			f.Fatal(err)
		}
		if _, _, err := substrait.Bind(f.Context(), decoded, substrait.Options{}); err != nil {
			f.Fatal(err)
		}
		f.Add(read.GetAdvancedExtension().GetEnhancement().GetValue())
	}
	f.Fuzz(func(t *testing.T, extension []byte) {
		read.GetAdvancedExtension().GetEnhancement().Value = extension
		data, err := proto.Marshal(decoded)
		if err != nil {
			t.Fatal(err)
		}
		checkPlan(t, data)
		var other substraitpb.ReadRel
		if declared, err := substrait.RequiredSubfields(read); err == nil && substrait.SetRequiredSubfields(&other, declared...) == nil {
			if again, err := substrait.RequiredSubfields(&other); err != nil || !reflect.DeepEqual(byColumn(again), byColumn(declared)) {
				t.Errorf("%v was declared again as %v, %v", declared, again, err)
			}
		}
	})
}

func byColumn(subfields []substrait.Subfield) map[string][]substrait.Subfield {
	columns := map[string][]substrait.Subfield{}
	for _, subfield := range subfields {
		columns[subfield.Column] = append(columns[subfield.Column], subfield)
	}
	return columns
}
