// Package listagg defines the scalar functions that run an aggregate over each
// list, such as list_sum. It stands apart because package aggregate builds on
// package function; importing it is what makes these functions known.
package listagg

import (
	"slices"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/function/aggregate"
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/memory"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

const funcAggregate = "list_aggregate"

var shorthands = []string{
	"any_value", "approx_count_distinct", "avg", "bit_and", "bit_or", "bit_xor", "bool_and", "bool_or", "entropy", "first",
	"histogram", "kurtosis", "kurtosis_pop", "last", "mad", "max", "median", "min", "mode", "product", "sem", "skewness",
	"stddev_pop", "stddev_samp", "string_agg", "sum", "var_pop", "var_samp",
}

func init() {
	registry.Define(funcAggregate+" list_aggr array_aggregate array_aggr aggregate",
		registry.Fn(nil, registry.AnyList, vector.Text, registry.Any).Repeating().Refined(signature).Runs(prepare))
	for _, name := range shorthands {
		registry.Define("list_"+name, registry.Fn(nil, registry.AnyList).Means(func(args []plan.Expr) (plan.Expr, error) {
			return registry.Bind(funcAggregate, args[0], registry.Text(name))
		}))
	}
}

// measureOf binds the aggregate to a column that stands for the elements.
func measureOf(args []plan.Expr, list *vector.Type) (plan.Measure, *plan.Column, error) {
	name, ok := args[1].(*plan.Literal)
	if !ok || slices.ContainsFunc(args[2:], func(arg plan.Expr) bool {
		return plan.Contains(arg, func(part plan.Expr) bool { _, isColumn := part.(*plan.Column); return isColumn })
	}) {
		return plan.Measure{}, nil, fault.Invalidf("the aggregate's name and further arguments must be constants")
	}
	element := plan.NewColumn("element", list.Element())
	measure, err := aggregate.Bind(name.Value.Bytes, append([]plan.Expr{element}, args[2:]...))
	return measure, element, err
}

func signature(s *registry.Signature) error {
	measure, _, err := measureOf(s.Args, s.Params[0])
	if err == nil {
		s.Result = measure.Column.Type()
		s.Fallible = !slices.Contains([]string{"min", "max", "count", "first", "last", "any_value", "bool_and", "bool_or"}, measure.Name)
	}
	return err
}

// runner treats each list of a batch as a group.
type runner struct {
	measure  plan.Measure
	args     []*function.Evaluator
	pool     *memory.Pool
	charge   *kernel.Charge
	elements kernel.Elements
	taken    vector.Vector
}

func prepare(site *kernel.Site) (kernel.Func, error) {
	measure, element, err := measureOf(site.Call.Args, site.Type(0))
	r := &runner{measure: measure, pool: poolOf(site.Env), charge: site.Charge, args: make([]*function.Evaluator, len(measure.Args))}
	for i := 0; i < len(r.args) && err == nil; i++ {
		r.args[i], err = function.Compile(measure.Args[i], []*plan.Column{element}, site.Env)
	}
	return r.run, err
}

func poolOf(env *kernel.Env) *memory.Pool {
	if env.Memory != nil {
		return env.Memory.Pool()
	}
	return memory.NewPool(4 * kernel.MaxBytes)
}

func (r *runner) run(args []*vector.Vector, out *vector.Vector) error {
	account := r.pool.NewAccount()
	defer account.Close()
	states, err := aggregate.New(r.measure, account)
	if err != nil {
		return err
	}
	defer states.Close()
	if err := states.Grow(out.Len); err != nil {
		return err
	}
	if err := r.update(states, args[0]); err != nil {
		return err
	}
	return states.Finish(0, out.Len, out)
}

func (r *runner) update(states aggregate.States, lists *vector.Vector) (err error) {
	if err := r.elements.List(lists); err != nil || len(r.elements.Rows) == 0 {
		return err
	}
	r.taken.Take(lists.Children[0], r.elements.Rows)
	const bytesOfElement = 8 // its row and its owner
	if err := r.charge.Cover(kernel.Weight(&r.taken, r.taken.Len) + bytesOfElement*int64(r.taken.Len)); err != nil {
		return err
	}
	values := make([]*vector.Vector, len(r.args))
	for i, arg := range r.args {
		if values[i], err = arg.Eval(&vector.Batch{Columns: []*vector.Vector{&r.taken}, Len: r.taken.Len}); err != nil {
			return err
		}
	}
	return states.Update(vector.Reinterpret[uint32](r.elements.Owners), values)
}
