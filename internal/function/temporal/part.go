package temporal

import (
	"sync"
	"time"

	"flightd/internal/fault"
	"flightd/internal/function/calendar"
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

var partSources = []*vector.Type{timestamp, date, vector.Time, interval}

func init() {
	aliases := map[calendar.Part]string{calendar.Day: " dayofmonth", calendar.Week: " weekofyear", calendar.DayOfWeek: " weekday"}
	for part := range calendar.Parts {
		for _, t := range partSources {
			if hasPart(t, part) {
				registry.Define(part.String()+aliases[part], fn(partType(part), t).Runs(func(site *kernel.Site) (kernel.Func, error) {
					return extractor(site, 0, part), nil
				}))
			}
		}
	}
	for _, t := range partSources {
		registry.Define("date_part datepart", fn(nil, varchar, t).Means(registry.Macro(datePart)), fn(nil, registry.AnyList, t).Means(registry.Macro(dateParts)))
		registry.DefineKernel(funcAnyPart, fn(double, varchar, t).MayFail().Runs(byPart(prepareAnyPart)))
	}
	defineName("dayname", func(days int64) string { return time.Weekday((calendar.Weekday(days) + 1) % 7).String() })
	defineName("monthname", func(days int64) string { return time.Month(ofDate[calendar.Month](days)).String() })
	registry.Define("last_day", onDates(date, kernel.Scalars(func(r *row) int32 {
		days := calendar.MonthStart(calendar.Months(r.Int(0))+1) - 1
		if !calendar.IsFiniteDate(r.Int(0)) || !calendar.IsFiniteDate(days) {
			r.SetNull()
		}
		return int32(days)
	}))...)
	registry.Define("days_in_month", fn(bigint, timestamp).Means(registry.Macro(func(b *registry.Builder, args []plan.Expr) plan.Expr {
		return b.Call("day", b.Call("last_day", args...))
	})))
}

const funcAnyPart = "date_part_by_row"

// onDates returns the overloads of a function of a date, to which a timestamp is cast.
func onDates(result *vector.Type, prepare kernel.Prepare) []registry.Overload {
	return []registry.Overload{fn(result, date).Runs(prepare), fn(result, timestamp).Runs(prepare).Refined(func(s *registry.Signature) error {
		if s.Args[0].Type().Kind == vector.KindTimestamp {
			s.Params[0] = date
		}
		return nil
	})}
}

func defineName(name string, of func(days int64) string) {
	registry.Define(name, onDates(varchar, kernel.Strings(func(r *row, dst []byte) []byte {
		if !calendar.IsFiniteDate(r.Int(0)) {
			r.SetNull()
		}
		return append(dst, of(r.Int(0))...)
	}))...)
}

func partType(part calendar.Part) *vector.Type {
	if part == calendar.Epoch || part == calendar.Julian {
		return double
	}
	return bigint
}

func hasPart(t *vector.Type, part calendar.Part) bool {
	switch t.Kind {
	case vector.KindInterval:
		return part <= calendar.Nanosecond && part != calendar.Week || part == calendar.Epoch
	case vector.KindTime:
		return ofDate[part] == nil && part != calendar.Julian
	}
	return true
}

func datePart(b *registry.Builder, args []plan.Expr) plan.Expr {
	name, ok := args[0].(*plan.Literal)
	if !ok || name.Value.Null {
		return b.Call(funcAnyPart, args...)
	}
	part, err := findPart(name.Value.Bytes)
	if err != nil {
		return b.Keep(nil, err)
	}
	return b.Call(part.String(), args[1])
}

// dateParts is a struct of the parts in a constant list.
func dateParts(b *registry.Builder, args []plan.Expr) plan.Expr {
	list, ok := plan.AsCall(args[0], "list_value")
	if !ok {
		return b.Keep(nil, fault.Invalidf("date_part needs the names of its parts as a list of literals"))
	}
	var fields []plan.Expr
	for _, name := range list.Args {
		fields = append(fields, name, b.Call("date_part", name, args[1]))
	}
	return b.UnlessNull(args[1], b.Call("named_struct", fields...))
}

func prepareAnyPart(site *kernel.Site, part calendar.Part) (kernel.Func, error) {
	if !hasPart(site.Type(1), part) {
		return nil, noSuchPart(part, site.Type(1))
	}
	extract := extractor(site, 1, part)
	return func(args []*vector.Vector, out *vector.Vector) error {
		err := extract(args, out)
		if partType(part) == bigint {
			kernel.Convert(vector.Values[float64](out), vector.Values[int64](out))
		}
		return err
	}, nil
}

func yearOf(days int64) int64 {
	year, _, _ := calendar.Civil(days)
	return year
}

// ordinalOf numbers centuries or millennia, which start with the year 1.
func ordinalOf(years int64) func(days int64) int64 {
	return func(days int64) int64 {
		if year := yearOf(days); year <= 0 {
			return year/years - 1
		}
		return (yearOf(days)-1)/years + 1
	}
}

var ofDate = [calendar.Parts]func(days int64) int64{
	calendar.Millennium: ordinalOf(1000),
	calendar.Century:    ordinalOf(100),
	calendar.Decade:     func(days int64) int64 { return yearOf(days) / 10 },
	calendar.Year:       yearOf,
	calendar.Quarter:    func(days int64) int64 { return calendar.FloorMod(calendar.Months(days), 12)/3 + 1 },
	calendar.Month:      func(days int64) int64 { return calendar.FloorMod(calendar.Months(days), 12) + 1 },
	calendar.Week: func(days int64) int64 {
		_, week := calendar.ISOWeek(days)
		return week
	},
	calendar.Day:          func(days int64) int64 { return days - calendar.MonthStart(calendar.Months(days)) + 1 },
	calendar.DayOfWeek:    func(days int64) int64 { return (calendar.Weekday(days) + 1) % 7 },
	calendar.ISODayOfWeek: func(days int64) int64 { return calendar.Weekday(days) + 1 },
	calendar.DayOfYear:    func(days int64) int64 { return days - calendar.Days(yearOf(days), 1, 1) + 1 },
	calendar.ISOYear: func(days int64) int64 {
		year, _ := calendar.ISOWeek(days)
		return year
	},
	calendar.YearWeek: func(days int64) int64 {
		year, week := calendar.ISOWeek(days)
		if year <= 0 {
			week = -week
		}
		return year*100 + week
	},
	calendar.Era: func(days int64) int64 { return int64(kernel.Bit(yearOf(days) > 0)) },
}

// dayTable remembers a function of the days from 1970 to 2059. It is filled a
// page at a time, so that a short query pays for few days.
type dayTable struct {
	of     func(days int64) int64
	values [tableDays]int32
	pages  [tableDays / pageDays]sync.Once
}

const tableDays, pageDays = 1 << 15, 1 << 9

// apply replaces days by the function's values.
func (t *dayTable) apply(days []int64) {
	var pages uint64
	for _, day := range days {
		pages |= 1 << (uint64(day) / pageDays % 64)
	}
	for page := range t.pages {
		if pages>>page&1 != 0 {
			t.pages[page].Do(func() {
				for day := page * pageDays; day < (page+1)*pageDays; day++ {
					t.values[day] = int32(t.of(int64(day)))
				}
			})
		}
	}
	for i, day := range days {
		if uint64(day) < tableDays {
			days[i] = int64(t.values[day])
		} else {
			days[i] = t.of(day)
		}
	}
}

// dayTables makes a table for each function on its first use.
func dayTables(functions [calendar.Parts]func(int64) int64) (tables [calendar.Parts]func() *dayTable) {
	for part, of := range functions {
		tables[part] = sync.OnceValue(func() *dayTable { return &dayTable{of: of} })
	}
	return tables
}

var partTables = dayTables(ofDate)

// wallDays sets days to the dates that a clock shows at some instants.
func wallDays(days, instants []int64, clock *calendar.Clock) {
	days = days[:len(instants)]
	switch {
	case clock.Zone != time.UTC:
		for i, instant := range instants {
			days[i] = calendar.FloorDiv(clock.Wall(instant), clock.PerDay)
		}
	case clock.PerDay == vector.MicrosPerDay: // a constant divisor is a multiplication
		for i, instant := range instants {
			days[i] = calendar.FloorDiv(instant, vector.MicrosPerDay)
		}
	default:
		for i, instant := range instants {
			days[i] = calendar.FloorDiv(instant, clock.PerDay)
		}
	}
}

// extractor returns the kernel of a part of one argument. Infinity has no parts.
func extractor(site *kernel.Site, arg int, part calendar.Part) kernel.Func {
	t, clock := site.Type(arg), clockOf(site, arg)
	if t.Kind == vector.KindInterval {
		return intervalExtractor(site, arg, part)
	}
	infinite := int64(vector.InfiniteTimestamp)
	if t.Kind == vector.KindDate {
		infinite, clock.PerDay = vector.InfiniteDate, 1
	}
	var widened kernel.Widened
	return func(args []*vector.Vector, out *vector.Vector) error {
		counts, results := widened.Int64s(args[arg]), vector.Values[int64](out)
		switch {
		case partType(part) == double:
			elapsed(vector.Values[float64](out), counts, part, clock)
		case ofDate[part] == nil:
			clockParts(results, counts, part, clock)
		case t.Kind == vector.KindDate:
			copy(results, counts)
			partTables[part]().apply(results)
		default:
			wallDays(results, counts, clock)
			partTables[part]().apply(results)
		}
		for row, count := range counts {
			if count == infinite || count == -infinite {
				out.SetNull(row)
			}
		}
		return nil
	}
}

func elapsed(results []float64, counts []int64, part calendar.Part, clock *calendar.Clock) {
	const julianDayOf1970 = 2_440_588
	for i, count := range counts {
		switch {
		case part == calendar.Julian:
			wall := clock.Wall(count)
			results[i] = float64(calendar.FloorDiv(wall, clock.PerDay)+julianDayOf1970) + float64(calendar.FloorMod(wall, clock.PerDay))/float64(clock.PerDay)
		case clock.PerDay == 1:
			results[i] = float64(count * calendar.SecondsPerDay)
		case clock.PerSecond > calendar.MicrosPerSecond:
			results[i] = float64(count/clock.PerSecond) + float64(count%clock.PerSecond)/float64(clock.PerSecond)
		default:
			results[i] = float64(count) / float64(clock.PerSecond)
		}
	}
}

func clockParts(results, counts []int64, part calendar.Part, clock *calendar.Clock) {
	if clock.PerDay == 1 {
		clear(results)
		return
	}
	if part >= calendar.Timezone {
		for i, count := range counts {
			offset := clock.Offset(calendar.FloorDiv(count, clock.PerSecond))
			results[i] = [...]int64{offset, offset / 3600, offset / 60 % 60}[part-calendar.Timezone]
		}
		return
	}
	period, step := clockField(part)
	nanosPerCount := 1e9 / clock.PerSecond
	for i, count := range counts {
		results[i] = calendar.FloorMod(clock.Wall(count), period*clock.PerSecond) * nanosPerCount / step
	}
}

// clockField returns the seconds after which a part starts over, and its step in nanoseconds.
func clockField(part calendar.Part) (period, step int64) {
	switch part {
	case calendar.Hour:
		period = calendar.SecondsPerDay
	case calendar.Minute:
		period = 3600
	default:
		period = 60
	}
	return period, max(1, 1000*part.Length().Micros)
}

func intervalExtractor(site *kernel.Site, arg int, part calendar.Part) kernel.Func {
	return kernel.Each(site, func(r *row, out *vector.Vector) {
		x, results := r.Interval(arg), vector.Values[int64](out)
		months := int64(x.Months)
		switch period, step := clockField(part); {
		case part == calendar.Epoch:
			const secondsPerYear = 365.25 * calendar.SecondsPerDay
			seconds := months/12*secondsPerYear + (months%12*calendar.DaysPerMonth+int64(x.Days))*calendar.SecondsPerDay
			vector.Values[float64](out)[r.Index] = float64(seconds) + float64(x.Micros)/calendar.MicrosPerSecond
		case part <= calendar.Year:
			results[r.Index] = months / int64(part.Length().Months)
		case part == calendar.Quarter:
			results[r.Index] = months%12/3 + 1
		case part == calendar.Month:
			results[r.Index] = months % 12
		case part == calendar.Day:
			results[r.Index] = int64(x.Days)
		case part == calendar.Hour:
			results[r.Index] = x.Micros / calendar.MicrosPerHour
		default:
			results[r.Index] = x.Micros % (period * calendar.MicrosPerSecond) * 1000 / step
		}
	})
}
