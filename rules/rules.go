// Package rules turns a plan into a cheaper one with the same answer.
//
// Each rule has a file of its own and a name by which it can be switched off.
// [Rewrite] applies them to a Substrait plan.
package rules

import (
	"cmp"
	"context"
	"slices"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/plan"
)

// Options steer Apply. They are for the engine alone.
type Options struct {
	// Env is nil for a plan that may run at any time, in any zone and for any user.
	Env *function.Env
	// Disabled, unless nil, reports the rules that must not run.
	Disabled func(rule string) bool
	// Verify checks the plan after each rule that changes it.
	Verify bool
}

// Names lists the rules that can be switched off, in alphabetical order.
func Names() []string {
	var names []string
	for _, r := range pipeline {
		if !r.mandatory {
			names = append(names, r.name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Apply rewrites a query in place, and returns the rules that changed it, in
// the order in which they first did. It is for the engine alone.
func Apply(ctx context.Context, query *plan.Query, options Options) (fired []string, err error) {
	defer fault.Recover(&err)
	o := &optimizer{ctx: ctx, query: query, env: options.Env, has: featuresOf(query.Node)}
	if o.env != nil {
		o.env = new(*o.env)
		o.env.Canceled = ctx.Err
	}
	for _, r := range pipeline {
		if r.needs != 0 && o.has&r.needs == 0 || !r.mandatory && options.Disabled != nil && options.Disabled(r.name) {
			continue
		}
		changed := r.apply(o)
		if err := cmp.Or(o.err, ctx.Err()); err != nil {
			return nil, err
		}
		if !changed {
			continue
		}
		if r.mandatory {
			o.has = featuresOf(query.Node)
		} else if !slices.Contains(fired, r.name) {
			fired = append(fired, r.name)
		}
		if options.Verify {
			if err := plan.Verify(query); err != nil {
				return nil, fault.Internalf("after rule %s: %w", r.name, err)
			}
		}
	}
	return fired, nil
}
