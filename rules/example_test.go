package rules_test

import (
	"context"
	"fmt"
	"log"

	"flightd/rules"
	"flightd/substrait"
)

// The plan for SELECT tags['pod'] FROM logs.
const selectPod = `{"relations": [{"root": {"names": ["pod"], "input": {"project": {
  "common": {"emit": {"outputMapping": [2]}},
  "input": {"read": {
    "namedTable": {"names": ["logs"]},
    "baseSchema": {"names": ["id", "tags"], "struct": {"types": [
      {"i64": {}}, {"map": {"key": {"string": {}}, "value": {"string": {}}}}]}}}},
  "expressions": [{"selection": {"rootReference": {}, "directReference": {"structField": {
    "field": 1, "child": {"mapKey": {"mapKey": {"string": "pod"}}}}}}}]}}}}]}`

func ExampleRewrite() {
	source, err := substrait.Decode([]byte(selectPod))
	if err != nil {
		log.Fatal(err)
	}
	rewritten, err := rules.Rewrite(context.Background(), source)
	if err != nil {
		log.Fatal(err)
	}
	read := rewritten.GetRelations()[0].GetRoot().GetInput().GetProject().GetInput().GetRead()
	fmt.Println(read.GetAdvancedExtension().GetEnhancement().MessageName())
	// Output: flightd.RequiredSubfieldsExtension
}
