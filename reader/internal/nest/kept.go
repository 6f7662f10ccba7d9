package nest

import (
	"slices"

	"flightd/internal/plan"
	"flightd/internal/vector"
)

// kept is the paths that may be read of a value, grouped by their first step.
// It is nil if there is none, and then the value is NULL.
type kept struct {
	paths []plan.Path // none if all is kept
	steps []plan.Step // the different first ones
	rests map[stepName][]plan.Path
	// followed keeps what steps led to, since thousands of columns may take one.
	followed map[stepName]*kept
}

// stepName is equal for equal steps.
type stepName struct {
	kind   plan.StepKind
	index  int64
	detail string
}

func nameOf(step plan.Step) stepName {
	if step.Kind == plan.KeyStep {
		return stepName{kind: step.Kind, detail: spell(step.Key)}
	}
	return stepName{step.Kind, step.Index, step.Field}
}

// spell returns text that is equal for equal values of one type.
func spell(x vector.Value) string {
	if x.Type.Layout() == vector.LayoutView {
		return x.Bytes
	}
	return string(vector.AppendKey(nil, vector.FromValues(x.Type, x), 0))
}

var keepAll = &kept{}

func keep(paths ...plan.Path) *kept {
	if len(paths) == 0 {
		return nil
	}
	k := &kept{paths: paths, rests: map[stepName][]plan.Path{}, followed: map[stepName]*kept{}}
	for _, p := range paths {
		if len(p) == 0 {
			return keepAll
		}
		name := nameOf(p[0])
		if k.rests[name] == nil {
			k.steps = append(k.steps, p[0])
		}
		k.rests[name] = append(k.rests[name], p[1:])
	}
	return k
}

func (k *kept) equal(other *kept) bool {
	return k == other || k != nil && other != nil &&
		slices.EqualFunc(k.paths, other.paths, func(a, b plan.Path) bool { return len(a) == len(b) && a.HasPrefix(b) })
}

// has reports whether a path begins with a step of a kind that has no detail.
func (k *kept) has(kinds ...plan.StepKind) bool {
	return slices.ContainsFunc(kinds, func(kind plan.StepKind) bool { return k.rests[stepName{kind: kind}] != nil })
}

func (k *kept) stepsOf(kind plan.StepKind) []plan.Step {
	return slices.DeleteFunc(slices.Clone(k.steps), func(s plan.Step) bool { return s.Kind != kind })
}

// ofField returns what is kept of a struct's field.
func (k *kept) ofField(name string) *kept {
	if k == nil || k == keepAll {
		return k
	}
	return keep(k.rests[stepName{kind: plan.FieldStep, detail: name}]...)
}

// ofElements returns what is kept of a list's element or a map's entry, if it is
// the one that each of the steps names.
func (k *kept) ofElements(f *field, named ...plan.Step) *kept {
	if k == keepAll {
		return k
	}
	isMap := f.typ.Kind == vector.KindMap
	part := func(i int, below plan.Path) plan.Path {
		return append(plan.Path{{Kind: plan.FieldStep, Field: f.children[0].typ.Fields[i].Name}}, below...)
	}
	var paths []plan.Path
	if isMap && k.has(plan.KeysStep, plan.SizeStep) {
		paths = append(paths, part(0, nil))
	}
	for _, step := range append([]plan.Step{{Kind: plan.EveryStep}}, named...) {
		for _, rest := range k.rests[nameOf(step)] {
			if isMap || step.Kind == plan.KeyStep {
				paths = append(paths, part(0, nil), part(1, rest))
			} else {
				paths = append(paths, rest)
			}
		}
	}
	return keep(paths...)
}

// ofValues returns what is kept of a map's value, if its key is the one that
// each of the steps names.
func (k *kept) ofValues(named ...plan.Step) *kept {
	if k == keepAll {
		return k
	}
	paths := slices.Clone(k.rests[stepName{kind: plan.EveryStep}])
	for _, step := range named {
		paths = append(paths, k.rests[nameOf(step)]...)
	}
	return keep(paths...)
}

// follow takes a step from a field that the file has. It returns the part that
// the step leads to, and what is kept of that.
func (k *kept) follow(f *field, step plan.Step) (*field, *kept) {
	if f.shredded != nil {
		return f.shredded.slots[0], k.ofValues(step) // any slot tells the type
	}
	to := f.partAt(step)
	switch {
	case step.Kind == plan.KeyStep && f.key() == nil:
		return to, nil
	case k == keepAll:
		return to, k
	}
	name := nameOf(step)
	rest, isKnown := k.followed[name]
	switch {
	case isKnown:
	case step.Kind == plan.FieldStep:
		rest = k.ofField(step.Field)
	case step.Kind == plan.IndexStep:
		rest = k.ofElements(f, step)
	default:
		rest = k.ofElements(f, step).ofField(f.children[0].typ.Fields[1].Name)
	}
	k.followed[name] = rest
	return to, rest
}

// partAt returns the part that a step leads to, from a field that the file has.
func (f *field) partAt(step plan.Step) *field {
	switch first := f.children[0]; {
	case step.Kind == plan.FieldStep:
		return f.children[vector.FindField(f.typ.Fields, step.Field)]
	case step.Kind == plan.KeyStep && first.node != nil:
		return first.children[1]
	default:
		return first
	}
}

// key returns the key of a map or a list of pairs, or nil if the file lacks it.
func (f *field) key() *field {
	if entry := f.children[0]; entry.node != nil && entry.children[0].node != nil {
		return entry.children[0]
	}
	return nil
}

// typeAt returns the type of the part that a path leads to.
func typeAt(t *vector.Type, path plan.Path) *vector.Type {
	for _, step := range path {
		switch {
		case t.Kind == vector.KindVariant:
		case step.Kind == plan.FieldStep:
			t = t.Fields[vector.FindField(t.Fields, step.Field)].Type
		case step.Kind == plan.KeyStep && t.Kind == vector.KindList:
			t = t.Element().Fields[1].Type
		default:
			t = t.Element()
		}
	}
	return t
}
