package nest

import (
	"slices"

	"flightd/internal/plan"
	"flightd/internal/scan"
	"flightd/internal/vector"
)

// Origin tells where a column's values come from, so that metadata can speak for them.
type Origin struct {
	// Sources hold between them every value that is not NULL. There is one at
	// least, unless a later field is set.
	Sources []Source
	// Constant, if it has a Type, is the value of every row.
	Constant   vector.Value
	IsPosition bool
}

// Source is one place where a column's values may lie.
type Source struct {
	// Leaf, unless negative, holds them. It may hold others too, and if it is
	// nested the column can be NULL where the leaf is not.
	Leaf int
	// Translate, unless nil, says that the leaf holds them in another form. It
	// makes bounds for the column of the leaf's.
	Translate func(scan.Bounds) scan.Bounds
	// Probes are the keys on the way. If one is absent, the source has no value.
	Probes []int
}

// IsVerbatim reports whether a leaf holds the values as the column has them.
func (s Source) IsVerbatim() bool { return s.Leaf >= 0 && s.Translate == nil }

var unknownOrigin = Origin{Sources: []Source{{Leaf: -1}}}

func (l *Layout) originOf(column int, known wishes) Origin {
	c := l.Columns[column]
	f, w := l.fields[c.Field], known.wantOf(c)
	switch {
	case l.IsConstant[column] || w.only != nil && w.only.Kind == plan.PresenceStep:
		return unknownOrigin
	case f.mapping.Position:
		return Origin{IsPosition: true}
	}
	var origin Origin
	if l.trace(&origin, f, w, nil, false); origin.Sources == nil && origin.Constant.Type == nil {
		origin.Constant = vector.NullValue(c.Type)
	}
	return origin
}

// trace adds what lies at the end of a want's path. Inside a list, a map or
// a struct that may be NULL, a default is not every row's value.
func (l *Layout) trace(origin *Origin, f *field, w want, probes []int, isInside bool) {
	switch {
	case w.kept == nil || f.node == nil && f.substitute(w).Null:
	case f.node == nil && !isInside:
		origin.Constant = f.substitute(w)
	case f.variant != nil:
		l.traceVariant(origin, f.variant, w, probes)
	case f.node != nil && len(w.path) > 0:
		l.traceStep(origin, f, w, probes, isInside)
	case f.decoder != nil && f.mapping.Convert == nil:
		origin.Sources = append(origin.Sources, Source{Leaf: l.leaf(f.decoder), Probes: probes})
	default:
		origin.Sources = append(origin.Sources, Source{Leaf: -1, Probes: probes})
	}
}

func (l *Layout) traceStep(origin *Origin, f *field, w want, probes []int, isInside bool) {
	step := w.path[0]
	to, rest := w.kept.follow(f, step)
	w.path, w.kept = w.path[1:], rest
	switch {
	case rest == nil:
	case f.shredded != nil:
		for _, p := range f.shredded.placesOf(step.Key) {
			l.trace(origin, p.values, w, l.probesOf(p), true)
		}
	case step.Kind == plan.KeyStep:
		l.trace(origin, to, w, append(slices.Clip(probes), l.probe(f.key().decoder, step.Key)), true)
	default:
		l.trace(origin, to, w, probes, isInside || step.Kind != plan.FieldStep || f.node.Defined > 0)
	}
}
