package substrait_test

import (
	"fmt"
	"log"

	"flightd/substrait"
)

func ExampleSetRequiredSubfields() {
	plan, err := substrait.Decode([]byte(`{"relations": [{"root": {"names": ["labels"], "input": {"read": {
		"namedTable": {"names": ["samples"]},
		"baseSchema": {"names": ["labels"], "struct": {"types": [{"map": {"key": {"string": {}}, "value": {"string": {}}}}]}}
	}}}}]}`))
	if err != nil {
		log.Fatal(err)
	}
	read := plan.GetRelations()[0].GetRoot().GetInput().GetRead()

	// The map comes back with these two keys only.
	err = substrait.SetRequiredSubfields(read,
		substrait.Subfield{Column: "labels", Path: []substrait.Step{{Kind: substrait.StringKey, Text: "job"}}},
		substrait.Subfield{Column: "labels", Path: []substrait.Step{{Kind: substrait.StringKey, Text: "instance"}}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(read.GetAdvancedExtension().GetEnhancement().GetTypeUrl())

	required, err := substrait.RequiredSubfields(read)
	if err != nil {
		log.Fatal(err)
	}
	for _, subfield := range required {
		fmt.Println(subfield.Column, subfield.Path[0].Text)
	}
	// Output:
	// type.googleapis.com/flightd.RequiredSubfieldsExtension
	// labels job
	// labels instance
}
