package engine

import (
	"context"
	"time"

	"flightd/internal/engine/explain"
	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/internal/sql"
	"flightd/internal/vector"
	"flightd/internal/vector/arrowconv"
	"flightd/rules"
	"flightd/substrait"
)

// Request is a statement and all that decides its answer. Two engines over one
// lake give the same rows for the same request with Now and Versions set.
type Request struct {
	SQL  string
	Plan []byte // Substrait, binary or JSON, in place of SQL
	// Parameters may be nil for a statement with placeholders, which is then
	// described and cannot run.
	Parameters []vector.Value
	// Explain, unless nil, asks for the plan in place of the rows.
	Explain  *Explain
	Settings Settings

	User string
	// MayRead, unless nil, limits the user's tables and views. The others do
	// not exist for this request.
	MayRead func(schema, table string) bool
	// MayWrite lets the user create, change and drop what they may read.
	MayWrite bool
	// Session may be nil: then there are no temporary tables.
	Session SessionOf

	// Input, unless nil, is the table named InputName.
	Input Input
	// Into, unless nil, makes the query a statement that stores its rows.
	Into *Destination
	// Rewrite, unless nil, may change the bound query before the rules do.
	Rewrite func(*plan.Query) error

	Now time.Time // zero means the present
	// Versions pins the tables and views of an earlier Statement.
	Versions map[string]string
	// Traced keeps the plan from before the rules, for Statement.Trace.
	Traced bool
}

// Prepare binds a request and rewrites its plan. It reads no data pages.
func (e *Engine) Prepare(ctx context.Context, request Request) (_ *Statement, err error) {
	defer fault.Recover(&err)
	r, err := e.newResolver(request)
	if err != nil {
		return nil, err
	}
	s := &Statement{engine: e, settings: r.settings, env: r.env, Versions: r.versions, explain: request.Explain}
	if err := s.bind(ctx, r, request); err != nil {
		return nil, err
	}
	// A plan would show the tables and conditions of a view to one who may only read its rows.
	isSecret := *r.borrowed
	if isSecret && s.explain != nil {
		return nil, fault.Errorf(fault.Denied, "EXPLAIN needs a grant for the tables that a view reads")
	}
	s.unbound = len(s.ParameterTypes) > 0 && request.Parameters == nil
	if s.query == nil {
		s.Schema = arrowconv.Schema(nil)
		return s, nil
	}
	if err := s.describe(); err != nil {
		return nil, err
	}
	if s.unbound {
		return s, nil
	}
	if request.Traced && !isSecret {
		s.trace = explain.NewTrace(s.query)
	}
	return s, s.optimize(ctx, request)
}

func (s *Statement) bind(ctx context.Context, r *resolver, request Request) (err error) {
	if request.Plan != nil {
		err = s.bindPlan(ctx, r, request)
	} else {
		err = s.bindSQL(ctx, r, request)
	}
	if err == nil && request.Into != nil {
		err = s.bindDestination(ctx, r, request)
	}
	if err == nil && request.Rewrite != nil && s.query != nil {
		err = request.Rewrite(s.query)
	}
	return err
}

func (s *Statement) bindPlan(ctx context.Context, r *resolver, request Request) error {
	decoded, err := substrait.Decode(request.Plan)
	if err != nil {
		return err
	}
	s.query, s.ParameterTypes, err = substrait.Bind(ctx, decoded, substrait.Options{Catalog: r, Env: s.env, Parameters: request.Parameters})
	return err
}

func (s *Statement) bindSQL(ctx context.Context, r *resolver, request Request) error {
	parsed, err := s.engine.parse(request.SQL)
	if err != nil {
		return err
	}
	bound, err := parsed.Bind(ctx, sql.Options{Catalog: r, Env: s.env, Parameters: request.Parameters, Settings: s.settings})
	if err != nil {
		return err
	}
	s.query, s.ParameterTypes = bound.Query, bound.ParameterTypes
	if bound.Explain != nil && s.explain == nil {
		s.explain = &Explain{Analyze: bound.Explain.Analyze, Format: bound.Explain.Format}
	}
	if request.Explain != nil && (s.query == nil || bound.Effect != nil) {
		return fault.Invalidf("only a query can be explained")
	}
	if bound.Effect != nil {
		s.effect, err = bindEffect(ctx, r, request, *bound.Effect)
	}
	if bound.Set != nil {
		s.Change, err = r.bindSet(ctx, bound.Set)
	}
	return err
}

func (r *resolver) bindSet(ctx context.Context, set *sql.Set) (*Change, error) {
	if set.Reset {
		name, err := settingName(set.Name)
		return &Change{Name: name, Reset: true}, err
	}
	name, value, err := Setting(set.Name, set.Value)
	if err == nil && name == schemaSetting {
		err = r.checkSchema(ctx, value)
	}
	return &Change{Name: name, Value: value}, err
}

// describe fixes the schema before any rule runs, so that no rule can change it.
func (s *Statement) describe() error {
	if s.settings.isOn(simpleTypes) && s.effect == nil {
		if err := simplifyTypes(s.query); err != nil {
			return err
		}
	}
	if s.settings.isOn(verifyPlans) && !s.unbound {
		if err := plan.Verify(s.query); err != nil {
			return err
		}
	}
	if s.explain != nil {
		s.Schema = arrowconv.Schema(explanationFields)
		return s.explain.check()
	}
	s.Schema = arrowconv.Schema(s.Fields())
	return nil
}

func (s *Statement) optimize(ctx context.Context, request Request) (err error) {
	s.noteDivisible()
	s.fired, err = rules.Apply(ctx, s.query, rules.Options{
		Env:      s.env,
		Disabled: func(rule string) bool { return !s.settings.isOn(rule) },
		Verify:   s.settings.isOn(verifyPlans),
	})
	if err == nil && request.Into != nil {
		readOnce(s.query, request.Input)
	}
	return err
}
