package store

import "sync/atomic"

// Op is a kind of call to a store.
type Op string

// The calls that can be intercepted.
const (
	OpStat   Op = "stat"
	OpList   Op = "list"
	OpFetch  Op = "fetch"
	OpRead   Op = "read"
	OpCreate Op = "create"
	OpWrite  Op = "write"
	OpFinish Op = "finish"
	OpPut    Op = "put"
	OpDelete Op = "delete"
	// OpAcknowledge follows a put that took effect. An error stands for a lost reply.
	OpAcknowledge Op = "acknowledge"
)

// Call is what a store is about to do.
type Call struct {
	Op  Op
	URI string
}

var interceptor atomic.Pointer[func(Call) error]

// Intercept shows every call of every store in the process to a function, from
// any goroutine. If it returns an error, the call fails with that and does
// nothing. It is how tests inject failures.
func Intercept(inspect func(Call) error) (restore func()) {
	before := interceptor.Swap(&inspect)
	return func() { interceptor.Store(before) }
}

func intercept(op Op, s Store, path string) error {
	if inspect := interceptor.Load(); inspect != nil {
		return (*inspect)(Call{op, s.URI(path)})
	}
	return nil
}
