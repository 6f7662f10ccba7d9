package function

import (
	"slices"

	"flightd/internal/fault"
	"flightd/internal/function/cast"
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// compiler turns expressions over one list of columns into nodes.
type compiler struct {
	env    *Env
	inputs []*plan.Column
	uses   map[plan.Expr]usage
	meter  *kernel.Meter
	// source, within a perEntry node, is what the batch's only column stands for.
	source plan.Expr
}

func (c *compiler) charge() *kernel.Charge { return &kernel.Charge{Meter: c.meter} }

// usage is what an expression depends on. The zero value is a constant's.
type usage struct {
	source plan.Expr // the one column, or path into a column
	varied bool      // more than one, or something volatile
}

func (u usage) with(other usage) usage {
	if u.source == nil {
		u.source = other.source
	}
	u.varied = u.varied || other.varied || other.source != nil && !plan.Equal(u.source, other.source)
	return u
}

func (c *compiler) usage(e plan.Expr) (u usage) {
	switch e := e.(type) {
	case *plan.Column:
		return usage{source: e}
	case *plan.Lambda:
		return usage{varied: len(captured(e)) > 0 || plan.IsVolatile(e)}
	case *plan.Call:
		if known, ok := c.uses[e]; ok {
			return known
		}
		u.varied = e.Volatile
		for _, arg := range e.Args {
			u = u.with(c.usage(arg))
		}
		if _, isStep := plan.StepOf(e); isStep && !u.varied && u.source != nil && plan.Equal(u.source, e.Args[0]) {
			u.source = e
		}
		c.uses[e] = u
	}
	return u
}

func (c *compiler) compile(e plan.Expr) (node, error) {
	if c.source != nil && c.usage(e).source != nil && plan.Equal(e, c.source) {
		return &column{}, nil
	}
	switch e := e.(type) {
	case *plan.Literal:
		return newConstant(e.Value), nil
	case *plan.Column:
		index := slices.Index(c.inputs, e)
		if index < 0 {
			return nil, fault.Internalf("column %s is not among an expression's inputs", e.Name)
		}
		return &column{index: index}, nil
	case *plan.Lambda:
		return c.lambda(e)
	case *plan.Parameter:
		return nil, fault.Invalidf("parameter %d has no value", e.Index+1)
	case *plan.Call:
		switch u := c.usage(e); {
		case u == usage{}:
			return c.fold(e)
		case !u.varied && c.source == nil && u.source != e && !u.source.Type().IsNested() && !isNullTest(e, u.source):
			return c.perEntry(e, u.source)
		}
		return c.call(e)
	}
	return nil, fault.Internalf("a subquery cannot be evaluated as an expression")
}

// isNullTest reports whether e is IS [NOT] NULL of source, which is cheaper than any memo.
func isNullTest(e *plan.Call, source plan.Expr) bool {
	if inner, ok := e.Args[0].(*plan.Call); ok && e.Name == plan.FuncNot {
		e = inner
	}
	return e.Name == plan.FuncIsNull && e.Args[0] == source
}

// fold evaluates a constant call now. Its error waits for a row.
func (c *compiler) fold(e *plan.Call) (node, error) {
	n, err := c.call(e)
	if err != nil {
		return nil, err
	}
	result, err := n.eval(&vector.Batch{Len: 1}, vector.Rows(1))
	if err != nil {
		return failure{err}, nil
	}
	return constantOf(result), nil
}

func (c *compiler) call(e *plan.Call) (node, error) {
	args := make([]node, len(e.Args))
	for i, arg := range e.Args {
		var err error
		if args[i], err = c.compile(arg); err != nil {
			return nil, err
		}
	}
	switch e.Name {
	case plan.FuncAnd:
		return newConjunction(fuseRanges(e.Args, args)), nil
	case plan.FuncOr:
		return newDisjunction(args), nil
	case plan.FuncCase:
		return newChoice(c.merger(e), args), nil
	case plan.FuncCoalesce:
		return &coalesce{args: args, merger: c.merger(e)}, nil
	case funcTry:
		return &attempt{arg: args[0], merger: c.merger(e)}, nil
	case plan.FuncIsNull:
		return &nullTest{subject: subject{arg: args[0]}, null: true}, nil
	case plan.FuncNot:
		if test, ok := args[0].(interface{ negate() }); ok {
			test.negate()
			return args[0], nil
		}
	case plan.FuncCast, plan.FuncTryCast:
		caller, err := cast.NewCaller(e.Args[0].Type(), e.Result, e.Name == plan.FuncTryCast, c.env)
		return newCall(e, caller, args, c.charge()), err
	}
	return c.kernel(e, args)
}

func (c *compiler) kernel(e *plan.Call, args []node) (node, error) {
	overload, err := registry.Find(e)
	if err != nil {
		return nil, err
	}
	site := &kernel.Site{Call: e, Env: c.env, Constants: make([]*vector.Value, len(args)), Charge: c.charge()}
	for i, arg := range args {
		switch arg := arg.(type) {
		case *constant:
			site.Constants[i] = arg.boxed()
		case *lambda:
			site.Lambda = arg.apply
		}
	}
	if overload.Test != nil && !slices.ContainsFunc(site.Constants[1:], func(x *vector.Value) bool { return x == nil || x.Null }) {
		if test := overload.Test(site); test != nil {
			return newValueTest(args[0], test), nil
		}
	}
	run, err := overload.Prepare(site)
	if err != nil {
		run = func([]*vector.Vector, *vector.Vector) error { return err }
	}
	return newCall(e, kernel.NewCaller(run, overload.Input, e.Result, len(args)), args, site.Charge), nil
}
