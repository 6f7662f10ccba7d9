-- Dates and times. test_functions.py tries every part on every type.
select hired + 1, 1 + hired, hired - 40, hired - date '2000-01-01', hired + interval '-3' month, hired - interval '1 year 2 hours', hired + time '10:00', last_day(hired), dayname(hired), monthname(hired) from emp;
select id from emp where hired <= date '2020-05-29' - interval '90' day and hired > '2015-03-01';
select ts + interval (id) hour, ts - timestamp '2024-03-10', ts::time + interval 5 hour, age(ts, timestamp '2020-01-31 23:00:00'), extract(minute from ts), extract(epoch from ts), datepart('isodow', ts) from logs;
select (interval '1 month 2 days 3 hours' * id)::varchar, (interval '1 month' / (id + 1))::varchar, (-to_days(id::int) + to_seconds(id / 4))::varchar, (interval '1 month 1 day' * (id / 4))::varchar from logs;
select date_part(part, ts), date_trunc(part, ts), date_diff(part, timestamp '2020-01-01', ts), date_part(['year', 'hour'], ts) from logs, unnest(['year', 'week', 'hour']) t(part);
select time_bucket(interval '5 minutes', ts), time_bucket(interval '1 week', ts::date), time_bucket(interval '5 months', ts), time_bucket(interval '7 hours', ts, timestamp '2030-01-01 00:30:00'), time_bucket(interval '1 day', ts, interval '3 hours'), time_bucket(to_minutes(id + 1), ts) from logs;
-- set: timezone=America/New_York
select z::varchar, z + interval '1 day', z - interval '1 month 1 hour', z + interval '23 hours', z - timestamptz '2024-03-01 12:00:00', date_trunc('day', z), hour(z), time_bucket(interval '1 day', z), time_bucket(interval '1 day', z, 'Asia/Kolkata'), time_bucket(interval '5 hours', z, 'America/New_York'), strftime(z, '%H %z %Z')
from (select timezone('UTC', ts) as z from logs);
select ts at time zone 'America/New_York', ts::timestamptz at time zone 'asia/kolkata', timezone('UTC+3', ts::timestamptz), make_timestamptz(2020, 1, 1, 1, 1, 1.5, 'Asia/Tokyo') from logs;
-- error: unknown time zone "Mars/Base"
select ts at time zone 'Mars/Base' from logs;
-- error: unknown date part "mnth"; did you mean "month"
select date_trunc('mnth', ts) from logs;
-- error: make_date\(2021, 2, 29\) is out of range
select make_date(2021, 2, 29);
-- error: the width of a time bucket
select time_bucket(interval '1 month 1 day', ts) from logs;

select strftime(ts + to_days(id * 9), '%a %A %w %u %d %-d %b %B %m %-m %y %Y %G %H %-H %I %p %M %S %f %g %z %j %U %W %V %c %x %X %%'), strftime('%Y', ts::date) from logs;
select strptime(strftime(ts, '%d/%b/%Y %I:%M %p'), '%d/%b/%Y %I:%M %p'), strptime(strftime(ts + to_days(id), '%G-%V-%u'), '%G-%V-%u'), strptime(strftime(ts + to_days(id), '%y %j'), '%y %j'), strptime(strftime(ts + to_days(id), '%Y %W %w'), '%Y %W %w'), strptime(strftime(ts + to_days(id), '%Y %U %w'), '%Y %U %w') from logs;
select strptime('2020 +02', '%Y %z'), strptime('1.5', '%S.%n'), strptime('69', ['%b', '%y']), try_strptime('2021-02-29', '%Y-%m-%d'), strptime('2020  Asia/Tokyo', '%Y %Z');
-- error: cannot read 'x' as a timestamp in the format '%Y'
select strptime('x', '%Y');
select epoch_ms(ts), epoch_us(ts), epoch_ns(ts), epoch_ms(id * 1000), to_timestamp(id / 4), make_timestamp(id), make_timestamp_ns(id), make_time(1, id, 2.5), make_date({'year': 2020, 'month': 2, 'day': 29}) from logs;
select now() = current_timestamp, current_date = now()::date, ago(interval 1 day) < now(), now() > timestamp '2020-01-01';

-- Nanoseconds are kept, where DuckDB would round them.
select epoch_ns(n), nanosecond(n), n::varchar, date_trunc('second', n), n > timestamp '2020-01-01 00:00:00.123456' from (select timestamp_ns '2020-01-01 00:00:00.123456789' as n);
-- duckdb: select '2020-01-02 00:00:00.123456789', '123456789', 2019::bigint
select (n + interval 1 day)::varchar, strftime(n, '%n'), year(timestamp_ns '2019-12-31 23:59:59.999999999') from (select timestamp_ns '2020-01-01 00:00:00.123456789' as n);

-- What BI tools send.
-- duckdb: select time_bucket(interval '5 minutes', ts, timestamp '2001-01-01 00:01:00'), time_bucket(interval '7 hours', ts, timestamp '1970-01-01'), make_timestamp(id * 1000000) from logs
select date_bin(interval '5 minutes', ts, timestamp '2001-01-01 00:01:00'), date_bin(interval '7 hour', ts), from_unixtime(id) from logs;
-- duckdb: select 'lake', 'lake', 'main'
select current_database(), database(), current_schema();
