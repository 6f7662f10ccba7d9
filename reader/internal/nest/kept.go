package nest

import (
	"slices"

	"flightd/internal/plan"
	"flightd/internal/vector"
)

// kept is the paths that may be read of a value. With none, the value is NULL.
type kept []plan.Path

var (
	keepAll      = kept{{}}
	keepPresence = kept{{{Kind: plan.PresenceStep}}}
)

func (k kept) isAll() bool {
	return slices.ContainsFunc(k, func(p plan.Path) bool { return len(p) == 0 })
}

func (k kept) equal(other kept) bool {
	if k.isAll() || other.isAll() {
		return k.isAll() == other.isAll()
	}
	return slices.EqualFunc(k, other, func(a, b plan.Path) bool { return len(a) == len(b) && a.HasPrefix(b) })
}

// has reports whether a path begins with a step of one of the kinds.
func (k kept) has(kinds ...plan.StepKind) bool {
	return slices.ContainsFunc(k, func(p plan.Path) bool { return len(p) > 0 && slices.Contains(kinds, p[0].Kind) })
}

// steps lists the different first steps of one kind.
func (k kept) steps(kind plan.StepKind) (steps []plan.Step) {
	for _, p := range k {
		if len(p) > 0 && p[0].Kind == kind && !slices.ContainsFunc(steps, p[0].Equal) {
			steps = append(steps, p[0])
		}
	}
	return steps
}

// ofField returns what is kept of a struct's field.
func (k kept) ofField(name string) (rest kept) {
	if k.isAll() {
		return keepAll
	}
	for _, p := range k {
		if p[0].Kind == plan.FieldStep && p[0].Field == name {
			rest = append(rest, p[1:])
		}
	}
	return rest
}

// ofElements returns what is kept of a list's elements or a map's entries: of
// every one, and beyond that of those for which named is true.
func (k kept) ofElements(f *field, named func(plan.Step) bool) (rest kept) {
	if k.isAll() {
		return keepAll
	}
	isMap := f.typ.Kind == vector.KindMap
	part := func(i int, below plan.Path) plan.Path {
		return append(plan.Path{{Kind: plan.FieldStep, Field: f.children[0].typ.Fields[i].Name}}, below...)
	}
	for _, p := range k {
		switch kind := p[0].Kind; {
		case isMap && (kind == plan.KeysStep || kind == plan.SizeStep):
			rest = append(rest, part(0, nil))
		case isMap && kind == plan.EveryStep, kind == plan.KeyStep && named(p[0]):
			rest = append(rest, part(0, nil), part(1, p[1:]))
		case kind == plan.EveryStep, kind == plan.IndexStep && named(p[0]):
			rest = append(rest, p[1:])
		}
	}
	return rest
}

// follow takes a step from a field that the file has. It returns the part that
// the step leads to, and what is kept of that.
func (k kept) follow(f *field, step plan.Step) (*field, kept) {
	if step.Kind == plan.FieldStep {
		return f.children[vector.FindField(f.typ.Fields, step.Field)], k.ofField(step.Field)
	}
	element, rest := f.children[0], k.ofElements(f, step.Equal)
	if step.Kind == plan.IndexStep {
		return element, rest
	}
	if element.node == nil || element.children[0].node == nil {
		return element, nil // without its keys, no entry can be found
	}
	return element.children[1], rest.ofField(element.typ.Fields[1].Name)
}

// typeAt returns the type of the part that a path leads to.
func typeAt(t *vector.Type, path plan.Path) *vector.Type {
	for _, step := range path {
		switch {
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
