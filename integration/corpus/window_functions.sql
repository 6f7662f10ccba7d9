-- Each window function, over each kind of frame.
select id, row_number() over w, ntile(3) over w, lag(name) over w, lead(salary, 2, 0) over w, lag(id, -1) over w, lead(id, 0) over w
from emp window w as (partition by dept order by id);
select id, rank() over w, dense_rank() over w, percent_rank() over w, cume_dist() over w from emp window w as (order by salary desc);
select i, rank() over w, dense_rank() over w, cume_dist() over w, sum(i) over w from nums window w as (partition by s order by n nulls first, g desc);
select i, ntile(7) over (order by i), ntile(9000) over (partition by g order by i) from nums;
select i, row_number() over () from nums;
select id, lag(name, dept // 10, 'none') over (order by id), lead(name, null) over (order by id), nth_value(name, boss) over (order by id) from emp;
select i, lag(n ignore nulls) over w, lead(s, 2 ignore nulls) over w, first_value(s ignore nulls) over w, last_value(n ignore nulls) over w
from nums window w as (partition by g order by i);
select i, first_value(s) over w, last_value(s) over w, nth_value(n, 3) over w, nth_value(n, 2 ignore nulls) over w
from nums window w as (partition by g order by i rows between 3 preceding and 1 following);
select id, lag(tags) over w, first_value(items) over w, last_value(request) over w from logs window w as (order by ts);
-- error: ntile must be positive
select ntile(0) over (order by id) from emp;

select i, sum(n) over w, count(s) over w, count(*) over w, avg(d) over w, min(s) over w, max(price) over w, stddev(d) over w from nums window w as (partition by g order by i);
select i, sum(price) over (partition by g), count(*) over (), median(d) over (partition by n), count(distinct n) over (partition by s) from nums;
select i, sum(n) over w, min(s) over w, arg_max(i, d * 10000 + i) over w from nums window w as (order by i rows between 100 preceding and 37 following);
select i, sum(n) over w, count(*) over w from nums window w as (partition by g order by i rows between 5 following and 9 following);
select i, sum(n) over w, count(*) over w from nums window w as (order by i rows between 2 preceding and 4 preceding);
select i, sum(i) over (order by i rows between g preceding and g * 20 following), sum(n) over (order by i rows between current row and unbounded following) from nums;
select i, sum(i) over (order by d range between 2.5 preceding and 1 following), count(*) over (order by n desc range between 1 preceding and current row) from nums;
select i, count(*) over (order by n nulls first range between 2 following and unbounded following), max(i) over (partition by g order by price range 0.5 preceding) from nums;
select id, count(*) over (order by ts range between interval 1 hour preceding and interval 20 minute following) from logs;
select id, count(*) over (order by hired range between interval 2 year preceding and current row) from emp;
select i, sum(i) over (order by n groups between 1 preceding and 2 following), count(*) over (partition by g order by s groups between 3 preceding and 1 preceding) from nums;
select i, sum(i) over (order by n range between 1 preceding and 1 following exclude group),
  sum(i) over (order by n range between 1 preceding and 1 following exclude ties),
  max(i) over (order by i rows between 50 preceding and 50 following exclude current row),
  first_value(i) over (order by i rows between current row and 2 following exclude current row) from nums;
select i, sum(n) filter (where b) over w, count(distinct n) over w, sum(distinct n) over (order by i rows 6 preceding) from nums window w as (partition by g order by i);
select i, list(n) over w, string_agg(s, '') over w, median(d) over w, list(i order by d desc, i) over w from nums where i < 500 window w as (order by i rows between 4 preceding and 1 following);
select i, quantile_cont(d, 0.9) over (order by i rows 300 preceding), median(price) over (partition by g order by i), quantile_disc(s, 0.2) over (order by i rows 99 preceding) from nums;
-- refused: must not be NULL or negative
select sum(id) over (order by id rows between id - 3 preceding and current row) from emp;
select tags, count(*) over (partition by tags) from logs;
select g, i from nums qualify row_number() over (partition by g order by d desc, i) <= 2;
select i, median(n) filter (where b) over (order by i rows between 90 preceding and 20 following exclude current row),
  quantile_disc(i, [0.1, 0.5]) over (order by n range between 1 preceding and 1 following exclude ties) from nums where i < 900;
select id, max(id) filter (where id > 1 and boss > 1) over (), first(id order by name) over (), last_value(name order by salary, id) over (order by id) from emp;
