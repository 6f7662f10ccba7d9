// Package fault tells whose mistake an error is. Only package server turns a
// kind into a status code.
package fault

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// Kind classifies an error.
type Kind uint8

// The kinds of error.
const (
	Internal    Kind = iota // our bug, or an error that nobody classified
	Invalid                 // the query is wrong, or fails on this data
	Unsupported             // the query is right, and names a feature that we lack
	Corrupt                 // stored data is damaged
	Exhausted               // a stated limit was reached
	Denied                  // the user may not do this
	Stale                   // what the query was planned on has changed; a retry may work
	Cancelled               // somebody stopped the query
	TimedOut                // a limit on time was reached
	Unavailable             // the server cannot take the call now; another may
	Missing                 // what the request names does not exist
	Exists                  // what the request would create exists
)

// Error is an error of a known kind.
type Error struct {
	Kind Kind
	// Stack is set for a recovered panic. It belongs in the log, not in a reply.
	Stack []byte
	err   error
}

func (e *Error) Error() string { return e.err.Error() }
func (e *Error) Unwrap() error { return e.err }

// Errorf is fmt.Errorf with a kind.
func Errorf(kind Kind, format string, args ...any) error {
	return &Error{Kind: kind, err: fmt.Errorf(format, args...)}
}

// Invalidf reports a mistake in the query.
func Invalidf(format string, args ...any) error { return Errorf(Invalid, format, args...) }

// Unsupportedf reports a missing feature, which the format names.
func Unsupportedf(format string, args ...any) error {
	return Errorf(Unsupported, "unsupported: "+format, args...)
}

// Corruptf reports damaged data.
func Corruptf(format string, args ...any) error { return Errorf(Corrupt, format, args...) }

// Internalf reports a bug in flightd.
func Internalf(format string, args ...any) error {
	return Errorf(Internal, "internal error: "+format, args...)
}

// KindOf returns the outermost kind in err's chain.
func KindOf(err error) Kind {
	if known, ok := errors.AsType[*Error](err); ok {
		return known.Kind
	}
	return Internal
}

// Recover, when deferred, turns a panic into an internal error in *err.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = &Error{Kind: Internal, Stack: debug.Stack(), err: fmt.Errorf("internal error: %v", cause)}
	}
}
