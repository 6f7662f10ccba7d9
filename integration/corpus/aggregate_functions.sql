-- Each aggregate function: grouped, ungrouped and over no rows.
select count(*), count(n), count(s), sum(i), sum(n), sum(d), sum(price), sum(b), avg(n), avg(d), avg(price) from nums;
select g, count(*), count(n), count(s), sum(i), sum(n), sum(d), sum(price), avg(n), avg(d), avg(price) from nums group by g;
select count(*), count(n), sum(i), sum(d), sum(price), avg(n), min(s), max(d), list(i), string_agg(s), median(d) from nums where i < 0;
select count_if(n > 5), countif(b), fsum(d), favg(d), kahan_sum(d), mean(i) from nums;
select count_if(n > 5), regr_count(d, i)::bigint, entropy(s), approx_count_distinct(s), bool_and(b), first(s), mode(s) from nums where i < 0;
select sum(price::decimal(30,4)), avg(price::decimal(30,4)), sum(i::ubigint), sum(g::tinyint), sum(d::float), sum(null), avg(null) from nums;
select sum(x) from (values (9223372036854775807), (9223372036854775807), (-9223372036854775807)) t(x);
-- refused: overflow: the sum 18446744073709551614
select sum(x) from (values (9223372036854775807), (9223372036854775807)) t(x);
-- refused: overflow
select sum(x) from (values (99999999999999999999999999999999999999), (99999999999999999999999999999999999999)) t(x);
-- error: sum\(s\).*VARCHAR
select sum(s) from nums;
select avg(ts), avg(ts::date), avg(ts - timestamp '2024-01-01'), avg(ts::time) from logs;
select avg(to_months(g) + to_days(n)) from nums where i < 10;

select g, min(i), max(n), min(d), max(price), min(s), max(s), min(b), max(b), min(n::smallint), max(price::decimal(30,2)) from nums group by g;
select min(x), max(x), min(x::float), max(x::float) from (values (1.0::double), ('nan'), ('-inf'), (null)) t(x);
select min(samples), max(samples), min(request), max(tags), min(ts), max(ts::date) from logs;
select g, min(i, 3), max(n, 2), arg_max(s, i, 2), arg_min(i, d * 10000 + i, 3) from nums where s is not null group by g;
select g, bool_and(n < 10), bool_or(n > 9), bit_and(n), bit_or(n), bit_xor(i) from nums group by g;
select product(rating), geomean(salary) from emp;
select g, arg_min(s, i), arg_max(s, i), arg_min_null(s, i), max_by(i, d * 10000 + i), min_by(n, s || i) from nums group by g;
select arg_max(tags, ts), arg_min(items, id), arg_max(request, id) from logs;
select g, first(s order by i), last(s order by i), any_value(s order by i), first(i order by n desc nulls first, i desc) from nums group by g;
select dept, first(name), last(salary), any_value(salary), list(rating) from emp group by dept;

select g, var_samp(d), var_pop(d), stddev(n), stddev_pop(price), sem(d), skewness(d), kurtosis(d), kurtosis_pop(n) from nums group by g;
select dept, variance(salary), var_pop(salary), stddev_samp(rating), sem(rating), kurtosis(id), corr(id, rating), covar_samp(id, rating) from emp group by dept;
select g, corr(d, i), covar_pop(d, n), covar_samp(d, n), regr_slope(d, i), regr_intercept(d, i), regr_r2(d, i) from nums group by g;
select dept, regr_slope(salary, rating), regr_intercept(salary, rating), regr_r2(salary, rating) from emp group by dept;
select regr_avgx(d, n), regr_avgy(d, n), regr_sxx(d, n), regr_syy(d, n), regr_sxy(d, n), regr_count(d, n)::bigint from nums;

select g, median(i), median(d), median(price), median(s), mad(d), mad(n) from nums group by g;
select median(salary), median(hired), median(rating), mad(salary), median(hired - date '2000-01-01') from emp;
select quantile_cont(i, 0.333), quantile_cont(price, 0.777), quantile_cont(d, [0, 0.25, 0.9, 1]), quantile_cont(n, -0.1) from nums;
select quantile_disc(i, 0.3), quantile(s, 0.5), quantile_disc(d, [0, 0.07, 0.9, 1]), quantile_disc(i, -0.25) from nums;
select quantile_cont(ts, 0.31), quantile_disc(ts, 0.3), median(ts - timestamp '2024-01-01') from logs;
select percentile_cont(0.4) within group (order by d), percentile_disc(0.4) within group (order by i desc) from nums;
-- error: between -1 and 1
select quantile_cont(i, 1.5) from nums;
-- error: must be a constant
select quantile_cont(i, d) from nums;

select g, list(n order by i desc), string_agg(s, '; ' order by i), array_agg(distinct n order by n) from nums where i < 100 group by g;
select id % 3, list(tags order by id), list(request order by id desc), string_agg(id, '' order by ts) from logs group by 1;
select string_agg(name order by name), group_concat(id, '|' order by salary nulls first, id) from emp;
select mode(dept), mode(name order by id desc), entropy(dept), histogram(dept), histogram(name) from emp;
select g, entropy(s), histogram(n) from nums group by g;
select approx_count_distinct(g), approx_count_distinct(b) from nums;
-- duckdb: select true, true
select approx_count_distinct(i) between 4500 and 5500, approx_count_distinct(d) between 900 and 1100 from nums;
select g, count(distinct n), sum(distinct n), avg(distinct d), count(*) filter (where b), max(s) filter (where n = 1) from nums group by g;
