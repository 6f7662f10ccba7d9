package nested

import (
	"slices"

	"flightd/internal/fault"
	"flightd/internal/function/cast"
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

func init() {
	mapping := fn(nil, anyList, registry.AnyLambda)
	mapping.LambdaParams = lambdaParams(1)
	registry.Define("list_transform list_apply array_transform array_apply apply", mapping.Refined(func(s *registry.Signature) error {
		s.Result = vector.ListOf(s.Params[1])
		return nil
	}).RunsRaw(overElements(transformed)))
	registry.Define("list_filter array_filter filter", mapping.Refined(func(s *registry.Signature) error {
		return castBody(s, s.Args[1].(*plan.Lambda), vector.Bool)
	}).RunsRaw(overElements(filtered)))

	reducing := fn(nil, anyList, registry.AnyLambda, anything).Refined(reduceSignature).RunsRaw(prepareReduce)
	reducing.LambdaParams = lambdaParams(2)
	registry.Define("list_reduce array_reduce reduce", reducing.Optional(1)...)
}

// lambdaParams are so many elements, and then the position.
func lambdaParams(elements int) func([]plan.Expr) []*vector.Type {
	return func(before []plan.Expr) []*vector.Type {
		element := before[0].Type()
		if element.Kind == vector.KindList {
			element = element.Element()
		}
		return append(slices.Repeat([]*vector.Type{element}, elements), vector.Int64)
	}
}

func castBody(s *registry.Signature, lambda *plan.Lambda, to *vector.Type) error {
	body, err := cast.To(lambda.Body, to, false)
	if err == nil && body != s.Args[1].(*plan.Lambda).Body {
		s.Args[1], s.Params[1] = &plan.Lambda{Params: lambda.Params, Body: body}, to
	}
	return err
}

// application is a lambda's results for the elements of a batch of lists.
type application struct {
	kernel.Elements
	values, positions, flat vector.Vector
	results                 *vector.Vector
	kept                    []int32
}

func overElements(finish func(a *application, out *vector.Vector)) kernel.Prepare {
	return func(site *kernel.Site) (kernel.Func, error) {
		var a application
		var flat vector.Vector
		wantsPositions := len(site.Call.Args[1].(*plan.Lambda).Params) > 1
		return func(args []*vector.Vector, out *vector.Vector) (err error) {
			lists := args[0].Flatten(&flat)
			if err := a.List(lists); err != nil {
				return err
			}
			if a.values.Take(lists.Children[0], a.Rows); wantsPositions {
				a.positions.Reset(vector.Int64, len(a.Rows))
				for i, owner := range a.Owners {
					vector.Values[int64](&a.positions)[i] = int64(i) - int64(a.Spans[owner].Offset) + 1
				}
			}
			if a.results, err = site.Lambda([]*vector.Vector{&a.values, &a.positions}, a.Owners); err == nil {
				out.Valid = lists.Valid
				finish(&a, out)
			}
			return err
		}, nil
	}
}

func transformed(a *application, out *vector.Vector) {
	copy(vector.Values[vector.Span](out), a.Spans)
	out.Children[0] = a.results
}

func filtered(a *application, out *vector.Vector) {
	verdicts, spans := a.results.Flatten(&a.flat), vector.Values[vector.Span](out)
	a.kept = a.kept[:0]
	for i, span := range a.Spans {
		first := len(a.kept)
		for element := span.Offset; element < span.End(); element++ {
			if verdicts.Data[element] != 0 && !verdicts.IsNull(int(element)) {
				a.kept = append(a.kept, element)
			}
		}
		spans[i] = vector.Span{Offset: int32(first), Len: int32(len(a.kept) - first)}
	}
	out.Children[0].Take(&a.values, a.kept)
}

// reduceSignature widens the accumulator, which was bound as an element, to
// hold the initial value and the lambda's result.
func reduceSignature(s *registry.Signature) error {
	lambda := s.Args[1].(*plan.Lambda)
	if len(lambda.Params) < 2 {
		return fault.Invalidf("the lambda needs two parameters: the result so far, and an element")
	}
	old := lambda.Params[0]
	t, err := cast.Common(append([]plan.Expr{lambda.Body}, s.Args[2:]...)...)
	if err != nil {
		return err
	}
	if wider, ok := cast.Unify(t, old.Type()); ok {
		t = wider
	}
	if s.Result, s.Fallible = t, len(s.Args) == 2; !s.Fallible {
		s.Params[2] = t
	}
	if !t.Equal(old.Type()) {
		params := slices.Clone(lambda.Params)
		params[0] = plan.NewColumn(old.Name, t)
		lambda = &plan.Lambda{Params: params, Body: lambda.Body}
		if lambda.Body, err = registry.Rebind(lambda.Body, old, params[0]); err != nil {
			return err
		}
		s.Args[1] = lambda
	}
	return castBody(s, lambda, t)
}

// reducer folds all lists of a batch together, one position at a time.
type reducer struct {
	*kernel.Site
	first *kernel.Caller // makes the accumulator of a first element

	open, rows, order                     []int32
	flat, elements, position, sofar, pile vector.Vector
	taken, spare                          vector.Vector
}

func prepareReduce(site *kernel.Site) (_ kernel.Func, err error) {
	r := &reducer{Site: site}
	if len(site.Call.Args) == 2 {
		r.first, err = cast.NewCaller(site.Type(0).Element(), site.Call.Result, false, site.Env)
	}
	return r.run, err
}

func (r *reducer) run(args []*vector.Vector, out *vector.Vector) error {
	lists := args[0].Flatten(&r.flat)
	r.pile.Reset(out.Type, 0)
	r.pile.AppendNulls(1)
	r.order, r.open = vector.Resized(r.order, out.Len), r.open[:0]
	clear(r.order)
	for row, span := range vector.Values[vector.Span](lists) {
		if lists.IsNull(row) {
			continue
		}
		if r.open = append(r.open, int32(row)); span.Len == 0 && r.first != nil {
			return fault.Invalidf("%s of an empty list needs an initial value", r.Call.Name)
		}
	}
	sofar, done, err := r.start(args, lists)
	for ; err == nil; done++ {
		if kernel.Weight(sofar, len(r.open)) > kernel.MaxCopy {
			return kernel.TooLarge(r.Call.Name)
		}
		if !r.retire(sofar, lists, done) {
			break
		}
		if err := r.Charge.Cover(int64(r.pile.Size() + r.spare.Size() + r.sofar.Size())); err != nil {
			return err
		}
		r.position.ResetConstant(vector.IntValue(vector.Int64, int64(done)+1), len(r.open))
		sofar, err = r.Lambda([]*vector.Vector{&r.sofar, r.elementsAt(lists, done), &r.position}, r.open)
	}
	if err == nil {
		out.Take(&r.pile, r.order)
	}
	return err
}

// start returns the accumulators of the open rows, and how many elements they cover.
func (r *reducer) start(args []*vector.Vector, lists *vector.Vector) (_ *vector.Vector, done int32, err error) {
	if r.first == nil {
		r.taken.Take(args[2], r.open)
		return &r.taken, 0, nil
	}
	sofar, err := r.first.Call([]*vector.Vector{r.elementsAt(lists, 0)}, len(r.open))
	return sofar, 1, err
}

func (r *reducer) elementsAt(lists *vector.Vector, position int32) *vector.Vector {
	r.rows = r.rows[:0]
	for _, row := range r.open {
		r.rows = append(r.rows, vector.Values[vector.Span](lists)[row].Offset+position)
	}
	r.elements.Take(lists.Children[0], r.rows)
	return &r.elements
}

// retire puts away the results of the lists that end here, copies the others'
// accumulators to r.sofar, and reports whether there are any.
func (r *reducer) retire(sofar, lists *vector.Vector, done int32) bool {
	open := r.open[:0]
	r.rows = r.rows[:0]
	for i, row := range r.open {
		if vector.Values[vector.Span](lists)[row].Len > done {
			open, r.rows = append(open, row), append(r.rows, int32(i))
		} else {
			r.order[row] = int32(r.pile.Len)
			r.pile.AppendRow(sofar, i)
		}
	}
	r.open = open
	// The lambda's result may borrow from r.sofar, so it is copied twice.
	r.spare.Reset(sofar.Type, 0)
	r.spare.Append(sofar, r.rows)
	r.sofar.Reset(sofar.Type, 0)
	r.sofar.Append(&r.spare, vector.Rows(len(open)))
	return len(open) > 0
}
