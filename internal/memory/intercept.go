package memory

import "sync/atomic"

var interceptor atomic.Pointer[func(bytes int64) bool]

// Intercept makes every pool of the process refuse the charges that refuse
// picks, until restore is called. It is for tests.
func Intercept(refuse func(bytes int64) bool) (restore func()) {
	interceptor.Store(&refuse)
	return func() { interceptor.Store(nil) }
}
