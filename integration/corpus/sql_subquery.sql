-- Subqueries, common table expressions and set operations.
select (select max(id) from emp), (select id from emp where false), exists (from dept), not exists (from dept where id < 0);
select name, (select name from dept where id = emp.dept) from emp;
select name, (select count(*) from emp where dept = dept.id), (select coalesce(sum(id), -1) from emp where dept = dept.id) from dept;
select name from emp e where salary > (select avg(salary) from emp where dept = e.dept);
select id, dept in (select id from dept), dept not in (select id from dept), dept not in (select id from dept where id > 0) from emp;
select id, dept in (select id from dept where false), dept in (select id from dept where city = 'Oslo' or id < emp.dept) from emp;
select id, salary > any (select salary from emp where dept = 20), salary >= all (select salary from emp where dept = e.dept),
  salary <> all (select salary from emp where dept = 10), salary = some (select 7000) from emp e;
select id, (dept, boss) in (select dept, id from emp), (dept, boss) not in (select dept, id from emp where dept > 0) from emp;
select id from emp e where exists (from emp where boss = e.id) or id in (select boss + 1 from emp);
select id from dept d where not exists (from emp e where dept = d.id and exists (from emp where boss = e.id and dept <> d.id));
select case when id > 4 then (select name from emp where id = e.boss) end from emp e;
select (select max(id) from emp where dept = e.dept) between 2 and 4, nullif((select min(id) from emp where dept = e.dept), 1) from emp e;
select sum((select count(*) from emp where boss = e.id)) from emp e;
select dept, (select name from dept where id = emp.dept), count(*) from emp group by dept;
select dept, (select name from dept where id = emp.dept), count(*) from emp group by rollup (dept);
select (select city from dept where id = emp.dept) c, count(*) from emp group by c;
select (select city from dept where id = emp.dept), count(*) from emp group by (select city from dept where id = emp.dept);
select dept from emp e group by dept having exists (from emp where id = max(e.boss));
select (select sum(e.id)) from emp e;
select (select sum(e.id + d.id) from dept d) from emp e;
select id, (select name from emp where dept = d.id order by salary desc, id limit 1 offset 1) from dept d;
select id, (select count(distinct x) from (select boss x from emp where dept = d.id union select d.id)) from dept d;
select id, array(select name from emp where dept = d.id order by id desc) from dept d;
select id, rank() over (order by (select count(*) from emp where dept = d.id)) from dept d;
select id from logs l where tags in (select tags from logs where id > l.id + 20);
select id, (select max(id) from logs where tags['service'] = l.tags['service']) from logs l;
select (select (select (select e.id + d.id) from dept d where d.id = 10)) from emp e;
with o as (select 1 id), l as (select 1 o) select id from o where exists (from l where l.o = o.id);
-- error: (?i)more than one row
select (select id from emp);
-- error: (?i)more than one row
select (select id from emp where dept = d.id) from dept d;
-- error: returns 2 columns
select (select id, name from emp limit 1);
-- error: "id" must be in GROUP BY
select (select e.id) from emp e group by dept;

with a as (select id, dept from emp) select * from a where id > 3;
-- names
with a(x, y) as (select id, dept, boss from emp) select * from a;
with a as (select dept, sum(salary) s from emp group by dept) select * from a where s = (select max(s) from a);
with a as materialized (from dept), b as (from a where id > 10) select * from a, b, b c where b.id = c.id;
with a as not materialized (from dept) select * from a x join a y using (city);
with a as (select random() r) select x.r = y.r from a x, a y;
with emp as (from emp where id < 3) from emp;
with a as (select 1 x) select * from (with a as (select x + 1 x from a) from a), a;
with unused as (select 1 / 0) select 1;
with a as (select id from emp) select id from a union all select id + 1 from a order by 1 desc limit 3;
select id, (with a as (from emp where dept = d.id) select count(*) from a x, a y) from dept d;
with a as (from emp) select id, (select count(*) from a where boss = x.id) from a x;
with recursive n(i) as (select 1 union all select i + 1 from n where i < 100) select sum(i) from n;
with recursive n(i) as (select 0 union select (i + 3) % 7 from n) from n;
with recursive n(i) as (select 1 union all select i + 1.6 from n where i < 4) from n;
with recursive chain as (
  select id, [name] as path, 0 as depth from emp where boss is null
  union all select e.id, list_append(path, e.name), depth + 1 from emp e join chain on e.boss = chain.id
) from chain;
with recursive n(i) as (select 1 union all select 5 union all select i + 1 from n where i % 4 > 0) select * from n a, n b;
with recursive a as (select 1 x union all select 2.5) from a;
with recursive n(i) as (select 1 union all select a.i + b.i from n a, n b where a.i < 20) from n;
select id, (with recursive up as (select e.boss b union all select boss from emp, up where id = b) select count(b) from up) from emp e;
with recursive n(i) as (select 1 union all select i + 1 from n) select * from n limit 5;

select dept from emp union select id from dept;
select dept from emp union all select id from dept;
select dept from emp intersect select id from dept;
select dept from emp intersect all select dept from emp where id > 2;
select dept from emp except select id from dept;
select dept from emp except all select id from dept;
select dept, dept from emp except select id, 10 from dept;
select 1 union select 2 intersect select 2 except select 1 union all select 2;
select id, name from emp union all select 1.5, null union all select null, 'z';
select 1 union all select 'a';
select [1] union all select ['a'];
select true union all select 2;
select {'a': 1} union all select {'b': 2};
select date '2020-01-01' union select timestamp '2020-01-01 00:00:00';
select tags from logs where id < 30 intersect select tags from logs where id > 40;
select id a from emp union select id b from dept order by b desc limit 4;
select id + 1 from emp union select id from dept order by id + 1;
select id from emp union select id from dept order by -id;
(select id from emp order by id limit 2) union all (select id from dept order by id limit 1) order by all;
-- names
select id, name, salary from emp union all by name select city, name, id from dept;
select 1 a, 2 b union by name select 2 B, 1 a union by name select 3 c order by c;
-- error: has 1 columns, and another 2
select 1 union select 1, 2;
