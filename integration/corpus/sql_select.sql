-- The select list, names, ordering and limits.
select 1, 'a', 1.50, 1e3, true, null::int, 2147483648, -2147483648, 100000000000000000000, .5, 1_000, x'ff00';
from dept;
from dept select name where id > 10;
table dept;
select all name from emp;
select e.name, main.emp.id from emp e, main.emp where e.id = emp.boss;
-- duckdb: select emp.id, emp.name from emp
select lake.main.emp.id, lake.emp.name from lake.main.emp;
select "NAME", Emp.ID from EMP;
select dept from dept;
select d from dept d;
select #2, #1 from dept;
select total: salary * 2 from emp;
select id as "a.b", name as "say ""hi""" from emp order by "a.b";
select "t.x"."a b" from (select id as "a b" from emp) "t.x";
select "t.x".* from (select id as "a b" from emp) "t.x";
select a, b from dept t(a, b);
select name.upper(), (name || 'x').replace('a', 'b').len(), emp.name.lower() from emp;

-- names
select id + 1, -id, emp.id, "ID", id is null, id is not null, not id > 1, id in (1, 2), id not in (1, 2),
  id between 1 and 2, name like 'a', name not like 'a', name ilike 'a', id <> 1, id is distinct from 1,
  id > 1 and id < 2 or id = 1, case when id = 1 then 1 end, case id when 1 then 2 else 3 end, coalesce(id, 1),
  nullif(id, 1), name || name, id // 2, id::text, cast(id as decimal(5, 2)), try_cast(id as int8), 1.50, 'it''s', true,
  date '2020-01-01', interval 1 day, interval '1 day', extract(year from hired), substring(name from 1), name.upper()
from emp;
-- names
select tags['service'], tags.service, request.status, (request).path, request.headers['host'], samples[1], samples[1:2],
  samples[:2], samples[2:], [1, 2], array[1], {'a': 1}, map {'a': 1}, items[1].sku, samples::bigint[],
  list_transform(samples, lambda x: x + 1), [x for x in samples if x > 1]
from logs;
-- names
select count(*), count(distinct id), sum(id) filter (where id > 1), list(id order by id desc nulls first), MAX(id) from emp;
-- names
select row_number() over (order by id), sum(id) over (partition by dept order by id desc rows between 1 preceding and current row),
  count(*) over (), (select 1), exists (select id from dept where id = 1), (with a as (select 1) from a),
  id in (select id from dept), id > all (select 1)
from emp;
-- names
from (select 1, 1, 2 a, 3 a, 4 "A"), (values (1, 'a'));

-- Aliases.
select salary * 2 as twice, twice + 1 as more, more - twice from emp;
select id + 1 as next from emp where next > 4;
select -id as id from emp where id > 4;
select -id as id, id + 1 from emp;
select -id as id from emp order by id;
select -id as id from emp order by id + 1;
select -id as id from emp order by emp.id;
select id as x from emp where alias.x = 1;
-- duckdb: select request, request.status from logs
select request as r, r.status from logs;
select id + 1 as z, (select z) from emp;
select id as a, -id as a from emp order by a;
select -id as id, * from emp order by id;
-- error: "id" is ambiguous
select e.id, d.id from emp e, dept d order by id;
-- error: "y" is used before it is defined
select y, id as y from emp;
-- error: reusing the alias "r"
select random() r, r from emp;

-- Stars.
-- names
select * exclude (salary, hired) from emp;
-- names
select * replace (upper(name) as name, id + 1 as id) from dept;
-- names
select * rename (id as key) from dept;
-- names
select * exclude (d.id, e.name) from emp e join dept d on e.dept = d.id;
-- names
select d.*, e.* exclude name from emp e join dept d on e.dept = d.id;
-- names
select request.* from logs;
-- names
select request.* exclude (headers) from logs;
-- names
select * like '%i%' from emp;
-- names
select * not similar to '.*a.*' from emp;
-- names
select columns('id|boss') from emp;
-- names
select max(columns(*)) from emp;
-- names
select columns(['boss', 'id']) + columns(['boss', 'id']) from emp;
-- names
select columns('(.*)a(.*)') as "\2_\1" from emp;
-- names
select min(columns(* exclude (name))) as "min_\0" from dept;
-- names
select columns(lambda c: c like '%d') from emp;
select columns(* replace (id + 1 as id))::varchar from dept;
select id from emp where columns(*) is not null;
select coalesce(*columns(['boss', 'dept'])), [*columns('id|dept')], struct_pack(*columns('id|name')) from emp;
select id from emp order by columns('dept|id') desc;
-- error: unknown column "nme"; did you mean "name"
select * exclude (nme) from emp;
-- error: no column is left
select columns('zzz') from emp;
-- error: needs a FROM clause
select *;

-- DISTINCT.
select distinct dept from emp;
select distinct dept, salary, dept from emp order by 1, 2;
select distinct tags from logs;
select distinct request.headers, len(samples) from logs;
select distinct dept + 1 from emp order by dept + 1 desc;
select distinct on (dept) dept, name from emp order by dept, salary desc, id;
select distinct on (dept, boss) name from emp order by id desc;
select distinct on (1) dept % 20, id from emp order by id;
select distinct on (tags) id from logs order by id desc limit 5;
select distinct on (g) g, i from nums order by d desc, i;
select distinct count(*) from emp group by dept;

-- ORDER BY and LIMIT.
select name, salary from emp order by salary desc, name;
select name, salary from emp order by salary nulls first, 1 desc nulls last;
select dept, name from emp order by all;
select dept, name from emp order by all desc nulls first;
select name from emp order by rating * -1, id;
select e.name from emp e, dept d where e.dept = d.id order by name;
select id from logs order by tags, request, samples, id;
select name from emp order by (select city from dept where dept.id = emp.dept), id;
select x from (values ('b'), ('A'), ('C')) t(x) order by x collate nocase;
select name from emp where name collate nocase = 'ADA';
select id from emp order by id limit 3 offset 2;
select id from emp order by id offset 6;
select id from emp order by id limit 0;
select id from emp order by id limit all;
select id from emp order by id limit null offset null;
select id from emp order by id limit 1 + 1;
select id from emp order by id limit '2';
select id from emp order by id offset 1 row fetch first 2 rows only;
select id from emp order by id fetch next row only;
select id from emp order by id desc limit 30%;
select id from emp order by id desc limit 50 percent offset 1;
select id from emp order by id desc limit (select count(*) from dept) offset (select 1);
select id from emp order by id limit 9223372036854775807 offset 1;
(select id from emp order by id desc limit 3) order by id;
select i from nums limit 5 offset 4000;
select true as "_" from emp where 1 <> 1 limit 0;
-- error: ORDER BY 3 is out of range
select id, name from emp order by 3;
-- error: has no effect
select id from emp order by 'name';
-- error: out of range for LIMIT
select id from emp limit -1;

-- Conditions.
select id from emp where boss;
select id, rating is true, boss is not false, name is unknown, rating notnull from emp;
select 1 in (1, null), 2 in (1, null), 2 not in (1, null), null in (1), 1 in ('1', 2.0), 1 in [1, 2];
select id from emp where hired between '2018-01-01' and '2020-12-31';
select id from emp where salary not between 4000 and rating * 2000;
select count(*) from nums where random() between 0.5 and 0.4;
select (dept, boss) = (10, 1), (dept, boss) <> (10, null), (dept, boss) < (20, 2), (dept, boss) in ((10, 1), (20, null)) from emp;
select id, 3 = any(samples), 3 <> all(samples), 20 < any(samples), 20 >= all(samples) from logs;
select id from emp where id = any([1, 3, null]) or not id = any([]::int[]);
select id, id = any([1, null]), id = any(null::int[]) from emp;
select case when id > 4 then 'many' when id > 2 then 'some' end, case dept when 10 then 1.5 when 20 then 2 else null end from emp;
select try(name::int), try(1 + id) from emp;

-- Paths.
select tags['service'], tags.level, logs.tags."Level", tags['ключ'], tags[null], tags[tags['service']] from logs;
select features[7].x, features[0]['y'], request['status'], request.headers.host, items[1].sku, items[-1]['qty'] from logs;
select samples[2:], samples[:-2], samples[:], samples[1:4:2], samples[:-:-1], samples[id % 3], request.path[2:], request.path[1] from logs;
select (1, 'a')[2], {'a': {'b': [1, 2]}}.a.b[2];
select j -> 'a', j ->> 'b', j -> 'a' ->> 'c', j -> 'l' -> 1, j.a.c, j['l'][0] from (select '{"a":{"c":1},"b":"x","l":[4,5]}'::json j);
select struct_insert(request, more := id), struct_update(request, status := 'ok') from logs where request is not null;
select list_transform(samples, lambda x, i: x * i + id), list_filter(samples, lambda id: id > 5) from logs;
select list_transform(items, lambda item: list_transform(samples, lambda s: s + item.qty)) from logs;
-- duckdb: select list_transform(samples, lambda x: x + 1) from logs
select list_transform(samples, x -> x + 1) from logs;

-- Types.
select 1::tinyint, 1::int2, 1::int4, 1::long, 1::hugeint, 1::utinyint, 1::usmallint, 1::uinteger, 1::ubigint, 1::real,
  1::float8, 1::double precision, 1::numeric, 1::decimal(5), 1::dec(4, 1), 1::string, 1::char(3), 'a'::bytea, 't'::bool, 1::float(30);
select '2020-01-02 03:04:05.123456789'::timestamp(0), '2020-01-02 03:04:05.123'::timestamp(3), '2020-01-02'::datetime,
  '2020-01-02 03:04:05.123456789'::timestamp_ns, timestamp with time zone '2020-01-02 03:04:05+02', time '01:02:03';
select [1]::text[], {'a': 1}::struct(a text), map {1: 2}::map(text, double), '[[1]]'::int[][], [1]::bigint array;
-- error: unknown type "intger"; did you mean "integer"
select 1::intger;
-- refused: unsupported: the type BIT
select '101'::bit;

-- Samples have no fixed rows, only sizes.
select count(*), count(distinct i) from (from nums using sample 100);
select count(*) from nums tablesample reservoir(10%);
select count(*) between 300 and 700 from nums using sample 10% (bernoulli);
select count(*) between 300 and 700 from nums using sample 10% (bernoulli, 7);
select count(*) from nums using sample 0%;
select count(*) from nums tablesample 100 percent;
select count(*) from ((from nums using sample reservoir(50 rows) repeatable (3)) intersect (from nums using sample reservoir(50 rows) repeatable (3)));

-- Mistakes are named, with their place.
-- error: line 2, column 6: syntax error at or near "from"
select id
from from emp;
-- error: line 1, column 8: unknown column "nmae"; did you mean "name"
select nmae from emp;
-- error: table "e" has no column "salry"; did you mean "salary"
select e.salry from emp e;
-- error: line 1, column 15: .*"emps"; did you mean "emp"
select * from emps;
-- error: unknown function "uper"; did you mean "upper"
select uper(name) from emp;
-- error: unknown function "sun"; did you mean "s(um|in)"
select sun(id) from emp;
-- error: "id" is ambiguous: write emp.id or dept.id
select id from emp, dept;
-- error: in \(hired \* "name"\): .*DATE.*VARCHAR
select 1 + (hired * name) from emp;
-- error: no field "state"; did you mean "status"
select request.state from logs;
-- error: 'ada'|"ada"
select name::int from emp;
-- refused: unsupported: CREATE LOCAL TEMPORARY TABLE
CREATE LOCAL TEMPORARY TABLE "#probe" (x integer);
-- refused: read-only
-- not-in: substrait
drop table emp;
-- refused: read-only
-- not-in: substrait
insert into emp (id) values (1);
-- refused: several statements
select 1; select 2;
