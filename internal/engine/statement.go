package engine

import (
	"github.com/apache/arrow-go/v18/arrow"

	"flightd/catalog"
	"flightd/internal/engine/explain"
	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// Change is what SET, RESET or USE asks of the caller's session.
type Change struct {
	Name, Value string
	Reset       bool
}

// Statement is a request ready to run, any number of times and concurrently.
type Statement struct {
	Schema         *arrow.Schema
	ParameterTypes []*vector.Type
	// Versions holds the state of each table and view that the statement reads.
	Versions map[string]string
	// Change, unless nil, is for the caller to apply. Run then gives no rows.
	Change *Change

	engine   *Engine
	settings Settings
	env      *function.Env
	query    *plan.Query // nil if there is nothing to run
	effect   *effect
	fired    []string
	explain  *Explain
	unbound  bool
	trace    *explain.Trace // nil unless the request was Traced

	divisible []*catalog.Snapshot                 // the tables of the divisible reads
	scanned   map[*catalog.Snapshot]*scannedTable // set by Pin
}

// Fields returns the columns of the result. A statement without one has none.
func (s *Statement) Fields() []vector.Field {
	if s.query == nil || s.effect != nil {
		return nil
	}
	return s.query.Fields()
}

// IsQuery reports whether RunBatches can run the statement.
func (s *Statement) IsQuery() bool {
	return s.query != nil && !s.unbound && s.explain == nil && s.effect == nil
}

// Env returns the time zone and the other settings that the statement's expressions see.
func (s *Statement) Env() *function.Env { return s.env }

// HasEffect reports whether the statement changes something, and returns no rows. Run applies it.
func (s *Statement) HasEffect() bool { return s.effect != nil }
