package record

import (
	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// Shape says what records are decoded to.
type Shape struct {
	Fields []vector.Field
	// Need is what is used of the record, as of a struct of the fields.
	Need *Need
	// Mends are the flaws at which decoding pauses with ErrReshape. With Misfit
	// among them the types are a guess, and take no value that would have led
	// to another guess.
	Mends Flaw
	// KeepsGoing passes bad records on. Else the first one is an error.
	KeepsGoing bool
	Env        *function.Env
}

// Need is the parts of a value that are used. Nil is none, and the zero value
// asks only whether it is NULL and how many elements it has.
type Need struct {
	// Whole covers every part, also fields that the schema lacks.
	Whole   bool
	Fields  map[string]*Need
	Element *Need // of a list, or a map's value
	// Keys are the only keys of a map that matter, unless AllKeys is set.
	Keys    map[string]bool
	AllKeys bool
}

// Everything needs a value whole. It must not be added to.
var Everything = &Need{Whole: true}

// Field returns what is needed of a struct's field.
func (n *Need) Field(name string) *Need {
	if n == nil || n.Whole {
		return n
	}
	return n.Fields[name]
}

// Elements returns what is needed of a list's elements or a map's values.
func (n *Need) Elements() *Need {
	if n == nil || n.Whole {
		return n
	}
	return n.Element
}

// Add returns the need of a value of type t, widened by a path.
func (n *Need) Add(t *vector.Type, path plan.Path) *Need {
	if n == nil {
		n = &Need{Fields: map[string]*Need{}, Keys: map[string]bool{}}
	}
	if len(path) == 0 || n.Whole || !t.IsNested() || path[0].Kind == plan.KeyStep && t.Kind != vector.KindMap {
		return Everything
	}
	switch step := path[0]; step.Kind {
	case plan.FieldStep:
		field := t.Fields[vector.FindField(t.Fields, step.Field)]
		n.Fields[field.Name] = n.Fields[field.Name].Add(field.Type, path[1:])
	case plan.KeyStep:
		n.Keys[step.Key.Bytes], n.AllKeys = true, n.AllKeys || t.Key().Kind != vector.KindText
		n.Element = n.Element.Add(t.Element(), path[1:])
	case plan.IndexStep, plan.EveryStep:
		n.AllKeys, n.Element = true, n.Element.Add(t.Element(), path[1:])
	case plan.KeysStep, plan.SizeStep:
		n.AllKeys = true
	case plan.PresenceStep:
	}
	return n
}

// Paths lists the need of a value of type t as subfields.
func (n *Need) Paths(t *vector.Type) []plan.Path {
	if n.Whole || t.Kind == vector.KindMap {
		return []plan.Path{nil}
	}
	var paths []plan.Path
	below := func(step plan.Step, need *Need, t *vector.Type) {
		for _, path := range need.Paths(t) {
			paths = append(paths, append(plan.Path{step}, path...))
		}
	}
	for _, field := range t.Fields {
		switch need := n.Fields[field.Name]; {
		case need != nil:
			below(plan.Step{Kind: plan.FieldStep, Field: field.Name}, need, field.Type)
		case n.Element != nil:
			below(plan.Step{Kind: plan.EveryStep}, n.Element, field.Type)
		case t.Kind == vector.KindList:
			return []plan.Path{{{Kind: plan.SizeStep}}}
		}
	}
	if paths == nil {
		return []plan.Path{{{Kind: plan.PresenceStep}}}
	}
	return paths
}
