package reader

import (
	"slices"

	"flightd/internal/plan"
	"flightd/internal/vector"
)

// This file says on boxed values what paths and subfields mean.

// pairs returns the entries of a map, or of a list of pairs, each as two items.
func pairs(x vector.Value) (entries [][]vector.Value) {
	if x.Type.Kind == vector.KindMap {
		return slices.Collect(slices.Chunk(x.Items, 2))
	}
	for _, element := range x.Items {
		entries = append(entries, element.Items)
	}
	return entries
}

func pairFields(t *vector.Type) []vector.Field {
	if t.Kind == vector.KindMap {
		return t.Fields
	}
	return t.Element().Fields
}

func hasKey(entry []vector.Value, k vector.Value) bool {
	return len(entry) == 2 && entry[0].Compare(k) == 0
}

// follow returns the value at the end of a path.
func follow(x vector.Value, path plan.Path) vector.Value {
	for _, step := range path {
		if x.Type.Kind == vector.KindVariant {
			x = partOfVariant(x, step)
			continue
		}
		var next vector.Value
		switch step.Kind {
		case plan.FieldStep:
			at := vector.FindField(x.Type.Fields, step.Field)
			if next = vector.NullValue(x.Type.Fields[at].Type); !x.Null {
				next = x.Items[at]
			}
		case plan.KeyStep:
			next = vector.NullValue(pairFields(x.Type)[1].Type)
			if at := slices.IndexFunc(pairs(x), func(e []vector.Value) bool { return hasKey(e, step.Key) }); at >= 0 {
				next = pairs(x)[at][1]
			}
		case plan.IndexStep:
			if next = vector.NullValue(x.Type.Element()); step.Index <= int64(len(x.Items)) {
				next = x.Items[step.Index-1]
			}
		case plan.SizeStep:
			next = vector.Value{Type: vector.Int64, Null: x.Null, Int: int64(len(x.Items) / len(x.Type.Fields))}
		default:
			next = vector.BoolValue(x.Null)
		}
		x = next
	}
	return x
}

func partOfVariant(x vector.Value, step plan.Step) vector.Value {
	part := vector.VariantValue(x.Bytes).Element(step.Index)
	if step.Kind == plan.KeyStep {
		part = vector.VariantValue(x.Bytes).Member(step.Key.Bytes)
	}
	return vector.Value{Type: vector.Variant, Null: part.IsNull(), Bytes: string(part)}
}

// after returns the rest of the paths whose first step is accepted.
func after(paths []plan.Path, accept func(plan.Step) bool) (rest []plan.Path) {
	for _, p := range paths {
		if accept(p[0]) {
			rest = append(rest, p[1:])
		}
	}
	return rest
}

func ofKind(kinds ...plan.StepKind) func(plan.Step) bool {
	return func(s plan.Step) bool { return slices.Contains(kinds, s.Kind) }
}

// prune returns what subfields leave of a value. A list has keys or indexes among them, not both.
func prune(x vector.Value, paths []plan.Path) vector.Value {
	if len(paths) == 0 || x.Null {
		return vector.NullValue(x.Type)
	}
	if slices.ContainsFunc(paths, func(p plan.Path) bool { return len(p) == 0 }) {
		return x
	}
	pruned := vector.Value{Type: x.Type}
	keepsAll := after(paths, ofKind(plan.EveryStep, plan.KeysStep, plan.SizeStep)) != nil
	every := after(paths, ofKind(plan.EveryStep))
	ofKey := func(entry []vector.Value) []plan.Path {
		return after(paths, func(s plan.Step) bool { return s.Kind == plan.KeyStep && hasKey(entry, s.Key) })
	}
	switch x.Type.Kind {
	case vector.KindStruct:
		for i, item := range x.Items {
			pruned.Items = append(pruned.Items, prune(item, after(paths, member(x.Type.Fields[i].Name).Equal)))
		}
	case vector.KindMap:
		for _, entry := range pairs(x) {
			if own := ofKey(entry); keepsAll || own != nil {
				pruned.Items = append(pruned.Items, entry[0], prune(entry[1], append(own, every...)))
			}
		}
	default:
		for i, item := range x.Items {
			own := after(paths, plan.Step{Kind: plan.IndexStep, Index: int64(i + 1)}.Equal)
			for _, rest := range ofKey(item.Items) {
				fields := pairFields(x.Type)
				own = append(own, plan.Path{member(fields[0].Name)}, append(plan.Path{member(fields[1].Name)}, rest...))
			}
			isNeeded := after(paths, func(s plan.Step) bool { return s.Kind == plan.IndexStep && s.Index > int64(i) }) != nil
			if keepsAll || isNeeded || own != nil {
				pruned.Items = append(pruned.Items, prune(item, append(own, every...)))
			}
		}
	}
	return pruned
}
