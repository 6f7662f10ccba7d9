-- Casts to and from text, and between nested types. test_functions.py tries every pair of plain types.
select x, try_cast(x as int), try_cast(x as utinyint), try_cast(x as decimal(5,2)), try_cast(x as double), try_cast(x as boolean)
from unnest(['1', ' 1 ', '+1', '-0', '2.5', '-2.5', '.5', '1.', '1e2', '15e-1', '0x1F', '0b11', '1_000', '1__0', '999.995', '2147483648', '', '-', 'yes', 'nan', '1 2', '0000000000000000000000000000000000000000012']) t(x);
select x, try_cast(x as date), try_cast(x as timestamp), try_cast(x as timestamptz), try_cast(x as timestamp_ns)
from unnest(['2020-02-29', '2021-02-29', '2020/1/2', '2020-01-02T03:04:05Z', '2020-01-02 03:04', '2020-01-02 03:04:05.1234567', '2020-01-02 23:04:05-05', '2020-01-02 03:04:05+05:30', '2020-01-02 24:00:00', 'infinity', 'epoch', '20200102', '']) t(x);
-- set: timezone=America/New_York
select x::timestamptz, x::timestamptz::varchar, x::timestamptz::date, x::timestamptz::timestamp, x::date::timestamptz
from unnest(['2024-03-10 02:30:00', '2024-11-03 01:30:00', '2024-07-01 12:00:00 Asia/Kolkata', '2024-07-01 01:00:00+00']) t(x);
select x, try_cast(x as interval)::varchar from unnest(['1 day', '1.5 years', '1.55 months', '1.5 weeks', '-2 hours 3 min', '3 days 04:05:06.7', '100:00:00', '2h ago', '5', '1 fortnight', '']) t(x);
select '0044-03-15 (BC)'::date::varchar, '24:00:00'::time::varchar, '2020-01-01 10:00:00.9996'::timestamp::timestamp_ms, '2020-01-01 10:00:00.6'::timestamp_s;
select '{550E8400-e29b-41d4-a716-446655440000}'::uuid::varchar, try_cast('550e' as uuid) is null, 'a\x00\xFF'::blob, 'a\x00'::blob::varchar;
select i::varchar, price::varchar, d::varchar, b::varchar, price::int, d::int, d::decimal(6,1), price::decimal(4,1), price::double, i::decimal(25,3), b::int from nums;
select tags::varchar, features::varchar, request::varchar, items::varchar, samples::double[], samples::varchar[] from logs;
select tags::varchar::map(varchar, varchar), items::varchar::struct(sku varchar, qty int)[], samples::varchar::int[] from logs;
select request::struct(path varchar, status double, other int), items::struct(qty varchar)[], features::map(varchar, struct(x double)) from logs;
select '[1, "2", null]'::int[], '[[1], [], null]'::int[][], '{a: 1, b: [x, ''y, z'']}'::struct(a int, b varchar[]), '{a=1}'::map(varchar, int);
select try_cast('[1,x]' as int[]), try_cast(['1', 'x'] as int[]), try_cast('[1' as int[]), (1, 2)::struct(a int, b varchar), {'x': 1, 'y': 'q'}::map(varchar, varchar);
select map_values(tags)[3:]::int[] from logs where id % 3 = 0;
-- error: cannot cast 'a rather long value 1' to INTEGER
select s::int from nums where i = 1;
-- error: cannot cast BIGINT 128 to TINYINT: it is out of range
select i::tinyint from nums where i = 128;
-- error: cannot cast TIMESTAMP to INTEGER
select ts::int from logs;
-- error: cannot mix
select coalesce(s, i) from nums;

-- Text keeps its fraction when it is ordered against a number.
-- duckdb: select v::double > 1, v::double > 0.5, 1 > v::double, v::double between 0.55 and 1, v::double >= n from (values ('1.4', 1), ('0.54', 1), ('0.6', 0), ('+Inf', 5)) t(v, n)
select v > 1, v > 0.5, 1 > v, v between 0.55 and 1, v >= n from (values ('1.4', 1), ('0.54', 1), ('0.6', 0), ('+Inf', 5)) t(v, n);
-- duckdb: values (false), (true), (true)
select v > 1700000000000000001 from (values ('1700000000000000001'), ('1700000000000000002'), ('1700000000000000001.4')) t(v);

-- Bare text that is moved by an interval is a timestamp, and keeps its date.
-- duckdb: select timestamp '2024-01-01 06:00:00', timestamp '2024-01-01 06:00:00', timestamp '2023-12-31'
select '2024-01-01 05:00:00' + interval 1 hour, interval 1 hour + '2024-01-01 05:00:00', '2024-01-01' - interval 1 day;
