"""Relations and expressions as the specification defines them, against DuckDB's answer to the same in SQL."""

import pytest

from harness import MODES, assert_same, is_ordered, open_oracle
from substrait_plans import (
    BOOL,
    FP64,
    I32,
    I64,
    ONE_ROW,
    STRING,
    aggregate,
    call,
    cast,
    element,
    emit,
    field,
    invocation,
    join,
    key,
    literal,
    null,
    path,
    plan,
    read,
    select,
    sort_by,
    values,
    where,
)

TABLES = {
    "l": "from (values (1, 10), (1, 11), (2, 20), (3, null), (null, 40), (5, 50), (5, 50)) t(k, v)",
    "r": "from (values (1, 10), (3, 30), (3, 31), (null, 40), (6, 60), (5, 50)) t(k, v)",
    "u": "from (values (1, 7), (2, 8), (9, 9)) t(k, v)",
    "n": """from (values ({'x': 1, 'y': 'a'}, [1, 2, 3], map {'a': 1, 'b': 2}, [{'p': 1, 'q': 2}]),
        (null, [], map {}, []), ({'x': null, 'y': 'b'}, null, null, [{'p': 3, 'q': 4}, null])) t(s, a, m, ps)""",
}
L, R, U = (read(name, {"k": I32, "v": I32}) for name in "lru")
NESTED = {
    "s x y": {"struct": {"types": [I32, STRING]}},
    "a": {"list": {"type": I32}},
    "m": {"map": {"key": STRING, "value": I32}},
    "ps p q": {"list": {"type": {"struct": {"types": [I32, I32]}}}},
}
N = read("n", NESTED)
K, V = field(0), field(1)
SAME_KEY = call("equal", K, field(2))


def keys(rel):
    return select(rel, 2, K)


def outer(position, steps=1):
    return field(position, outerReference={"stepsOut": steps})


def subquery(kind, **parts):
    return {"subquery": {kind: parts}}


def compare_all(reduction, operator, rel):
    ops = {"reductionOp": f"REDUCTION_OP_{reduction}", "comparisonOp": f"COMPARISON_OP_{operator}"}
    return subquery("setComparison", left=K, right=rel, **ops)


def set_of(op, *inputs):
    return {"set": {"op": f"SET_OP_{op}", "inputs": inputs}}


def join_key(position, comparison="EQ"):
    side = field(position)["selection"]
    simple = {"simple": f"SIMPLE_COMPARISON_TYPE_{comparison}"}
    return {"left": side, "right": side, "comparison": simple}


def over(name, *args, kind="ROWS", lower=None, upper=None, out=None):
    return invocation(name, *args, out=out) | {
        "boundsType": f"BOUNDS_TYPE_{kind}",
        "lowerBound": lower,
        "upperBound": upper,
    }


def windowed(function, *sorts, partitions=()):
    return {"windowFunction": function | {"sorts": sorts, "partitions": partitions}}


def masked(*items, keep=True):
    return {"select": {"structItems": items}, "maintainSingularStruct": keep}


def part(position, **child):
    return {"field": position, "child": child}


def lateral(kind, right, **rest):
    return join(kind, L, right, None, "lateralJoin", common={"relAnchor": 7}, **rest)


def mark(left, right):
    """Substrait's mark of a left row, in SQL."""
    return f"select *, k in (select k from {right}) from {left}"


CURRENT = {"currentRow": {}}
SORTED = {"sort": {"input": L, "sorts": [sort_by(V, "DESC_NULLS_FIRST"), sort_by(K)]}}
ANCHORED_KEY = field(0, outerReference={"relReference": 7})
TWICE = {"parameters": {"types": [I32]}, "body": call("add", *[field(0, lambdaParameterReference={})] * 2)}
PAIRS = "l {} join r on l.k = r.k"

CASES = {
    "project keeps its input": (
        {"project": {"input": L, "expressions": [call("add", K, V)]}},
        "select *, k + v from l",
    ),
    "emit repeats": (
        {"filter": {"input": L, "condition": literal(True), "common": emit(1, 1, 0)}},
        "select v, v, k from l",
    ),
    "read filter before projection": (
        read("l", {"k": I32, "v": I32}, filter=call("gt", K, literal(1, "i32")), projection=masked({"field": 1})),
        "select v from l where k > 1",
    ),
    "best effort filter": (
        where(read("l", {"k": I32}, bestEffortFilter=call("is_null", K)), call("is_null", K)),
        "select k from l where k is null",
    ),
    "old fetch": (
        {"fetch": {"input": SORTED, "offset": 1, "count": 3}},
        "from l order by v desc nulls first, k limit 3 offset 1",
    ),
    "fetch zero": ({"fetch": {"input": L, "count": 0}}, "from l limit 0"),
    "fetch without count": (
        {"fetch": {"input": SORTED, "offset": 4}},
        "from l order by v desc nulls first, k offset 4",
    ),
    "fetch by expression": (
        {"fetch": {"input": SORTED, "offsetExpr": call("add", literal(1), literal(1)), "countExpr": null(I64)}},
        "from l order by v desc nulls first, k offset 2",
    ),
    "top-N": ({"topN": {"input": L, "sorts": [sort_by(V)], "count": literal(2)}}, "from l order by v limit 2"),
    "top-N with ties": (
        {"topN": {"input": L, "sorts": [sort_by(V)], "offset": literal(3), "count": literal(2), "mode": 2}},
        "from l where v >= 40 order by v",
    ),
    "exchange": ({"exchange": {"input": L, "partitionCount": 4, "roundRobin": {}}}, "from l"),
    "expand": (
        {
            "expand": {
                "input": L,
                "fields": [{"switchingField": {"duplicates": [K, null(I32), V]}}, {"consistentField": V}],
            }
        },
        "select k, v, 0 from l union all select null, v, 1 from l union all select v, v, 2 from l",
    ),
    "cross": ({"cross": {"left": L, "right": U}}, "from l, u"),
    **{
        f"{kind} join": (join(kind, L, R, SAME_KEY), "from " + PAIRS.format(word))
        for kind, word in {"INNER": "", "LEFT": "left", "RIGHT": "right", "OUTER": "full", "LEFT_SEMI": "semi"}.items()
    },
    "ANTI join, by its old name": (join("ANTI", L, R, SAME_KEY), "from " + PAIRS.format("anti")),
    "right semi join": (join("RIGHT_SEMI", L, R, SAME_KEY), "from r semi join l using (k)"),
    "right anti join": (join("RIGHT_ANTI", L, R, SAME_KEY), "from r anti join l using (k)"),
    "left single join": (join("LEFT_SINGLE", L, U, SAME_KEY), "from l left join u on l.k = u.k"),
    "right single join": (join("RIGHT_SINGLE", U, R, SAME_KEY), "from u right join r on u.k = r.k"),
    "left mark join": (join("LEFT_MARK", L, R, SAME_KEY), mark("l", "r")),
    "right mark join": (join("RIGHT_MARK", U, R, SAME_KEY), mark("r", "u")),
    "mark join on two terms": (
        join("LEFT_MARK", L, R, call("and", SAME_KEY, call("lt", V, field(3)))),
        """select *, (select case when bool_or(c) then true when bool_or(c is null) then null else false end
            from (select l.k = r.k and l.v < r.v c from r)) from l""",
    ),
    "anti join as NOT IN": (
        join("LEFT_ANTI", L, U, call("is_not_false", SAME_KEY)),
        "from l where k not in (select k from u)",
    ),
    "filter after an outer join": (
        join("LEFT", L, R, SAME_KEY, postJoinFilter=call("is_null", field(3))),
        f"from {PAIRS.format('left')} where r.v is null",
    ),
    "filter on the mark": (join("LEFT_MARK", L, U, SAME_KEY, postJoinFilter=field(2)), mark("l where k < 3", "u")),
    "hash join": (
        join("RIGHT_SEMI", L, R, None, "hashJoin", keys=[join_key(0, "IS_NOT_DISTINCT_FROM")], buildInput=1),
        "from r semi join l on l.k is not distinct from r.k",
    ),
    "hash join with old keys": (
        join("LEFT_ANTI", L, R, None, "hashJoin", leftKeys=[K["selection"]], rightKeys=[K["selection"]]),
        "from " + PAIRS.format("anti"),
    ),
    "merge join with a residual": (
        join("LEFT", L, R, None, "mergeJoin", keys=[join_key(0)], residualExpression=call("gt", V, field(3))),
        f"from {PAIRS.format('left')} and l.v > r.v",
    ),
    "keys that might be equal": (
        join("INNER", L, R, None, "hashJoin", keys=[join_key(0, "MIGHT_EQUAL")]),
        "from l join r on (l.k = r.k) is not false",
    ),
    "nested loop join": (
        join("RIGHT_ANTI", L, R, call("gt", K, field(2)), "nestedLoopJoin"),
        "from r anti join l on l.k > r.k",
    ),
    "lateral join": (
        lateral("LEFT", where(R, call("gt", K, ANCHORED_KEY))),
        "from l left join r on r.k > l.k",
    ),
    "lateral aggregate": (
        lateral("INNER", aggregate(where(R, call("equal", K, ANCHORED_KEY)), invocation("count"))),
        "select *, (select count(*) from r where r.k = l.k) from l",
    ),
    "union": (set_of("UNION_DISTINCT", L, R, U), "from l union from r union from u"),
    "union of different widths": (
        set_of("UNION_ALL", keys(L), select(U, 2, cast(K, I64))),
        "select k from l union all select k::bigint from u",
    ),
    "minus": (set_of("MINUS_PRIMARY", keys(L), keys(U), keys(U)), "select k from l except select k from u"),
    "minus all": (
        set_of("MINUS_PRIMARY_ALL", keys(L), keys(R), keys(U)),
        "select k from l except all select k from r except all select k from u",
    ),
    "minus multiset": (
        set_of("MINUS_MULTISET", keys(L), keys(R), keys(U)),
        "select k from l where k is distinct from 1",
    ),
    "intersect primary": (
        set_of("INTERSECTION_PRIMARY", keys(L), keys(R), keys(U)),
        "select k from l intersect (select k from r union select k from u)",
    ),
    "intersect multiset": (set_of("INTERSECTION_MULTISET", keys(L), keys(R), keys(U)), "select 1"),
    "intersect all": (set_of("INTERSECTION_MULTISET_ALL", L, L, R), "from l intersect all from r"),
    "grouping sets": (
        aggregate(L, invocation("count"), by=[K, V], sets=[[1], [0, 1], []]),
        """select k, v, count(*), case grouping(k, v) when 2 then 0 when 0 then 1 else 2 end
            from l group by grouping sets ((v), (k, v), ())""",
    ),
    "measures": (
        aggregate(
            L,
            invocation("count", V) | {"invocation": "AGGREGATION_INVOCATION_DISTINCT"},
            {"measure": invocation("sum0", V), "filter": call("gt", V, literal(10, "i32"))},
            invocation("string_agg", cast(V, STRING), literal("-")) | {"sorts": [sort_by(V, "DESC_NULLS_LAST")]},
            invocation("avg", V),
            invocation("avg", V, out=FP64),
            invocation("product", V, out=I64),
            by=[K],
        ),
        """select k, count(distinct v), coalesce(sum(v) filter (v > 10), 0), string_agg(v, '-' order by v desc),
            trunc(avg(v))::int, avg(v), coalesce(product(v), 1)::bigint from l group by k""",
    ),
    "aggregate in two phases": (
        aggregate(
            aggregate(L, invocation("count", V) | {"phase": "AGGREGATION_PHASE_INITIAL_TO_INTERMEDIATE"}, by=[K]),
            invocation("count", V) | {"phase": "AGGREGATION_PHASE_INTERMEDIATE_TO_RESULT"},
        ),
        "select count(v) from l",
    ),
    "window expressions": (
        select(
            L,
            2,
            V,
            windowed(over("sum", V, kind="RANGE", upper=CURRENT), sort_by(V), partitions=[K]),
            windowed(over("count", kind="RANGE", lower={"preceding": {"offset": 10}}, upper=CURRENT), sort_by(V)),
            windowed(
                over("count", kind="RANGE", lower=CURRENT, upper={"following": {"offsetExpr": literal(9, "i32")}}),
                sort_by(V, "DESC_NULLS_LAST"),
            ),
            windowed(over("max", V), sort_by(K)),
            call("add", literal(1), windowed(over("dense_rank"), sort_by(K))),
        ),
        """select v, sum(v) over (partition by k order by v), count(*) over (order by v range 10 preceding),
            count(*) over (order by v desc range between current row and 9 following), max(v) over (),
            1 + dense_rank() over (order by k) from l""",
    ),
    "window relation": (
        {
            "window": {
                "input": U,
                "sorts": [sort_by(K)],
                "windowFunctions": [
                    over("lag", V, literal(1, "i32"), literal(0, "i32")),
                    over("avg", V, lower={"following": {"offset": 1}}, upper={"following": {"offset": 2}}),
                    over("nth_value", V, literal(2, "i32")),
                    over("ntile", literal(2, "i32"), out=I32),
                ],
            }
        },
        """select *, lag(v, 1, 0) over w, trunc(avg(v) over (w rows between 1 following and 2 following))::int, 8,
            (ntile(2) over w)::int from u window w as (order by k)""",
    ),
    "scalar subquery": (
        select(L, 2, K, subquery("scalar", input=select(where(U, call("equal", K, outer(0))), 2, V))),
        "select k, (select v from u where u.k = l.k) from l",
    ),
    "IN of two values": (
        select(L, 2, K, V, subquery("inPredicate", needles=[K, V], haystack=where(R, call("is_not_null", K)))),
        """select k, v, (select case when bool_or(c) then true when bool_or(c is null) then null else false end
            from (select l.k = r.k and l.v = r.v c from r where k is not null)) from l""",
    ),
    "ANY and ALL": (
        select(
            L,
            2,
            K,
            compare_all("ANY", "GT", keys(R)),
            compare_all("ALL", "LE", keys(U)),
            compare_all("ALL", "NE", keys(R)),
        ),
        "select k, k > any (select k from r), k <= all (select k from u), k <> all (select k from r) from l",
    ),
    "UNIQUE": (
        select(L, 2, K, subquery("setPredicate", predicateOp=2, tuples=keys(where(R, call("lte", K, outer(0)))))),
        "select k, (select count(k) = count(distinct k) from r where r.k <= l.k) from l",
    ),
    "subquery used twice": (
        where(L, call("between", subquery("scalar", input=aggregate(U, invocation("max", V))), K, V)),
        "from l where 9 between k and v",
    ),
    "switch": (
        select(L, 2, {"switchExpression": {"match": K, "ifs": [{"if": {"i32": n}, "then": V} for n in (1, 5)]}}),
        "select case k when 1 then v when 5 then v end from l",
    ),
    "lists of options": (
        select(
            L,
            2,
            {"singularOrList": {"value": K, "options": [literal(1, "i32"), null(I32)]}},
            {"singularOrList": {"value": K}},
            {"multiOrList": {"value": [K, V], "options": [{"fields": [literal(n, "i32"), V]} for n in (2, 3)]}},
        ),
        "select k in (1, null), false, k = 2 and v = v or k = 3 and v = v from l",
    ),
    "cast that gives NULL": (
        select(values({"s": STRING}, [literal("1")], [literal("x")]), 1, cast(K, I32, "RETURN_NULL")),
        "values (1), (null)",
    ),
    "references into nested values": (
        select(
            N, 4, field(0, 1), field(1, element(0)), field(1, element(-1)), field(2, key("b")), field(3, element(0), 1)
        ),
        "select s.y, a[1], a[-1], m['b'], ps[1].q from n",
    ),
    "reference into an expression": (
        select(
            L,
            2,
            {
                "selection": {
                    "expression": {"nested": {"list": {"values": [K, V]}}},
                    "directReference": path(element(1)),
                }
            },
        ),
        "select v from l",
    ),
    "nested map": (
        select(U, 2, {"nested": {"map": {"keyValues": [{"key": K, "value": V}]}}}),
        "select map {k: v} from u",
    ),
    "masks": (
        read(
            "n",
            NESTED,
            projection=masked(
                part(0, struct={"structItems": [{"field": 1}]}),
                part(1, list={"selection": [{"item": {"field": 0}}, {"item": {"field": 2}}]}),
                part(2, map={"key": {"mapKey": "b"}}),
                part(3, list={"child": {"struct": {"structItems": [{"field": 1}]}}}),
            ),
        ),
        """select if(s is null, null, {'y': s.y}), a[1:1] || a[3:3],
            map_from_entries([e for e in map_entries(m) if e.key = 'b']),
            [if(p is null, null, {'q': p.q}) for p in ps] from n""",
    ),
    "mask that unwraps": (
        select(N, 4, {"selection": {"maskedReference": masked(part(0, struct={"structItems": [{}]}), keep=False)}}),
        "select s.x from n",
    ),
    "lambdas": (
        select(
            N,
            4,
            call("transform", V, {"lambda": TWICE}),
            {"lambdaInvocation": {"lambda": TWICE, "arguments": {"fields": [field(0, 0)]}}},
        ),
        "select [2 * x for x in a], 2 * s.x from n",
    ),
    "old arguments": (
        select(
            L,
            2,
            {
                "scalarFunction": {
                    "functionReference": "add:opt_i32_i32",
                    "args": [{"enum": {"specified": "silent"}}, K, V],
                }
            },
        ),
        "select k + v from l",
    ),
    "empty virtual table": (values({"b": BOOL}), "select true where false"),
    "no columns": (
        aggregate({"cross": {"left": ONE_ROW, "right": read("l", {})}}, invocation("count")),
        "select count(*) from l",
    ),
}


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    folder = tmp_path_factory.mktemp("relations")
    with open_oracle() as database:
        for name, sql in TABLES.items():
            database.sql(sql).write_parquet(str(folder / f"{name}.parquet"))
    return folder


@pytest.fixture(scope="module")
def check(server, lake):
    def compare(whole, sql):
        want = oracle.sql(sql).to_arrow_table()
        for mode in MODES:
            print(mode)
            assert_same(server.query_in(mode, whole), want, ordered=is_ordered(sql))

    with open_oracle(lake) as oracle:
        yield compare


@pytest.mark.parametrize("name", CASES)
def test_relation(check, name):
    rel, sql = CASES[name]
    check(plan(rel), sql)


def reference(ordinal):
    return {"reference": {"subtreeOrdinal": ordinal}}


def test_references_share_rows(check):
    firsts = {"fetch": {"input": SORTED, "count": 3}}
    pairs = {"cross": {"left": reference(0), "right": reference(0)}}
    sql = "with f as (from l order by v desc nulls first, k limit 3), p as (from f a, f b) from p union all from p"
    check(plan(set_of("UNION_ALL", reference(1), reference(1)), shared=[firsts, pairs]), sql)


def test_shared_relation_with_an_outer_reference(check):
    matching = aggregate(where(R, call("equal", K, ANCHORED_KEY)), invocation("count"))
    count = subquery("scalar", input=reference(0))
    root = {"project": {"input": L, "common": {"relAnchor": 7}, "expressions": [call("add", count, count)]}}
    check(plan(root, shared=[matching]), "select *, 2 * (select count(*) from r where r.k = l.k) from l")


def test_root_names_reach_nested_fields(server):
    built = {"nested": {"struct": {"fields": [K, field(3)]}}}
    table = server.query(plan(select(N, 4, built), names=["All", "S", "Y", "X", "Ps", "one", "two"]))
    assert table.to_pylist()[0] == {"All": {"S": {"Y": 1, "X": "a"}, "Ps": [{"one": 1, "two": 2}]}}


def test_type_aliases_and_bound_parameters(check):
    alias = {"alias": {"typeAliasReference": 3}}
    parameter = {"dynamicParameter": {"type": alias, "parameterReference": 4}}
    rest = {
        "typeAliases": [{"typeAliasAnchor": 3, "type": I32}],
        "parameterBindings": [{"parameterAnchor": 4, "value": {"i32": 2}}],
    }
    check(plan(where(read("l", {"k": alias}), call("gt", K, parameter)), **rest), "select k from l where k > 2")


def test_context_variables(server):
    kinds = {"currentTimestamp": {"precision": 6}, "currentDate": {}, "currentTimezone": {}}
    variables = [{"executionContextVariable": {name: kind}} for name, kind in kinds.items()]
    ((now, today, zone),) = zip(*server.query(plan(select(ONE_ROW, 0, *variables)), timezone="Asia/Tokyo").columns)
    assert zone.as_py() == "Asia/Tokyo"
    assert today.value == (now.value // 10**6 + 9 * 3600) // 86400


def test_single_join_refuses_a_second_match(server):
    with pytest.raises(Exception, match="more than one row"):
        server.query(plan(join("LEFT_SINGLE", L, R, SAME_KEY)))


@pytest.mark.parametrize(
    ("producer", "version", "names", "sql"),
    [
        ("test", 53, "kvw", "select *, k + v from l"),
        ("DuckDB", 53, "w", "select k + v from l"),
        ("DuckDB", 53, "kvw", "select *, k + v from l"),
        ("DuckDB", 78, "kvw", "select *, k + v from l"),
        ("datafusion", 51, "w", "select k + v from l"),
    ],
)
def test_project_by_producer(check, producer, version, names, sql):
    rel = {"project": {"input": L, "expressions": [call("add", K, V)]}}
    check(plan(rel, list(names), version={"minorNumber": version, "producer": producer}), sql)


@pytest.mark.parametrize("width", [3, 4], ids=["older", "newer"])
def test_isthmus_with_and_without_the_set_index(check, width):
    sets = aggregate(L, invocation("count"), by=[K, V], sets=[[0], [1]])
    whole = plan(select(sets, width, field(2), K), ["n", "k"], producer="isthmus")
    check(whole, "select count(*), k from l group by grouping sets ((k), (v))")


def test_datafusion_habits(check):
    unsigned = {"literal": {"i8": -1, "typeVariationReference": 1}}
    millis = {"literal": {"timestamp": 1500, "typeVariationReference": 1}}
    calls = [
        call("get_field", field(2), literal("a")),
        call("get_field", K, literal("y")),
        call("concat", field(0, 1), null(STRING)),
        call("like", literal("a%"), literal(r"a\%"), null(STRING)),
        call("logb", literal(2.0), literal(8.0)),
    ]
    sql = (
        "select m['a'], s.y, concat(s.y), true, 3::double, 255::utinyint, '1970-01-01 00:00:01.5'::timestamp_ms from n"
    )
    check(plan(select(N, 4, *calls, unsigned, millis), producer="datafusion"), sql)


def test_duckdb_writes_its_own_functions(check):
    calls = call("least", K, V), call("list_value", K), call("//", V, K), call("subtract", K)
    whole = plan(select(L, 2, *calls), version={"minorNumber": 78, "producer": "DuckDB"})
    check(whole, "select least(k, v), [k], v // k, -k from l")
