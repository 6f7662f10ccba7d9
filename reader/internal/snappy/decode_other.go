//go:build !amd64

package snappy

// Decode reports false: this processor has no fast path.
func Decode(_, _ []byte) bool { return false }
