-- Pruning never changes an answer.
create table odd_keys as select
  i as id,
  map {0.0::double: i, 0.99::double: -i} as by_float,
  map {date '2024-01-01' + (i % 3)::int: i} as by_day,
  map {(i % 3 / 2)::decimal(5,2): i} as by_price,
  map {{'a': i, 'b': 1}: {'x': i, 'y': -i}} as by_struct,
  map {'a': map {1: 'one' || i, 2: 'two'}, 'b': map {(i % 3)::int: 'some'}} as nested,
  {'Upper': i, 'lower': -i} as cased,
  [{'key': 'k' || i % 2, 'value': {'s': 's' || i, 'n': i}}, {'key': 'z', 'value': null}] as attrs
from range(12) t(i);

select id, tags from logs where tags['service'] = 'api';
select id, tags['le'] from logs where tags['service'] = 'api';
select id, tags['absent'], features[99].x, items[9].sku from logs;
select id, features[7].x, features[7].y, features[1], features[1].x from logs;
select id, tags['level'], tags['Level'], request.STATUS, request.headers['host'] from logs;
select id, items[-1].sku, items[1].qty, samples[-2], samples[2], samples[0] from logs;
select id, tags[null], tags['service'] from logs;
select id, tags[if(id % 2 = 0, 'service', 'pod')], tags['le'] from logs;
select id, by_float[0.99], by_float[0], by_day[date '2024-01-02'], by_price[0.5] from odd_keys;
select id, cased.upper, nested['a'][1], nested['b'][2] from odd_keys;
select id, nested['a'][2], map_keys(nested['b']), cardinality(nested)::bigint from odd_keys;
select e.key.a, e.value.y from (select unnest(map_entries(by_struct)) as e from odd_keys);
select id, map_from_entries(attrs)['k1'].s from odd_keys;
select id, map_from_entries(attrs)['k1'].s, attrs[2].key, len(attrs) from odd_keys;

-- The size, the keys and the presence of a value, alone and beside its parts.
select id, tags is null, request is null, items is null, features[7] is null, request.headers is not null from logs;
select id, tags is null, tags['le'], request is null, request.path, items is null, items[1].sku from logs;
select id, cardinality(tags)::bigint, len(items), cardinality(request.headers)::bigint from logs;
select id, cardinality(tags)::bigint, tags['le'], len(items), items[1].sku from logs;
select id, map_keys(tags), tags['pod'], map_keys(features), features[7].x from logs;
select id, map_contains(tags, 'level'), map_contains(features, 7) from logs;
select id, map_contains(tags, 'level'), tags['level'], map_contains(features, 7), features[7].y from logs;
select id, element_at(tags, 'level'), map_extract(tags, 'le')[1], element_at(features, 7)[1].x from logs;
select count(tags), count(request), count(items), count(features[7]) from logs;
select d.id, tags is null, cardinality(tags)::bigint, tags['service'], request is not null from dept d left join logs l on l.id = d.id + 29;

-- Paths through other nodes.
select m['service'], m is null from (select tags as m from logs union all select request.headers from logs union all select map {'service': name} from dept);
with newest as (from logs order by ts desc limit 9) select tags['service'] from newest union all select request.path from newest where tags['pod'] is null;
select tags['service'], count(*) from logs where tags['le'] is null group by tags;
select id, lag(tags) over (order by id)['service'], first_value(request) over (partition by tags['service'] order by id).status from logs;
select tags['service'], arg_max(request, id).path, list(features order by id)[1][7].x from logs group by 1;
select id, coalesce(tags, request.headers)['host'], (case when id % 2 = 0 then features[7] else features[0] end).x from logs;
select id, f.x from (select id, features[7] as f from logs order by id limit 20) where f is not null;
select id, item.sku from (select id, unnest(items) as item from logs);
select id, item is null, items[1].qty from (select id, items, unnest(items) as item from logs);
select count(*) from logs, unnest(items);
select id, e.key, e.value from (select id, unnest(map_entries(tags)) as e from logs) where e.key in ('level', 'le');
select id, e.key from (select id, unnest(map_entries(tags)) as e from logs) where e.key = 'level';
select id, e.value, n from (select id, cardinality(tags)::bigint as n, unnest(map_entries(tags)) as e from logs) where e.key = 'pod';
select id, e.key, e.value.x, y from (select id, features[7].y as y, unnest(map_entries(features)) as e from logs);
select id, [item.sku for item in items], [f.x for f in map_values(features)], len(list_filter(items, lambda item: item.qty = 1)) from logs;
select id, list_filter(items, lambda item: item.qty > 1)[1].sku, list_transform(items, lambda item: 1) from logs;
with recursive walk as (select 0 as step, tags from logs where id = 3 union all select step + 1, tags from walk where step < 2) select step, tags['le'] from walk;

-- Keys and values unnested side by side, and lists that keep their elements' paths.
select * from (select id, unnest(map_keys(tags)) k, unnest(map_values(tags)) v from logs) where k in ('pod', 'level');
select * from (select id, unnest(map_keys(features)) k, unnest(map_values(features)).x from logs) where k = 7;
select id, items[2:][1].sku, list_reverse(items)[1].qty from logs;
