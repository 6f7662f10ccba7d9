-- Functions that stand for aggregates or for an UNNEST.
select dept, weighted_avg(rating, salary), wavg(id, boss) from emp group by dept;
select json_group_array(id), json_group_object(name, id) from emp where id = 4;
select id, regexp_split_to_table(name, '[aeiou]') from emp;
-- error: weighted_avg takes 2 arguments, not 1
select weighted_avg(rating) from emp;
select pg_typeof(salary), pg_typeof(name), version() like 'v%' from emp;

-- JSON as rows.
from json_each('{"a": 1, "b c": [true, null, {"d": "e"}], "f": {}}');
from json_tree('{"a": 1, "b c": [true, null, {"d": "e"}], "f": {}}');
from json_each('{"a": [1, [2, 3]]}', '$.a');
from json_tree('{"a": [1, [2, 3]]}', '$.a[1]');
from json_each('{"a": 1}', '$.b');
from json_each('7');
select logs.id, e.key, e.value from logs, json_each(to_json(request)) e;
