package substrait_test

import (
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/substrait-io/substrait-go/v8/extensions"
	goplan "github.com/substrait-io/substrait-go/v8/plan"
	"github.com/substrait-io/substrait-protobuf/go/substraitpb"
	"google.golang.org/protobuf/encoding/protojson"

	"flightd/catalog"
	"flightd/internal/engine"
	"flightd/internal/testenv"
)

func openTPCH(t *testing.T) *engine.Engine {
	t.Helper()
	e, err := engine.Open(t.Context(), engine.Config{Lake: catalog.Config{Root: testenv.Shared(t, "testdata/tpch-data/sf0.01")}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { e.Close() })
	return e
}

// rewritten returns what explain gives for a request, parsed by protojson.
func rewritten(t *testing.T, e *engine.Engine, request engine.Request) *substraitpb.Plan {
	t.Helper()
	request.Explain = &engine.Explain{Format: "substrait"}
	statement, err := e.Prepare(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	written := &substraitpb.Plan{}
	if err := statement.Run(t.Context(), func(record arrow.RecordBatch) error {
		defer record.Release()
		return protojson.Unmarshal([]byte(record.Column(0).ValueStr(0)), written)
	}); err != nil {
		t.Fatal(err)
	}
	return written
}

// expectDeclared demands that each function of a plan is in the collection, with its signature.
func expectDeclared(t *testing.T, written *substraitpb.Plan, collection *extensions.Collection) {
	t.Helper()
	urns := map[uint32]string{}
	for _, urn := range written.GetExtensionUrns() {
		urns[urn.GetExtensionUrnAnchor()] = urn.GetUrn()
	}
	for _, declaration := range written.GetExtensions() {
		f := declaration.GetExtensionFunction()
		id := extensions.ID{URN: urns[f.GetExtensionUrnReference()], Name: f.GetName()}
		_, isScalar := collection.GetScalarFunc(id)
		_, isAggregate := collection.GetAggregateFunc(id)
		_, isWindow := collection.GetWindowFunc(id)
		if f != nil && !isScalar && !isAggregate && !isWindow {
			t.Errorf("%s is not in %s", id.Name, id.URN)
		}
	}
}

func TestSubstraitGoReadsTPCH(t *testing.T) {
	requests := map[string]engine.Request{}
	for name, text := range sharedFiles(t, "duckdb/tpch/queries", "*.sql") {
		requests[name] = engine.Request{SQL: string(text)}
	}
	for name, data := range sharedFiles(t, "substrait-compliance/tpch/plans", "*.bin") {
		requests[name] = engine.Request{Plan: data}
	}
	e, standard := openTPCH(t), extensions.GetDefaultCollectionWithNoError()
	for name, request := range requests {
		t.Run(name, func(t *testing.T) {
			written := rewritten(t, e, request)
			expectDeclared(t, written, standard)
			read, err := goplan.FromProto(written, standard)
			if err != nil {
				t.Fatal(err)
			}
			root := read.GetRoots()[0]
			if got := len(root.Input().RecordType().Types()); got != len(root.Names()) {
				t.Errorf("substrait-go finds %d fields for the names %v", got, root.Names())
			}
		})
	}
}

func TestStandardFormsAreTheStandards(t *testing.T) {
	e, standard := openTPCH(t), extensions.GetDefaultCollectionWithNoError()
	const table = ` from (select n_nationkey i, n_name s, n_regionkey::double f, n_regionkey::decimal(9, 2) d,
		n_name::date as day, n_nationkey > 3 b, [n_nationkey] l from nation)`
	for _, list := range []string{
		"i + i, i - 1, i * i, i // 2, i % 2, -i, abs(i), f + f, f / f, -f, abs(f), d + d, d * d, ceil(f), floor(f)",
		"b or i < 2, i <> 1, i is distinct from 2, s is not null, b is true, b is not false, coalesce(i, 1), least(i, 1), greatest(f, 1)",
		"isnan(f), isinf(f), isfinite(f), year(day), quarter(day), month(day), day(day), len(l)",
		"s like '%A_B%', contains(s, s), starts_with(s, s), ends_with(s, s), strpos(s, 'A'), replace(s, 'A', 'B'), lower(s), upper(s)",
		"length(s), strlen(s), trim(s, 'A'), ltrim(s, 'A'), rtrim(s, 'A'), concat(s, s, s), substring(s, 2), substring(s, 2, 3)",
		"count(*), count(s), sum(i), sum(f), sum(d), avg(i), avg(f), avg(d), min(i), max(f), min(d), max(day), bool_and(b), bool_or(b)",
		"any_value(s), approx_count_distinct(s), string_agg(s, ','), corr(f, f), stddev(f), stddev_pop(f), var_samp(f), var_pop(f)",
		"row_number() over (), rank() over (), dense_rank() over (), percent_rank() over (), cume_dist() over (), ntile(2) over ()",
		"first_value(s) over (), last_value(s) over (), lead(s) over (), lag(s, 2) over (), lag(s, 2, 'x') over ()",
	} {
		t.Run(strings.Fields(list)[0], func(t *testing.T) {
			expectDeclared(t, rewritten(t, e, engine.Request{SQL: "select " + list + table}), standard)
		})
	}
}
