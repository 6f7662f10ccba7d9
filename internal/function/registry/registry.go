// Package registry holds the scalar functions by name, and binds calls to them.
// Each family of functions defines its own in an init function:
//
//	registry.Define("twice", registry.Fn(vector.Int64, vector.Int64).
//		Runs(kernel.Scalars(func(r *kernel.Row) int64 { return 2 * r.Int(0) })))
//
// A kernel's name is what a plan.Call holds. A SQL name leads to a kernel, and
// is usually the same.
package registry

import (
	"maps"
	"slices"
	"strings"

	"flightd/internal/function/kernel"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// Overload is one signature of a function, and its implementation.
type Overload struct {
	// Params are types or wildcards. The last repeats if Variadic, or is left out.
	Params   []*vector.Type
	Variadic bool
	// Result is nil for the type of the first argument, once that is cast.
	Result             *vector.Type
	Fallible, Volatile bool
	// Refine, if set, adjusts the signature to the arguments. It must leave alone
	// the types of arguments that it has been through before.
	Refine func(*Signature) error

	Input   kernel.Input
	Prepare kernel.Prepare
	// Test, if set, is tried first when all arguments but the first are constant.
	// It may return nil.
	Test func(*kernel.Site) kernel.Test
	// Expand makes the overload a macro: it stands for the expression returned.
	Expand func(args []plan.Expr) (plan.Expr, error)
	// LambdaParams, if the last argument is a lambda, returns the types that it may take.
	LambdaParams func(before []plan.Expr) []*vector.Type
}

// Signature is a call being bound: Args are about to be cast to Params.
type Signature struct {
	Args     []plan.Expr
	Params   []*vector.Type
	Result   *vector.Type
	Fallible bool
}

// Literal returns an argument's value if it exists, is a literal and is not NULL.
func (s *Signature) Literal(arg int) (vector.Value, bool) {
	if arg < len(s.Args) {
		if literal, ok := s.Args[arg].(*plan.Literal); ok {
			return literal.Value, !literal.Value.Null
		}
	}
	return vector.Value{}, false
}

// Fn starts an overload from its result and its parameters.
func Fn(result *vector.Type, params ...*vector.Type) Overload {
	return Overload{Params: params, Result: result}
}

// Runs gives the overload a kernel with Strict input.
func (o Overload) Runs(prepare kernel.Prepare) Overload {
	o.Prepare = prepare
	return o
}

// RunsBlind gives the overload a kernel with Blind input.
func (o Overload) RunsBlind(prepare kernel.Prepare) Overload {
	o.Prepare, o.Input = prepare, kernel.Blind
	return o
}

// RunsRaw gives the overload a kernel with Raw input.
func (o Overload) RunsRaw(prepare kernel.Prepare) Overload {
	o.Prepare, o.Input = prepare, kernel.Raw
	return o
}

// Means makes the overload a macro.
func (o Overload) Means(expand func(args []plan.Expr) (plan.Expr, error)) Overload {
	o.Expand = expand
	return o
}

// MayFail sets Fallible.
func (o Overload) MayFail() Overload {
	o.Fallible = true
	return o
}

// Varies sets Volatile.
func (o Overload) Varies() Overload {
	o.Volatile = true
	return o
}

// Repeating sets Variadic.
func (o Overload) Repeating() Overload {
	o.Variadic = true
	return o
}

// Refined sets Refine.
func (o Overload) Refined(refine func(*Signature) error) Overload {
	o.Refine = refine
	return o
}

// Tests sets Test.
func (o Overload) Tests(test func(*kernel.Site) kernel.Test) Overload {
	o.Test = test
	return o
}

// Optional returns the overload, and its forms without up to n last parameters.
func (o Overload) Optional(n int) []Overload {
	forms := make([]Overload, n+1)
	for i := range forms {
		forms[i] = o
		forms[i].Params = o.Params[:len(o.Params)-n+i]
	}
	return forms
}

// For returns an overload for each of the types.
func For(types []*vector.Type, overload func(t *vector.Type) Overload) []Overload {
	overloads := make([]Overload, len(types))
	for i, t := range types {
		overloads[i] = overload(t)
	}
	return overloads
}

// The tables are written during initialization only.
var (
	kernels  = map[string][]Overload{}
	sqlNames = map[string][]string{}
)

// Define adds overloads to the kernel with the first of the space-separated
// names, and makes all of them its SQL names.
func Define(names string, overloads ...Overload) {
	name, _, _ := strings.Cut(names, " ")
	DefineKernel(name, overloads...)
	Alias(names, name)
}

// DefineKernel adds overloads to a kernel, without naming it in SQL.
func DefineKernel(name string, overloads ...Overload) {
	kernels[name] = append(kernels[name], overloads...)
}

// Alias lets space-separated SQL names lead to a kernel. A name may lead to
// several, whose overloads then compete.
func Alias(names, kernelName string) {
	for name := range strings.FieldsSeq(names) {
		if !slices.Contains(sqlNames[name], kernelName) {
			sqlNames[name] = append(sqlNames[name], kernelName)
		}
	}
}

// SQLNames returns the names of SQL's functions and operators, in order.
func SQLNames() []string { return slices.Sorted(maps.Keys(sqlNames)) }

// KernelNames returns the names that Bind takes, in order.
func KernelNames() []string { return slices.Sorted(maps.Keys(kernels)) }

// KernelOverloads returns a kernel's overloads, which must not be changed.
func KernelOverloads(name string) []Overload { return kernels[name] }

// Kernels returns the names of the kernels that a SQL name leads to.
func Kernels(sqlName string) []string { return sqlNames[strings.ToLower(sqlName)] }

// Overloads returns all that a SQL name leads to.
func Overloads(sqlName string) []Overload {
	var overloads []Overload
	for _, name := range Kernels(sqlName) {
		overloads = append(overloads, kernels[name]...)
	}
	return overloads
}
