// Package rules turns a plan into a cheaper one with the same answer.
//
// Each rule has a file of its own and a name by which it can be switched off.
// [Rewrite] applies them to a Substrait plan.
package rules

import (
	"context"
	"slices"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/plan"
)

// Options steer Apply. They are for the engine alone.
type Options struct {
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
	o := &optimizer{query: query, env: options.Env, has: featuresOf(query.Node)}
	for _, r := range pipeline {
		if r.needs != 0 && o.has&r.needs == 0 || !r.mandatory && options.Disabled != nil && options.Disabled(r.name) {
			continue
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		changed := r.apply(o)
		if o.err != nil {
			return nil, o.err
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

// rule is one pass over a plan.
type rule struct {
	name  string
	apply func(*optimizer) (changed bool)
	// needs, unless zero, skips the pass for a plan with none of these features.
	needs features
	// mandatory marks a pass without which the plan cannot run.
	mandatory bool
}

// optimizer is what the rules share while they work on one query.
type optimizer struct {
	query *plan.Query
	env   *function.Env
	has   features
	// err is set by a mandatory pass that cannot do its work.
	err error
}

// rewriteNodes offers each node to rewrite, inputs first. rewrite returns what
// takes the node's place, which may be the node itself, or nil for no change.
func (o *optimizer) rewriteNodes(rewrite func(plan.Node) plan.Node) (changed bool) {
	var visit func(slot *plan.Node)
	visit = func(slot *plan.Node) {
		for _, input := range (*slot).Inputs() {
			visit(input)
		}
		if replacement := rewrite(*slot); replacement != nil {
			*slot, changed = replacement, true
		}
	}
	visit(&o.query.Node)
	return changed
}

// rewriteJoins is rewriteNodes for joins alone.
func (o *optimizer) rewriteJoins(rewrite func(*plan.Join) plan.Node) (changed bool) {
	return o.rewriteNodes(func(n plan.Node) plan.Node {
		if join, ok := n.(*plan.Join); ok {
			return rewrite(join)
		}
		return nil
	})
}
