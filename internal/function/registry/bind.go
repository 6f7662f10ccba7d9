package registry

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"flightd/internal/fault"
	"flightd/internal/function/cast"
	"flightd/internal/names"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// Bind calls a kernel: it picks the overload and casts the arguments.
func Bind(name string, args ...plan.Expr) (plan.Expr, error) {
	if kernels[name] == nil {
		return nil, fault.Invalidf("unknown function %q%s", name, names.Hint(name, KernelNames()))
	}
	return bind(name, []string{name}, args)
}

// BindSQL is Bind for the name of a SQL function or operator.
func BindSQL(name string, args ...plan.Expr) (plan.Expr, error) {
	candidates := Kernels(name)
	if candidates == nil {
		return nil, fault.Invalidf("unknown function %q%s", name, names.Hint(name, SQLNames()))
	}
	return bind(name, candidates, args)
}

// Find returns the overload that a call was bound to.
func Find(call *plan.Call) (*Overload, error) {
	_, overload := choose([]string{call.Name}, call.Args)
	if overload == nil || overload.Expand != nil {
		return nil, fault.Internalf("there is no kernel for %s", describe(call.Name, call.Args))
	}
	return overload, nil
}

func bind(shown string, candidates []string, args []plan.Expr) (plan.Expr, error) {
	name, overload := choose(candidates, args)
	if overload == nil {
		return nil, fault.Invalidf("no function matches %s%s", describe(shown, args), alternatives(shown, candidates, len(args)))
	}
	s := &Signature{Args: slices.Clone(args), Params: make([]*vector.Type, len(args)), Result: overload.Result, Fallible: overload.Fallible}
	for i, arg := range args {
		s.Params[i], _, _ = match(arg, overload.param(i))
	}
	if overload.Refine != nil {
		if err := overload.Refine(s); err != nil {
			return nil, fmt.Errorf("%s: %w", describe(shown, args), err)
		}
	}
	if err := s.castArgs(overload); err != nil {
		return nil, fmt.Errorf("%s: %w", describe(shown, args), err)
	}
	if overload.Expand != nil {
		return overload.Expand(s.Args)
	}
	if s.Result == nil {
		s.Result = s.Params[0]
	}
	return &plan.Call{Name: name, Args: s.Args, Result: s.Result, Fallible: s.Fallible, Volatile: overload.Volatile}, nil
}

// castArgs leaves a macro's Any arguments loose, for the calls that it makes.
func (s *Signature) castArgs(overload *Overload) (err error) {
	for i, arg := range s.Args {
		if overload.Expand != nil && overload.param(i) == Any && s.Params[i] == arg.Type() {
			continue
		}
		if s.Args[i], err = cast.To(arg, s.Params[i], false); err != nil {
			return err
		}
	}
	return nil
}

func (o *Overload) param(i int) *vector.Type { return o.Params[min(i, len(o.Params)-1)] }

func (o *Overload) takes(count int) bool {
	return count == len(o.Params) || o.Variadic && count >= len(o.Params)-1
}

func (o *Overload) cost(args []plan.Expr) int {
	if !o.takes(len(args)) {
		return math.MaxInt
	}
	sum := 0
	for i, arg := range args {
		_, cost, ok := match(arg, o.param(i))
		if !ok {
			return math.MaxInt
		}
		sum += cost
	}
	return sum
}

// choose returns the first of the cheapest overloads, or nil.
func choose(candidates []string, args []plan.Expr) (name string, best *Overload) {
	least := math.MaxInt
	for _, candidate := range candidates {
		overloads := kernels[candidate]
		for i := 0; i < len(overloads) && least > 0; i++ {
			if cost := overloads[i].cost(args); cost < least {
				name, best, least = candidate, &overloads[i], cost
			}
		}
	}
	return name, best
}

const mostShown = 6

func describe(name string, args []plan.Expr) string {
	var types []string
	for _, arg := range args[:min(len(args), mostShown)] {
		types = append(types, arg.Type().String())
	}
	if len(args) > mostShown {
		types = append(types, "...")
	}
	return spell(name, types)
}

func spell(name string, types []string) string {
	if len(types) == 2 && !unicode.IsLetter(rune(name[0])) {
		return types[0] + " " + name + " " + types[1]
	}
	return name + "(" + strings.Join(types, ", ") + ")"
}

// Spell returns the overload as a call with types for arguments.
func (o *Overload) Spell(name string) string {
	types := make([]string, len(o.Params))
	for i, param := range o.Params {
		types[i] = TypeName(param)
	}
	if o.Variadic {
		types[len(types)-1] += "..."
	}
	return spell(name, types)
}

func alternatives(shown string, candidates []string, count int) string {
	var all, sameCount []string
	for _, candidate := range candidates {
		for _, overload := range kernels[candidate] {
			if all = append(all, overload.Spell(shown)); overload.takes(count) {
				sameCount = append(sameCount, overload.Spell(shown))
			}
		}
	}
	if len(sameCount) > 0 {
		all = sameCount
	}
	if len(all) > mostShown {
		return "; an explicit cast may be needed"
	}
	return "; there is " + strings.Join(all, ", ")
}

// Builder writes the body of a macro, and keeps the first error.
type Builder struct{ err error }

// Macro adapts a function that builds an expression, for Means.
func Macro(build func(b *Builder, args []plan.Expr) plan.Expr) func([]plan.Expr) (plan.Expr, error) {
	return func(args []plan.Expr) (plan.Expr, error) {
		var b Builder
		e := build(&b, args)
		return e, b.err
	}
}

// Keep returns e, or a NULL in its place if there is an error.
func (b *Builder) Keep(e plan.Expr, err error) plan.Expr {
	if err == nil {
		return e
	}
	if b.err == nil {
		b.err = err
	}
	return Null(vector.Null)
}

// Call binds a kernel.
func (b *Builder) Call(name string, args ...plan.Expr) plan.Expr { return b.Keep(Bind(name, args...)) }

// Cast converts an expression.
func (b *Builder) Cast(e plan.Expr, to *vector.Type) plan.Expr { return b.Keep(cast.To(e, to, false)) }

// UnlessNull is e where subject is not NULL, and else NULL.
func (b *Builder) UnlessNull(subject, e plan.Expr) plan.Expr {
	return b.Call(plan.FuncCase, plan.Not(b.Call(plan.FuncIsNull, subject)), e)
}

// Null returns the NULL of a type.
func Null(t *vector.Type) plan.Expr { return plan.Constant(vector.NullValue(t)) }

// Int returns a BIGINT literal.
func Int(n int64) plan.Expr { return plan.Constant(vector.IntValue(vector.Int64, n)) }

// Text returns a VARCHAR literal.
func Text(s string) plan.Expr { return plan.Constant(vector.TextValue(s)) }

// Unify makes the parameters at some positions, or all if none is given, their
// arguments' common type, and returns it.
func (s *Signature) Unify(common func(...plan.Expr) (*vector.Type, error), positions ...int) (*vector.Type, error) {
	if positions == nil {
		for i := range s.Args {
			positions = append(positions, i)
		}
	}
	args := make([]plan.Expr, len(positions))
	for i, position := range positions {
		args[i] = s.Args[position]
	}
	t, err := common(args...)
	for _, position := range positions {
		s.Params[position] = t
	}
	return t, err
}

// Alike is the Refine of a function whose arguments all take one type.
func Alike(s *Signature) error {
	_, err := s.Unify(cast.Common)
	return err
}

// Rebind replaces a column in e by one of another type, and binds the calls above it again.
func Rebind(e plan.Expr, old, replacement *plan.Column) (plan.Expr, error) {
	var b Builder
	var rebind func(plan.Expr) plan.Expr
	rebind = func(e plan.Expr) plan.Expr {
		if e == old {
			return replacement
		}
		changed := plan.MapParts(e, rebind)
		call, ok := changed.(*plan.Call)
		switch {
		case !ok || changed == e:
			return changed
		case call.Name == plan.FuncCast || call.Name == plan.FuncTryCast:
			return b.Keep(cast.To(call.Args[0], call.Result, call.Name == plan.FuncTryCast))
		}
		return b.Call(call.Name, call.Args...)
	}
	e = rebind(e)
	return e, b.err
}
