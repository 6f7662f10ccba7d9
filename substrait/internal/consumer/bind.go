// Package consumer turns a Substrait plan into the engine's plan, as it is: it
// leaves subqueries and all optimization to the rules.
package consumer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/vector"
	"flightd/substrait/internal/functions"
	"flightd/substrait/internal/types"
	"flightd/substrait/internal/versionspb"
	"flightd/substrait/internal/wire"
)

// References and shorthands can make a plan far larger than its bytes.
const (
	// maxWork bounds the fields of all relations plus the parts of all expressions.
	maxWork = 5_000_000
	// maxFields bounds the fields of one relation.
	maxFields = 100_000
)

// Options are what a plan is bound against.
type Options struct {
	Catalog    plan.Catalog
	Env        *function.Env
	Parameters []vector.Value
}

// binder holds the state of one reading of a plan.
type binder struct {
	ctx context.Context // a binder lives for one call
	Options
	source    *pb.Plan
	producer  functions.Producer
	reading   reading
	types     *types.Reader
	functions map[uint32]declaration
	params    *parameters
	// perRecord says that the current time is to be read anew for each row.
	perRecord bool

	// enclosing has the scope of each subquery or lateral join around the
	// relation that is being bound, the outermost first.
	enclosing []*scope
	// shared has an entry for each subtree that was referred to: nil while it is
	// being bound. withs lists them so that each comes after those it uses.
	shared     map[int32]*plan.With
	withs      []*plan.With
	workTables map[uint32]workTable
	// stored leads from a cast that base_schema asks for to the value under it.
	stored map[plan.Expr]plan.Expr
	// sizes has the parts of each call, and the work that each subquery took.
	sizes map[plan.Expr]int
	// unique says that some expression must not be evaluated twice.
	unique bool
	work   int
	// place names the relations from the root down. An error leaves it as it was.
	place []string
}

// Bind returns the query of a plan's root, and the types of its parameters.
func Bind(ctx context.Context, source *pb.Plan, options Options) (*plan.Query, []*vector.Type, error) {
	if err := wire.Check(source); err != nil {
		return nil, nil, err
	}
	if err := noEnhancement(source.GetAdvancedExtensions()); err != nil {
		return nil, nil, err
	}
	params := newParameters(source)
	query, err := bindAnyReading(ctx, source, options, params)
	if err != nil || options.Parameters == nil || len(options.Parameters)+len(params.open) == 0 {
		return query, params.number(), err
	}
	// Values go by the order of the anchors, all of which are known only now.
	parameterTypes := params.number()
	if len(options.Parameters) != len(parameterTypes) {
		return nil, nil, fault.Invalidf("the plan has %d parameters, but %d values were given", len(parameterTypes), len(options.Parameters))
	}
	params.values = options.Parameters
	query, err = bindAnyReading(ctx, source, options, params)
	return query, parameterTypes, err
}

// bindAnyReading takes the first reading under which the plan's positions and
// names fit its relations.
func bindAnyReading(ctx context.Context, source *pb.Plan, options Options, params *parameters) (*plan.Query, error) {
	producer, declared := producerOf(source), declaredFunctions(source)
	extras, err := wire.Extras[versionspb.Plan](source)
	if err != nil {
		return nil, err
	}
	perRecord := extras.GetExecutionBehavior().GetVariableEvalMode() == versionspb.ExecutionBehavior_VARIABLE_EVALUATION_MODE_PER_RECORD
	var first error
	for _, reading := range readingsOf(source) {
		b := &binder{
			ctx: ctx, Options: options, source: source, producer: producer, reading: reading, perRecord: perRecord,
			types: types.NewReader(source, producer == functions.DataFusion), functions: declared, params: params,
			shared: map[int32]*plan.With{}, stored: map[plan.Expr]plan.Expr{}, sizes: map[plan.Expr]int{},
		}
		query, err := b.root()
		if err == nil {
			return query, nil
		}
		if !errors.Is(err, errMisfit) && !errors.Is(err, errOtherReading) {
			return nil, b.locate(err)
		}
		if first == nil || errors.Is(first, errOtherReading) {
			first = b.locate(err)
		}
	}
	return nil, first
}

// locate adds the place of an error, as the last few relations on the way to it.
func (b *binder) locate(err error) error {
	const shown = 6
	place := append([]string{"root"}, b.place...)
	if len(place) > shown {
		place = append([]string{"..."}, place[len(place)-shown:]...)
	}
	return fmt.Errorf("%w (at %s)", err, strings.Join(place, " > "))
}

// spend counts work, and notices cancellation.
func (b *binder) spend(work int) error {
	if b.work += work; b.work > maxWork {
		return fault.Errorf(fault.Exhausted, "the plan expands to more than %d fields and expressions", maxWork)
	}
	return b.ctx.Err()
}

func (b *binder) root() (*plan.Query, error) {
	root, err := rootOf(b.source)
	if err != nil {
		return nil, err
	}
	result, err := b.rel(root.GetInput())
	if err != nil {
		return nil, err
	}
	fields, err := resultFields(plan.Types(result.fields), root.GetNames())
	if err != nil {
		return nil, err
	}
	query := &plan.Query{Names: make([]string, len(fields))}
	result.fields = slices.Clone(result.fields)
	for i, field := range fields {
		query.Names[i] = field.Name
		if result.fields[i], err = functions.Convert(result.fields[i], field.Type); err != nil {
			return nil, err
		}
		if len(root.GetNames()) == 0 {
			query.Names[i] = nameOf(result.fields[i], i)
		}
	}
	query.Relation = result.materialize()
	for _, with := range slices.Backward(b.withs) {
		with.Body, query.Node = query.Node, with
	}
	return query, nil
}

// rootOf returns the one relation that is the plan's result.
func rootOf(source *pb.Plan) (*pb.RelRoot, error) {
	var roots []*pb.RelRoot
	for _, relation := range source.GetRelations() {
		if root := relation.GetRoot(); root != nil {
			roots = append(roots, root)
		}
	}
	switch {
	case len(roots) == 1:
		return roots[0], nil
	case len(roots) > 1:
		return nil, fault.Unsupportedf("a plan with %d root relations", len(roots))
	case len(source.GetRelations()) == 1:
		return &pb.RelRoot{Input: source.GetRelations()[0].GetRel()}, nil
	}
	return nil, fault.Invalidf("the plan has no root relation")
}

func resultFields(columns []*vector.Type, names []string) ([]vector.Field, error) {
	if len(names) == 0 {
		return types.Tuple(columns).Fields, nil
	}
	fields, ok := types.NameColumns(columns, names)
	if !ok {
		return nil, misfitf("the root has %d names for %d fields", len(names), len(types.FieldNames(types.Tuple(columns))))
	}
	return fields, nil
}
