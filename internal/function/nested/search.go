package nested

import (
	"math"
	"slices"
	"strings"

	"flightd/internal/function/cast"
	"flightd/internal/function/compare"
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

func init() {
	registry.Define("list_contains list_has array_contains array_has contains",
		fn(vector.Bool, anyList, anything).Refined(elementSignature).Runs(prepareListContains))
	registry.Define("list_position list_indexof array_position array_indexof",
		fn(vector.Int32, anyList, anything).Refined(elementSignature).RunsRaw(kernel.Scalars(position)))
	registry.Define("list_count", fn(vector.Int64, anyList).Runs(kernel.Scalars(countPresent)))

	registry.Define("list_distinct array_distinct", fn(nil, anyList).Runs(kernel.With(func(s *set) kernel.Prepare { return picking(s.distinct) })))
	defineMacro("list_unique array_unique", fn(nil, anyList), func(b *builder, args []plan.Expr) plan.Expr {
		return b.Cast(b.Call(plan.FuncCardinality, b.Call("list_distinct", args...)), vector.Uint64)
	})
	pair := fn(vector.Bool, anyList, anyList).Refined(registry.Alike)
	registry.Define("list_has_any array_has_any &&", pair.Runs(kernel.With(func(s *set) kernel.Prepare {
		return kernel.Scalars(func(r *row) bool { return s.anyOfSecond(r, true) })
	})))
	registry.Define("list_has_all array_has_all @>", pair.Runs(kernel.With(func(s *set) kernel.Prepare {
		return kernel.Scalars(func(r *row) bool { return !s.anyOfSecond(r, false) })
	})))
	defineMacro("list_is_within <@", pair, func(b *builder, args []plan.Expr) plan.Expr { return b.Call("list_has_all", args[1], args[0]) })
	pair.Result = nil
	registry.Define("list_intersect array_intersect", pair.Runs(kernel.With(func(s *set) kernel.Prepare { return picking(s.intersect) })))

	ordered := fn(nil, anyList, vector.Text, vector.Text).Refined(orderSignature)
	registry.Define("list_sort array_sort", ordered.Runs(picking(sorted)).Optional(2)...)
	ordered.Result = vector.ListOf(vector.Int64)
	registry.Define("list_grade_up array_grade_up grade_up", ordered.Runs(kernel.Lists(grades)).Optional(2)...)
	registry.Define("list_reverse_sort array_reverse_sort", fn(nil, anyList, vector.Text).Means(registry.Macro(func(b *builder, args []plan.Expr) plan.Expr {
		return b.Call("list_sort", slices.Insert(args, 1, registry.Text("DESC"))...)
	})).Optional(1)...)
	defineMetrics()
}

// elementSignature gives a list's elements and a value one type.
func elementSignature(s *registry.Signature) error {
	t, err := cast.Common(plan.NewColumn("", s.Params[0].Element()), s.Args[1])
	s.Params[0], s.Params[1] = vector.ListOf(t), t
	return err
}

// prepareListContains looks values up in a hash table if the list is constant.
func prepareListContains(site *kernel.Site) (kernel.Func, error) {
	list, ok := site.Constant(0)
	if !ok {
		return prepareContains(site)
	}
	member := kernel.FromTest(compare.Member(site.Type(1), slices.DeleteFunc(slices.Clone(list.Items), func(x vector.Value) bool { return x.Null })))
	return func(args []*vector.Vector, out *vector.Vector) error { return member(args[1:], out) }, nil
}

// position finds NULL too.
func position(r *row) int32 {
	if !r.IsNull(0) {
		span, children := r.Span(0)
		for i := range span.Len {
			if vector.Compare(children[0], int(span.Offset+i), r.Args[1], r.Index) == 0 {
				return i + 1
			}
		}
	}
	r.SetNull()
	return 0
}

// present yields the rows of a list's elements that are not NULL.
func present(r *row, arg int) func(yield func(elements *vector.Vector, row int32) bool) {
	return func(yield func(*vector.Vector, int32) bool) {
		span, children := r.Span(arg)
		for row := span.Offset; row < span.End(); row++ {
			if !children[0].IsNull(int(row)) && !yield(children[0], row) {
				return
			}
		}
	}
}

func countPresent(r *row) (count int64) {
	for range present(r, 0) {
		count++
	}
	return count
}

// set holds the elements of one list at a time.
type set struct {
	members map[string]bool
	key     []byte
}

func (s *set) reset() {
	const mostKept = 1 << 8 // clearing a map costs as much as it ever held
	if s.members == nil || len(s.members) > mostKept {
		s.members = map[string]bool{}
	}
	clear(s.members)
}

// has looks an element up, and leaves its key for put.
func (s *set) has(elements *vector.Vector, row int32) bool {
	s.key = vector.AppendKey(s.key[:0], elements, int(row))
	return s.members[string(s.key)]
}

func (s *set) put(member bool) { s.members[string(s.key)] = member }

func (s *set) fill(r *row, arg int) {
	s.reset()
	for elements, row := range present(r, arg) {
		if !s.has(elements, row) {
			s.put(true)
		}
	}
}

func (s *set) distinct(r *row, picks []int32) []int32 {
	s.reset()
	for elements, row := range present(r, 0) {
		if !s.has(elements, row) {
			s.put(true)
			picks = append(picks, row)
		}
	}
	return picks
}

func (s *set) intersect(r *row, picks []int32) []int32 {
	s.fill(r, 1)
	for elements, row := range present(r, 0) {
		if s.has(elements, row) {
			s.put(false)
			picks = append(picks, row)
		}
	}
	return picks
}

// anyOfSecond reports whether an element of the second list is in the first, or is not.
func (s *set) anyOfSecond(r *row, inFirst bool) bool {
	s.fill(r, 0)
	for elements, row := range present(r, 1) {
		if s.has(elements, row) == inFirst {
			return true
		}
	}
	return false
}

// orderWords tell whether the second and third argument of a sort reverse the usual order.
var orderWords = [...]map[string]bool{
	1: {"ASC": false, "ASCENDING": false, "DESC": true, "DESCENDING": true},
	2: {"NULLS LAST": false, "NULLS_LAST": false, "NULLS FIRST": true, "NULLS_FIRST": true},
}

func orderSignature(s *registry.Signature) error {
	for i := 1; i < len(s.Args); i++ {
		word, _ := s.Literal(i)
		if _, ok := orderWords[i][strings.ToUpper(word.Bytes)]; !ok {
			s.Fallible = true
		}
	}
	return nil
}

func sorted(r *row, picks []int32) []int32 {
	signs := [...]int{1, 1, 1}
	for i := 1; r.Has(i); i++ {
		reversed, ok := orderWords[i][strings.ToUpper(r.Text(i))]
		if signs[i] -= 2 * kernel.Bit(reversed); !ok {
			r.Failf("%s takes ASC or DESC, then NULLS FIRST or NULLS LAST, not %s", r.Call.Name, kernel.Show(r.Value(i)))
		}
	}
	span, children := r.Span(0)
	elements, first := children[0], len(picks)
	picks = appendRows(picks, span)
	slices.SortStableFunc(picks[first:], func(a, b int32) int {
		hasNull := elements.IsNull(int(a)) || elements.IsNull(int(b))
		return signs[1+kernel.Bit(hasNull)] * vector.Compare(elements, int(a), elements, int(b))
	})
	return picks
}

func grades(r *row, positions *vector.Vector) {
	for _, row := range sorted(r, nil) {
		positions.AppendValue(vector.Value{Int: int64(row-spanOf(r).Offset) + 1})
	}
}

// products are the sums over two vectors from which their metrics follow.
type products struct{ ab, aa, bb, squaredDistance float64 }

func (p products) cosine() float64 { return max(-1, min(p.ab/math.Sqrt(p.aa*p.bb), 1)) }

func defineMetrics() {
	doubles := vector.ListOf(vector.Float64)
	for names, metric := range map[string]func(products) float64{
		"list_dot_product list_inner_product array_dot_product array_inner_product": func(p products) float64 { return p.ab },
		"list_negative_dot_product list_negative_inner_product":                     func(p products) float64 { return -p.ab },
		"list_distance array_distance <->":                                          func(p products) float64 { return math.Sqrt(p.squaredDistance) },
		"list_cosine_similarity array_cosine_similarity":                            products.cosine,
		"list_cosine_distance array_cosine_distance <=>":                            func(p products) float64 { return 1 - p.cosine() },
	} {
		registry.Define(names, fn(vector.Float64, doubles, doubles).MayFail().Runs(kernel.Scalars(func(r *row) float64 { return metric(productsOf(r)) })))
	}
}

func productsOf(r *row) (p products) {
	first, as := r.Span(0)
	second, bs := r.Span(1)
	if first.Len != second.Len {
		r.Failf("%s needs lists of one length, not %d and %d", r.Call.Name, first.Len, second.Len)
		return p
	}
	for i := range int(first.Len) {
		if as[0].IsNull(int(first.Offset)+i) || bs[0].IsNull(int(second.Offset)+i) {
			r.Failf("%s: a list cannot hold NULL", r.Call.Name)
		}
		a, b := kernel.At[float64](as[0], int(first.Offset)+i), kernel.At[float64](bs[0], int(second.Offset)+i)
		p = products{p.ab + a*b, p.aa + a*a, p.bb + b*b, p.squaredDistance + (a-b)*(a-b)}
	}
	return p
}
