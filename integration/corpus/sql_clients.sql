-- What BI tools send.
select date_trunc('minute', ts), date_trunc('week', ts), DATE_TRUNC('quarter', ts), minute(ts), hour(ts), day(ts), month(ts),
  quarter(ts), dayofyear(ts), isodow(ts), ts + INTERVAL '-3' month, cast(ts as timestamp with time zone), datepart('year', ts)
from logs;
-- duckdb: select time_bucket(interval '5 minutes', ts, timestamp '1970-01-01 00:01:00') from logs
select DATE_BIN(INTERVAL '5 minutes', ts, TIMESTAMP '1970-01-01 00:01:00') from logs;
-- duckdb: select time_bucket(interval '60 second', ts, timestamp '1970-01-01'), count(*) from logs where ts >= '2024-03-10 01:00:00' group by 1
select date_bin(interval '60 second', ts, timestamp '1970-01-01T00:00:00Z'), count(*) from logs
where ts >= cast('2024-03-10T01:00:00Z' as timestamp) group by 1;
-- any-type
-- duckdb: select make_timestamp(id * 1000000) from logs
select from_unixtime(id) from logs;
select id from logs where ts < cast('2024-03-10 00:00:00.1234567' as timestamp) order by id limit 3 offset 1;
SELECT "emp"."dept" "dept.id", SUM("emp"."salary") "sum:salary:ok" FROM "main"."emp" "emp" GROUP BY 1 ORDER BY 2 DESC NULLS LAST, 1;
describe "main"."dept";
select table_name from information_schema."tables" where lower(table_schema) = lower('MAIN') and table_name in ('emp', 'dept');
select column_name, case when is_nullable = 'YES' then 1 end from information_schema.columns where table_name = 'dept' order by ordinal_position;
-- duckdb: select 'lake', 'lake', 'lake', 'main', 'main'
select current_database(), database(), current_catalog, current_schema, current_schema();
select current_date = current_timestamp::date, localtimestamp = now()::timestamp;

-- error: unknown schema "mian"; did you mean "main"
-- not-in: substrait
use mian;
