"""The forms of expression of each kind. `<kind>` is a hole for another expression.

No form can fail or depend on the order of rows, so each query has one answer.
"""

from randomsql.lake import KEYS, WORDS

SCALARS = ["int", "text", "bool", "dec", "real", "date", "ts"]
NESTED = ["ints", "texts", "tags", "counts", "index", "item", "items"]

ITEM = "STRUCT(x INTEGER, y VARCHAR)"
TYPES = {
    "int": "INTEGER",
    "dec": "DECIMAL(7,2)",
    "real": "DOUBLE",
    "text": "VARCHAR",
    "bool": "BOOLEAN",
    "date": "DATE",
    "ts": "TIMESTAMP",
    "ints": "INTEGER[]",
    "texts": "VARCHAR[]",
    "tags": "MAP(VARCHAR, VARCHAR)",
    "counts": "MAP(INTEGER, BIGINT)",
    "index": f"MAP(VARCHAR, {ITEM})",
    "item": ITEM,
    "items": f"{ITEM}[]",
}

# Holes that take one of a few words.
TOKENS = {
    "cmp": ["=", "=", "<>", "<", "<=", ">", ">=", "IS DISTINCT FROM", "IS NOT DISTINCT FROM"],
    "key": [f"'{key}'" for key in [*KEYS, "absent"]],
    "name": KEYS,
    "small": ["0", "1", "2", "3"],
    "pos": ["1", "2", "3", "-1", "0", "-2"],
    "not": ["", "NOT "],
    "unit": ["'year'", "'quarter'", "'month'", "'week'", "'day'", "'hour'", "'minute'"],
    "part": ["year", "quarter", "month", "week", "day", "dow", "isodow", "doy", "hour", "minute"],
    "like": ["'a%'", "'%b'", "'_'", "'%a%'", "'a_'", "'%'", "'b'", "'%t%o%'"],
    "regex": ["'^a'", "'b$'", "'[0-9]+'", "'a|B'", "'(a)(.)'"],
    "dir": ["", " DESC", " NULLS FIRST", " DESC NULLS FIRST"],
}

LITERALS = {
    "int": ["0", "1", "2", "3", "4", "(-1)"],
    "dec": ["0.75", "1.5", "2.00", "(-0.25)"],
    "real": ["0.75e0", "2e0", "(-1.5e0)"],
    "text": [f"'{word}'" for word in WORDS],
    "bool": ["true", "false"],
    "date": ["DATE '2023-12-30'", "DATE '2024-02-29'"],
    "ts": ["TIMESTAMP '2024-01-14 07:01:15'", "TIMESTAMP '2023-12-30 00:00:00'"],
    "ints": ["[1, 2]", "[3, NULL, 0]"],
    "texts": ["['a', 'b']", "['7', NULL]"],
    "tags": ["MAP {'a': 'b', 'c': NULL}"],
    "counts": ["MAP {1: 2::BIGINT}"],
    "index": ["MAP {'a': {'x': 1, 'y': 'a'}}"],
    "item": ["{'x': 1, 'y': 'a'}"],
    "items": ["[{'x': 2, 'y': 'b'}]"],
}


def forms(text: str) -> list[str]:
    return [form.strip() for line in text.splitlines() for form in line.split(" ; ") if form.strip()]


# In these, T is the kind that is wanted.
OF_ANY_KIND = forms("""
    CASE WHEN <bool> THEN <T> ELSE <T> END ; CASE WHEN <bool> THEN <T> END ; coalesce(<T>, <T>)
    CASE <int> WHEN 1 THEN <T> WHEN 2 THEN <T> END ; nullif(<T>, <T>) ; if(<bool>, <T>, <T>)
""")
OF_SCALARS = forms("greatest(<T>, <T>) ; least(<T>, <T>) ; [<T>, <T>][<pos>] ; ({'v': <T>}).v")

FORMS = {
    "int": forms("""
        (<int>::BIGINT + <int>) ; (<int> - <int>) ; (<int>::BIGINT * <small>) ; (<int> // 2) ; (<int> % 3) ; (-<int>)
        abs(<int>) ; sign(<dec>)::INTEGER ; length(<text>) ; strpos(<text>, <text>) ; <bool>::INTEGER ; <dec>::INTEGER
        <real>::BIGINT ; TRY_CAST(<text> AS INTEGER) ; (<ints>)[<pos>] ; (<ints>)[<int>] ; len(<ints>) ; len(<items>)
        (<counts>)[<small>] ; (<counts>)[<int>::INTEGER] ; cardinality(<tags>)::BIGINT ; (<item>).x ; (<item>).x
        (<index>)[<key>].x ; (<items>)[<pos>].x ; extract(<part> FROM <ts>) ; year(<date>) ; (<date> - <date>)
        date_diff(<unit>, <ts>, <ts>) ; list_position(<ints>, <int>) ; list_max(<ints>) ; (<int> & 3)
        list_sum(<ints>)::BIGINT ; TRY_CAST((<tags>)[<key>] AS BIGINT)
    """),
    "dec": forms("""
        (<dec> + <dec>) ; (<dec> - <small>) ; (<dec> * 1.5)::DECIMAL(12,2) ; round(<dec>, 1) ; floor(<dec>) ; abs(<dec>)
        <int>::DECIMAL(12,1) ; TRY_CAST(<text> AS DECIMAL(5,2)) ; (-<dec>) ; ceil(<dec>)
    """),
    "real": forms("""
        (<real> + <real>) ; (<real> - <int>) ; (<real> * 2) ; (<int> / 4) ; <int>::DOUBLE ; abs(<real>)
        TRY_CAST(<text> AS DOUBLE) ; floor(<real>) ; epoch(<ts>)
    """),
    "text": forms("""
        (<tags>)[<key>] ; (<tags>)[<key>] ; (<tags>)[<key>] ; (<tags>).<name> ; (<tags>)[<text>] ; (<item>).y
        element_at(<tags>, <key>)[1] ; (<index>)[<key>].y ; (<items>)[<pos>].y ; (<texts>)[<pos>] ; (<text> || <text>)
        concat(<text>, <int>) ; concat_ws('-', <text>, <text>) ; upper(<text>) ; lower(<text>) ; trim(<text>, 'a')
        substr(<text>, <pos>, <small>) ; left(<text>, <pos>) ; right(<text>, <pos>) ; replace(<text>, 'a', <text>)
        reverse(<text>) ; lpad(<text>, <small>, '*') ; split_part(<text>, ' ', <pos>) ; <int>::VARCHAR ; <date>::VARCHAR
        <ts>::VARCHAR ; <bool>::VARCHAR ; <ints>::VARCHAR ; <tags>::VARCHAR ; <item>::VARCHAR
        strftime(<ts>, '%Y/%m %H')
        regexp_replace(<text>, <regex>, 'x') ; regexp_extract(<text>, <regex>) ; array_to_string(<texts>, ',')
        (to_json(<tags>) ->> <key>) ; to_json(<item>)::VARCHAR ; hex(<text>) ; dayname(<date>)
    """),
    "bool": forms("""
        (<int> <cmp> <int>) ; (<int> <cmp> <int>) ; (<int> <cmp> <int>) ; (<text> <cmp> <text>) ; (<text> <cmp> <text>)
        (<dec> <cmp> <int>) ; (<real> <cmp> <dec>) ; (<date> <cmp> <ts>) ; (<ts> <cmp> <ts>) ; (<any> <cmp> <same>)
        (<bool> AND <bool>) ; (<bool> AND <bool>) ; (<bool> OR <bool>) ; (<bool> OR <bool>) ; (NOT <bool>)
        (<any> IS <not>NULL) ; (<any> IS <not>NULL) ; (<bool> IS <not>TRUE) ; (<int> <not>BETWEEN <int> AND <int>)
        (<int> <not>IN (<int>, <small>, <small>)) ; (<text> <not>IN (<key>, <key>, <text>)) ; (<text> <not>LIKE <like>)
        (<text> ILIKE <like>) ; regexp_matches(<text>, <regex>) ; starts_with(<text>, <text>) ; contains(<text>, <text>)
        map_contains(<tags>, <key>) ; list_contains(<ints>, <int>) ; (<int> = ANY(coalesce(<ints>)))
        (<int> <> ALL(coalesce(<ints>)))
        ((<int>, <text>) <cmp> (<int>, <text>)) ; ((<tags>)[<key>] = <text>) ; list_contains(map_keys(<tags>), <key>)
    """),
    "date": forms("""
        (<date> + <small>) ; <ts>::DATE ; last_day(<date>) ; make_date(2024, 2, 1 + <small>)
    """),
    "ts": forms("""
        date_trunc(<unit>, <ts>) ; (<ts> + INTERVAL <small> MONTH) ; (<date> - INTERVAL <small> DAY)
        <date>::TIMESTAMP ; time_bucket(INTERVAL '6 hours', <ts>) ; (<ts> - INTERVAL 90 MINUTE)
    """),
    "ints": forms("""
        [<int>, <int>] ; (<ints>)[<pos>:<pos>] ; list_sort(<ints>) ; list_concat(<ints>, <ints>)
        map_values(<counts>) ; list_transform(<ints>, lambda e: e + <plain>)
        list_filter(<ints>, lambda e: e > <plain>)
        [e.x FOR e IN <items>] ; list_sort(list_distinct(<ints>))
        map_keys(<counts>) ; list_reverse(<ints>) ; range(<int> % 4)
    """),
    "texts": forms("""
        map_keys(<tags>) ; map_values(<tags>) ; map_keys(<index>) ; string_split(<text>, ' ') ; [<text>, <text>]
        map_extract(<tags>, <key>) ; [e.y FOR e IN <items> IF e.x > <plain>] ; list_append(<texts>, <text>)
    """),
    "tags": forms("MAP {'a': <text>, 'b': <text>} ; map_from_entries(map_entries(<tags>))"),
    "counts": forms("MAP {1: <int>::BIGINT, 2: <int>::BIGINT}"),
    "index": forms("MAP {'a': <item>}"),
    "item": forms("{'x': <int>::INTEGER, 'y': <text>} ; (<items>)[<pos>] ; (<index>)[<key>]"),
    "items": forms("[<item>, <item>] ; map_values(<index>) ; (<items>)[<pos>:]"),
}

# <...!> repeats the hole before it. `@` is where FILTER and OVER go.
AGGREGATES_OF_ANY_KIND = forms("min(<T>)@ ; max(<T>)@ ; any_value(<T> ORDER BY coalesce(<!>)<dir>)@")
AGGREGATES = {
    "int": forms("""
        count(*)@ ; count(*)@ ; count(<any>)@ ; count(DISTINCT <any>)@ ; (sum(<int>)@)::BIGINT ; bit_or(<int>)@
        (sum(DISTINCT <int>)@)::BIGINT ; (count_if(<bool>)@)::BIGINT ; quantile_disc(<int>, 0.5)@
        arg_max(<int>, <!>)@
    """),
    "dec": forms("(sum(<dec>)@)::DECIMAL(18,2)"),
    "real": forms("sum(<real>)@ ; median(<int>)@ ; quantile_cont(<real>, 0.25)@ ; (round(avg(<int>)@ * 1024) / 1024)"),
    "bool": forms("bool_and(<bool>)@ ; bool_or(<bool>)@"),
    "text": forms("string_agg(<text>, ',' ORDER BY coalesce(<!>)<dir>)@"),
    "ints": forms("list(<int> ORDER BY coalesce(<!>)<dir>)@ ; list_sort(list(DISTINCT <int>)@)"),
    "texts": forms("list(<text> ORDER BY coalesce(<!>)<dir>)@"),
    "items": forms("list(<item> ORDER BY coalesce(<!>)<dir>)@"),
}

# These give equal rows equal values, and the next need an order without ties.
RANKS = {
    "int": forms("rank()@ ; dense_rank()@"),
    "real": forms("floor(64 * cume_dist()@) ; floor(64 * percent_rank()@)"),
}
NUMBERINGS = {"int": forms("row_number()@ ; ntile(3)@")}
NEIGHBOURS = forms("lag(<T>)@ ; lead(<T>, <small>)@ ; lag(<T> IGNORE NULLS)@")
FRAME_VALUES = forms("first_value(<T>)@ ; last_value(<T>)@ ; nth_value(<T>, 2)@ ; last_value(<T> IGNORE NULLS)@")
