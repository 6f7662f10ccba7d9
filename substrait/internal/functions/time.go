package functions

import (
	"strings"

	"flightd/internal/fault"
	"flightd/internal/function/standard"
	"flightd/internal/plan"
	"flightd/internal/vector"
	"flightd/substrait/internal/types"
)

// In the standard a zoned timestamp comes with the name of a zone, and the
// session's never matters. Without a name it is read in UTC.
var timeFunctions = table{
	"extract": takes(1, 2, extract), "extract_boolean": takes(1, 2, extractBoolean),
	"add_intervals":   sql("+", 2, 2),
	"assume_timezone": takes(2, 3, func(c *Call) plan.Expr { return c.instant(c.Args[0], c.Args[1]) }),
	"local_timestamp": takes(2, 2, func(c *Call) plan.Expr { return c.wall(c.Args[0], c.Args[1]) }),
	"strftime":        takes(2, 3, formatTime),
	"strptime_date":   takes(2, 2, func(c *Call) plan.Expr { return c.Cast(c.wall(c.parsed(), utc), vector.Date) }),
	"strptime_time": takes(2, 3, func(c *Call) plan.Expr {
		return c.Cast(c.wall(c.parsed(), utc), vector.TimeOf(c.precision()))
	}),
	"strptime_timestamp": takes(2, 4, parseTimestamp),
	"round_temporal":     takes(3, 4, roundTemporal), "round_calendar": takes(2, 3, roundCalendar),
}

var utc = text("UTC")

// wall returns what a zone's clock reads at an instant. Other values have no zone.
func (c *Call) wall(value, zone plan.Expr) plan.Expr {
	if !value.Type().Zoned {
		return value
	}
	return c.Kernel(standard.WallTime, value, zone)
}

// instant undoes wall.
func (c *Call) instant(value, zone plan.Expr) plan.Expr {
	if value.Type().Zoned {
		return c.fail(fault.Invalidf("%s already has a time zone", plan.FormatExpr(value)))
	}
	return c.Kernel(standard.Instant, value, zone)
}

func timeArithmetic(c *Call, name string) plan.Expr {
	value, by := c.Args[0], c.Args[1]
	switch t := value.Type(); {
	case t.Zoned && by.Type().Kind == vector.KindInterval:
		zone := c.arg(2, utc)
		return c.Cast(c.instant(c.Kernel(name, c.wall(value, zone), by), zone), t)
	case len(c.Args) > 2:
		return c.fail(fault.Invalidf("only a zoned timestamp and an interval take a third value"))
	case t.Kind == vector.KindDate && c.Declared == nil && isWholeMonths(by):
		return c.Cast(c.Kernel(name, value, by), t)
	}
	return c.Kernel(name, value, by)
}

func isWholeMonths(e plan.Expr) bool {
	value, ok := constantOf(e)
	return ok && value.Interval.Months != 0 && value.Interval == vector.Interval{Months: value.Interval.Months}
}

// component extracts one field of a date or a time, as a BIGINT.
type component struct {
	of func(c *Call, wall plan.Expr) plan.Expr
	// indexed fields count from 1, unless the call says ZERO.
	indexed bool
}

var components = map[string]component{
	"YEAR": {of: part("year")}, "ISO_YEAR": {of: part("isoyear")},
	"US_YEAR": {of: func(c *Call, x plan.Expr) plan.Expr { return part("year")(c, c.dayOfWeek(x, "dow", wednesday)) }},
	"HOUR":    {of: part("hour")}, "MINUTE": {of: part("minute")}, "SECOND": {of: part("second")},
	// These two include the seconds, as in the standard's test cases and in SQL.
	"MILLISECOND": {of: part("millisecond")}, "MICROSECOND": {of: part("microsecond")},
	"SUBSECOND":  {of: remainder("microsecond", 1_000_000)},
	"NANOSECOND": {of: remainder("nanosecond", 1000)},
	"PICOSECOND": {of: remainder("second", 1)},

	"QUARTER": {part("quarter"), true}, "MONTH": {part("month"), true}, "DAY": {part("day"), true},
	"DAY_OF_YEAR": {part("dayofyear"), true}, "ISO_WEEK": {part("week"), true},
	"MONDAY_DAY_OF_WEEK": {part("isodow"), true},
	"SUNDAY_DAY_OF_WEEK": {func(c *Call, x plan.Expr) plan.Expr { return c.Kernel("add", part("dow")(c, x), integer(1)) }, true},
	"MONDAY_WEEK":        {weekOf("isodow", monday), true},
	"SUNDAY_WEEK":        {weekOf("dow", sunday), true},
	"US_WEEK":            {weekOf("dow", wednesday), true},
}

const (
	sunday    = 0
	monday    = 1
	wednesday = 3
)

func part(name string) func(*Call, plan.Expr) plan.Expr {
	return func(c *Call, x plan.Expr) plan.Expr { return c.Cast(c.SQL("date_part", text(name), x), vector.Int64) }
}

func remainder(name string, divisor int64) func(*Call, plan.Expr) plan.Expr {
	return func(c *Call, x plan.Expr) plan.Expr { return c.Kernel("modulo", part(name)(c, x), integer(divisor)) }
}

// dayOfWeek returns the date of one day of x's week, in a numbering of the days.
func (c *Call) dayOfWeek(x plan.Expr, numbering string, day int64) plan.Expr {
	ahead := c.Kernel("subtract", integer(day), part(numbering)(c, x))
	return c.Kernel("add", c.Cast(x, vector.Date), c.Cast(ahead, vector.Int32))
}

// weekOf counts weeks in the year that one of their days is in.
func weekOf(numbering string, day int64) func(*Call, plan.Expr) plan.Expr {
	const week = 7
	return func(c *Call, x plan.Expr) plan.Expr {
		return c.Kernel("divide", c.Kernel("add", part("dayofyear")(c, c.dayOfWeek(x, numbering, day)), integer(week-1)), integer(week))
	}
}

func extract(c *Call) plan.Expr {
	name, value, zone := c.enum("component"), c.Args[0], c.arg(1, utc)
	field, known := components[name]
	switch {
	case name == "UNIX_TIME":
		return c.Kernel(standard.UnixTime, value)
	case name == "TIMEZONE_OFFSET":
		return c.Kernel("subtract", c.Kernel(standard.UnixTime, c.wall(value, zone)), c.Kernel(standard.UnixTime, value))
	case !known:
		return c.fail(fault.Unsupportedf("the component %s", name))
	case strings.HasSuffix(name, "_DAY_OF_WEEK") && len(c.Enums)+len(c.Options) == 0:
		return c.fail(fault.Unsupportedf("%s without the indexing ONE or ZERO", name))
	}
	extracted := field.of(c, c.wall(value, zone))
	switch {
	case field.indexed && c.option("indexing", "ONE", "ZERO") == "ZERO":
		return c.Kernel("subtract", extracted, integer(1))
	case c.Producer == Ibis && (name == "MILLISECOND" || name == "MICROSECOND"): // it goes by the definition
		return c.Kernel("modulo", extracted, integer(1000))
	}
	return extracted
}

func extractBoolean(c *Call) plan.Expr {
	value, zone := c.Args[0], c.arg(1, utc)
	switch name := c.enum("component"); name {
	case "IS_DST":
		return c.Kernel(standard.IsSummerTime, value, zone)
	case "IS_LEAP_YEAR":
		const december, lastDay, leapDays = 12, 31, 366
		end := c.SQL("make_date", part("year")(c, c.wall(value, zone)), integer(december), integer(lastDay))
		return c.Kernel(plan.FuncEqual, part("dayofyear")(c, end), integer(leapDays))
	default:
		return c.fail(fault.Unsupportedf("the component %s", name))
	}
}

func formatTime(c *Call) plan.Expr {
	value := c.Args[0]
	format, isConstant := constantOf(c.Args[1])
	if value.Type().Zoned && (!isConstant || strings.Contains(strings.ToLower(format.Bytes), "%z")) {
		return c.fail(fault.Unsupportedf("a format that is not constant or shows the zone, for a zoned timestamp"))
	}
	if value.Type().Kind == vector.KindTime {
		value = c.Kernel("add", plan.Constant(vector.IntValue(vector.Date, 0)), value)
	}
	return c.SQL("strftime", c.wall(value, c.arg(2, utc)), c.Args[1])
}

func (c *Call) parsed() plan.Expr { return c.SQL("strptime", c.Args[0], c.Args[1]) }

// precision returns the unit that a last, integer value asks for. Older versions
// of the standard have none.
func (c *Call) precision() vector.Unit {
	digits, ok := constantOf(c.Args[len(c.Args)-1])
	if !ok || !digits.Type.IsInteger() {
		return vector.Micro
	}
	unit, err := types.UnitOf(int32(digits.Int))
	if err != nil {
		c.fail(err)
	}
	return unit
}

func parseTimestamp(c *Call) plan.Expr {
	parsed := c.parsed()
	switch zone := c.arg(2, null); {
	case zone.Type().Kind == vector.KindText:
		parsed = c.instant(parsed, zone)
	case !parsed.Type().Zoned:
		parsed = c.instant(parsed, utc)
	}
	return c.Cast(parsed, vector.TimestampOf(c.precision(), true))
}

// onWallClock applies a rounding to a date or a time, or to the reading of a zone's clock.
func (c *Call) onWallClock(zone plan.Expr, round func(local func(plan.Expr) plan.Expr) plan.Expr) plan.Expr {
	t := c.Args[0].Type()
	rounded := round(func(e plan.Expr) plan.Expr { return c.wall(e, zone) })
	if t.Zoned {
		rounded = c.instant(rounded, zone)
	}
	return c.Cast(rounded, t)
}

func roundTemporal(c *Call) plan.Expr {
	mode, unit := text(c.enum("rounding")), text(c.enum("unit"))
	origin, zone := c.Args[len(c.Args)-1], utc
	if len(c.Args) == 4 {
		zone = c.Args[2]
	}
	return c.onWallClock(zone, func(local func(plan.Expr) plan.Expr) plan.Expr {
		return c.Kernel(standard.RoundFromOrigin, local(c.Args[0]), mode, unit, c.Args[1], local(c.Cast(origin, c.Args[0].Type())))
	})
}

func roundCalendar(c *Call) plan.Expr {
	mode, unit, origin := text(c.enum("rounding")), text(c.enum("unit")), text(c.enum("origin"))
	zone := utc
	if c.Args[0].Type().Zoned {
		zone = c.arg(2, utc)
	}
	return c.onWallClock(zone, func(local func(plan.Expr) plan.Expr) plan.Expr {
		return c.Kernel(standard.RoundWithinUnit, local(c.Args[0]), mode, unit, c.Args[1], origin)
	})
}
