package functions

import (
	"math"
	"slices"
	"strings"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"flightd/internal/function/standard"
	"flightd/internal/plan"
	"flightd/internal/vector"
	"flightd/substrait/internal/types"
)

// Export is a kernel's call as a plan spells it.
type Export struct {
	URN, Name string // the name has its signature
	Enums     []string
	Args      []plan.Expr
	Options   []*pb.FunctionOption
	// Result is the type that the function's definition derives. It holds every
	// value of the kernel's.
	Result *vector.Type
}

// form is the standard function that means exactly what a kernel does, on some types.
type form struct {
	file, name string
	accepts    func(args []plan.Expr) bool
	// signature is empty for that of the arguments' types.
	signature string
	enums     string // separated by spaces
	options   string // name:value, separated by spaces
}

// The standard's files.
const (
	arithmetic = "functions_arithmetic"
	decimals   = "functions_arithmetic_decimal"
	unsigned   = "unsigned_integers"
	boolean    = "functions_boolean"
	comparing  = "functions_comparison"
	datetime   = "functions_datetime"
	generic    = "functions_aggregate_generic"
	lists      = "functions_list"
	rounding   = "functions_rounding"
	texts      = "functions_string"
)

// on accepts a number of arguments, whose types all pass a test.
func on(count int, test func(*vector.Type) bool) func([]plan.Expr) bool {
	return func(args []plan.Expr) bool {
		return (count == many || len(args) == count) && !slices.ContainsFunc(args, func(arg plan.Expr) bool { return !test(arg.Type()) })
	}
}

func anyType(*vector.Type) bool     { return true }
func isSigned(t *vector.Type) bool  { return t.IsInteger() && !t.IsUnsigned() }
func isDecimal(t *vector.Type) bool { return t.Kind == vector.KindDecimal }
func isList(t *vector.Type) bool    { return t.Kind == vector.KindList }
func isMoment(t *vector.Type) bool {
	return t.Kind >= vector.KindDate && t.Kind <= vector.KindTimestamp
}

var (
	isFloat    = (*vector.Type).IsFloat
	isUnsigned = (*vector.Type).IsUnsigned
	isText     = vector.Text.Equal
)

func one(file, name string, accepts func([]plan.Expr) bool) []form {
	return []form{{file: file, name: name, accepts: accepts}}
}

// onAny is the form of a function that is declared once for all types.
func onAny(file, name, signature string, count int) []form {
	return []form{{file: file, name: name, accepts: on(count, anyType), signature: signature}}
}

func checked(name string, count int) []form {
	forms := []form{
		{file: arithmetic, name: name, accepts: on(count, isSigned), options: "overflow:ERROR"},
		{file: arithmetic, name: name, accepts: on(count, isFloat)},
	}
	if count == 1 {
		return forms
	}
	return append(forms,
		form{file: unsigned, name: name, accepts: on(count, isUnsigned), options: "overflow:ERROR"},
		form{file: decimals, name: name, accepts: on(count, isDecimal), options: "overflow:ERROR"})
}

func ofDate(enums string) []form {
	return []form{{file: datetime, name: "extract", enums: enums, accepts: on(1, vector.Date.Equal)}}
}

func withOneParameter(name string) []form {
	return []form{{file: lists, name: name, signature: "list_func", accepts: func(args []plan.Expr) bool {
		lambda, ok := args[len(args)-1].(*plan.Lambda)
		return ok && len(args) == 2 && len(lambda.Params) == 1
	}}}
}

var scalarForms = map[string][]form{
	plan.FuncAnd: onAny(boolean, "and", "bool", many), plan.FuncOr: onAny(boolean, "or", "bool", many),
	plan.FuncNot:   onAny(boolean, "not", "bool", 1),
	plan.FuncEqual: onAny(comparing, "equal", "any_any", 2), plan.FuncNotEqual: onAny(comparing, "not_equal", "any_any", 2),
	plan.FuncLess: onAny(comparing, "lt", "any_any", 2), plan.FuncLessEqual: onAny(comparing, "lte", "any_any", 2),
	plan.FuncGreater: onAny(comparing, "gt", "any_any", 2), plan.FuncGreaterEqual: onAny(comparing, "gte", "any_any", 2),
	plan.FuncNotDistinct: onAny(comparing, "is_not_distinct_from", "any_any", 2),
	plan.FuncIsNull:      onAny(comparing, "is_null", "any", 1), plan.FuncCoalesce: onAny(comparing, "coalesce", "any", many),
	"least": onAny(comparing, "least_skip_null", "any", many), "greatest": onAny(comparing, "greatest_skip_null", "any", many),
	"isnan": one(comparing, "is_nan", on(1, isFloat)), "isinf": one(comparing, "is_infinite", on(1, isFloat)),
	"isfinite": one(comparing, "is_finite", on(1, isFloat)),

	"add": checked("add", 2), "subtract": checked("subtract", 2), "multiply": checked("multiply", 2),
	"negate": checked("negate", 1), "abs": checked("abs", 1),
	"divide":   {{file: arithmetic, name: "divide", accepts: on(2, isSigned), options: "overflow:ERROR on_division_by_zero:ERROR"}},
	"fraction": {{file: arithmetic, name: "divide", accepts: on(2, isFloat), options: "on_division_by_zero:IEEE"}},
	"modulo": {
		{file: arithmetic, name: "modulus", accepts: on(2, isSigned), options: "division_type:TRUNCATE overflow:ERROR on_domain_error:ERROR"},
		{file: decimals, name: "modulus", accepts: on(2, isDecimal), options: "overflow:ERROR"},
	},
	exactDivide: {{file: decimals, name: "divide", accepts: on(2, isDecimal), options: "overflow:ERROR"}},
	"ceil":      one(rounding, "ceil", on(1, isFloat)), "floor": one(rounding, "floor", on(1, isFloat)),

	"like": one(texts, "like", on(2, isText)), "contains": one(texts, "contains", on(2, isText)),
	"starts_with": one(texts, "starts_with", on(2, isText)), "ends_with": one(texts, "ends_with", on(2, isText)),
	"strpos": one(texts, "strpos", on(2, isText)), "replace": one(texts, "replace", on(3, isText)),
	"lower": one(texts, "lower", on(1, isText)), "upper": one(texts, "upper", on(1, isText)),
	"length": one(texts, "char_length", on(1, isText)), "strlen": one(texts, "octet_length", on(1, isText)),
	"trim": one(texts, "trim", on(2, isText)), "ltrim": one(texts, "ltrim", on(2, isText)), "rtrim": one(texts, "rtrim", on(2, isText)),
	"concat":    {{file: texts, name: "concat", accepts: on(many, isText), signature: "str", options: "null_handling:IGNORE_NULLS"}},
	"substring": one(texts, "substring", func(args []plan.Expr) bool { return isText(args[0].Type()) && isPlainSlice(args[1:]) }),

	"year": ofDate("YEAR"), "quarter": ofDate("QUARTER ONE"), "month": ofDate("MONTH ONE"), "day": ofDate("DAY ONE"),

	plan.FuncCardinality: one(lists, "cardinality", on(1, isList)),
	"list_transform":     withOneParameter("transform"), "list_filter": withOneParameter("filter"),
}

func extreme(name string) []form {
	return slices.Concat(one(arithmetic, name, on(1, isSigned)), one(arithmetic, name, on(1, isFloat)),
		one(decimals, name, on(1, isDecimal)), one(unsigned, name, on(1, isUnsigned)), one(datetime, name, on(1, isMoment)))
}

func statistic(name, distribution string) []form {
	return []form{{file: arithmetic, name: name, accepts: on(1, vector.Float64.Equal), options: "distribution:" + distribution}}
}

// ranking is the form of a window function without arguments.
func ranking(name string) []form { return one(arithmetic, name, on(0, anyType)) }

// shifting is the form of lead or lag, whose offset the standard has as an i32.
func shifting(name string) []form {
	plain := func(count int) func([]plan.Expr) bool {
		return func(args []plan.Expr) bool { return len(args) == count && isPlainSlice(args[1:2]) }
	}
	return append(onAny(arithmetic, name, "any", 1),
		form{file: arithmetic, name: name, signature: "any_i32", accepts: plain(2)},
		form{file: arithmetic, name: name, signature: "any_i32_any", accepts: plain(3)})
}

var measureForms = map[string][]form{
	"count": append(one(generic, "count", on(0, anyType)), onAny(generic, "count", "any", 1)...),
	"sum": {
		{file: arithmetic, name: "sum", accepts: on(1, isSigned), options: "overflow:ERROR"},
		{file: arithmetic, name: "sum", accepts: on(1, isFloat)},
		{file: decimals, name: "sum", accepts: on(1, isDecimal), options: "overflow:ERROR"},
	},
	"avg": one(arithmetic, "avg", on(1, vector.Float64.Equal)), "min": extreme("min"), "max": extreme("max"),
	"bool_and": one(boolean, "bool_and", on(1, anyType)), "bool_or": one(boolean, "bool_or", on(1, anyType)),
	"any_value":             {{file: generic, name: "any_value", accepts: on(1, anyType), signature: "any", options: "ignore_nulls:TRUE"}},
	"approx_count_distinct": onAny("functions_aggregate_approx", "approx_count_distinct", "any", 1),
	"string_agg":            one(texts, "string_agg", on(2, isText)), "corr": one(arithmetic, "corr", on(2, isFloat)),
	"stddev_samp": statistic("std_dev", "SAMPLE"), "stddev_pop": statistic("std_dev", "POPULATION"),
	"var_samp": statistic("variance", "SAMPLE"), "var_pop": statistic("variance", "POPULATION"),

	"row_number": ranking("row_number"), "rank": ranking("rank"), "dense_rank": ranking("dense_rank"),
	"percent_rank": ranking("percent_rank"), "cume_dist": ranking("cume_dist"), "ntile": one(arithmetic, "ntile", on(1, isSigned)),
	"first_value": onAny(arithmetic, "first_value", "any", 1), "last_value": onAny(arithmetic, "last_value", "any", 1),
	"lead": shifting("lead"), "lag": shifting("lag"),
}

// ExportScalar spells a kernel's call.
func ExportScalar(call *plan.Call) Export {
	name, args := call.Name, call.Args
	if operation, found := decimalKernels[name]; found && !plan.IsTrue(args[len(args)-1]) {
		name, args = operation, args[:2]
	}
	export := exportAs(scalarForms[name], name, args, call.Result)
	if export.URN != standardURN(decimals) {
		return export
	}
	// At another scale the derived type would round, or round twice. Then the call
	// declares its own type, as those of Isthmus and DuckDB do.
	if derived := decimalResult(strings.TrimPrefix(call.Name, standard.Decimal("")), args[0].Type(), args[1].Type()); derived.Scale == call.Result.Scale {
		export.Result = derived
	}
	return export
}

// exactDivide is not the kernel divide, which truncates.
const exactDivide = "exact divide"

// decimalKernels has the operation of each kernel that is told its result's type.
var decimalKernels = map[string]string{
	standard.Decimal("add"): "add", standard.Decimal("subtract"): "subtract", standard.Decimal("multiply"): "multiply",
	standard.Decimal("divide"): exactDivide, standard.Decimal("modulo"): "modulo",
}

// ExportMeasure spells the call of an aggregate or window function.
func ExportMeasure(m *plan.Measure) Export {
	return exportAs(measureForms[m.Name], m.Name, m.Args, m.Column.Type())
}

// Standard spells a function of functions_comparison that takes one value.
func Standard(name, signature string, arg plan.Expr) Export {
	return Export{URN: standardURN(comparing), Name: name + ":" + signature, Args: []plan.Expr{arg}, Result: vector.Bool}
}

// Ours spells a function of flightd's own extension.
func Ours(name string, args []plan.Expr, result *vector.Type) Export {
	return Export{URN: types.OurURN, Name: name + ":any", Args: args, Result: result}
}

func standardURN(file string) string { return "extension:io.substrait:" + file }

func exportAs(forms []form, kernel string, args []plan.Expr, result *vector.Type) Export {
	i := slices.IndexFunc(forms, func(f form) bool { return f.accepts(args) })
	if i < 0 {
		return Ours(kernel, args, result)
	}
	f := forms[i]
	export := Export{URN: standardURN(f.file), Enums: strings.Fields(f.enums), Args: args, Result: result}
	if f.name == "substring" || strings.Contains(f.signature, "i32") {
		export.Args = withSmallPositions(args, f.name == "substring")
	}
	for option := range strings.FieldsSeq(f.options) {
		name, value, _ := strings.Cut(option, ":")
		export.Options = append(export.Options, &pb.FunctionOption{Name: name, Preference: []string{value}})
	}
	if f.signature == "" {
		parts := slices.Repeat([]string{"req"}, len(export.Enums))
		for _, arg := range export.Args {
			parts = append(parts, types.Signature(arg.Type()))
		}
		f.signature = strings.Join(parts, "_")
	}
	export.Name = f.name + ":" + f.signature
	return export
}

// withSmallPositions makes i32s of the constants after the first argument: all
// of them, or only the first.
func withSmallPositions(args []plan.Expr, all bool) []plan.Expr {
	args = slices.Clone(args)
	for i := 1; i < len(args) && (all || i == 1); i++ {
		n, _ := constantOf(args[i])
		args[i] = small(int(min(n.Int, math.MaxInt32)))
	}
	return args
}
