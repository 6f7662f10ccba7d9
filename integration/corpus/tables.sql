-- Small tables with NULLs, duplicates and rows without a partner.
create table dept as from (values
  (10, 'eng', 'Oslo'), (20, 'ops', 'Lima'), (30, 'sales', null), (40, 'empty', 'Oslo'), (null, 'limbo', 'Pune')
) t(id, name, city);

create table emp as select id, name, dept, boss, salary::decimal(9,2) as salary, hired::date as hired, rating::double as rating from (values
  (1, 'ada', 10, null, 9000.50, '2015-03-01', 4.5), (2, 'bo', 10, 1, 7000.00, '2018-07-15', 3.0),
  (3, 'cy', 10, 1, 7000.00, '2020-02-29', null), (4, 'di', 20, 1, 5200.25, '2019-12-31', 4.5),
  (5, 'ed', 20, 4, null, '2021-01-01', 2.5), (6, 'flo', 30, 1, 4100.75, null, 3.5),
  (7, 'gus', null, 6, 3000.00, '2023-06-30', 1.0), (8, null, 50, 6, 3000.00, '2023-06-30', null)
) t(id, name, dept, boss, salary, hired, rating);

-- Enough rows for several batches and row groups.
create table nums as select
  i, (i % 7)::int as g, nullif(i % 11, 3)::int as n, (i * 7919 % 1000 / 8)::double as d, (i * 31 % 5000 / 100)::decimal(9,2) as price,
  case when i % 13 > 0 then 'a rather long value ' || i % 29 end as s, i % 3 = 0 as b
from range(5000) t(i);

-- Nested columns, with NULL and empty values at each level.
create table logs as select
  i as id,
  timestamp '2024-03-09 22:00:00' + to_minutes(i * 17) as ts,
  case when i % 10 = 9 then null when i % 10 = 8 then map {}
    when i % 3 = 0 then map {'service': 'api', 'level': 'info', 'le': (i % 5)::varchar}
    when i % 3 = 1 then map {'pod': 'a-pod-with-a-long-name-' || i % 4, 'service': 'db', 'level': null}
    else map {'service': 'web', 'Level': 'warn', 'ключ': 'значение'} end as tags,
  case when i % 7 > 0 then map {i % 3: {'x': i, 'y': 'y' || i % 4}, 7: if(i % 2 = 0, null, {'x': -i, 'y': null})} end as features,
  case when i % 6 > 0 then {'status': 200 + i % 4 * 100, 'path': '/p/' || i % 5, 'headers': map {'host': 'h' || i % 2}} end as request,
  case when i % 8 > 0 then [{'sku': 'sku' || j, 'qty': nullif(j + i % 3, 2)} for j in range(i % 4)] end as items,
  case when i % 9 > 0 then [nullif(j * i, 4) for j in range(i % 5)] end as samples
from range(60) t(i);
