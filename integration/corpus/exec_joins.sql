create table exec_keys as select
  i, (i % 40)::tinyint as tiny, (i * 1000003 % 97 - 48) * 100000000000 as sparse, (i % 31)::ubigint + 9223372036854775800 as huge,
  ['0', '-0', 'nan', 'inf', '1.5', null][i % 6 + 1]::double as f, (i % 23 / 4)::decimal(30,2) as wide,
  case when i % 9 > 0 then repeat('k', i % 19) end as s, date '2024-01-01' + (i * 7 % 50)::int as day,
  case when i % 11 > 0 then [i % 3, nullif(i % 4, 1)][:i % 3] end as l, {'a': i % 3, 'b': nullif('b' || i % 2, 'b1')} as pair
from range(150) t(i);

-- Kinds
select e.name, d.name from emp e join dept d on e.dept = d.id;
select e.name, d.name from emp e left join dept d on e.dept = d.id;
select e.name, d.name from emp e right join dept d on e.dept = d.id;
select e.name, d.name from emp e full join dept d on e.dept = d.id;
select e.name, d.name from emp e cross join dept d;
select e.name from emp e semi join dept d on e.dept = d.id;
select e.name from emp e anti join dept d on e.dept = d.id;
select d.name from dept d semi join nums on i = d.id * 200;
select d.name from dept d anti join nums on i = d.id * 200;
select d.name, count(i) from dept d left join nums on n * 10 = d.id and g < 3 group by all;
select e.name, d.name from emp e full join dept d on e.dept = d.id and e.salary > 6000;
select e.name, d.name from emp e full join dept d on e.dept < d.id - 15;
select e.name, d.name from emp e left join dept d on e.dept = d.id or e.boss * 10 = d.id;
select e.name, d.name from emp e left join (from dept where id > 99) d on e.dept = d.id;
select e.name, d.name from (from emp where id > 99) e right join dept d on e.dept = d.id;
select e.name, d.name from emp e join dept d on e.dept is not distinct from d.id;

-- Keys of each layout
select a.i, b.i from exec_keys a join exec_keys b using (tiny);
select a.i, b.i from exec_keys a join exec_keys b using (sparse);
select a.i, b.i from exec_keys a join exec_keys b using (huge);
select a.i, b.i from exec_keys a join exec_keys b using (f, tiny);
select a.i, b.i from exec_keys a join exec_keys b using (wide);
select a.i, b.i from exec_keys a full join exec_keys b using (s);
select a.i, b.i from exec_keys a join exec_keys b using (day, tiny);
select a.i, b.i from exec_keys a left join exec_keys b using (l);
select a.i, b.i from exec_keys a join exec_keys b using (pair, day);
select a.i, b.i from exec_keys a join exec_keys b on a.s is not distinct from b.s and a.f is not distinct from b.f;
select a.id, b.id from logs a join logs b using (tags);
select a.id, b.request, b.items from logs a left join logs b on a.id = b.id * 2;
select a.id, b.id from logs a join logs b on a.tags['pod'] = b.tags['pod'];
select id from logs where tags['pod'] in (select 'a-pod-with-a-long-name-' || id from emp where id < 3);
select a.i, b.i from nums a join (from exec_keys where i < 9) b on a.n = b.i * 1000000000 % 7;
select a.i, b.i from nums a join (from exec_keys where i < 4) b on a.n = b.i * 4294967296 + b.i % 2;
select count(*) from nums where g > (select max(i) - 145 from exec_keys);
select n::bigint as wider, i from nums order by wider desc nulls first, i limit 470;

-- Inequalities
select count(*), sum(a.i * b.i) from exec_keys a join exec_keys b on a.sparse < b.sparse;
select count(*), sum(a.i * b.i) from exec_keys a join exec_keys b on a.s >= b.s and a.wide < b.wide;
select count(*), sum(a.i * b.i) from exec_keys a join exec_keys b on a.f <= b.f and a.huge > b.huge and a.day < b.day;
select a.i, b.i from exec_keys a left join exec_keys b on a.day between b.day + 1 and b.day + b.tiny // 20;
select count(*), sum(a.i) from nums a join exec_keys b on a.g = b.tiny % 2 and a.d between b.i and b.i + 1.5;
select i from exec_keys a where exists (from exec_keys b where b.sparse > a.sparse and b.i < a.i - 100);

-- ASOF
select a.i, b.i from exec_keys a asof join (from nums where i % 17 = 5) b on a.i >= b.i;
select a.i, b.i from exec_keys a asof left join (from nums where i % 3 = 0 and i < 120) b on a.tiny = b.g and a.i < b.i;
select a.id, b.id from logs a asof left join logs b on a.tags['service'] = b.tags['service'] and a.ts > b.ts;
select a.name, b.name from emp a asof join emp b on a.name > b.name;

-- The NULL rules of IN
select id, dept in (select id from dept), dept not in (select id from dept where id < 30) from emp;
select id from emp where dept not in (select id from dept);
select id from emp where dept not in (select id from dept where id > 99);
select id, id in (select n * 10 from nums where g = 1) from dept;
select i, s in (select s from exec_keys b where b.tiny = a.tiny and b.i <> a.i) from exec_keys a;
select id, salary > all (select salary from emp b where b.dept = a.dept and b.id <> a.id) from emp a;
select id, rating < any (select rating from emp where id > 4), rating <> any (select rating from emp where id < 2) from emp;
select id, (dept, boss) in (select dept, boss from emp where id in (1, 5, 7)) from emp;

-- Scalar subqueries
select id, (select name from dept where id = emp.dept) from emp;
select i from nums where d > (select max(d) - 0.2 from nums);
-- error: more than one row.*(cy|bo|ada|di|ed)
select (select name from emp where dept = d.id) from dept d;

-- One key with most of the rows
select count(*), sum(a.i), sum(b.i) from (select i, least(i, 3) k from nums) a full join (select i, greatest(i, 3) k from nums where i < 9) b using (k);
