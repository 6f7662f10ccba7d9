package functions

import (
	"math"
	"slices"
	"strings"

	"flightd/internal/function/standard"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

var textFunctions = table{
	"concat": concat("ACCEPT_NULLS", "IGNORE_NULLS"), "concat_ws": sql("concat_ws", 2, many),
	"like": takes(2, 3, like), "substring": takes(2, 3, substring), "replace": takes(3, 3, replace),
	"starts_with": search("starts_with"), "ends_with": search("ends_with"), "contains": search("contains"), "strpos": search("strpos"),
	"count_substring": takes(2, 2, func(c *Call) plan.Expr { return c.Kernel(standard.CountSubstring, c.folded()...) }),
	"replace_slice":   direct(standard.ReplaceSlice, 4),
	"repeat":          sql("repeat", 2, 2), "reverse": sql("reverse", 1, 1), "string_split": sql("string_split", 2, 2),
	"left": sql("left", 2, 2), "right": sql("right", 2, 2),
	"char_length": sql("length", 1, 1), "octet_length": sql("strlen", 1, 1), "bit_length": sql("bit_length", 1, 1),

	"lower": recase("lower"), "upper": recase("upper"), "swapcase": recase("swapcase"),
	"capitalize": recase("capitalize"), "title": recase("title"), "initcap": recase("initcap"),

	"trim": trim("trim"), "ltrim": trim("ltrim"), "rtrim": trim("rtrim"),
	"lpad": pad("lpad"), "rpad": pad("rpad"), "center": takes(2, 3, center),
}

// concat takes the values of null_handling with its default first.
func concat(handlings ...string) definition {
	return takes(1, many, func(c *Call) plan.Expr {
		joined := c.SQL("concat", c.Args...)
		switch {
		case c.option("null_handling", handlings...) == "IGNORE_NULLS":
			return joined
		case len(c.Args) == 2:
			return c.SQL("||", c.Args...)
		}
		return c.unlessNull(joined, c.Args...)
	})
}

// The values of the case_sensitivity option.
const (
	sensitive        = "CASE_SENSITIVE"
	insensitive      = "CASE_INSENSITIVE"
	insensitiveASCII = "CASE_INSENSITIVE_ASCII"
)

// folded returns the first two values, in lower case if their case is to be ignored.
func (c *Call) folded() []plan.Expr {
	pair := slices.Clone(c.Args[:2])
	sensitivity := c.option("case_sensitivity", sensitive, insensitive, insensitiveASCII)
	for i, arg := range pair {
		if sensitivity != sensitive {
			pair[i] = c.recased("lower", arg, sensitivity == insensitiveASCII)
		}
	}
	return pair
}

func search(name string) definition {
	return takes(2, 2, func(c *Call) plan.Expr { return c.SQL(name, c.folded()...) })
}

// like has an escape character as its third value in DataFusion, where NULL means a backslash.
func like(c *Call) plan.Expr {
	args, escape := c.folded(), c.arg(2, null)
	if literal, ok := escape.(*plan.Literal); ok && literal.Value.Null {
		pattern, isConstant := constantOf(c.Args[1])
		if c.Producer != DataFusion || isConstant && !strings.Contains(pattern.Bytes, `\`) {
			return c.SQL("~~", args...)
		}
		escape = text(`\`)
	}
	return c.SQL("like_escape", args[0], args[1], escape)
}

func substring(c *Call) plan.Expr {
	// Without the option a start before the text means what it does in standard SQL.
	wraps := c.option("negative_start", "LEFT_OF_BEGINNING", "WRAP_FROM_END") == "WRAP_FROM_END"
	if isPlainSlice(c.Args[1:]) {
		return c.SQL("substring", c.Args...)
	}
	length := c.arg(2, integer(math.MaxInt64))
	return c.Kernel(standard.Substring, c.Args[0], c.Args[1], length, plan.Constant(vector.BoolValue(wraps)))
}

// isPlainSlice reports whether a start and a length are positive constants, on
// which all dialects agree.
func isPlainSlice(bounds []plan.Expr) bool {
	return !slices.ContainsFunc(bounds, func(bound plan.Expr) bool {
		n, ok := constantOf(bound)
		return !ok || !n.Type.IsInteger() || n.Int < 1 || n.Int > math.MaxInt32
	})
}

func replace(c *Call) plan.Expr {
	if c.option("case_sensitivity", sensitive, insensitive) == sensitive {
		return c.SQL("replace", c.Args...)
	}
	return c.Kernel(standard.ReplaceIgnoringCase, c.Args...)
}

func (c *Call) recased(name string, value plan.Expr, asciiOnly bool) plan.Expr {
	if !asciiOnly && (name == "lower" || name == "upper") {
		return c.SQL(name, value)
	}
	return c.Kernel(standard.Recase(name), value, plan.Constant(vector.BoolValue(asciiOnly)))
}

func recase(name string) definition {
	return takes(1, 1, func(c *Call) plan.Expr {
		c.option("full_unicode", "TRUE") // only the standard's test cases have it
		return c.recased(name, c.Args[0], c.option("char_set", "UTF8", "ASCII_ONLY") == "ASCII_ONLY")
	})
}

func trim(name string) definition {
	return takes(1, 2, func(c *Call) plan.Expr {
		c.option("spaces_only", "FALSE") // only the standard's test cases have it
		return c.SQL(name, c.Args[0], c.arg(1, text(" ")))
	})
}

func pad(name string) definition {
	return takes(2, 3, func(c *Call) plan.Expr {
		return c.SQL(name, c.Args[0], c.Cast(c.Args[1], vector.Int32), c.arg(2, text(" ")))
	})
}

func center(c *Call) plan.Expr {
	moreOnLeft := c.option("padding", "RIGHT", "LEFT") == "LEFT"
	return c.Kernel(standard.Center, c.Args[0], c.Args[1], c.arg(2, text(" ")), plan.Constant(vector.BoolValue(moreOnLeft)))
}

// patternFunctions take a text, a pattern, and numbers that have these defaults.
var patternFunctions = table{
	"regexp_match_substring":     pattern(standard.PatternMatch, 2, 1, 1, 0),
	"regexp_match_substring_all": pattern(standard.PatternMatches, 2, 1, 0),
	"regexp_strpos":              pattern(standard.PatternPosition, 2, 1, 1),
	"regexp_count_substring":     pattern(standard.PatternCount, 2, 1),
	"regexp_replace":             pattern(standard.PatternReplace, 3, 1, 0),
	"regexp_string_split":        pattern(standard.PatternSplit, 2),
}

func pattern(kernel string, texts int, defaults ...int64) definition {
	return takes(texts, texts+len(defaults), func(c *Call) plan.Expr {
		c.option("lookaround", "TRUE") // only the standard's test cases have it
		flags := ""
		if c.option("case_sensitivity", sensitive, insensitive) == insensitive {
			flags += "i"
		}
		if c.option("multiline", "MULTILINE_DISABLED", "MULTILINE_ENABLED") == "MULTILINE_ENABLED" {
			flags += "m"
		}
		if c.option("dotall", "DOTALL_DISABLED", "DOTALL_ENABLED") == "DOTALL_ENABLED" {
			flags += "s"
		}
		args := slices.Clone(c.Args[:texts])
		if flags != "" {
			args[1] = c.SQL("||", text("(?"+flags+")"), args[1])
		}
		for i, n := range defaults {
			args = append(args, c.arg(texts+i, integer(n)))
		}
		return c.Kernel(kernel, args...)
	})
}
