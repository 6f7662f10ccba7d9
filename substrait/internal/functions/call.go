// Package functions is the table between Substrait's functions and the engine's
// kernels, in both directions.
package functions

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/names"
	"flightd/internal/plan"
	"flightd/internal/vector"
	"flightd/substrait/internal/types"
)

// Call is an invocation in a plan, with its arguments bound.
type Call struct {
	Composer
	Name     string // in lower case, without a signature
	Ours     bool   // it names a kernel, in flightd's own extension
	Producer Producer
	Args     []plan.Expr
	Enums    []string // in upper case
	Options  []*pb.FunctionOption
	Declared *vector.Type // nil if the plan gives no output type

	// These three describe an aggregate or window function.
	Phase      pb.AggregationPhase
	Distinct   bool
	Descending bool // its first sort field is

	// Comparands returns simpler values that compare as the given ones do.
	Comparands func(args []plan.Expr) []plan.Expr
	// Stored returns a value without the cast that base_schema puts on it.
	Stored func(value plan.Expr) plan.Expr
	// LookUp returns a map's value for a key.
	LookUp func(value, key plan.Expr) (plan.Expr, error)

	measure Measurer
}

// definition says how many values a function takes, and what it stands for.
type definition struct {
	least, most int
	lambdas     bool // values after the first may be lambdas
	build       func(c *Call) plan.Expr
}

const many = math.MaxInt

type table map[string]definition

// scalars are the standard scalar functions, by family.
var scalars = []table{logicFunctions, arithmeticFunctions, realFunctions, textFunctions, patternFunctions, timeFunctions, listFunctions}

// Scalar returns the expression of a scalar function.
func Scalar(c *Call) (plan.Expr, error) {
	if c.Ours {
		return c.finish(c.ourScalar())
	}
	if d, found := find(c.Name, append([]table{scalarHabits[c.Producer]}, scalars...)); found {
		return c.build(d)
	}
	if c.Producer == DuckDB && function.Exists(c.Name) {
		return c.build(sql(c.Name, 0, many))
	}
	return nil, c.unknown("function", scalars)
}

func find(name string, tables []table) (definition, bool) {
	for _, t := range tables {
		if d, found := t[name]; found {
			return d, true
		}
	}
	return definition{}, false
}

func (c *Call) unknown(what string, tables []table) error {
	var known []string
	for _, t := range tables {
		known = slices.AppendSeq(known, maps.Keys(t))
	}
	return fault.Unsupportedf("%s %q%s", what, c.Name, names.Hint(c.Name, known))
}

func (c *Call) build(d definition) (plan.Expr, error) {
	if len(c.Args) < d.least || len(c.Args) > d.most {
		return nil, fault.Invalidf("%s does not take %d values", c.Name, len(c.Args))
	}
	for i, arg := range c.Args {
		if _, isLambda := arg.(*plan.Lambda); isLambda && (i == 0 || !d.lambdas) {
			return nil, fault.Invalidf("%s does not take a lambda there", c.Name)
		}
	}
	return c.finish(d.build(c))
}

// finish refuses what the function did not look at, and honours the declared type.
func (c *Call) finish(e plan.Expr) (plan.Expr, error) {
	switch {
	case c.Err != nil:
		return nil, fmt.Errorf("function %s: %w", c.Name, c.Err)
	case len(c.Options) > 0:
		return nil, fault.Unsupportedf("option %q of %s", c.Options[0].GetName(), c.Name)
	case len(c.Enums) > 0:
		return nil, fault.Unsupportedf("argument %s of %s", c.Enums[0], c.Name)
	case c.Declared == nil || types.Alike(e.Type(), c.Declared):
		return e, nil
	case e.Type().Kind == vector.KindBool: // DuckDB declares a filter's comparison as the type compared
		return e, nil
	case family(e.Type()) != family(c.Declared) && e.Type().Kind != vector.KindNull:
		return nil, fault.Invalidf("%s gives %s, but the plan declares %s", c.Name, e.Type(), c.Declared)
	}
	return Cast(e, c.Declared, false)
}

// family groups the types that can stand for each other as a function's result.
func family(t *vector.Type) vector.Kind {
	switch {
	case t.IsNumber():
		return vector.KindDecimal
	case t.Kind == vector.KindDate:
		return vector.KindTimestamp
	}
	return t.Kind
}

// option returns the first value of an option that the plan prefers and the
// function supports. The first supported value is the default. Options used to
// be enum arguments, and some have become such again, so those count too.
func (c *Call) option(name string, supported ...string) string {
	isSupported := func(value string) bool { return slices.Contains(supported, strings.ToUpper(value)) }
	given := slices.IndexFunc(c.Options, func(o *pb.FunctionOption) bool { return strings.EqualFold(o.GetName(), name) })
	if given < 0 {
		if i := slices.IndexFunc(c.Enums, isSupported); i >= 0 {
			value := c.Enums[i]
			c.Enums = slices.Delete(c.Enums, i, i+1)
			return value
		}
		return supported[0]
	}
	preferences := c.Options[given].GetPreference()
	c.Options = slices.Delete(slices.Clone(c.Options), given, given+1)
	if i := slices.IndexFunc(preferences, isSupported); i >= 0 {
		return strings.ToUpper(preferences[i])
	}
	c.fail(fault.Unsupportedf("option %s = %s", name, strings.Join(preferences, " or ")))
	return supported[0]
}

// enum takes the next enum argument, which must be there.
func (c *Call) enum(what string) string {
	if len(c.Enums) == 0 {
		c.fail(fault.Invalidf("the %s is missing", what))
		return ""
	}
	value := c.Enums[0]
	c.Enums = c.Enums[1:]
	return value
}

// arg returns a value that may be left out, or its default.
func (c *Call) arg(i int, otherwise plan.Expr) plan.Expr {
	if i < len(c.Args) {
		return c.Args[i]
	}
	return otherwise
}

// result returns the declared type if it is of a kind, and else the standard's.
func (c *Call) result(kind vector.Kind, standard *vector.Type) *vector.Type {
	if cmp.Or(c.Declared, vector.Null).Kind == kind {
		return c.Declared
	}
	return standard
}

// declaresFloat reports whether the plan wants a FLOAT or a DOUBLE.
func (c *Call) declaresFloat() bool { return c.Declared != nil && c.Declared.IsFloat() }

// all reports whether every value's type passes a test.
func (c *Call) all(test func(*vector.Type) bool) bool {
	return !slices.ContainsFunc(c.Args, func(arg plan.Expr) bool { return !test(arg.Type()) })
}

func takes(least, most int, build func(c *Call) plan.Expr) definition {
	return definition{least: least, most: most, build: build}
}

// sql defines a function that means what one of SQL's does.
func sql(name string, least, most int) definition {
	return definition{least: least, most: most, lambdas: true, build: func(c *Call) plan.Expr { return c.SQL(name, c.Args...) }}
}

// The functions of our extension that are no kernels: casts to a type with field
// names, which follow the value as strings.
const (
	NamedCast    = "named_cast"
	NamedTryCast = "named_try_cast"
)

func (c *Call) ourScalar() plan.Expr {
	switch {
	case c.Name == plan.FuncMapValue && len(c.Args) == 2:
		return c.keep(func() (plan.Expr, error) { return c.LookUp(c.Args[0], c.Args[1]) })
	case c.Name != NamedCast && c.Name != NamedTryCast:
		return c.Kernel(c.Name, c.Args...)
	case c.Declared == nil || len(c.Args) != 1+len(types.FieldNames(c.Declared)):
		return c.fail(fault.Invalidf("it needs a value, an output type, and a name for each field of that"))
	}
	fieldNames := make([]string, len(c.Args)-1)
	for i, arg := range c.Args[1:] {
		name, ok := constantOf(arg)
		if !ok || name.Type.Kind != vector.KindText {
			return c.fail(fault.Invalidf("a field's name must be a string literal"))
		}
		fieldNames[i] = name.Bytes
	}
	return c.keep(func() (plan.Expr, error) {
		return function.Cast(c.Args[0], types.Named(c.Declared, fieldNames), c.Name == NamedTryCast)
	})
}
