-- Grouping, windows, PIVOT and the statements that describe.
select count(*), count(salary), sum(salary), min(name), max(hired), avg(rating) from emp;
select count(*), sum(id), list(id) from emp where false;
select dept, count(*) from emp group by dept;
select emp.dept from emp group by dept, emp.dept, 1;
select dept // 20 + 1, count(*) from emp group by dept // 20;
select dept // 20 as d, d + count(*) from emp group by d having d > 0;
select year(hired), max(id) from emp group by 1 order by max(id);
select 'all', count(*) from emp group by 1;
select 'all', count(*) from emp where false group by 1;
select count(*) from emp group by ();
select dept, boss, sum(salary) + 1, 7 from emp group by all;
select 1, count(*) from emp where false group by all;
select 1 from emp group by all;
select dept, sum(id) s, s + 1, rank() over (order by sum(id)) from emp group by all;
select 1 from emp where false having true;
select dept, sum(salary) total from emp group by dept having total > 5000 and count(*) > 1;
select dept, sum(id) id from emp group by dept having id > 6;
select -dept as dept from emp group by emp.dept having dept > 10;
select dept from emp group by dept order by count(*) desc, dept;
select tags, count(*) from logs group by tags;
select tags['service'], request.status, count(*) from logs group by tags['service'], request.status;
select request.path, count(*) from logs group by request;
select list_transform(samples, lambda x: x % 2), count(*) from logs group by list_transform(samples, lambda x: x % 2);
select count(distinct dept), count(distinct boss), sum(distinct salary) filter (where id > 1), count(*) filter (rating > 3) from emp;
select dept, string_agg(name, '/' order by salary desc, id), list(distinct boss order by boss), first(name order by id desc) from emp group by dept;
select count(e.*), count(e), count(1), count() from emp e;
select percentile_cont(0.25) within group (order by id), percentile_disc(0.25) within group (order by id desc),
  percentile_cont([0.5, 0.75]) within group (order by rating), mode() within group (order by dept) from emp;
select id.sum(), main.max(id) from emp;
-- error: "name" must be in GROUP BY
select name, count(*) from emp group by dept;
-- error: an aggregate cannot stand in WHERE
select id from emp where sum(id) > 1;
-- error: an aggregate cannot stand in an aggregate
select sum(count(*)) from emp;
-- error: an aggregate cannot stand in GROUP BY
select count(*) from emp group by 1;
-- error: GROUP BY 2 is out of range
select dept from emp group by 2;

select dept, boss, count(*), grouping(dept), grouping_id(dept, boss) from emp group by rollup (dept, boss);
select dept, boss, sum(id), grouping(boss, dept) from emp group by cube (dept, boss);
select dept, boss, max(dept) from emp group by grouping sets ((dept), (boss), (), (dept));
select dept, boss, rating, count(*) from emp group by dept, rollup ((boss, rating));
select dept, dept + 1, count(*) from emp group by rollup (dept, dept + 1);
select dept d, 'x' c, count(*) from emp group by rollup (d, 2);
select dept, count(*) from emp where false group by rollup (dept);
select dept, grouping(dept) from emp group by dept;
select dept, count(distinct boss) from emp group by rollup (dept) having grouping(dept) = 0 order by grouping(dept), dept;
select a, b, count(*) from (select dept a, dept b from emp) group by cube (a, b);
-- error: must be in GROUP BY
select grouping(id) from emp group by dept;

select id, row_number() over (order by id desc), rank() over w, dense_rank() over w, percent_rank() over w, cume_dist() over w
from emp window w as (partition by dept order by salary);
select id, sum(id) over (w order by id), count(*) over w from emp window w as (partition by dept);
select id, sum(salary) over (order by salary), sum(salary) over (), avg(id) over (partition by dept, boss) from emp;
select id, lag(name) over w, lead(name, 2, 'none') over w, ntile(3) over w, nth_value(name, 2) over w from emp window w as (order by id);
select id, last_value(rating ignore nulls) over w, lag(rating ignore nulls) over w, first_value(boss respect nulls) over w
from emp window w as (order by id);
select i, sum(n) over (partition by g order by i rows between 2 preceding and 1 following) from nums;
select id, list(id) over (order by id rows between boss preceding and id % 2 following) from emp where boss > 0;
select id, count(*) over (order by salary range between 1000 preceding and 1500.5 following) from emp;
select id, count(*) over (order by dept desc nulls first range between 10 preceding and current row) from emp;
select id, count(*) over (order by hired range between interval 2 year preceding and interval 1 day following) from emp;
select id, count(*) over (order by hired desc range 400 preceding) from emp;
select id, sum(id) over (partition by tags order by ts range interval 3 hour preceding) from logs;
select id, sum(id) over (order by dept groups between 1 preceding and 1 following exclude ties) from emp;
select id, count(distinct boss) over (order by id), sum(id) filter (where boss = 1) over (), string_agg(name order by id desc) over (partition by dept) from emp;
select dept, sum(sum(id)) over (order by dept), 100 * count(*) / sum(count(*)) over () from emp group by dept;
select id from emp qualify row_number() over (partition by dept order by salary desc, id) = 1;
select id, rank() over (order by salary) r from emp qualify r <= 3 and id > 1;
select dept from emp group by dept qualify rank() over (order by count(*) desc) = 1;
select id + 1 as next, sum(next) over (order by next) from emp;
select name from emp order by row_number() over (order by id desc);
select i, row_number() over () from nums limit 5;
-- error: a window function cannot stand in WHERE
select id from emp where rank() over () = 1;
-- error: needs an OVER clause
select row_number() from emp;
-- error: exactly one ORDER BY key
select sum(id) over (order by id, dept range 1 preceding) from emp;

-- names
pivot emp on dept in (10, 20, null) using sum(salary) group by boss;
-- names
pivot emp on dept in (10, 20 as ops), boss in (1, 4) using count(*), max(id) as top group by rating;
-- names
pivot (select city, name, id from dept) on city in ('Oslo', Lima);
-- names
select * from (select dept, boss, salary from emp) pivot (sum(salary) as s for dept in (10, 20)) p order by boss;
-- names
select * from (select dept, boss, id from emp) pivot (max(id) for (dept, boss) in ((10, 1), (20, 4)));
pivot emp on (dept // 10) in (1, 2) using max(id) + 1 group by boss;
pivot emp on rating in (4.5, 3, 3.0) using count(*) group by dept;
pivot emp using count(*) group by dept;
-- refused: PIVOT without an IN list
pivot emp on dept using count(*);
-- names
unpivot (select id, dept, boss from emp) on dept, boss;
-- names
unpivot (select name, id, rating from emp) on columns(* exclude name) into name measure value amount;
-- names
select * from (select id, dept, boss from emp) unpivot include nulls (v for k in (dept as 'd', boss));
-- names
select * from (select name, id, dept, boss, rating from emp) unpivot ((a, b) for k in ((id, dept), (boss, rating) as other));
-- names
unpivot dept on id::varchar, name;

-- names
describe logs;
describe select id + 1 as next, salary, hired from emp;
select column_name from (describe main.dept) where column_type = 'VARCHAR';
-- names
select * exclude (approx_unique, q25, q50, q75, std, avg) from (summarize emp);
select column_name, round(avg::double, 6), round(std::double, 6), approx_unique > 0 from (summarize select id, salary, name from emp);
select column_name, count, null_percentage from (summarize from logs where false);
-- names
select * from (show tables) where name in ('emp', 'dept');
select * from (show tables from main) where name = 'emp';
select name, column_names, column_types from (show all tables) where name = 'dept';
select schema_name, current from (show schemas);
-- set: timezone=Asia/Tokyo
show timezone;
-- set: timezone=Asia/Tokyo
select current_setting('TimeZone');
