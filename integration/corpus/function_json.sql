create table documents as select x from unnest([
  '{"a": 1, "b": {"c": [10, 2.50, "x\ty", null]}, "d e": "\u00e9\ud83d\ude00", "n": null}', ' [1, -2, {"a": true}, [] ] ', '"text"', '1e2', 'null', '{}', null
]) t(x);

select x -> 'a', x ->> 'd e', x -> '$.b.c[1]', x ->> '$.b.c[#-2]', x ->> '/b/c/0', x -> 2, x -> -1, x ->> '$."d e"', x -> 'n', x ->> 'n', x -> 'b' ->> 'c', json(x) from documents;
select json_extract(x, '$.b.c[*]'), json_extract_string(x, '$.*'), json_extract(x, '$..a'), json_extract_string(x, ['a', '$.b']), json_value(x, '$.a'), json_exists(x, 'n') from documents;
select json_type(x), json_type(x, '$[1]'), json_keys(x), json_array_length(x), json_array_length(x, '$.b.c'), json_structure(x), json_pretty(x), json_strip_nulls(x) from documents;
select json_contains(x, '10'), json_contains(x, '{"c": [null]}'), json_merge_patch(x, '{"a": null, "b": {"z": 1}}'), (x::json).b.c[0], (x::json)['a'] from documents;
select json_set(x, '$.b.d.e', '2'), json_set(x, '$[#]', '2'), json_insert(x, 'a', '2'), json_replace(x, '$.b.c[#-1]', '[]'), json_remove(x, '$.b.c[1]'), json_remove(x, 'a') from documents;
select json_valid(x) from unnest(['', '[1,]', '[,]', '{"a"}', '01', '1.', '"\x"', 'NaN', '[1] 2', '{"a":1,}', 'tru', '-']) t(x);
select to_json(tags), to_json(features), to_json(items), request::json, to_json(ts), json_object('id', id, 'm', tags), json_array(id, null, samples, id / 3), to_json((id, 'a"\')) from logs;
select to_json([1e20, 1e21, 1e-7, 'nan'::double]), to_json({'a': 1.50, 'b': 2.5::decimal(38,10), 'c': interval 1 day, 'd': chr(1)});
select to_json(tags)::map(varchar, varchar), to_json(items)::struct(sku varchar, qty int)[], to_json(samples)::double[], (to_json(request) -> 'status')::int from logs;
select from_json(x, '{"a": "INTEGER", "b": {"c": ["VARCHAR"]}, "z": "DATE"}'), try_cast(x::json as int) from documents;
-- error: malformed JSON at byte 6
select '{"a": x}' ->> 'a';
-- error: malformed JSON path
select x -> '$a' from documents;
-- refused: JSON is nested more than 1000 levels deep
select (repeat('[', 2000) || repeat(']', 2000)) -> 0;
