create table phrases as select x from unnest([
  '', 'a', 'hello', 'héllo wörld', 'Special  requests, special deposits', '100%_sure', 'aaaaaaaaaaaaaaaaaaaaaaab', 'a,b,,c', e'two\nlines', null
]) t(x);

select x, p, n, substring(x, p), substring(x, p, n), left(x, p), right(x, p), x[p:n], x[p] from phrases, range(-4, 5) a(p), range(-3, 16, 3) b(n);
select x, x like 'h%', x like '%o', x like '%ll%', x like '%ecial%ests%', x like 'h_llo%', x like '%_b', x like '_', x like '', x like '%', x not like 'a%a%b', x ilike '%SPECIAL%', x not ilike 'HÉ%' from phrases;
select a.x, b.x, a.x like b.x, a.x ilike '%' || b.x || '%', contains(a.x, b.x), a.x ^@ b.x, suffix(a.x, b.x) from phrases a, phrases b;
select x like '%$%$_%' escape '$', x ilike '100!%%' escape '!', x similar to 'h.llo.*', x ~ 'a+b', x !~ 'a', x glob 'he?lo*', x glob '[!a-c]*', x glob '*[,%]*' from phrases;
select i from nums where s like '%long%2_' and s not like '%25' and i < 400;
-- error: ends with its escape character
select x like 'a$' escape '$' from phrases;

select regexp_matches(x, 'l+o'), regexp_matches(x, 'SPECIAL', 'i'), regexp_matches(x, 'o.l', 's'), regexp_matches(x, 'llo'), regexp_full_match(x, '[a-z]+'), regexp_escape(x) from phrases;
select regexp_extract(x, '(\w)(l+)'), regexp_extract(x, '(\w)(l+)', 2), regexp_extract(x, '(\w)(l+)', ['a', 'b']), regexp_extract_all(x, '\w+'), regexp_extract_all(x, '(a)|(b)', 2) from phrases;
select regexp_replace(x, '(l+)', '<\1>'), regexp_replace(x, '[aeiou]', '', 'g'), regexp_replace(x, 'x*', '-', 'g'), regexp_split_to_array(x, '[, ]+'), regexp_split_to_array(x, '') from phrases;
select a.x, b.x, regexp_matches(a.x, b.x) from phrases a, phrases b;
-- error: missing closing
select regexp_matches(x, '(') from phrases;

select x || '!', x || 1, concat(x, null, 2.5), concat_ws('-', x, null, 'z'), upper(x || '@AZ[`az{'), lower('@AZ[`az{' || x), length(x), strlen(x), reverse(x), position('l' in x), trim(both 'ah' from x) from phrases;
select lpad(x, 8, 'éy'), rpad(x, 8, '.'), repeat(x, 3), repeat(x, -1), replace(x, 'l', 'LL'), translate(x, 'lö', 'L'), overlay(x placing 'XX' from 2 for 1), strip_accents(x) from phrases;
select string_split(x, ','), string_split(x, ''), string_split(x, null), split_part(x, ',', 2), split_part(x, ',', -1), array_to_string(string_split(x, ' '), '+') from phrases;
select md5(x), sha1(x), sha256(x), hex(x), decode(unhex(hex(x))), base64(encode(x)), decode(from_base64(base64(encode(x)))), url_decode(url_encode(x)) from phrases;
select parse_filename(p), parse_filename(p, true), parse_dirname(p), parse_dirpath(p), parse_path(p), parse_path(p, 'backslash') from unnest(['/a/b.c', 'a\b/c.d.e', '/', 'a', '']) t(p);
select format('{} {:.2f} {:>5} {:,} {:05d} {:^7}|{:x} {:e} {{}}', i, d, s[1], i * 1000, g - 3, b::varchar, i, d), format('{1}{0} {2} {3}', g, b, price, d) from nums where i < 100;
select printf('%5d|%-5s|%06.1f|%x|%e|%g|%c|%%|%,d|%+d|%.3s', i, s[1], -d, i, d, d * 1e5, 65 + g, i * 1000, g, s), format_bytes(i * i * i), bar(g, 0, 6, 10) from nums where i < 100;
-- error: needs more than 1 arguments
select format('{} {}', x) from phrases;
-- refused: the result of repeat is too large
select repeat(x, 10000000000) from phrases;
-- refused: the result of lpad is too large
select lpad(x, 2000000000, 'y') from phrases;
