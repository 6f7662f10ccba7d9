// Package subfield finds the parts of nested columns that a plan uses.
// Declare attaches them to the reads, and Extract has the reads produce them.
package subfield

import (
	"cmp"
	"slices"

	"flightd/internal/plan"
	"flightd/internal/vector"
	"flightd/rules/internal/facts"
)

// need is the parts of a value that something uses, as a tree of steps. A need
// without any part asks only whether the value is NULL, and nil asks nothing.
type need struct {
	whole bool
	size  bool
	keys  bool
	// every is needed of each element of a list, or of each value of a map.
	every *need
	// parts are the needed fields, keys and positions.
	parts map[string]*part
}

type part struct {
	step plan.Step
	// need is nil for a key of which it only matters whether the map has it.
	need *need
}

// These needs are shared, and never merged into.
var (
	whole    = &need{whole: true}
	presence = &need{}
	size     = &need{size: true}
	keys     = &need{keys: true}
)

func nameOf(step plan.Step) string {
	switch step.Kind {
	case plan.KeyStep:
		return string(facts.AppendValue([]byte{'k'}, step.Key))
	case plan.IndexStep:
		return string(facts.AppendValue([]byte{'i'}, vector.IntValue(vector.Int64, step.Index)))
	}
	return "f" + step.Field
}

// through returns the need of a value whose part at step is needed as below.
func through(step plan.Step, below *need) *need {
	switch step.Kind {
	case plan.EveryStep:
		return &need{every: below}
	case plan.KeysStep:
		return keys
	case plan.SizeStep:
		return size
	case plan.PresenceStep:
		return presence
	}
	return &need{parts: map[string]*part{nameOf(step): {step: step, need: below}}}
}

// throughKey is through for a map's key. With nil below, it only probes for the key.
func throughKey(key vector.Value, below *need) *need {
	return through(plan.Step{Kind: plan.KeyStep, Key: key}, below)
}

// needOfPaths returns what a list of subfields covers.
func needOfPaths(paths []plan.Path) (all *need) {
	for _, path := range paths {
		n := whole
		for _, step := range slices.Backward(path) {
			n = through(step, n)
		}
		all = merge(all, n)
	}
	return all
}

// merge adds other to n, which it may change, and shares nothing with other.
func merge(n, other *need) *need {
	switch {
	case other == nil || n != nil && n.whole:
		return n
	case other.whole:
		return whole
	case n == nil:
		n = &need{}
	}
	n.size, n.keys = n.size || other.size, n.keys || other.keys
	n.every = merge(n.every, other.every)
	for name, from := range other.parts {
		into := n.parts[name]
		if into == nil {
			if n.parts == nil {
				n.parts = map[string]*part{}
			}
			into = &part{step: from.step}
			n.parts[name] = into
		}
		into.need = merge(into.need, from.need)
	}
	return n
}

// field returns what is needed of a struct's field.
func (n *need) field(name string) *need {
	if n == nil || n.whole {
		return n
	}
	if found := n.parts[nameOf(plan.Step{Field: name})]; found != nil {
		return found.need
	}
	return nil
}

// element returns what is needed of any of a list's elements.
func (n *need) element() *need {
	if n == nil || n.whole {
		return n
	}
	all := merge(nil, n.every)
	for _, p := range n.parts {
		if p.step.Kind == plan.KeyStep {
			return whole
		}
		all = merge(all, p.need)
	}
	return all
}

// everyElement returns the need of a list or map whose elements all count.
func everyElement(element *need) *need {
	if element == nil {
		return size
	}
	return &need{every: element}
}

// normalized returns the need of a value of type t in the one form that a read
// is given: no part that another covers, and no two ways into one container.
func (n *need) normalized(t *vector.Type) *need {
	if n.whole || !t.HasParts() {
		return whole
	}
	result := &need{size: n.size, keys: n.keys, parts: map[string]*part{}}
	every, keyed, indexed := merge(nil, n.every), false, false
	for name, p := range n.parts {
		keyed, indexed = keyed || p.step.Kind == plan.KeyStep, indexed || p.step.Kind == plan.IndexStep
		switch {
		case p.need == nil:
			result.keys = true
		case n.every != nil:
			every = merge(every, p.need)
		default:
			result.parts[name] = &part{step: p.step, need: p.need.normalized(typeAt(t, p.step))}
		}
	}
	if keyed && t.Kind == vector.KindList && (indexed || n.size || every != nil) {
		return whole // dropping entries by key would move the others
	}
	if every != nil {
		if every = every.normalized(t.Element()); every.whole {
			return whole
		}
		return &need{every: every}
	}
	result.size = result.size && !result.keys
	return result
}

func typeAt(t *vector.Type, step plan.Step) *vector.Type {
	switch {
	case t.Kind == vector.KindVariant:
		return t
	case step.Kind == plan.FieldStep:
		return t.Fields[vector.FindField(t.Fields, step.Field)].Type
	case step.Kind == plan.KeyStep && t.Kind == vector.KindList:
		return t.Element().Element()
	}
	return t.Element()
}

// appendPaths lists a normalized need, in a repeatable order.
func (n *need) appendPaths(paths []plan.Path, prefix plan.Path) []plan.Path {
	if n.whole {
		return append(paths, prefix)
	}
	to := func(step plan.Step) plan.Path { return append(slices.Clip(prefix), step) }
	before := len(paths)
	for _, p := range n.sortedParts() {
		paths = p.need.appendPaths(paths, to(p.step))
	}
	switch {
	case n.every != nil:
		return n.every.appendPaths(paths, to(plan.Step{Kind: plan.EveryStep}))
	case n.keys:
		return append(paths, to(plan.Step{Kind: plan.KeysStep}))
	case n.size:
		return append(paths, to(plan.Step{Kind: plan.SizeStep}))
	case len(paths) == before:
		return append(paths, to(plan.Step{Kind: plan.PresenceStep}))
	}
	return paths
}

func (n *need) sortedParts() []*part {
	parts := make([]*part, 0, len(n.parts))
	for _, p := range n.parts {
		parts = append(parts, p)
	}
	slices.SortFunc(parts, func(a, b *part) int {
		if a.step.Kind == plan.KeyStep {
			return a.step.Key.Compare(b.step.Key)
		}
		return cmp.Or(cmp.Compare(a.step.Index, b.step.Index), cmp.Compare(a.step.Field, b.step.Field))
	})
	return parts
}

// covers reports whether reading n gives all that other needs.
func (n *need) covers(other *need) bool {
	switch {
	case other == nil || n != nil && n.whole:
		return true
	case n == nil || other.whole:
		return false
	}
	hasKeys := n.keys || n.every != nil
	if other.keys && !hasKeys || other.size && !hasKeys && !n.size || !n.every.covers(other.every) {
		return false
	}
	for name, wanted := range other.parts {
		available := n.every
		if found := n.parts[name]; found != nil {
			available = found.need
		}
		if !available.covers(wanted.need) {
			return false
		}
	}
	return true
}
