-- Grouping
select g, n, count(*), sum(price), min(s) from nums group by all;
select s, b, count(*), avg(d) from nums group by all;
select f, count(*) from exec_keys where f <> 0 or f is null group by all;
select count(distinct f), count(distinct l), count(distinct pair), count(distinct wide), count(distinct huge) from exec_keys;
select tags, count(*) from logs group by all;
select tags['service'], tags['level'], tags['absent'], count(*) from logs group by all;
select distinct request, samples from logs;
select count(*), sum(i), list(i) from nums where i < 0;
select g, count(*) from nums where i < 0 group by g;
select g, count(distinct n), sum(distinct n), count(distinct s) filter (b), count(*) filter (n > 99) from nums group by g;
select g, count(distinct s) filter (g > 3) from nums group by g;
select g, n, b, grouping(g, n, b), count(*), count(distinct s) from nums group by cube (g, n, b);
select g, n, count(*) from nums where i < 0 group by grouping sets ((g), (), (g, n), ());
select s, g, i % 2 p, sum(price), min(s), median(d), count(*) filter (b) from nums group by rollup (s, g, p);
select i % 900, median(d), list(i order by d, i), arg_min(s, i) from nums group by all;
select list(i), first(s) from (from nums order by d desc, i);
select g, string_agg(i, '') from (from nums order by price, i desc) group by g;

-- Sorting and limits
select i from exec_keys order by f desc nulls first, s, wide desc, i;
select i from exec_keys order by l nulls first, pair desc, huge, i;
select id, tags, items from logs order by tags['pod'] desc, ts desc limit 7;
select i, s from nums order by s nulls first, i desc limit 5 offset 382;
select i from nums order by n desc nulls last, d, i limit 1000;
select i from nums order by i desc offset 4990;
select i from exec_keys order by f desc, i limit 30;
select list(i) from (from nums where g = 3 limit 9 offset 600);
select count(*) from (from nums limit 9223372036854775807 offset 10);
select list(x) from (select unnest([i, -i]) x from (from nums order by d, i limit 40) where g > 1);
select a.i, b.name from nums a join emp b on a.g = b.id order by a.i desc limit 4;

-- Windows
select i, sum(d) over (partition by g order by i rows 2 preceding), rank() over (partition by s order by n) from nums;
select i, row_number() over () from nums where g = 2;
select i, lag(i) over (), count(*) over () from nums where g = 2;
select id, count(*) over (partition by tags) from logs;
select * from (select g, i, row_number() over (partition by g order by d, i) r from nums) join (values (2), (5)) v(g) using (g) where r < 3;

-- Unnest
select id, unnest(samples), unnest(items) from logs;
select id, x from logs left join unnest(samples) u(x) on true;
select id, unnest(map_entries(tags)) from logs;
select count(*), sum(x) from (select unnest(range(i * 3000)) x from range(4) t(i));

-- Shared and recursive rows
with t as materialized (select g, s, sum(i) total from nums group by all) select * from t where total = (select max(total) from t);
with t as materialized (select id, tags, features from logs) select a.tags, b.features from t a join t b on a.id = b.id + 1;
with recursive chain(id, depth) as (select id, 0 from emp where boss is null union all select emp.id, depth + 1 from emp join chain on boss = chain.id) from chain;
with recursive seen(x) as (select 1::bigint union select n from nums join seen on i % 50 = x) from seen;
with recursive up(x) as (select 1 union all select x + 1 from up) from up limit 5;
with recursive a(x) as (select 1 union all (with b as materialized (select x + 1 y from a where x < 6) select p.y from b p join b q using (y))) from a;
select n from nums intersect all select g from nums;
select s from exec_keys except all select s from exec_keys where i % 2 = 0;
from range(10, -20, -7);

-- Keys that come from the build side of a join
select e.name, e.salary, e.hired, e.dept + 1, count(*), sum(e.rating), max(e.boss) from nums join emp e on g = e.id group by all;
select e.name, e.id, d.city, d.id, b, count(*) from nums join emp e on g = e.id join dept d on n * 10 = d.id group by all;
select i, e.name, e.salary from nums join emp e on n = e.id order by e.salary desc, e.hired, i limit 600;

-- What a filter or a limit hides must not show
-- duckdb: select 21::bigint
select sum(s::int) filter (s <> 'x') from (values ('1'), ('x'), ('20')) t(s);
select list(name) from (select (select name from emp where id = g) as name from (from nums order by d desc, i) limit 9);
