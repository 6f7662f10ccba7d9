package consumer

import (
	"strings"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/substrait/internal/functions"
	"flightd/substrait/internal/types"
)

// declaration is what a function anchor stands for. A function is found by its
// name and the types of its arguments. Its signature, URN or URI is not relied
// on, since producers spell them in their own ways or leave them out.
type declaration struct {
	name string
	ours bool // it is in flightd's own extension
}

func declaredFunctions(source *pb.Plan) map[uint32]declaration {
	ours := map[uint32]bool{}
	for _, urn := range source.GetExtensionUrns() {
		ours[urn.GetExtensionUrnAnchor()] = urn.GetUrn() == types.OurURN
	}
	declared := map[uint32]declaration{}
	for _, extension := range source.GetExtensions() {
		if f := extension.GetExtensionFunction(); f != nil {
			name, _, _ := strings.Cut(f.GetName(), ":")
			declared[f.GetFunctionAnchor()] = declaration{strings.ToLower(name), ours[f.GetExtensionUrnReference()]}
		}
	}
	return declared
}

// invocation is what scalar, aggregate and window functions have in common.
type invocation interface {
	GetFunctionReference() uint32
	GetArguments() []*pb.FunctionArgument
	GetOptions() []*pb.FunctionOption
	GetOutputType() *pb.Type
}

func (b *binder) callOf(anchor uint32) (*functions.Call, error) {
	declared, found := b.functions[anchor]
	if !found {
		return nil, fault.Invalidf("function anchor %d is not declared", anchor)
	}
	return &functions.Call{Name: declared.name, Ours: declared.ours, Producer: b.producer, Comparands: b.comparands, Stored: b.underlying, LookUp: b.lookUp}, nil
}

// call binds the arguments of an invocation, in the new encoding or the old.
func (s *scope) call(f invocation) (*functions.Call, error) {
	call, err := s.callOf(f.GetFunctionReference())
	if err != nil {
		return nil, err
	}
	call.Options = f.GetOptions()
	if f.GetOutputType().GetKind() != nil {
		if call.Declared, err = s.types.Type(f.GetOutputType()); err != nil {
			return nil, err
		}
	}
	arguments := f.GetArguments()
	if old, ok := f.(interface{ GetArgs() []*pb.Expression }); ok && len(arguments) == 0 {
		for _, arg := range old.GetArgs() {
			arguments = append(arguments, &pb.FunctionArgument{ArgType: &pb.FunctionArgument_Value{Value: arg}})
		}
	}
	for _, argument := range arguments {
		if err := s.addArgument(call, argument); err != nil {
			return nil, err
		}
	}
	return call, nil
}

func (s *scope) addArgument(call *functions.Call, argument *pb.FunctionArgument) error {
	var arg plan.Expr
	var err error
	value := argument.GetValue()
	switch enum := value.GetEnum(); { //nolint:staticcheck // old plans pass enums as expressions
	case argument.GetType() != nil:
		return fault.Unsupportedf("a type as an argument of %s", call.Name)
	case value == nil || enum != nil:
		if word := argument.GetEnum() + enum.GetSpecified(); word != "" {
			call.Enums = append(call.Enums, strings.ToUpper(word))
		}
		return nil
	case value.GetLambda() != nil:
		arg, err = s.lambda(value.GetLambda(), call.Args)
	default:
		arg, err = s.expr(value)
	}
	call.Args = append(call.Args, arg)
	return err
}

func (s *scope) scalarCall(f *pb.Expression_ScalarFunction) (plan.Expr, error) {
	call, err := s.call(f)
	if err != nil {
		return nil, err
	}
	return functions.Scalar(call)
}

// measureInvocation is what aggregate and window functions have in common.
type measureInvocation interface {
	invocation
	GetPhase() pb.AggregationPhase
	GetInvocation() pb.AggregateFunction_AggregationInvocation
}

// measureCall is call for a function of many rows.
func (s *scope) measureCall(f measureInvocation) (*functions.Call, error) {
	call, err := s.call(f)
	if err != nil {
		return nil, err
	}
	call.Phase, call.Distinct = f.GetPhase(), f.GetInvocation() == pb.AggregateFunction_AGGREGATION_INVOCATION_DISTINCT
	call.Args, err = each(call.Args, s.finish)
	return call, err
}

// copied returns a measure's parts such that several measures can have them.
func copied(m plan.Measure) plan.Measure {
	holder := &plan.Aggregate{Input: plan.OneRow(), Measures: []plan.Measure{m}}
	column := m.Column
	clone, _ := plan.Clone(plan.Relation{Node: holder}).Node.(*plan.Aggregate)
	m = clone.Measures[0]
	m.Column = column
	return m
}
