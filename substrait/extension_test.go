package substrait_test

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/substrait-io/substrait-go/v8/extensions"

	"flightd/internal/engine"
	"flightd/internal/function/aggregate"
	"flightd/internal/function/registry"
	"flightd/substrait/internal/functions"
	"flightd/substrait/internal/types"
)

var update = flag.Bool("update", false, "rewrite "+extensionFile)

const extensionFile = "extensions/flightd.yaml"

const extensionHead = `%YAML 1.2
---
# What flightd adds to Substrait's standard extensions. Generated from the
# function registry: go test ./substrait -run TestExtensionFile -update
#
# A function is one of the engine's kernels. Where DuckDB has a function of that
# name, it means the same. Its description lists the SQL types that it takes,
# and a call's output_type says what it gives.
urn: ` + types.OurURN + `
types:
  - name: json
    description: Text that holds a JSON document.
    structure:
      value: string
  - name: variant
    description: A value of any type. A literal's struct has one field, a scalar or a list or text-keyed map of variants.
  - name: "null"
    description: The type of a null that has no other.
`

const anyValues = `    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
`

func extensionText() []byte {
	text := bytes.NewBufferString(extensionHead)
	declare := func(name, description string) {
		fmt.Fprintf(text, "  - name: %s\n    description: %s\n%s", strconv.Quote(name), strconv.Quote(description), anyValues)
	}
	text.WriteString("scalar_functions:\n")
	declare(functions.NamedCast, "Casts a value to the output type, whose field names follow it, depth first. Fields match by name if both sides have names.")
	declare(functions.NamedTryCast, "Is named_cast, but gives null for a value that does not convert.")
	for _, name := range registry.KernelNames() {
		var signatures []string
		for _, overload := range registry.KernelOverloads(name) {
			if overload.Expand == nil {
				signatures = append(signatures, strings.TrimPrefix(overload.Spell(name), name))
			}
		}
		if slices.Sort(signatures); len(signatures) > 0 {
			declare(name, strings.Join(slices.Compact(signatures), " "))
		}
	}
	text.WriteString("aggregate_functions:\n")
	for _, name := range aggregate.Names() {
		declare(name, "As in DuckDB.")
	}
	text.WriteString("window_functions:\n")
	for _, name := range aggregate.WindowNames() {
		declare(name, "As in DuckDB.")
	}
	return text.Bytes()
}

func TestExtensionFile(t *testing.T) {
	const readable = 0o644
	if *update {
		if err := os.WriteFile(extensionFile, extensionText(), readable); err != nil {
			t.Fatal(err)
		}
	}
	stored, err := os.ReadFile(extensionFile)
	if err != nil || !bytes.Equal(stored, extensionText()) {
		t.Fatalf("%s is out of date (%v); run go test ./substrait -run TestExtensionFile -update", extensionFile, err)
	}
	var ours extensions.Collection
	if err := ours.Load(extensionFile, bytes.NewReader(stored)); err != nil {
		t.Fatal(err)
	}
	const sql = `select md5(n_name), {'k': n_name}::struct(k int), list(n_name), nth_value(n_name, 2) over () from nation group by n_name`
	written := rewritten(t, openTPCH(t), engine.Request{SQL: sql})
	expectDeclared(t, written, &ours)
}
