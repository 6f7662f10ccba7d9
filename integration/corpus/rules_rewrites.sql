-- Queries whose answer a rule would change if it went one step too far.
create table readings as from (values (1, 'number', '12'), (2, 'word', 'twelve'), (3, 'number', '7'), (4, null, null), (50, 'word', 'x')) t(id, kind, value);

-- What can fail stays behind its guard.
select id from readings where kind = 'number' and value::int > 8;
select * from (select id, value::int as n from readings where kind = 'number') where n > 8;
-- duckdb: select 1
select r.id from readings r join emp e on e.id = r.id and e.id <> 2 where value::int > 8;
-- duckdb: select 1
select id from (from readings where id in (select id from emp where id in (1, 3))) where value::int > 8;
select case when kind = 'number' then value::int end, case when kind = 'number' then value::int + 1 end from readings;
-- duckdb: select try_cast(value as int) + 1, try_cast(value as int) + 2 from readings
select try(value::int + 1), try(value::int + 2) from readings;
select id from readings where (kind = 'number' and value::int = 7) or (id = 1 and value::int = 7);
select case when id > 100 then 'x'::int else id end from readings;
-- error: twelve|'x'
select id from readings where value::int > 8;

-- Filters and outer joins.
select e.id, d.id from emp e left join dept d on e.dept = d.id and d.city = 'Oslo' and e.id > 1;
select e.id from emp e left join dept d on e.dept = d.id where d.city is null;
select e.id, d.name from emp e left join dept d on e.dept = d.id where d.id is null;
select e.id from emp e left join dept d on e.dept is not distinct from d.id where d.id is null;
select e.id, d.id from emp e full join dept d on e.dept = d.id where coalesce(d.id, 0) < 20 or e.id = 4;
select e.id, d.id from emp e full join dept d on e.dept = d.id where e.id > 3;
select e.id, d.id from emp e full join dept d on e.dept = d.id where d.city is not null;
select e.id, d.id from emp e right join dept d on e.dept = d.id and d.id = 10 where d.name <> 'ops';
select e.id, one from emp e left join (select id, 1 as one from dept) d on e.dept = d.id where one is null;
select e.id, d.id from emp e left join dept d on e.dept = d.id and d.id = 10 left join emp b on b.dept = d.id and b.id = 1;
select e.id, d.id from emp e asof join dept d on e.dept >= d.id where d.city = 'Oslo';
select e.id, d.id from emp e left join dept d on false;
select e.id, d.id from (from emp where false) e full join dept d on e.dept = d.id;

-- Filters and what looks at several rows.
select * from (select id from emp order by id limit 3) where id > 1;
select * from (select id, dept, rank() over (partition by dept order by id) as r from emp) where id > 2 and dept = 10;
select * from (select dept, boss, count(*) from emp group by cube (dept, boss)) where dept is null and boss is null;
select * from (select dept, boss, count(*) from emp group by grouping sets ((dept), (dept, boss))) where dept = 10;
select count(*) from emp where false group by rollup (dept);
select count(*) from emp having 1 = 0;

-- Casts around columns.
select count(*) filter (g > 2.5), count(*) filter (g >= 2.4), count(*) filter (g < -0.5), count(*) filter (g <= 2.0), count(*) filter (g = 2.5), count(*) filter (g <> 2.5) from nums;
select count(*) filter (price < 10.005), count(*) filter (price >= 10.004), count(*) filter (price::double > 10.1), count(*) filter (n < 10000000000) from nums;
select id from emp where hired > timestamp '2019-12-31 00:00:01' or hired <= timestamp '2015-03-01 12:00:00';
select id from logs where ts::date = date '2024-03-09' or ts::date > date '2024-03-10';
-- set: timezone=Asia/Tokyo
select id from logs where ts::timestamptz < timestamptz '2024-03-09 15:00:00+00';

-- Semi and anti joins that sink, or must not.
select e.id from emp e join dept d on e.dept = d.id where e.boss not in (select id from emp where id > 3);
select e.id, d.id from emp e left join dept d on e.dept = d.id where not exists (from emp where dept = d.id and id > 3);
select * from (select dept, count(*) as n from emp group by dept) t where not exists (from dept where id = t.dept and n > 2);
select * from (select dept, count(*) from emp group by rollup (dept)) t where not exists (from dept where id = t.dept);
select * from (select id, dept, rank() over (partition by dept order by id) as r from emp) t where not exists (from dept where id = t.dept and r > 1);
select * from (select distinct dept from emp) a where not exists (from (select distinct dept from emp) b where b.dept = a.dept + 10);
select * from (select id from emp union all select id from dept) where id not in (select max(boss) from emp group by dept);
select * from (from emp order by id limit 4) where id in (select boss from emp);

-- Limits.
select id from (select id from emp union all select id from dept) order by id desc nulls last limit 3 offset 2;
select e.id, b.id from emp e left join emp b on b.boss = e.id order by e.id, b.id limit 5;
select e.id from emp e left join emp b on b.boss = e.id order by e.id limit 3 offset 3;
select id from (from emp order by id limit 5 offset 1) order by id limit 10 offset 3;

-- Join order, inferred filters and shared work.
select e.id, b.id, d.id from emp e, dept d, emp b where e.dept = d.id and b.dept = d.id and e.id = b.id + 1;
select e.id, b.id, d.id from emp e, emp b, dept d where e.id + b.id = d.id and e.boss = b.boss;
select e.id, b.id from emp e, emp b, dept d where e.boss = b.id and e.id = b.id + 1 and b.boss is not distinct from d.id;
select e.id from emp e, emp b, emp c where e.id = b.boss and e.boss = b.boss and b.boss = c.id;
select e.id, d.id from emp e join dept d on (e.dept = d.id and city = 'Oslo' and salary > 8000) or (e.dept = d.id and city = 'Lima');
select id from emp where dept = 50 and dept not in (select id from dept);
select count(*) from nums a join nums b on a.g = b.g and a.i = b.i - 7;
with pay as (select dept, sum(salary) as total from emp group by dept) select a.total, b.total from pay a, pay b where a.dept = 10 and b.dept = 20;
with sample as (select i from nums where random() < 0.5) select count(*) from (from sample except from sample);
select count(*) from (select random() as x from nums) where x <> x;
select dept from (select dept, sum(salary) as total from emp group by dept) where total = (select max(total) from (select sum(salary) as total from emp group by dept));
