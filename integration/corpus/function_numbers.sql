-- Arithmetic, rounding, comparison and conditionals. test_functions.py tries each signature on edge values.
select 1 - price, price * (1 - price), price * (1 - price) * (1 + price), price + i, price * i, price / 3, price % 7, -price, abs(1 - price) from nums;
select price::decimal(25,4) * price, (i * 100000000000000000::hugeint - 7) * -price, price::decimal(38,10) - price, price * 100.00, 1.0 * g, price // 2 from nums where i < 300;
select i // 7, i % 7, i / 7, n + g, n * 1000, n - i, -n, +n, i ^ 2, g & 3, g | 8, xor(g, n), ~g, g << 4, i >> 2 from nums;
select g::tinyint + 1, g::tinyint + 1000, g::utinyint + 1, g::utinyint + -1, g + null, d / 0, d % 3 from nums where i < 20;
select round(price), round(price, 1), round(price, -1), round(price, 5), trunc(price, 1), ceil(price), floor(-price), round_even(price, 1) from nums;
select round(d), round(d, 2), round(d, -1), round(i, -2), ceil(g), floor(d), trunc(-d), sign(g - 3), even(d) from nums;
select floor(log10(10 ^ g)), log(2, 8), ln(0), sqrt(-1), pi(), gcd(i, 12), lcm(g, 4), factorial(g), fmod(d, 3), fdiv(d, 3) from nums where i < 50;
select 12345678901234567890123::hugeint // 7, 12345678901234567890123::hugeint % 7, 9223372036854775807::hugeint + 1;
-- error: overflow in 2147483647 \+ 1
select (g + 2147483646)::int + 1 from nums where i = 1;
-- error: DECIMAL\(18,4\)
select (price + 9999999999999)::decimal(16,2) * 9999999.99 from nums where i = 0;
-- error: division by zero in 7 % 0
select i % g from nums where i = 7;
-- error: no function matches VARCHAR \+ BIGINT
select s + i from nums;
-- error: did you mean "substring"
select substrng(s, 1) from nums;

-- Comparisons with constants at the ends of a type, and of another type.
select count(*) filter (g < 3), count(*) filter (g <= -2147483648), count(*) filter (g > 2147483647), count(*) filter (n <> 4), count(*) filter (g < 2.5), count(*) filter (g = 5000000000) from nums;
select i from nums where price between 0.05 and 0.07 and d < 24 and n >= 2 and n < 9;
select i from nums where not (n between 2 and 9) and s <> 'a rather long value 7' and s >= 'a rather long value 2' and i < 500;
select x, x < 1, x <= 1, x > 1, x >= 1, x = 1, x <> 1, x < '-inf', x >= '-inf', x = 'nan', x < 'nan' from (select unnest(['nan', 'inf', '-inf', '1', '0', null]::double[]) as x);
select n in (1, 2), n not in (1, null), n in (g, 4), s in ('a rather long value 1', 'x'), d in (0.5, 1), price in (0.31, 1), n is distinct from g from nums;
select i from nums where n not in (0, 1, 2, 4, 5, 6, 7) or s is null or i in (5, 4096, 4999);
select [1, null] = [1, null], [1, null] < [1, 2], {'a': 1} < {'a': 2}, interval '1 month' = interval '30 days', true = 1, '12'::varchar = 12;
select x > y, x = y from (select (1 + i * 1e-10)::decimal(38,10) as x, 1::decimal(38,2) as y from nums where i < 3);
-- duckdb: select '02'::int between 1 and 2
select '02'::varchar between 1 and 2;

-- Conditionals raise an error only for a row that reaches it.
select case when g > 0 then i // g when b then -1 end, case g when 1 then 'one' when 2 then s else 'a long text for the others' end from nums;
select coalesce(n, g), coalesce(s, 'none'), ifnull(n, 0.5), nullif(g, 2), nullif(g, 2.0), if(b, n, d), greatest(n, g, 4), least(s, 'a rather long value 2', 'b') from nums;
select b and n > 4, b or n > 4, not (n > 4), n > 4 and s is null and b, n > 4 or s > 'b' or b from nums;
select case when i < 0 then 'x'::int else 1 end, coalesce(i, error('unreached')) from nums where i < 10;
select try(i // g), try(s::int), try(ln(g)) from nums where i < 100;
select case when id % 2 = 0 then tags else map {'a': 'b'} end, coalesce(samples, [id]), coalesce(request, {'status': 0, 'path': '', 'headers': null}) from logs;
select sum(tags['le']::int), count(*) filter (tags['le']::int > 2) from logs;
-- error: my own message 3
select error('my own message ' || i) from nums where i = 3;
select typeof(1), typeof(price), typeof([s]), typeof(1 + 1.5) from nums limit 1;
select count(distinct random()), count(distinct uuid()), min(random()) >= 0, count(distinct hash(g, b)) from nums;
