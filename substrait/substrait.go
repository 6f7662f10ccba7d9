// Package substrait reads and writes Substrait plans.
//
// Its public face decodes a plan of any version, and attaches or reads the
// required subfields of a read. Bind and Write join it to the engine.
// docs/substrait.md tells what is supported, and extensions/ declares what
// flightd adds to the standard.
package substrait

import (
	"context"

	"github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/vector"
	"flightd/substrait/internal/consumer"
	"flightd/substrait/internal/producer"
	"flightd/substrait/internal/wire"
)

// Decode parses a plan from binary protobuf or from protobuf's JSON form. It
// checks size and nesting first. Fields of earlier and later versions of
// Substrait are kept as unknown bytes, and any other field is an error.
func Decode(data []byte) (_ *substraitpb.Plan, err error) {
	defer fault.Recover(&err)
	return wire.Decode(data)
}

// Options are what a plan is bound against. They are for the engine alone.
type Options struct {
	// Catalog finds tables. If it is nil, each read's base_schema is its table.
	Catalog plan.Catalog
	Env     *function.Env
	// Parameters are the values of the dynamic parameters that the plan does not
	// bind, in ascending order of their anchors. If it is nil, the query only
	// describes its result.
	Parameters []vector.Value
}

// Bind returns a plan's query, unoptimized, and the types of its parameters. It
// does not change the plan. It is for the engine alone.
func Bind(ctx context.Context, source *substraitpb.Plan, options Options) (_ *plan.Query, _ []*vector.Type, err error) {
	defer fault.Recover(&err)
	return consumer.Bind(ctx, source, consumer.Options(options))
}

// Write returns a query as a plan that Bind reads back with the same answer. It
// is for the engine alone.
func Write(query *plan.Query) (_ *substraitpb.Plan, err error) {
	defer fault.Recover(&err)
	return producer.Write(query)
}
