package engine

import "flightd/internal/function"

// IsQuery reports whether RunBatches can run the statement.
func (s *Statement) IsQuery() bool {
	return s.query != nil && !s.unbound && s.explain == nil && s.effect == nil
}

// Env returns the time zone and the other settings that the statement's expressions see.
func (s *Statement) Env() *function.Env { return s.env }
