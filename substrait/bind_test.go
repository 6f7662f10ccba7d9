package substrait_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/substrait"
)

const enhancement = `"advancedExtension": {"enhancement": {"@type": "type.googleapis.com/acme.Sample", "rate": 0.1}}`

func readOf(columnType string) string {
	return `{"read": {"namedTable": {"names": ["t"]}, "baseSchema": {"names": ["a"], "struct": {"types": [` + columnType + `]}}}}`
}

func TestBindRefusals(t *testing.T) {
	literal := func(text string) string { return planOf(project(`{"literal": {` + text + `}}`)) }
	add := func(rest string) string {
		return planOf(project(strings.Replace(call(0, field(0), field(1)), `"arguments"`, rest+`, "arguments"`, 1)), "add")
	}
	for _, test := range []struct {
		plan    string
		kind    fault.Kind
		message string
	}{
		{`{}`, fault.Invalid, "no root relation"},
		{`{"relations": [{"root": {}}, {"root": {}}]}`, fault.Unsupported, "2 root relations"},
		{`{"relations": [{"root": {"input": ` + readTable + `, "names": ["a"]}}]}`, fault.Invalid, "1 names for 2 fields"},
		{planOf(`{"filter": {}}`), fault.Invalid, "a relation is missing (at root > Filter)"},
		{planOf(`{"write": {}}`), fault.Unsupported, "the write relation"},
		{planOf(`{"update": {}}`), fault.Unsupported, "the update relation"},
		{planOf(`{"read": {"icebergTable": {}}}`), fault.Unsupported, "iceberg_table"},
		{planOf(`{"extensionLeaf": {"detail": {"@type": "/acme.Leaf"}}}`), fault.Unsupported, "acme.Leaf"},
		{planOf(`{"exchange": {"input": ` + readTable + `, "broadcast": {}}}`), fault.Unsupported, "exchange"},
		{planOf(`{"reference": {}}`), fault.Invalid, "relation 0 refers to itself"},
		{planOf(`{"fetch": {"input": ` + readTable + `, "offset": -1}}`), fault.Invalid, "offset -1"},
		{planOf(`{"fetch": {"input": ` + readTable + `, "countExpr": {"dynamicParameter": {"type": ` + i64 + `}}}}`), fault.Unsupported, "constant"},
		{planOf(`{"sort": {"input": ` + readTable + `, "sorts": [{"expr": ` + field(0) + `, "comparisonFunctionReference": 1}]}}`), fault.Unsupported, "comparison function"},
		{planOf(`{"filter": {"input": ` + readTable + `, "condition": ` + field(0) + `}}`), fault.Invalid, "is BIGINT, not BOOLEAN"},
		{planOf(`{"join": {"left": ` + readTable + `, "right": ` + readTable + `}}`), fault.Invalid, "JOIN_TYPE_UNSPECIFIED"},
		{planOf(`{"set": {"op": 6, "inputs": [` + readTable + `,` + readOf(i64) + `]}}`), fault.Invalid, "2 fields, and another 1"},

		{`{"advancedExtensions": {"enhancement": {"@type": "/acme.Plan"}}}`, fault.Unsupported, `enhancement "/acme.Plan"`},
		{planOf(`{"read": {"virtualTable": {}, ` + enhancement + `}}`), fault.Unsupported, "acme.Sample"},
		{planOf(`{"read": {"namedTable": {"names": ["t"], ` + enhancement + `}}}`), fault.Unsupported, "acme.Sample"},
		{planOf(`{"sort": {"common": {` + enhancement + `}}}`), fault.Unsupported, "acme.Sample"},
		{planOf(`{"filter": {` + enhancement + `}}`), fault.Unsupported, "acme.Sample"},
		{planOf(`{"join": {` + enhancement + `}}`), fault.Unsupported, "acme.Sample"},
		{planOf(`{"window": {` + enhancement + `}}`), fault.Unsupported, "acme.Sample"},
		{planOf(`{"expand": {` + enhancement + `}}`), fault.Unsupported, "acme.Sample"},

		{planOf(project(field(2))), fault.Invalid, "no field 2 among 2 (at root > Project)"},
		{planOf(project(call(1, field(0))), "abs"), fault.Invalid, "function anchor 1 is not declared"},
		{planOf(project(call(0, field(0))), "sqrtt:i64"), fault.Unsupported, `function "sqrtt"; did you mean "sqrt"?`},
		{planOf(project(call(0, field(0))), "add"), fault.Invalid, "add does not take 1 values"},
		{add(`"options": [{"name": "overflow", "preference": ["EXPLODE"]}]`), fault.Unsupported, "option overflow = EXPLODE"},
		{add(`"options": [{"name": "speed", "preference": ["HIGH"]}]`), fault.Unsupported, `option "speed" of add`},
		{add(`"outputType": {"date": {}}`), fault.Invalid, "add gives BIGINT, but the plan declares DATE"},
		{planOf(project(`{"selection": {"directReference": {"structField": {}}, "outerReference": {"stepsOut": 1}}}`)), fault.Invalid, "1 steps out"},

		{planOf(readOf(`{"precisionTimestamp": {"precision": 12}}`)), fault.Unsupported, "time precision 12"},
		{planOf(readOf(`{"decimal": {"precision": 76}}`)), fault.Unsupported, "decimal<76,0>"},
		{planOf(readOf(`{"i64": {"typeVariationReference": 1}}`)), fault.Unsupported, "type variation 1 of BIGINT"},
		{planOf(readOf(`{"unbound": {}}`)), fault.Invalid, "unbound"},
		{literal(`"i8": 128`), fault.Invalid, "128 does not fit TINYINT"},
		{literal(`"decimal": {"precision": 1, "value": "CgAAAAAAAAAAAAAAAAAAAA=="}`), fault.Invalid, "10 do not fit"},
		{literal(`"list": {"values": [{"i8": 1}, {"string": "a"}]}`), fault.Invalid, "mixes TINYINT and VARCHAR"},
		{literal(`"intervalDayToSecond": {"precision": 9, "subseconds": 1}`), fault.Unsupported, "finer than microseconds"},
	} {
		t.Run(test.message, func(t *testing.T) {
			_, err := bind(t, []byte(test.plan))
			expectError(t, err, test.kind, test.message)
		})
	}
}

// Each of these plans has a few kilobytes, and would double a hundred times.
func TestSmallPlansThatExpandAreRefused(t *testing.T) {
	const rounds = 100
	truth, tuples := `{"literal": {"boolean": true}}`, readOf(i64)
	relations, aliases := `{"rel": `+readTable+`}`, `{"type": `+i64+`}`
	for i := range rounds {
		truth = call(0, truth, `{"literal": {"boolean": false}}`, `{"literal": {"boolean": true}}`)
		tuples = fmt.Sprintf(`{"project": {"common": {"emit": {"outputMapping": [1]}}, "input": %s, "expressions": [{"nested": {"struct": {"fields": [%[2]s, %[2]s]}}}]}}`, tuples, field(0))
		relations += fmt.Sprintf(`, {"rel": {"cross": {"left": {"reference": {"subtreeOrdinal": %d}}, "right": {"reference": {"subtreeOrdinal": %[1]d}}}}}`, i)
		aliases += fmt.Sprintf(`, {"typeAliasAnchor": %d, "type": {"map": {"key": {"alias": {"typeAliasReference": %d}}, "value": {"alias": {"typeAliasReference": %[2]d}}}}}`, i+1, i)
	}
	for name, text := range map[string]string{
		"between":    planOf(project(truth), "between"),
		"tuples":     planOf(tuples),
		"references": fmt.Sprintf(`{"relations": [%s, {"root": {"input": {"reference": {"subtreeOrdinal": %d}}}}]}`, relations, rounds),
		"aliases":    fmt.Sprintf(`{"typeAliases": [%s], "relations": [{"rel": %s}]}`, aliases, readOf(`{"alias": {"typeAliasReference": 50}}`)),
	} {
		t.Run(name, func(t *testing.T) {
			_, err := bind(t, []byte(text))
			expectError(t, err, fault.Exhausted, "more than")
		})
	}
}

func TestLongChainsBind(t *testing.T) {
	const links = 2900
	chain := strings.Repeat(`{"scalarFunction": {"arguments": [{"value": `, links) + field(0) + strings.Repeat(`}, {"value": `+field(1)+`}]}}`, links)
	query, err := bind(t, []byte(planOf(project(chain), "add")))
	if err != nil || len(query.Columns) != 3 {
		t.Fatalf("%.200v", err)
	}
}

func TestBindNoticesCancellation(t *testing.T) {
	decoded, err := substrait.Decode([]byte(planOf(readTable)))
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := substrait.Bind(ctx, decoded, substrait.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestBindLeavesThePlanAlone(t *testing.T) {
	for name, data := range sharedFiles(t, "substrait-compliance/tpch/plans", "*.bin") {
		decoded, err := substrait.Decode(data)
		if err != nil {
			t.Fatal(err)
		}
		before := proto.Clone(decoded)
		query, _, err := substrait.Bind(t.Context(), decoded, substrait.Options{})
		if err == nil {
			err = plan.Verify(query)
		}
		if err != nil || !proto.Equal(before, decoded) {
			t.Errorf("%s was changed, or failed: %v", name, err)
		}
	}
}

// Work that grows faster than these plans would pass MaxWork.
func TestWidePlansBindAndAreWritten(t *testing.T) {
	const width = 10_000
	list := func(item func(i int) string) string {
		items := make([]string, width)
		for i := range items {
			items[i] = item(i)
		}
		return strings.Join(items, ",")
	}
	wide := fmt.Sprintf(`{"read": {"namedTable": {"names": ["t"]}, "baseSchema": {"names": [%s], "struct": {"types": [%s]}}}}`,
		list(func(i int) string { return fmt.Sprintf(`"c%d"`, i) }), list(func(int) string { return i64 }))
	numbers := list(func(i int) string { return fmt.Sprintf(`{"literal": {"i64": %d}}`, i) })
	for name, rel := range map[string]string{
		"columns":  `{"project": {"input": ` + wide + `, "expressions": [` + list(func(i int) string { return call(0, field(i)) }) + `]}}`,
		"items":    project(`{"singularOrList": {"value": ` + field(0) + `, "options": [` + numbers + `]}}`),
		"branches": `{"set": {"op": "SET_OP_UNION_ALL", "inputs": [` + list(func(int) string { return readTable }) + `]}}`,
	} {
		t.Run(name, func(t *testing.T) {
			query, err := bind(t, []byte(planOf(rel, "abs")))
			if err == nil {
				_, err = substrait.Write(query)
			}
			if err != nil {
				t.Fatal(err)
			}
		})
	}
}
