package plan

import "flightd/internal/vector"

// The kernels whose meaning the rules, the engine and the reader rely on.
const (
	FuncAnd      = "and" // two or more arguments, each guarded by those before it
	FuncOr       = "or"
	FuncNot      = "not"
	FuncCase     = "case" // when, then, when, then, ..., else
	FuncCoalesce = "coalesce"
	FuncCast     = "cast" // to the call's result type
	FuncTryCast  = "try_cast"
	FuncIsNull   = "is_null" // IS NOT NULL is its negation
	FuncIn       = "in"      // the value, then the items

	FuncEqual        = "equal"
	FuncNotEqual     = "not_equal"
	FuncLess         = "less"
	FuncLessEqual    = "less_equal"
	FuncGreater      = "greater"
	FuncGreaterEqual = "greater_equal"
	FuncNotDistinct  = "not_distinct" // IS DISTINCT FROM is its negation

	FuncField       = "struct_field" // the struct, and the field's position from 0 as an INTEGER literal
	FuncMapValue    = "map_value"    // the map, and a key of its key type; NULL if absent
	FuncListElement = "list_element" // the list, and a BIGINT from 1, or from -1 backwards; NULL if outside
	FuncCardinality = "cardinality"  // the number of a map's or list's entries, as a BIGINT
	FuncMapKeys     = "map_keys"
	FuncMapValues   = "map_values"
	FuncMapEntries  = "map_entries" // a list of STRUCT(key, value)
	FuncMapContains = "map_contains"
	// FuncEntriesValue is FuncMapValue for a list of structs of a key and a value.
	FuncEntriesValue = "entries_value"
	// FuncVariantPart takes a variant, and a VARCHAR key or a BIGINT from 1; NULL if absent.
	FuncVariantPart = "variant_extract"
	// FuncVariantOrder makes a BLOB that compares as a variant's value does.
	FuncVariantOrder = "variant_order"
)

// Constant returns a literal of exactly the value's type.
func Constant(value vector.Value) *Literal { return &Literal{Value: value} }

// The boolean literals.
var (
	True  = Constant(vector.BoolValue(true))
	False = Constant(vector.BoolValue(false))
)

// AsCall returns e if it calls the named kernel.
func AsCall(e Expr, name string) (*Call, bool) {
	call, ok := e.(*Call)
	return call, ok && call.Name == name
}

// IsTrue reports whether e is the literal TRUE.
func IsTrue(e Expr) bool {
	literal, ok := e.(*Literal)
	return ok && !literal.Value.Null && literal.Value.Type.Kind == vector.KindBool && literal.Value.Int != 0
}

// Predicate calls a boolean kernel that cannot fail, such as a comparison of
// two values of one type.
func Predicate(name string, args ...Expr) *Call {
	return &Call{Name: name, Args: args, Result: vector.Bool}
}

// Not negates a condition.
func Not(e Expr) Expr {
	if negation, ok := AsCall(e, FuncNot); ok {
		return negation.Args[0]
	}
	return Predicate(FuncNot, e)
}

// Field returns a struct's field by position.
func Field(of Expr, index int) *Call {
	position := Constant(vector.IntValue(vector.Int32, int64(index)))
	return &Call{Name: FuncField, Args: []Expr{of, position}, Result: of.Type().Fields[index].Type}
}

// And joins conditions in order. Of none it is TRUE.
func And(conditions ...Expr) Expr {
	var terms []Expr
	for _, condition := range conditions {
		terms = appendConjuncts(terms, condition)
	}
	switch len(terms) {
	case 0:
		return True
	case 1:
		return terms[0]
	}
	return Predicate(FuncAnd, terms...)
}

// Conjuncts undoes And. TRUE and nil have none.
func Conjuncts(e Expr) []Expr { return appendConjuncts(nil, e) }

func appendConjuncts(terms []Expr, e Expr) []Expr {
	if and, ok := AsCall(e, FuncAnd); ok {
		for _, arg := range and.Args {
			terms = appendConjuncts(terms, arg)
		}
	} else if e != nil && !IsTrue(e) {
		terms = append(terms, e)
	}
	return terms
}

var mirrors = map[string]string{
	FuncEqual: FuncEqual, FuncNotEqual: FuncNotEqual, FuncNotDistinct: FuncNotDistinct,
	FuncLess: FuncGreater, FuncLessEqual: FuncGreaterEqual,
	FuncGreater: FuncLess, FuncGreaterEqual: FuncLessEqual,
}

// Mirror returns the comparison that holds with the arguments swapped, and
// false if name is no comparison.
func Mirror(name string) (string, bool) {
	mirror, ok := mirrors[name]
	return mirror, ok
}
