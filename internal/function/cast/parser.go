package cast

import (
	"flightd/internal/function/kernel"
	"flightd/internal/vector"
)

// TextParser returns the cast from text to a type, for one value at a time: it
// fills a row of a flat vector, and reports whether it could. It serves one
// lane, and is nil for a nested type.
func TextParser(to *vector.Type, env *kernel.Env) func(text string, out *vector.Vector, row int) bool {
	return route{from: vector.Text, to: to, env: env}.parser()
}
