-- Lists, maps and structs.
select samples[1], samples[-1], samples[0], samples[id % 4], samples[2:], samples[:-2], samples[1:4:2], samples[:-:-1], list_reverse(samples), len(samples), array_pop_back(samples) from logs;
select samples || [1], list_concat(samples, null, [2.5]), list_append(samples, id), list_prepend(0, samples), concat(samples, [1]), flatten([samples, null, [id]]), repeat(samples, 2) from logs;
select list_contains(samples, 0), list_contains([1, 5, null], id), id = any([1, 2]), list_position(samples, null), list_has_any(samples, [2, 6]), list_has_all(samples, [0]), samples <@ [0, 2], list_contains(samples, 0.5) from logs;
select list_sort(samples, 'desc'), list_sort(samples, 'asc', 'nulls first'), list_reverse_sort(items), list_grade_up(samples), list_sort(list_distinct(samples || samples)), list_unique(samples), list_sort(list_intersect(samples, [0, 2, 6])) from logs;
select list_resize(samples, 3), list_resize(samples, 3, id), list_select(samples, [2, 1, 9]), list_where(samples, [false, true]), list_zip(samples, items), list_zip(samples, [1], true), [id, null, 1.5], [], [[id], []] from logs;
select range(id % 4), range(id, 3, -20), generate_series(1, id, 25), range(1, 5, 0), generate_series(ts, ts + interval 1 day, interval 12 hour), list_distance([id, 1], [3, 4]), list_cosine_similarity([id, 1], [3, 4]) from logs;
-- refused: the result of range is too large
select range(10000000000);

select list_transform(samples, lambda x: x + id), list_transform(samples, lambda x, i: i), list_filter(samples, lambda x: x > id), [x * 2 for x in samples if x > 0], list_transform(items, lambda e: e.sku || tags['service']) from logs;
select list_transform(samples, lambda x: list_transform(range(x % 3), lambda y: x + y + id)), list_transform([1, 2], lambda x: x + id), list_transform(map_keys(tags), lambda k: upper(k) || tags[k]) from logs;
select list_transform(list_filter(samples, lambda x: x <> 0), lambda x: 100 // x), list_transform(samples[2:], lambda x: 100 // x) from logs where id > 0;
select list_reduce(samples, lambda a, x: a + x, 10), list_reduce([1, 2, 3], lambda a, x, i: a + x * i + id), list_reduce(map_keys(tags), lambda a, x: a || ', and also ' || x, 'first') from logs;
-- error: empty list
select list_reduce(samples, lambda a, x: a + x) from logs;
select list_sum(samples), list_max(samples), list_avg(samples), list_count(samples), list_aggregate(map_keys(tags), 'string_agg', '|'), list_first(items), list_median(samples), array_to_string(samples, '-') from logs;

select tags['service'], tags['nope'], tags[null], tags[map_keys(tags)[2]], element_at(tags, 'level'), map_extract(tags, 'le'), map_contains(tags, 'level'), map_contains_value(tags, 'db'), cardinality(tags)::bigint from logs;
select features[7].x, features[id % 3], features[1.0], features[1.5], features[id / 2], features['7'], map_contains(features, 1.5), map_contains(features, id / 2), request.headers['host'], request['status'] from logs;
select map {1::tinyint: 'a'}[257], map {1::tinyint: 'a'}[id + 255], map {date '2020-01-01': 'a'}[timestamp '2020-01-01 12:00:00'], map {date '2020-01-01': 'a'}['2020-01-01'] from logs where id < 4;
select map_keys(tags), map_values(tags), map_entries(features), map_from_entries(map_entries(tags)), map_from_entries(items)['sku1'], map_concat(tags, map {'service': 'new', 'z': 'z'}), map([id, -1], ['a', 'b']) from logs;
-- duckdb: select map_from_entries(items)['sku1'], 'first' from logs
select items['sku1'], map_from_entries([(1, 'first'), (1, 'second')])[1] from logs;
-- error: keys must be unique
select map([id, 1], ['a', 'b']) from logs;
select {'a': id, 'b': tags}, row(id, 'x'), struct_keys(request), struct_concat({'a': 1}, {'b': id}), struct_extract(request, 'path'), items[1].sku from logs;
-- error: no field "pth"; did you mean "path"
select request['pth'] from logs;
