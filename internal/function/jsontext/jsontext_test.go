package jsontext

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"regexp"
	"testing"
)

var trailingComma = regexp.MustCompile(`, *[\]}]`)

func TestParseAgreesWithEncodingJSON(t *testing.T) {
	tokens := []string{"[", "[", "]", "]", `{"k":`, `{"\u006b" :`, `,"l":`, "}", "}", ",", " ", "1", "-2.50", "0e1", `"a\n\""`, `"}"`, `"\q"`, "null", "true"}
	random, valid := rand.New(rand.NewPCG(1, 2)), 0
	for range 50_000 {
		text := ""
		for range random.IntN(8) {
			text += tokens[random.IntN(len(tokens))]
		}
		v, err := Parse(text)
		if (err == nil) != json.Valid([]byte(text)) && !trailingComma.MatchString(text) {
			t.Fatalf("%s: %v", text, err)
		}
		var want, compact any
		if json.Unmarshal([]byte(text), &want) != nil {
			continue
		}
		valid++
		if json.Unmarshal(v.AppendCompact(nil), &compact) != nil || !reflect.DeepEqual(compact, want) {
			t.Fatalf("%s was compacted to %s", text, v.AppendCompact(nil))
		}
		if list, ok := want.([]any); ok && v.Len() != len(list) || v.IsObject() && v.Member("k") == "" {
			t.Fatalf("the items of %s were misread", text)
		}
	}
	if valid < 500 {
		t.Errorf("only %d documents were valid", valid)
	}
}
