package consumer

import (
	"fmt"
	"maps"
	"slices"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// parameters are a plan's dynamic parameters. Those that the plan does not bind
// itself are the statement's, in ascending order of their anchors.
type parameters struct {
	bound map[uint32]*pb.Expression_Literal
	open  map[uint32]*plan.Parameter
	// values is nil while the plan is only described.
	values []vector.Value
}

func newParameters(source *pb.Plan) *parameters {
	p := &parameters{bound: map[uint32]*pb.Expression_Literal{}, open: map[uint32]*plan.Parameter{}}
	for _, binding := range source.GetParameterBindings() {
		p.bound[binding.GetParameterAnchor()] = binding.GetValue()
	}
	return p
}

// number gives each open parameter its index, and returns their types.
func (p *parameters) number() []*vector.Type {
	var types []*vector.Type
	for i, anchor := range slices.Sorted(maps.Keys(p.open)) {
		p.open[anchor].Index = i
		types = append(types, p.open[anchor].Inferred)
	}
	return types
}

func (b *binder) parameter(parameter *pb.DynamicParameter) (plan.Expr, error) {
	t, err := b.types.Type(parameter.GetType())
	if err != nil {
		return nil, err
	}
	var value vector.Value
	anchor := parameter.GetParameterReference()
	switch open, literal := b.params.open[anchor], b.params.bound[anchor]; {
	case literal != nil:
		if value, err = b.types.Literal(literal); err != nil {
			return nil, err
		}
	case open == nil:
		b.params.open[anchor] = &plan.Parameter{Inferred: t}
		return b.params.open[anchor], nil
	case !open.Inferred.Equal(t):
		return nil, fault.Invalidf("parameter %d is declared as both %s and %s", anchor, open.Inferred, t)
	case b.params.values == nil:
		return open, nil
	default:
		value = b.params.values[open.Index]
	}
	if value, err = b.constant(plan.Constant(value), t); err != nil {
		return nil, fmt.Errorf("parameter %d: %w", anchor, err)
	}
	return plan.Constant(value), nil
}

func hasParameter(e plan.Expr) bool {
	return plan.Contains(e, func(part plan.Expr) bool {
		_, found := part.(*plan.Parameter)
		return found
	})
}
