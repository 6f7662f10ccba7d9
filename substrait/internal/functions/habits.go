package functions

import (
	"strings"

	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// Producer is a program whose plans depart from the standard in known ways.
type Producer uint8

// The producers.
const (
	AnyProducer Producer = iota
	DuckDB
	DataFusion
	Ibis
	Isthmus
)

// scalarHabits has the names that a producer adds to the standard's, or means otherwise.
var scalarHabits = map[Producer]table{
	// DuckDB writes its own functions under their own names, which are also SQL's
	// here. These few have namesakes in the standard.
	DuckDB: {
		"concat": sql("concat", 1, many), "substring": sql("substring", 2, 3), "regexp_replace": sql("regexp_replace", 3, 4),
		"least": sql("least", 1, many), "greatest": sql("greatest", 1, many), "strftime": sql("strftime", 2, 2),
		"contains": sql("contains", 2, 2), "extract": takes(1, 1, duckDBExtract),
		"modulus": takes(2, 2, duckDBModulus), "%": takes(2, 2, duckDBModulus),
		"add": alsoUnary("add"), "subtract": alsoUnary("subtract"),
	},
	DataFusion: dataFusionScalars(),
	Ibis:       {"logb": logToBase(0, 1)},
}

// aggregateHabits is scalarHabits for aggregate and window functions.
var aggregateHabits = map[Producer]table{
	DuckDB: {
		"any_value": engine("first", 1, 1), "product": engine("product", 1, 1), "median": engine("median", 1, 1),
		"quantile": engine("quantile_disc", 2, 2),
	},
	DataFusion: dataFusionAggregates(),
}

// alsoUnary defines an operator that is a sign when it has one value.
func alsoUnary(name string) definition {
	return takes(1, 2, func(c *Call) plan.Expr {
		if len(c.Args) == 1 {
			return c.SQL(name, c.Args[0])
		}
		return operator(name).build(c)
	})
}

// duckDBModulus is NULL for a divisor of zero, as in the releases that write plans.
func duckDBModulus(c *Call) plan.Expr {
	if divisor, ok := constantOf(c.Args[1]); c.all(isExact) && (!ok || divisor.Unscaled() == vector.Int128{}) {
		c.Args[1] = c.nullIfZero(c.Args[1])
	}
	return modulus(c)
}

func duckDBExtract(c *Call) plan.Expr {
	return c.SQL("date_part", text(strings.ToLower(c.enum("component"))), c.Args[0])
}

// synonyms adds functions that mean what SQL's or the engine's do. A pair is "theirs=ours".
func synonyms(t table, define func(name string, least, most int) definition, pairs string) table {
	for pair := range strings.FieldsSeq(pairs) {
		theirs, ours, differs := strings.Cut(pair, "=")
		if !differs {
			ours = theirs
		}
		t[theirs] = define(ours, 0, many)
	}
	return t
}

func dataFusionScalars() table {
	t := table{
		"concat": concat("IGNORE_NULLS", "ACCEPT_NULLS"), "str_concat": concat("ACCEPT_NULLS"),
		"btrim": trim("trim"), "substr": takes(2, 3, substring), "mod": takes(2, 2, modulus), "pow": takes(2, 2, power),
		"negative": takes(1, 1, negate), "signum": arithmeticFunctions["sign"],
		"logb": logToBase(1, 0), "log": takes(1, 2, dataFusionLog),
		"is_unknown": isNull, "is_not_unknown": negation(isNull),
		"bitwise_shift_left": arithmeticFunctions["shift_left"], "bitwise_shift_right": arithmeticFunctions["shift_right"],
		"regex_match": matches(""), "regex_imatch": matches("i"),
		"regex_not_match": negation(matches("")), "regex_not_imatch": negation(matches("i")),
		"regexp_replace": sql("regexp_replace", 3, 4), "get_field": takes(2, many, getField),
		"ilike": takes(2, 3, func(c *Call) plan.Expr {
			c.Enums = append(c.Enums, insensitive)
			return like(c)
		}),
	}
	return synonyms(t, sql, `character_length=length length isnan ascii chr cbrt cot gcd lcm md5 pi random split_part translate trunc
		least greatest nvl=ifnull ifnull now current_date date_part date_trunc make_date regexp_like=regexp_matches
		make_array=list_value named_struct array_concat=list_concat array_element=list_extract array_has=list_contains
		array_transform=list_transform array_transform2=list_transform array_filter=list_filter map_keys map_values`)
}

func dataFusionAggregates() table {
	return synonyms(table{}, engine, `avg mean=avg median approx_distinct=approx_count_distinct array_agg=list
		stddev stddev_pop var=var_samp var_pop covar=covar_samp covar_samp covar_pop bit_and bit_or bit_xor
		first_value=first last_value=last regr_slope regr_intercept regr_count regr_r2 regr_avgx regr_avgy regr_sxx regr_syy regr_sxy`)
}

func dataFusionLog(c *Call) plan.Expr {
	if len(c.Args) == 1 {
		return logarithm("log10", 0).build(c)
	}
	return logToBase(1, 0).build(c)
}

func matches(flags string) definition {
	return takes(2, 2, func(c *Call) plan.Expr { return c.SQL("regexp_matches", c.Args[0], c.Args[1], text(flags)) })
}

// getField is how DataFusion writes both s.f and m['k'].
func getField(c *Call) plan.Expr {
	value := c.Args[0]
	for _, key := range c.Args[1:] {
		switch value.Type().Kind {
		case vector.KindMap:
			value = c.keep(func() (plan.Expr, error) { return c.LookUp(value, key) })
		case vector.KindStruct:
			value = c.SQL("struct_extract", value, key)
		default:
			return c.fail(fault.Invalidf("%s has no fields or keys", value.Type()))
		}
	}
	return value
}
