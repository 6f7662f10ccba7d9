"""Standard functions and options that the specification's own cases leave out, against DuckDB or Python."""

# ruff: noqa: E501 - a case is one line
import datetime
import decimal
import random

import pyarrow as pa
import pytest

import substrait_plans as s
from harness import assert_same, open_oracle
from substrait_cases import Parser
from test_substrait_cases import outcome

# In the form of the specification's cases. The answers follow from its definitions.
CASES = r"""
add(127::i8, 1::i8) [overflow:SILENT] = -128::i8
add(127::i8, 1::i8) = 128::i16
multiply(('18446744073709551615')::u!u64, ('18446744073709551615')::u!u64) [overflow:SATURATE] = ('18446744073709551615')::u!u64
divide(-7::i32, 2::i32) = -3::i32
divide(-7::i32, 2::i32) = -3.5::fp64
divide(1::i32, 0::i32) [on_domain_error:NULL] = null::i32?
divide(1.0::fp64, 0.0::fp64) = inf::fp64
divide(0.0::fp64, 0.0::fp64) [on_division_by_zero:LIMIT] = inf::fp64
divide(1.0::fp32, 0.0::fp32) [on_division_by_zero:NULL] = null::fp32?
divide(1.0::fp64, 0.0::fp64) [on_division_by_zero:ERROR] = <!ERROR>
divide(inf::fp64, -inf::fp64) [on_domain_error:NULL] = null::fp64?
divide(1::dec<1,0>, 0::dec<1,0>) = <!ERROR>
add(9.9::dec<2,1>, 9.9::dec<2,1>) [overflow:SATURATE] = 9.9::dec<2,1>
modulus(-7.5::dec<2,1>, 2::dec<1,0>) = -1.5::dec<2,1>
modulus(-128::i8, -1::i8) [overflow:SATURATE] = 0::i8
power(2::i64, 63::i64) = <!ERROR>
power(-2::i64, 63::i64) = -9223372036854775808::i64
power(-3::i64, 101::i64) [overflow:SATURATE] = -9223372036854775808::i64
power(2::i64, -1::i64) = 0::i64
sign(nan::fp64) = nan::fp64
sign(-2::i64) = -1::i64
exp(100::fp32) = inf::fp32
asin(2::fp64) = nan::fp64
asin(nan::fp64) [on_domain_error:ERROR] = nan::fp64
log1p(-1::fp64) [on_log_zero:ERROR] = <!ERROR>
ln(2.718281828459045::dec<16,15>) = 1::fp64
degrees(3.141592653589793::fp64) = 180::fp64
round(0.1::fp64, 1::i32) [rounding:CEILING] = 0.1::fp64
round(2.5::fp64, 0::i32) [rounding:TIE_TO_EVEN] = 2::fp64
round(2.5::fp32, 0::i32) [rounding:TIE_TO_ODD] = 3::fp32
round(-25::i32, -1::i32) [rounding:TIE_UP] = -20::i32
round(-25::i32, -1::i32) [rounding:TIE_DOWN] = -30::i32
round(127::i8, -1::i32) = <!ERROR>
least(1::i32, null::i32?) = null::i32?
greatest_skip_null(1::i32, null::i32?, 3::i32) = 3::i32
is_distinct_from(null::i32?, 1::i32) = true::bool
between(0::i32, 1::i32, null::i32?) = null::bool?
index_in(3::i32, [1, 3, 3]::list<i32>) = 1::i64
index_in(null::i32?, [null]::list<i32?>) = null::i64?
index_in(nan::fp64, [nan]::list<fp64>) [nan_equality:NAN_IS_NOT_NAN] = null::i64?
any_match([1, null]::list<i32?>, (x -> gt(x, 5::i32))::func<i32? -> bool?>) = null::bool?
concat('a'::str, null::str?, 'b'::str) = null::str?
like('Été'::str, 'é%'::str) [case_sensitivity:CASE_INSENSITIVE] = true::bool
like('Été'::str, 'é%'::str) [case_sensitivity:CASE_INSENSITIVE_ASCII] = false::bool
strpos('añB'::str, 'b'::str) [case_sensitivity:CASE_INSENSITIVE] = 3::i64
count_substring('aaaaa'::str, 'aa'::str) = 2::i64
replace('aXbx.'::str, 'x.'::str, '$1'::str) [case_sensitivity:CASE_INSENSITIVE] = 'aXb$1'::str
replace_slice('añcde'::str, 2::i64, 2::i64, '-'::str) = 'a-de'::str
replace_slice('abc'::str, 4::i64, 1::i64, '-'::str) = null::str?
substring('abc'::str, 0::i32, 2::i32) = 'a'::str
substring('abc'::str, -2::i32) [negative_start:WRAP_FROM_END] = 'bc'::str
upper('añ'::str) [char_set:ASCII_ONLY] = 'Añ'::str
swapcase('aÑ'::str) = 'Añ'::str
capitalize('ab Cd'::str) = 'Ab Cd'::str
title('the tale of a CAT'::str) = 'The Tale Of a Cat'::str
initcap('the tale of a CAT'::str) = 'The Tale Of A Cat'::str
center('a'::str, 4::i32, '*'::str) = '*a**'::str
center('a'::str, 4::i32, '*'::str) [padding:LEFT] = '**a*'::str
regexp_strpos('ñaña'::str, 'a'::str, 1::i64, 2::i64) = 4::i64
regexp_match_substring('a1b2'::str, '([a-z])(\d)'::str, 2::i64, 1::i64, 2::i64) = '2'::str
regexp_match_substring('A'::str, 'a'::str) [case_sensitivity:CASE_INSENSITIVE] = 'A'::str
regexp_match_substring_all('a1b2'::str, '([a-z])\d'::str, 1::i64, 1::i64) = ['a', 'b']::list<str>
regexp_replace('aaa'::str, 'a'::str, '[$0]'::str, 1::i64, 2::i64) = 'a[a]a'::str
extract(MONTH::enum, ZERO::enum, 2020-12-31::date) = 11::i64
extract(SUNDAY_DAY_OF_WEEK::enum, ONE::enum, 2016-12-25::date) = 1::i64
extract(MONDAY_DAY_OF_WEEK::enum, ZERO::enum, 2016-12-25::date) = 6::i64
extract(US_YEAR::enum, 2015-01-03::date) = 2014::i64
extract(US_WEEK::enum, ONE::enum, 2015-01-03::date) = 53::i64
extract(MONDAY_WEEK::enum, ONE::enum, 2015-01-05::date) = 1::i64
extract(SUNDAY_WEEK::enum, ONE::enum, 2015-01-11::date) = 2::i64
extract(SUBSECOND::enum, 2020-01-01T00:00:07.25::pts<6>) = 250000::i64
extract(HOUR::enum, 2020-07-01T00:00:00+00:00::ptstz<6>, 'Europe/Paris'::str) = 2::i64
extract(TIMEZONE_OFFSET::enum, 2020-07-01T00:00:00+00:00::ptstz<3>, 'Europe/Paris'::str) = 7200::i64
extract(UNIX_TIME::enum, 1969-12-31T23:59:59.5::pts<6>) = -1::i64
extract_boolean(IS_LEAP_YEAR::enum, 1900-01-01::date) = false::bool
extract_boolean(IS_DST::enum, 2020-07-01T00:00:00+00:00::ptstz<6>, 'Europe/Paris'::str) = true::bool
add(2020-03-15T12:00:00+01:00::ptstz<6>, P1M::iyear, 'Europe/Paris'::str) = 2020-04-15T12:00:00+02:00::ptstz<6>
multiply(3::i32, P2D::iday) = P6D::iday
assume_timezone(2020-07-01T02:00:00::pts<6>, 'Europe/Paris'::str) = 2020-07-01T00:00:00+00:00::ptstz<6>
local_timestamp(2020-07-01T00:00:00+00:00::ptstz<9>, 'Asia/Tokyo'::str) = 2020-07-01T09:00:00::pts<9>
strftime(2020-07-01T00:00:00+00:00::ptstz<6>, '%H'::str, 'Asia/Tokyo'::str) = '09'::str
strftime(01:02:03::pt<6>, '%M'::str) = '02'::str
strptime_date('31.12.2020'::str, '%d.%m.%Y'::str) = 2020-12-31::date
strptime_time('1:2'::str, '%H:%M'::str, 6::i8) = 01:02:00::pt<6>
strptime_timestamp('2020 9'::str, '%Y %H'::str, 'Asia/Tokyo'::str, 3::i8) = 2020-01-01T00:00:00+00:00::ptstz<3>
round_temporal(2020-01-01T00:22:30::pts<6>, ROUND_TIE_UP::enum, MINUTE::enum, 15::i64, 2021-01-01T00:00:00::pts<6>) = 2020-01-01T00:30:00::pts<6>
round_temporal(2020-05-10::date, FLOOR::enum, MONTH::enum, 2::i64, 2020-01-15::date) = 2020-03-15::date
round_calendar(2020-05-10T07:00:00::pts<0>, CEIL::enum, MONTH::enum, YEAR::enum, 3::i64) = 2020-07-01T00:00:00::pts<0>
round_calendar(2020-05-13T07:00:00::pts<6>, FLOOR::enum, DAY::enum, SUNDAY_WEEK::enum, 7::i64) = 2020-05-10T00:00:00::pts<6>
round_calendar(01:02:03::pt<6>, FLOOR::enum, MINUTE::enum, HOUR::enum, 5::i64) = 01:00:00::pt<6>
""".strip().splitlines()

FORMATS = "strftime", "strptime"  # which must be literals

AGGREGATE_CASES = """
sum0(()::i32) = 0::i64
sum((9223372036854775807, 1)::i64) [overflow:SATURATE] = 9223372036854775807::i64
sum((9223372036854775807, 1)::i64) = 9223372036854775808::dec<38,0>
avg((-1, -2)::i32) = -1::i32
avg((0.01, 0.02)::dec<3,2>) = 0.02::dec<38,2>
avg(()::dec<3,2>) = null::dec<38,2>
product(()::fp64) = 1::fp64
product((3037000499, null, 3037000499)::i64) = 9223372030926249001::i64
median(EXACT::enum, (1, 2)::i64) [rounding:FLOOR] = 1::i64
median(EXACT::enum, (1, 2, 9, 4)::fp64) = 3::fp64
mode((1, 2, 2)::i8) = 2::i8
std_dev((1, 3)::fp64) [distribution:POPULATION] = 1::fp64
any_value((null, 4)::i32) = 4::i32
""".strip().splitlines()


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    return tmp_path_factory.mktemp("empty")


def test_definitions(server):
    cases = [(line, Parser(line, in_table=False).case(of_rows=False)) for line in CASES]
    cases += [(line, Parser(line, in_table=True).case(of_rows=False)) for line in CASES if not line.startswith(FORMATS)]
    cases += [(line, Parser(line, True).case(of_rows=True)) for line in AGGREGATE_CASES]
    wrong = {line: result for line, case in cases if (result := outcome(server, line, case)) != "right"}
    if wrong:
        pytest.fail("\n".join(f"{line}\n    {result}" for line, result in wrong.items()), pytrace=False)


def test_first_supported_preference_wins(server):
    call = s.call("add", s.literal(127, "i8"), s.literal(1, "i8"), OVERFLOW="EXPLODE saturate SILENT")
    assert server.query(s.plan(s.select(s.ONE_ROW, 0, call)))[0].to_pylist() == [127]


def test_quantiles(server):
    rows = s.values({"x": s.FP64}, *([s.literal(float(n))] for n in (4, 0, 2)))
    measures = [
        s.invocation("quantile", ends, "EXACT", s.literal(4), s.field(0)) for ends in ("NEITHER", "MAXIMUM", "BOTH")
    ]
    got = server.query(s.plan(s.aggregate(rows, *measures)))
    assert [column[0].as_py() for column in got.columns] == [[1, 2, 3], [1, 2, 3, 4], [0, 1, 2, 3, 4]]


def test_session_zone_does_not_matter(server):
    instant = {"literal": {"precisionTimestampTz": {"precision": 0, "value": 0}}}
    day = {"literal": {"intervalDayToSecond": {"days": 180}}}
    hour = s.call("extract", "HOUR", s.call("add", instant, day))
    assert server.query(s.plan(s.select(s.ONE_ROW, 0, hour)), timezone="America/New_York")[0].to_pylist() == [0]


def decimal_type(precision, scale):
    return {"decimal": {"precision": precision, "scale": scale}}


def test_decimal_arithmetic_is_exact(server):
    """Random operands and declared types, against Python's decimals."""
    rng, context = random.Random(1), decimal.Context(prec=200, rounding=decimal.ROUND_HALF_UP)

    def some_type():
        precision = rng.choice([1, 5, 15, 18, 19, 30, 38, 38])
        return precision, rng.randint(0, precision)

    def some_value(precision, scale):
        return decimal.Decimal(rng.choice([-1, 1]) * rng.randrange(1, 10 ** rng.randint(1, precision))).scaleb(
            -scale, context
        )

    operations = {"add": context.add, "subtract": context.subtract, "multiply": context.multiply}
    operations |= {"divide": context.divide, "modulus": context.remainder}
    for _ in range(300):
        (name, operation), left, right, result = (
            rng.choice(list(operations.items())),
            some_type(),
            some_type(),
            some_type(),
        )
        a, b = some_value(*left), some_value(*right)
        want = context.quantize(operation(a, b), decimal.Decimal(1).scaleb(-result[1]))
        call = s.call(name, s.decimal(str(a), *left), s.decimal(str(b), *right), out=decimal_type(*result))
        whole = s.plan(s.select(s.ONE_ROW, 0, call))
        if want.copy_abs() < 10 ** (result[0] - result[1]):
            assert server.query(whole)[0].to_pylist() == [want], (name, a, left, b, right, result)
        else:
            with pytest.raises(pa.ArrowException, match="out of range"):
                server.query(whole)


@pytest.mark.parametrize(
    ("name", "left", "right", "derived"),
    [
        ("add", (15, 2), (3, 3), (17, 3)),
        ("multiply", (38, 10), (38, 10), (38, 6)),
        ("divide", (15, 2), (3, 1), (22, 6)),
    ],
)
def test_decimal_types_are_derived(server, name, left, right, derived):
    call = s.call(name, s.decimal("0.5", *left), s.decimal("0.5", *right))
    assert server.query(s.plan(s.select(s.ONE_ROW, 0, call))).schema.types == [pa.decimal128(*derived)]


def test_rounding_modes(server):
    modes = {"TIE_TO_EVEN": "HALF_EVEN", "TIE_AWAY_FROM_ZERO": "HALF_UP", "TIE_TOWARDS_ZERO": "HALF_DOWN"}
    modes |= {"TRUNCATE": "DOWN", "AWAY_FROM_ZERO": "UP", "CEILING": "CEILING", "FLOOR": "FLOOR"}
    numbers = [decimal.Decimal(n).scaleb(-2) for n in range(-130, 131, 5)] + [decimal.Decimal("0.26")]
    rows = s.values({"x": decimal_type(3, 2)}, *([s.decimal(str(n), 3, 2)] for n in numbers))
    for mode, theirs in modes.items():
        calls = [
            s.call("round", x, s.literal(1, "i32"), rounding=mode) for x in (s.field(0), s.cast(s.field(0), s.FP64))
        ]
        exact, floats = server.query(s.plan(s.select(rows, 1, *calls))).columns
        want = [n.quantize(decimal.Decimal("0.1"), f"ROUND_{theirs}") for n in numbers]
        assert (exact.to_pylist(), floats.to_pylist()) == (want, list(map(float, want))), mode


def test_weeks(server):
    """Around ten new years, against strftime's %W and %U, which call the days before the first week 0."""
    days = [datetime.date(year, 1, 1) + datetime.timedelta(n) for year in range(2010, 2020) for n in range(-8, 9)]
    rows = s.values({"d": s.DATE}, *([s.literal((day - datetime.date(1970, 1, 1)).days, "date")] for day in days))
    calls = [s.call("extract", name, "ONE", s.field(0)) for name in ("MONDAY_WEEK", "SUNDAY_WEEK")]
    weeks = ", ".join(
        f"coalesce(nullif(strftime(d, '{f}')::bigint, 0), strftime(d - day(d)::int, '{f}')::bigint)"
        for f in ("%W", "%U")
    )
    with open_oracle() as oracle:
        want = oracle.sql(f"select {weeks} from unnest(?) t(d)", params=[days]).to_arrow_table()
    assert_same(server.query(s.plan(s.select(rows, 1, *calls))), want, ordered=True)
