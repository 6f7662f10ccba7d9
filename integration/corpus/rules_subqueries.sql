-- Correlated subqueries through every kind of node.

-- The count bug: a row without a group has a count, and no sum.
select id, (select count(*) from emp where emp.dept = d.id), (select sum(salary) from emp where emp.dept = d.id) from dept d;
select id from dept d where (select count(*) from emp where emp.dept = d.id) = 0;
select id, (select count(*) + 1 from emp where emp.dept = d.id), (select coalesce(max(salary), -1) from emp where emp.dept = d.id) from dept d;
select id, (select count(*) from emp where emp.dept < d.id) from dept d;
select id, (select count(*) from emp where emp.dept = d.id having count(*) < 2) from dept d;
select id, (select count(*) from emp where emp.dept = d.id group by emp.dept) from dept d;
select id, exists (select count(*) from emp where emp.dept = d.id) from dept d;
select id, 0 in (select count(*) from emp where emp.dept = d.id) from dept d;
select id, (select count(*) from emp where emp.dept is not distinct from d.id) from dept d;
select id, (select count(*) filter (emp.dept = d.id) from emp) from dept d;
select id, (select sum(salary + d.id) from emp) from dept d;
select id, (select max(c) from (select count(*) as c from emp where emp.dept = d.id)) from dept d;

-- A row without a partner gets NULL, even for a constant.
select id, (select 1 from emp where emp.dept = d.id and emp.id = 1) from dept d;
select id, (select d.name from emp where emp.dept = d.id and emp.id = 1) from dept d;
select id, (select coalesce(boss, 0) + d.id from emp where emp.dept = d.id and emp.id < 2) from dept d;
select id, (select id + 1) from dept;

-- NULL in IN, ANY and ALL.
select id, id in (select dept from emp), id not in (select dept from emp where dept is not null) from dept;
select id from dept where id not in (select dept from emp);
select id from dept where id not in (select dept from emp where false);
select id from emp e where boss not in (select boss from emp where dept = e.dept and id <> e.id);
select id, salary > all (select salary from emp where dept = e.dept and id <> e.id), salary < any (select salary from emp where id > e.id) from emp e;
select id from emp e where dept = 20 or exists (from emp where boss = e.id);
select id from emp e where not (exists (from emp where boss = e.id) and dept in (select id from dept where city = 'Oslo'));

-- Limits, windows and grouping sets for each outer row.
select id, (select name from emp where emp.dept = d.id order by salary desc nulls last, id limit 1) from dept d;
select id, (select name from emp where emp.dept <= d.id order by id desc limit 1 offset 2) from dept d;
select d.id, e.name from dept d, lateral (select name from emp where dept = d.id order by id limit 2) e;
select d.id, e.id from dept d left join lateral (from (from emp where dept >= d.id order by id desc limit 3) limit 2) e on true;
select id, exists (from emp where emp.dept = d.id limit 1 offset 1), exists (from emp where emp.dept = d.id limit 0) from dept d;
select id, 7000 in (select salary from emp where emp.dept = d.id order by id limit 1) from dept d;
select d.id, e.* from dept d, lateral (select name, rank() over (order by salary) from emp where dept = d.id) e;
select d.id, e.* from dept d, lateral (select name, sum(id + d.id) over (partition by boss order by id) from emp where dept > d.id) e;
select d.id, e.* from dept d, lateral (select boss, count(*), grouping(boss) from emp where dept = d.id group by rollup (boss)) e where d.id <= 30;
-- DuckDB loses the grand total of an outer row without inner rows.
-- duckdb: select 40, null::int, 0::bigint
select d.id, e.* from dept d, lateral (select boss, count(*) from emp where dept = d.id group by rollup (boss)) e where d.id = 40;
select d.id, e.* from dept d, lateral (select distinct salary from emp where dept <= d.id) e;
select id, (select list(name order by name) from emp where emp.dept = d.id) from dept d;

-- Unions, joins, unnests and shared relations inside.
select d.id, e.* from dept d, lateral (select id from emp where dept = d.id union all select d.id union select 1) e;
select id from dept d where exists (select dept from emp where dept = d.id except select id from dept where city = d.city and id > 10);
select d.id, e.* from dept d, lateral (values (d.id, d.name), (d.id + 1, 'next')) e;
select id, (select count(b.id) from emp e left join (from emp where dept = d.id) b on e.boss = b.id) from dept d;
select id, (select count(*) from (from emp where dept = d.id) e join (from emp where dept <= d.id) b on e.boss = b.id) from dept d;
select id, (select count(*) from (from emp where dept = d.id) e right join emp b on e.boss = b.id) from dept d;
-- duckdb: from (values (10, 4::bigint), (20, 3), (30, 2), (40, 1), (null, 1))
select id, (select count(*) from (from emp where dept = d.id) e full join (select 1 as one) b on false) from dept d;
select id, (select sum(s) from unnest(samples) t(s)), exists (from unnest(items) t(item) where item.qty > 2) from logs;
select id, s from logs left join unnest(samples) t(s) on true;
select id, s from logs left join unnest(samples) t(s) on s > 20;
select id, (with mine as (from emp where dept = d.id) select count(*) from mine a, mine b where a.id < b.id) from dept d;
with pay as (select dept, sum(salary) as total from emp group by dept) select dept from pay p where total > (select avg(total) from pay where dept <> p.dept);
select id, (with recursive up(id) as (select e.boss union select boss from emp join up using (id)) select count(id) from up) from emp e;
select id, (with recursive n(i) as (select 1 union all select i + 1 from n where i < e.id) select sum(i) from n) from emp e;

-- Correlation that skips a level.
select id from dept d where exists (from emp e where e.dept = d.id and exists (from emp b where b.id = e.boss and b.dept <> d.id));
select id, (select max((select count(*) from emp b where b.boss = e.id and b.dept = d.id)) from emp e) from dept d;
select id, (select (select (select d.id + 1))) from dept d;
select id, (select count(*) from dept where name < tags['service']) from logs;

-- Subqueries in each kind of node.
select e.id, d.id from emp e left join dept d on d.id = (select max(dept) from emp where boss = e.id);
select e.id, d.id from emp e left join dept d on d.id = e.dept and exists (from emp where dept = d.id and id > 4);
-- duckdb: select e.id, d.id from emp e left join (select distinct boss, dept from emp where dept in (select id from dept)) d(boss, id) on d.boss = e.id
select e.id, d.id from emp e left join dept d on exists (from emp where boss = e.id and dept = d.id);
select dept, sum((select count(*) from emp where boss = e.id)) from emp e group by dept having count(*) > (select count(*) from dept where id = e.dept);
select id, rank() over (partition by (select city from dept where id = e.dept) order by id) from emp e;
select id from emp e order by (select count(*) from emp where boss = e.id) desc, id;
from (values ((select max(id) from emp)), (2), ((select min(id) from dept)));
select id from dept d where (select min(id) from emp where dept = d.id) in (select boss from emp);
select id from dept d where (select count(*) from emp where dept = d.id) between 1 and 2;

-- A subquery fails only for a row that reaches it.
-- error: more than one row
select id, (select name from emp where emp.dept = d.id) from dept d;
select id from dept d where id = 30 and (select name from emp where emp.dept = d.id) = 'flo';
-- duckdb: select id, case when id = 30 then 'flo' end from dept
select id, case when id = 30 then (select name from emp where emp.dept = d.id) end from dept d;
-- duckdb: select id, name from dept
select id, coalesce(name, (select name from emp)) from dept;
select id from logs where tags['service'] = 'api' and exists (from emp where emp.id = tags['le']::int);
-- duckdb: select id, case when id > 0 then 0 else (select count(*) from emp where false) end from emp
select id, case when id > 0 then 0 else (select count(*) from dept d where d.id = emp.name::int) end from emp;

-- A subquery that needs both inputs of a full join.
-- duckdb: select e.id, d.name from emp e full join dept d on e.dept = d.id and e.id <= 4
select e.id, d.name from emp e full join dept d on exists (from range(5) t(i) where i = e.id and e.dept = d.id);

-- A condition on the elements of an outer unnest.
-- duckdb: select id, unnest(coalesce(nullif([x for x in samples if x > 20], []), [null])) from logs
select id, x from logs left join unnest(samples) u(x) on x > 20;
