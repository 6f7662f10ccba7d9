-- Joins, and what else may stand in FROM.
select e.name, d.name from emp e join dept d on e.dept = d.id;
select e.name, d.name from emp e left join dept d on e.dept = d.id and d.city = 'Oslo';
select e.name, d.name from emp e right join dept d on e.dept = d.id and e.salary > 5000;
select e.name, d.name from emp e full outer join dept d on e.dept = d.id;
select e.name, d.name from emp e cross join dept d;
select * from emp e semi join dept d on e.dept = d.id;
select * from emp e anti join dept d on e.dept = d.id;
select e.id, d.id from emp e join dept d on e.dept is not distinct from d.id;
select e.id, d.id from emp e full join dept d on e.dept < d.id;
select e.id, d.id from emp e left join dept d on e.dept = d.id or e.id * 10 = d.id;
select a.id, b.id from emp a join emp b on (a.dept, a.salary) = (b.dept, b.salary);
select a.id, b.id from logs a join logs b on a.tags = b.tags and a.id < b.id;
select e.id, b.id, d.id from emp e left join (emp b join dept d on b.dept = d.id) on e.boss = b.id;
select e.id, b.id, d.id from emp e left join emp b join dept d on b.dept = d.id on e.boss = b.id;
select j.city from (emp join dept on dept = dept.id) j;
select e.id, d.id from emp e join dept d on d.id = (select max(dept) from emp where boss = e.id);
select e.id, d.id from emp e left join dept d on e.dept = d.id and d.id in (select dept from emp where salary > 6000);

-- names
select * from emp join (select id as dept, city from dept) using (dept);
-- names
select * from emp left join (select id as dept, city from dept) d using (dept);
-- names
select *, emp.dept, d.dept from emp right join (select id::bigint as dept, city from dept) d using (dept);
-- names
select *, d.* from emp full join (select id::bigint as dept, city from dept) d using (dept);
select dept, count(*) from emp full join (select id as dept from dept) a using (dept) full join (select 60 as dept) b using (dept) group by dept;
-- names
select * from emp natural join (select id as dept, city from dept);
select * from emp natural full join dept;
select * from emp semi join (select id as dept from dept) using (dept);
select * from emp a join emp b using (dept, boss);
-- error: right side of the join has no column "boss"
select * from emp join dept using (boss);
-- error: no column in common
select * from dept natural join nums;
select * from dept positional join (select id from emp);

select d.name, e.* from dept d, lateral (select name from emp where dept = d.id order by salary desc, id limit 2) e;
select d.name, n from dept d, (select count(*) n from emp where dept = d.id);
select d.name, e.name from dept d left join lateral (select name from emp where dept = d.id and salary > 5000) e on true;
select d.name, e.name from dept d left join lateral (select name, id from emp where dept = d.id) e on e.id > 2;
select id, twice, more from emp, lateral (select id * 2 twice), lateral (select twice + id more);
select d.id, x from dept d, lateral (select d.id x union all select id from emp where dept = d.id);
select d.id, x from dept d, lateral (values (d.id), (d.id + 1)) v(x);
select d.id, r from dept d, lateral (select rank() over (order by salary) r from emp where dept <= d.id);
-- error: cannot use the columns of its left
select * from dept d right join lateral (select d.id x) on true;

select a.id, b.id from logs a asof join (from logs where id % 7 = 3) b on a.ts >= b.ts;
select a.id, b.id from logs a asof left join (from logs where id % 7 = 3) b on a.tags['service'] = b.tags['service'] and a.ts > b.ts;
select a.id, b.id from logs a asof join (from logs where id % 7 = 3) b on b.ts >= a.ts;
select a.id, b.id from logs a asof left join (from logs where id % 7 = 3) b on a.ts < b.ts;
select * from (select g, i, d from nums) a asof join (select g, i, price from nums where i % 100 = 0) b using (g, i);
-- error: exactly one inequality
select * from logs a asof join logs b on a.id = b.id;

-- names
values (1, 'a'), (2.5, null);
select * from (values (1), ('2')) t(x);
select * from (values ([1], {'a': 1}), ([], {'a': 2.5}), (null, null));
select * from (values ((select max(id) from emp)), (1));

-- names
from range(3);
-- names
select *, range, r from range(2) r;
-- names
from generate_series(2, 10, 4) with ordinality;
from range(5, 0, -2) t(x);
from generate_series(5, 1, -2);
from range(3, 3), generate_series(3, 3);
from generate_series(3, 3);
from range(1, null);
from generate_series(9223372036854775805, 9223372036854775807);
select count(*) from (from range(1000000000000) limit 10);
from range(date '2024-01-30', date '2024-04-01', interval 1 month);
from generate_series(timestamp '2024-01-01', timestamp '2024-01-01 01:00:00', interval 20 minute);
select id, n from emp, range(id % 3) t(n);
select id, n, o from emp, generate_series(boss, 2) with ordinality t(n, o);
-- error: cannot be 0
from range(1, 5, 0);
-- refused: unsupported: the table function "read_csv"
from read_csv('x.csv');

-- names
select id, unnest(samples) from logs;
select id, unnest(samples), unnest(items), unnest([1, 2]) + 1 from logs;
select unnest(items).sku, unnest(items).qty from logs;
-- names
select id, unnest(request) from logs;
-- names
select id, unnest(items, recursive := true) from logs;
select unnest([[1, 2], [3], null], recursive := true), unnest([1, 2, 3]);
select unnest([[[1, 2]], [[3]]], max_depth := 2);
select unnest({'a': {'b': 1, 'c': [2]}}, recursive := true);
-- names
select unnest({'a': {'b': 1, 'c': [2]}}, recursive := true, keep_parent_names := true);
select unnest(null::int[]);
select id, unnest(samples), generate_subscripts(samples, 1) from logs;
select unnest(list(id order by id)) from emp group by dept;
select unnest(samples) s, count(*) from logs group by s;
select unnest(samples), count(*) from logs group by unnest(samples);
select id, unnest(samples) s from logs order by s desc, id limit 7;
select unnest(samples), row_number() over (order by id) from logs;
-- duckdb: select id, unnest(map_entries(tags)) from logs
select id, unnest(tags) from logs;
-- error: UNNEST cannot stand in WHERE
select id from logs where unnest(samples) > 1;
-- names
select id, s from logs, unnest(samples) t(s);
select id, s, s.unnest, unnest from logs, unnest(samples) s;
select id, item.sku from logs, unnest(items) item where item.qty > 1;
select id, s, n from logs cross join unnest(samples) with ordinality t(s, n);
select id, s from logs left join unnest(samples) t(s) on true;
select id, s, n from logs left join unnest(samples) with ordinality t(s, n) on true;
select id, s from logs left join unnest(samples) t(s) on s > 50;
select id, s from logs join unnest(samples) t(s) on s > id;
select id, s, i.sku from logs, unnest(samples) a(s), unnest(items) b(i);
select id, (select sum(s) from unnest(samples) t(s)) from logs;
-- names
from unnest([3, 4]) with ordinality;
-- duckdb: select id, e.key, e.value from logs, unnest(map_entries(tags)) t(e)
select id, key, value from logs, unnest(tags);
-- duckdb: select id, e.key, e.value from logs, unnest(map_entries(tags)) t(e) where e.key in ('le', 'pod')
select id, e.key, e.value from logs, unnest(tags) e where e.key in ('le', 'pod');
-- duckdb: select id, e.key, e.value, n from logs left join unnest(map_entries(tags)) with ordinality t(e, n) on true
select id, k, v, n from logs left join unnest(tags) with ordinality t(k, v, n) on true;
-- duckdb: select unnest([1, 2]), unnest(['a'])
from unnest([1, 2], ['a']);
