//go:build !amd64

package zstd

// Decode reports false: this processor has no fast path.
func Decode(_, _ []byte) bool { return false }
