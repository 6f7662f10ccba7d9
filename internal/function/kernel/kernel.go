// Package kernel is what scalar functions share at run time: the shape of a
// kernel, the caller that spares kernels NULLs and encodings, and loops that
// turn a function of one row into a kernel.
package kernel

import (
	"strings"
	"time"

	"flightd/internal/fault"
	"flightd/internal/memory"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// Env is what a query knows of its session. A nil Zone is UTC.
type Env struct {
	Now                   time.Time
	Zone                  *time.Location
	User, Catalog, Schema string
	// Canceled, if set, is the Err of the running query's context. Kernels that
	// can be slow ask it within a batch.
	Canceled func() error
	// Memory, if set, is the running query's account.
	Memory *memory.Account
}

// Err returns an error once the query has been canceled. e may be nil.
func (e *Env) Err() error {
	if e == nil || e.Canceled == nil {
		return nil
	}
	return e.Canceled()
}

// Location returns the session's time zone. e may be nil.
func (e *Env) Location() *time.Location {
	if e == nil || e.Zone == nil {
		return time.UTC
	}
	return e.Zone
}

// Func computes a value for each row of out, which has been Reset to the
// result's type and the arguments' length. out may borrow from the arguments
// and from the kernel's own memory. A Func serves one lane.
type Func func(args []*vector.Vector, out *vector.Vector) error

// Test is a boolean kernel that cannot fail, on one flat argument. It writes
// the rows that pass to the start of passed, and returns their number. None of
// the rows is NULL. passed is as long as rows, and may be the same slice.
type Test func(v *vector.Vector, rows, passed []int32) int

// Lambda evaluates a function argument. Row i of params belongs to row
// owners[i] of the call. The result is valid until the next call.
type Lambda func(params []*vector.Vector, owners []int32) (*vector.Vector, error)

// Input says what a kernel's arguments look like.
type Input uint8

// The kinds of input.
const (
	// Strict arguments are flat and never NULL. The result of a row with a NULL
	// argument is NULL, without the kernel's help.
	Strict Input = iota
	// Blind is Strict for cheap kernels on fixed-width values, which may also be
	// shown the garbage in the slots of NULLs. Errors that this causes are dropped.
	Blind
	// Raw arguments have any form, and may be NULL.
	Raw
)

// Site is one call in one lane.
type Site struct {
	Call *plan.Call
	Env  *Env
	// Constants has the value of each argument that is the same for every row.
	Constants []*vector.Value
	// Lambda stands for the call's lambda, whose place in the arguments holds NULLs.
	Lambda Lambda
	// Charge covers the memory that the call keeps.
	Charge *Charge
}

// Type returns the type of an argument.
func (s *Site) Type(arg int) *vector.Type { return s.Call.Args[arg].Type() }

// Constant returns an argument's value if it exists, is constant and is not NULL.
func (s *Site) Constant(arg int) (vector.Value, bool) {
	if arg >= len(s.Constants) || s.Constants[arg] == nil || s.Constants[arg].Null {
		return vector.Value{}, false
	}
	return *s.Constants[arg], true
}

// RangeError is the error of a row whose arguments have no result of the call's type.
func (s *Site) RangeError(args []*vector.Vector, row int) error {
	values := make([]string, len(args))
	for i, arg := range args {
		values[i] = Show(arg.Value(row))
	}
	return fault.Invalidf("%s(%s) is out of range for %s", s.Call.Name, strings.Join(values, ", "), s.Call.Result)
}

// Prepare makes the kernel of a site. Its error is raised when a row gets there.
type Prepare func(*Site) (Func, error)

// Stateless prepares a kernel that needs nothing of its site.
func Stateless(f Func) Prepare { return func(*Site) (Func, error) { return f, nil } }

// The most that one call may build for one batch.
const (
	MaxBytes    = 256 << 20
	MaxElements = 1 << 24
	// MaxCopy bounds the Weight of nested values, through all their levels.
	MaxCopy = 512 << 20
)

// TooLarge is the error of a function that would pass one of these limits.
func TooLarge(name string) error {
	return fault.Errorf(fault.Exhausted, "the result of %s is too large: the limit is %d MiB of text, %d list elements or %d MiB of nested values for a batch of rows",
		name, MaxBytes>>20, MaxElements, MaxCopy>>20)
}

// Bit returns 1 for true and 0 for false, without a branch.
func Bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

const longestShown = 200

// Show spells a value for an error message.
func Show(x vector.Value) string {
	text := x.String()
	if len(text) > longestShown {
		text = string([]rune(text[:longestShown])) + "..."
	}
	if x.Type.Kind == vector.KindText && !x.Null {
		return "'" + text + "'"
	}
	return text
}
