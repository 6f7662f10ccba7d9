%YAML 1.2
---
# What flightd adds to Substrait's standard extensions. Generated from the
# function registry: go test ./substrait -run TestExtensionFile -update
#
# A function is one of the engine's kernels. Where DuckDB has a function of that
# name, it means the same. Its description lists the SQL types that it takes,
# and a call's output_type says what it gives.
urn: extension:flightd:flightd
types:
  - name: json
    description: Text that holds a JSON document.
    structure:
      value: string
  - name: variant
    description: A value of any type. A literal's struct has one field, a scalar or a list or text-keyed map of variants.
  - name: "null"
    description: The type of a null that has no other.
scalar_functions:
  - name: "named_cast"
    description: "Casts a value to the output type, whose field names follow it, depth first. Fields match by name if both sides have names."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "named_try_cast"
    description: "Is named_cast, but gives null for a value that does not convert."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "abs"
    description: "(BIGINT) (DECIMAL) (DOUBLE) (FLOAT) (INTEGER) (SMALLINT) (TINYINT) (UBIGINT) (UINTEGER) (USMALLINT) (UTINYINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "acos"
    description: "(DOUBLE)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "acosh"
    description: "(DOUBLE)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "add"
    description: "(BIGINT, BIGINT) (DATE, BIGINT) (DATE, TIME) (DECIMAL, DECIMAL) (DOUBLE, DOUBLE) (FLOAT, FLOAT) (INTEGER, INTEGER) (INTERVAL, INTERVAL) (SMALLINT, SMALLINT) (TIME, INTERVAL) (TIMESTAMP, INTERVAL) (TINYINT, TINYINT) (UBIGINT, UBIGINT) (UINTEGER, UINTEGER) (USMALLINT, USMALLINT) (UTINYINT, UTINYINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "age"
    description: "(TIMESTAMP, TIMESTAMP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "and"
    description: "(ANY, ANY, ANY...)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "array_to_string"
    description: "(LIST, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "ascii"
    description: "(VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "asin"
    description: "(DOUBLE)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "asinh"
    description: "(DOUBLE)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "atan"
    description: "(DOUBLE)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "atan2"
    description: "(DOUBLE, DOUBLE)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "atanh"
    description: "(DOUBLE)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "bar"
    description: "(DOUBLE, DOUBLE, DOUBLE) (DOUBLE, DOUBLE, DOUBLE, DOUBLE)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "base64"
    description: "(BLOB) (VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "bin"
    description: "(BIGINT) (BLOB) (DECIMAL(38,0)) (UBIGINT) (VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "binom"
    description: "(BIGINT, BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "bit_count"
    description: "(BIGINT) (INTEGER) (SMALLINT) (TINYINT) (UBIGINT) (UINTEGER) (USMALLINT) (UTINYINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "bit_length"
    description: "(VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "bitwise_and"
    description: "(BIGINT, BIGINT) (INTEGER, INTEGER) (SMALLINT, SMALLINT) (TINYINT, TINYINT) (UBIGINT, UBIGINT) (UINTEGER, UINTEGER) (USMALLINT, USMALLINT) (UTINYINT, UTINYINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "bitwise_not"
    description: "(BIGINT) (INTEGER) (SMALLINT) (TINYINT) (UBIGINT) (UINTEGER) (USMALLINT) (UTINYINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "bitwise_or"
    description: "(BIGINT, BIGINT) (INTEGER, INTEGER) (SMALLINT, SMALLINT) (TINYINT, TINYINT) (UBIGINT, UBIGINT) (UINTEGER, UINTEGER) (USMALLINT, USMALLINT) (UTINYINT, UTINYINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "cardinality"
    description: "(LIST) (MAP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "case"
    description: "(ANY, ANY, ANY...)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "cbrt"
    description: "(DOUBLE)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "ceil"
    description: "(DECIMAL) (DOUBLE) (FLOAT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "center"
    description: "(VARCHAR, BIGINT, VARCHAR, BOOLEAN)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "century"
    description: "(DATE) (INTERVAL) (TIMESTAMP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "character_at"
    description: "(VARCHAR, BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "chr"
    description: "(BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "coalesce"
    description: "(ANY, ANY...)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "concat"
    description: "(ANY, ANY...)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "concat_ws"
    description: "(VARCHAR, ANY, ANY...)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "contains"
    description: "(VARCHAR, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "cos"
    description: "(DOUBLE)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "cosh"
    description: "(DOUBLE)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "cot"
    description: "(DOUBLE)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "count_substring"
    description: "(VARCHAR, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "current_database"
    description: "()"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "current_schema"
    description: "()"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "current_user"
    description: "()"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "damerau_levenshtein"
    description: "(VARCHAR, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "date_diff"
    description: "(VARCHAR, TIME, TIME) (VARCHAR, TIMESTAMP, TIMESTAMP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "date_part_by_row"
    description: "(VARCHAR, DATE) (VARCHAR, INTERVAL) (VARCHAR, TIME) (VARCHAR, TIMESTAMP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "date_sub"
    description: "(VARCHAR, TIME, TIME) (VARCHAR, TIMESTAMP, TIMESTAMP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "date_trunc"
    description: "(VARCHAR, INTERVAL) (VARCHAR, TIMESTAMP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "day"
    description: "(DATE) (INTERVAL) (TIMESTAMP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "dayname"
    description: "(DATE) (TIMESTAMP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "dayofweek"
    description: "(DATE) (TIMESTAMP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "dayofyear"
    description: "(DATE) (TIMESTAMP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "decade"
    description: "(DATE) (INTERVAL) (TIMESTAMP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "decimal_add"
    description: "(DECIMAL, DECIMAL, INTEGER, INTEGER, BOOLEAN)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "decimal_bitwise_and"
    description: "(DECIMAL, DECIMAL)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "decimal_bitwise_or"
    description: "(DECIMAL, DECIMAL)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "decimal_bitwise_xor"
    description: "(DECIMAL, DECIMAL)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "decimal_divide"
    description: "(DECIMAL, DECIMAL, INTEGER, INTEGER, BOOLEAN)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "decimal_modulo"
    description: "(DECIMAL, DECIMAL, INTEGER, INTEGER, BOOLEAN)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "decimal_multiply"
    description: "(DECIMAL, DECIMAL, INTEGER, INTEGER, BOOLEAN)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "decimal_subtract"
    description: "(DECIMAL, DECIMAL, INTEGER, INTEGER, BOOLEAN)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "decode"
    description: "(BLOB) (BLOB, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "degrees"
    description: "(DOUBLE)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "divide"
    description: "(BIGINT, BIGINT) (DECIMAL(38,0), DECIMAL(38,0)) (DOUBLE, DOUBLE) (FLOAT, FLOAT) (INTEGER, INTEGER) (SMALLINT, SMALLINT) (TINYINT, TINYINT) (UBIGINT, UBIGINT) (UINTEGER, UINTEGER) (USMALLINT, USMALLINT) (UTINYINT, UTINYINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "encode"
    description: "(VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "ends_with"
    description: "(VARCHAR, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "entries_value"
    description: "(LIST, ANY)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "epoch"
    description: "(DATE) (INTERVAL) (TIME) (TIMESTAMP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "epoch_ms"
    description: "(INTERVAL) (TIME) (TIMESTAMP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "epoch_ns"
    description: "(INTERVAL) (TIME) (TIMESTAMP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "epoch_us"
    description: "(INTERVAL) (TIME) (TIMESTAMP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "equal"
    description: "(ANY, ANY) (ANY, VARIANT) (VARIANT, ANY)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "era"
    description: "(DATE) (TIMESTAMP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "error"
    description: "(VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "even"
    description: "(DOUBLE)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "exp"
    description: "(DOUBLE)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "factorial"
    description: "(BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "fdiv"
    description: "(DOUBLE, DOUBLE)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "flatten"
    description: "(LIST)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "floor"
    description: "(DECIMAL) (DOUBLE) (FLOAT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "fmod"
    description: "(DOUBLE, DOUBLE)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "format"
    description: "(VARCHAR, ANY...)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "format_bytes"
    description: "(BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "formatreadabledecimalsize"
    description: "(BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "fraction"
    description: "(DOUBLE, DOUBLE) (FLOAT, FLOAT) (INTERVAL, DOUBLE)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "from_base64"
    description: "(VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "from_unixtime"
    description: "(DOUBLE)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "gamma"
    description: "(DOUBLE)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "gcd"
    description: "(BIGINT, BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "generate_series"
    description: "(BIGINT) (BIGINT, BIGINT) (BIGINT, BIGINT, BIGINT) (TIMESTAMP, TIMESTAMP, INTERVAL)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "glob"
    description: "(VARCHAR, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "greater"
    description: "(ANY, ANY) (ANY, VARIANT) (VARIANT, ANY)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "greater_equal"
    description: "(ANY, ANY) (ANY, VARIANT) (VARIANT, ANY)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "greatest"
    description: "(ANY, ANY...)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "hamming"
    description: "(VARCHAR, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "hash"
    description: "(ANY, ANY...)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "hex"
    description: "(BIGINT) (BLOB) (DECIMAL(38,0)) (UBIGINT) (VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "hour"
    description: "(DATE) (INTERVAL) (TIME) (TIMESTAMP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "ieee_acos"
    description: "(DOUBLE) (FLOAT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "ieee_acosh"
    description: "(DOUBLE) (FLOAT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "ieee_asin"
    description: "(DOUBLE) (FLOAT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "ieee_asinh"
    description: "(DOUBLE) (FLOAT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "ieee_atan"
    description: "(DOUBLE) (FLOAT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "ieee_atan2"
    description: "(DOUBLE, DOUBLE) (FLOAT, FLOAT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "ieee_atanh"
    description: "(DOUBLE) (FLOAT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "ieee_cos"
    description: "(DOUBLE) (FLOAT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "ieee_cosh"
    description: "(DOUBLE) (FLOAT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "ieee_degrees"
    description: "(DOUBLE) (FLOAT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "ieee_exp"
    description: "(DOUBLE) (FLOAT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "ieee_ln"
    description: "(DOUBLE) (FLOAT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "ieee_log10"
    description: "(DOUBLE) (FLOAT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "ieee_log1p"
    description: "(DOUBLE) (FLOAT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "ieee_log2"
    description: "(DOUBLE) (FLOAT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "ieee_power"
    description: "(DOUBLE, DOUBLE) (FLOAT, FLOAT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "ieee_radians"
    description: "(DOUBLE) (FLOAT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "ieee_sin"
    description: "(DOUBLE) (FLOAT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "ieee_sinh"
    description: "(DOUBLE) (FLOAT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "ieee_sqrt"
    description: "(DOUBLE) (FLOAT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "ieee_tan"
    description: "(DOUBLE) (FLOAT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "ieee_tanh"
    description: "(DOUBLE) (FLOAT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "ilike"
    description: "(VARCHAR, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "ilike_escape"
    description: "(VARCHAR, VARCHAR, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "in"
    description: "(ANY, ANY...) (ANY, VARIANT...) (VARIANT, ANY...)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "instant_of_wall_time"
    description: "(TIMESTAMP, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "integer_list_product"
    description: "(BIGINT[])"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "integer_power"
    description: "(BIGINT, BIGINT) (INTEGER, INTEGER) (SMALLINT, SMALLINT) (TINYINT, TINYINT) (UBIGINT, UBIGINT) (UINTEGER, UINTEGER) (USMALLINT, USMALLINT) (UTINYINT, UTINYINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "is_null"
    description: "(ANY)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "is_summer_time"
    description: "(TIMESTAMP, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "isfinite"
    description: "(DATE) (DOUBLE) (TIMESTAMP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "isinf"
    description: "(DATE) (DOUBLE) (TIMESTAMP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "isnan"
    description: "(DOUBLE)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "isodow"
    description: "(DATE) (TIMESTAMP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "isoyear"
    description: "(DATE) (TIMESTAMP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "jaccard"
    description: "(VARCHAR, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "jaro_similarity"
    description: "(VARCHAR, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "jaro_winkler_similarity"
    description: "(VARCHAR, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "join_lists"
    description: "(LIST, LIST)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "join_text"
    description: "(ANY, ANY) (BLOB, BLOB) (VARCHAR, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "json_array"
    description: "(ANY...)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "json_array_length"
    description: "(ANY) (ANY, BIGINT) (ANY, VARCHAR) (ANY, VARCHAR[])"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "json_contains"
    description: "(ANY, ANY)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "json_each"
    description: "(ANY) (ANY, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "json_exists"
    description: "(ANY, BIGINT) (ANY, VARCHAR) (ANY, VARCHAR[])"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "json_extract"
    description: "(ANY, BIGINT) (ANY, VARCHAR) (ANY, VARCHAR[])"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "json_extract_string"
    description: "(ANY, BIGINT) (ANY, VARCHAR) (ANY, VARCHAR[])"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "json_insert"
    description: "(ANY, ANY, ANY)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "json_keys"
    description: "(ANY) (ANY, BIGINT) (ANY, VARCHAR) (ANY, VARCHAR[])"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "json_merge_patch"
    description: "(ANY, ANY, ANY...)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "json_object"
    description: "(ANY...)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "json_pretty"
    description: "(ANY)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "json_remove"
    description: "(ANY, ANY)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "json_replace"
    description: "(ANY, ANY, ANY)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "json_set"
    description: "(ANY, ANY, ANY)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "json_strip_nulls"
    description: "(ANY)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "json_structure"
    description: "(ANY)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "json_tree"
    description: "(ANY) (ANY, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "json_type"
    description: "(ANY) (ANY, BIGINT) (ANY, VARCHAR) (ANY, VARCHAR[])"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "json_valid"
    description: "(VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "json_value"
    description: "(ANY, BIGINT) (ANY, VARCHAR) (ANY, VARCHAR[])"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "julian"
    description: "(DATE) (TIMESTAMP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "last_day"
    description: "(DATE) (TIMESTAMP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "lcm"
    description: "(BIGINT, BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "least"
    description: "(ANY, ANY...)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "left"
    description: "(VARCHAR, BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "left_grapheme"
    description: "(VARCHAR, BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "length"
    description: "(VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "length_grapheme"
    description: "(VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "less"
    description: "(ANY, ANY) (ANY, VARIANT) (VARIANT, ANY)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "less_equal"
    description: "(ANY, ANY) (ANY, VARIANT) (VARIANT, ANY)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "levenshtein"
    description: "(VARCHAR, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "lgamma"
    description: "(DOUBLE)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "like"
    description: "(VARCHAR, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "like_escape"
    description: "(VARCHAR, VARCHAR, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "list_aggregate"
    description: "(LIST, VARCHAR, ANY...)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "list_concat"
    description: "(LIST, LIST...)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "list_contains"
    description: "(LIST, ANY)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "list_cosine_distance"
    description: "(DOUBLE[], DOUBLE[])"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "list_cosine_similarity"
    description: "(DOUBLE[], DOUBLE[])"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "list_count"
    description: "(LIST)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "list_distance"
    description: "(DOUBLE[], DOUBLE[])"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "list_distinct"
    description: "(LIST)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "list_dot_product"
    description: "(DOUBLE[], DOUBLE[])"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "list_element"
    description: "(LIST, BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "list_filter"
    description: "(LIST, LAMBDA)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "list_grade_up"
    description: "(LIST) (LIST, VARCHAR) (LIST, VARCHAR, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "list_has_all"
    description: "(LIST, LIST)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "list_has_any"
    description: "(LIST, LIST)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "list_intersect"
    description: "(LIST, LIST)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "list_negative_dot_product"
    description: "(DOUBLE[], DOUBLE[])"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "list_position"
    description: "(LIST, ANY)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "list_reduce"
    description: "(LIST, LAMBDA) (LIST, LAMBDA, ANY)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "list_repeat"
    description: "(LIST, BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "list_resize"
    description: "(LIST, BIGINT) (LIST, BIGINT, ANY)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "list_reverse"
    description: "(LIST)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "list_select"
    description: "(LIST, BIGINT[])"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "list_slice"
    description: "(LIST, BIGINT, BIGINT) (LIST, BIGINT, BIGINT, BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "list_sort"
    description: "(LIST) (LIST, VARCHAR) (LIST, VARCHAR, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "list_transform"
    description: "(LIST, LAMBDA)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "list_value"
    description: "(ANY...)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "list_where"
    description: "(LIST, BOOLEAN[])"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "list_zip"
    description: "(ANY, ANY...)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "ln"
    description: "(DOUBLE)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "log"
    description: "(DOUBLE) (DOUBLE, DOUBLE)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "log10"
    description: "(DOUBLE)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "log2"
    description: "(DOUBLE)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "lower"
    description: "(VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "lpad"
    description: "(VARCHAR, BIGINT, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "ltrim"
    description: "(VARCHAR) (VARCHAR, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "make_date"
    description: "(BIGINT, BIGINT, BIGINT) (INTEGER)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "make_time"
    description: "(BIGINT, BIGINT, DOUBLE)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "make_timestamp"
    description: "(BIGINT) (BIGINT, BIGINT, BIGINT, BIGINT, BIGINT, DOUBLE)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "make_timestamp_ms"
    description: "(BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "make_timestamp_ns"
    description: "(BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "make_timestamptz"
    description: "(BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "map"
    description: "(LIST, LIST)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "map_concat"
    description: "(MAP, MAP, MAP...)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "map_contains"
    description: "(MAP, ANY)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "map_entries"
    description: "(MAP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "map_from_entries"
    description: "(LIST)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "map_keys"
    description: "(MAP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "map_value"
    description: "(MAP, ANY)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "map_values"
    description: "(MAP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "md5"
    description: "(BLOB) (VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "microsecond"
    description: "(DATE) (INTERVAL) (TIME) (TIMESTAMP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "millennium"
    description: "(DATE) (INTERVAL) (TIMESTAMP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "millisecond"
    description: "(DATE) (INTERVAL) (TIME) (TIMESTAMP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "minute"
    description: "(DATE) (INTERVAL) (TIME) (TIMESTAMP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "modulo"
    description: "(BIGINT, BIGINT) (DECIMAL, DECIMAL) (DOUBLE, DOUBLE) (FLOAT, FLOAT) (INTEGER, INTEGER) (SMALLINT, SMALLINT) (TINYINT, TINYINT) (UBIGINT, UBIGINT) (UINTEGER, UINTEGER) (USMALLINT, USMALLINT) (UTINYINT, UTINYINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "month"
    description: "(DATE) (INTERVAL) (TIMESTAMP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "monthname"
    description: "(DATE) (TIMESTAMP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "multiply"
    description: "(BIGINT, BIGINT) (DECIMAL, DECIMAL) (DOUBLE, DOUBLE) (FLOAT, FLOAT) (INTEGER, INTEGER) (INTERVAL, BIGINT) (INTERVAL, DOUBLE) (SMALLINT, SMALLINT) (TINYINT, TINYINT) (UBIGINT, UBIGINT) (UINTEGER, UINTEGER) (USMALLINT, USMALLINT) (UTINYINT, UTINYINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "named_struct"
    description: "(ANY...)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "nanosecond"
    description: "(DATE) (INTERVAL) (TIME) (TIMESTAMP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "negate"
    description: "(BIGINT) (DECIMAL) (DOUBLE) (FLOAT) (INTEGER) (INTERVAL) (SMALLINT) (TINYINT) (UBIGINT) (UINTEGER) (USMALLINT) (UTINYINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "nextafter"
    description: "(DOUBLE, DOUBLE) (FLOAT, FLOAT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "nfc_normalize"
    description: "(VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "normalized_interval"
    description: "(INTERVAL)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "not"
    description: "(ANY)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "not_distinct"
    description: "(ANY, ANY) (ANY, VARIANT) (VARIANT, ANY)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "not_equal"
    description: "(ANY, ANY) (ANY, VARIANT) (VARIANT, ANY)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "now"
    description: "()"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "null_when_equal"
    description: "(ANY, ANY)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "or"
    description: "(ANY, ANY, ANY...)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "overlay"
    description: "(VARCHAR, VARCHAR, BIGINT) (VARCHAR, VARCHAR, BIGINT, BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "parse_dirname"
    description: "(VARCHAR) (VARCHAR, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "parse_dirpath"
    description: "(VARCHAR) (VARCHAR, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "parse_filename"
    description: "(VARCHAR) (VARCHAR, BOOLEAN) (VARCHAR, BOOLEAN, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "parse_path"
    description: "(VARCHAR) (VARCHAR, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "pattern_count"
    description: "(VARCHAR, VARCHAR, BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "pattern_match"
    description: "(VARCHAR, VARCHAR, BIGINT, BIGINT, BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "pattern_matches"
    description: "(VARCHAR, VARCHAR, BIGINT, BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "pattern_position"
    description: "(VARCHAR, VARCHAR, BIGINT, BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "pattern_replace"
    description: "(VARCHAR, VARCHAR, VARCHAR, BIGINT, BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "pattern_split"
    description: "(VARCHAR, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "pow"
    description: "(DOUBLE, DOUBLE)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "printf"
    description: "(VARCHAR, ANY...)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "quarter"
    description: "(DATE) (INTERVAL) (TIMESTAMP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "radians"
    description: "(DOUBLE)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "random"
    description: "()"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "range"
    description: "(BIGINT) (BIGINT, BIGINT) (BIGINT, BIGINT, BIGINT) (TIMESTAMP, TIMESTAMP, INTERVAL)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "recase_capitalize"
    description: "(VARCHAR, BOOLEAN)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "recase_initcap"
    description: "(VARCHAR, BOOLEAN)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "recase_lower"
    description: "(VARCHAR, BOOLEAN)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "recase_swapcase"
    description: "(VARCHAR, BOOLEAN)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "recase_title"
    description: "(VARCHAR, BOOLEAN)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "recase_upper"
    description: "(VARCHAR, BOOLEAN)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "regexp_escape"
    description: "(VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "regexp_extract"
    description: "(VARCHAR, VARCHAR) (VARCHAR, VARCHAR, BIGINT) (VARCHAR, VARCHAR, BIGINT, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "regexp_extract_all"
    description: "(VARCHAR, VARCHAR) (VARCHAR, VARCHAR, BIGINT) (VARCHAR, VARCHAR, BIGINT, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "regexp_full_match"
    description: "(VARCHAR, VARCHAR) (VARCHAR, VARCHAR, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "regexp_matches"
    description: "(VARCHAR, VARCHAR) (VARCHAR, VARCHAR, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "regexp_replace"
    description: "(VARCHAR, VARCHAR, VARCHAR) (VARCHAR, VARCHAR, VARCHAR, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "regexp_split_to_array"
    description: "(VARCHAR, VARCHAR) (VARCHAR, VARCHAR, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "repeat"
    description: "(BLOB, BIGINT) (VARCHAR, BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "replace"
    description: "(VARCHAR, VARCHAR, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "replace_ignoring_case"
    description: "(VARCHAR, VARCHAR, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "replace_slice"
    description: "(VARCHAR, BIGINT, BIGINT, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "reverse"
    description: "(VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "right"
    description: "(VARCHAR, BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "right_grapheme"
    description: "(VARCHAR, BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "round"
    description: "(BIGINT, BIGINT) (DECIMAL) (DECIMAL, BIGINT) (DOUBLE) (DOUBLE, BIGINT) (FLOAT) (FLOAT, BIGINT) (INTEGER, BIGINT) (SMALLINT, BIGINT) (TINYINT, BIGINT) (UBIGINT, BIGINT) (UINTEGER, BIGINT) (USMALLINT, BIGINT) (UTINYINT, BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "round_even"
    description: "(BIGINT, BIGINT) (DECIMAL) (DECIMAL, BIGINT) (DOUBLE) (DOUBLE, BIGINT) (FLOAT) (FLOAT, BIGINT) (INTEGER, BIGINT) (SMALLINT, BIGINT) (TINYINT, BIGINT) (UBIGINT, BIGINT) (UINTEGER, BIGINT) (USMALLINT, BIGINT) (UTINYINT, BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "round_from_origin"
    description: "(TIME, VARCHAR, VARCHAR, BIGINT, TIME) (TIMESTAMP, VARCHAR, VARCHAR, BIGINT, TIMESTAMP) (TIME_NS, VARCHAR, VARCHAR, BIGINT, TIME_NS)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "round_with_mode"
    description: "(BIGINT, INTEGER, VARCHAR) (DECIMAL, INTEGER, VARCHAR) (DOUBLE, INTEGER, VARCHAR) (FLOAT, INTEGER, VARCHAR) (INTEGER, INTEGER, VARCHAR) (SMALLINT, INTEGER, VARCHAR) (TINYINT, INTEGER, VARCHAR) (UBIGINT, INTEGER, VARCHAR) (UINTEGER, INTEGER, VARCHAR) (USMALLINT, INTEGER, VARCHAR) (UTINYINT, INTEGER, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "round_within_unit"
    description: "(TIME, VARCHAR, VARCHAR, BIGINT, VARCHAR) (TIMESTAMP, VARCHAR, VARCHAR, BIGINT, VARCHAR) (TIME_NS, VARCHAR, VARCHAR, BIGINT, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "rpad"
    description: "(VARCHAR, BIGINT, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "rtrim"
    description: "(VARCHAR) (VARCHAR, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "saturating_add"
    description: "(BIGINT, BIGINT) (INTEGER, INTEGER) (SMALLINT, SMALLINT) (TINYINT, TINYINT) (UBIGINT, UBIGINT) (UINTEGER, UINTEGER) (USMALLINT, USMALLINT) (UTINYINT, UTINYINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "saturating_divide"
    description: "(BIGINT, BIGINT) (INTEGER, INTEGER) (SMALLINT, SMALLINT) (TINYINT, TINYINT) (UBIGINT, UBIGINT) (UINTEGER, UINTEGER) (USMALLINT, USMALLINT) (UTINYINT, UTINYINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "saturating_multiply"
    description: "(BIGINT, BIGINT) (INTEGER, INTEGER) (SMALLINT, SMALLINT) (TINYINT, TINYINT) (UBIGINT, UBIGINT) (UINTEGER, UINTEGER) (USMALLINT, USMALLINT) (UTINYINT, UTINYINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "saturating_power"
    description: "(BIGINT, BIGINT) (INTEGER, INTEGER) (SMALLINT, SMALLINT) (TINYINT, TINYINT) (UBIGINT, UBIGINT) (UINTEGER, UINTEGER) (USMALLINT, USMALLINT) (UTINYINT, UTINYINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "saturating_subtract"
    description: "(BIGINT, BIGINT) (INTEGER, INTEGER) (SMALLINT, SMALLINT) (TINYINT, TINYINT) (UBIGINT, UBIGINT) (UINTEGER, UINTEGER) (USMALLINT, USMALLINT) (UTINYINT, UTINYINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "second"
    description: "(DATE) (INTERVAL) (TIME) (TIMESTAMP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "sha1"
    description: "(BLOB) (VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "sha256"
    description: "(BLOB) (VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "shift_left"
    description: "(BIGINT, BIGINT) (INTEGER, INTEGER) (SMALLINT, SMALLINT) (TINYINT, TINYINT) (UBIGINT, UBIGINT) (UINTEGER, UINTEGER) (USMALLINT, USMALLINT) (UTINYINT, UTINYINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "shift_right"
    description: "(BIGINT, BIGINT) (INTEGER, INTEGER) (SMALLINT, SMALLINT) (TINYINT, TINYINT) (UBIGINT, UBIGINT) (UINTEGER, UINTEGER) (USMALLINT, USMALLINT) (UTINYINT, UTINYINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "sign"
    description: "(DOUBLE)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "signbit"
    description: "(DOUBLE)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "signum"
    description: "(BIGINT) (DECIMAL) (DOUBLE) (FLOAT) (INTEGER) (SMALLINT) (TINYINT) (UBIGINT) (UINTEGER) (USMALLINT) (UTINYINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "sin"
    description: "(DOUBLE)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "sinh"
    description: "(DOUBLE)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "split_part"
    description: "(VARCHAR, VARCHAR, BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "sqrt"
    description: "(DOUBLE)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "starts_with"
    description: "(VARCHAR, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "strftime"
    description: "(TIMESTAMP, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "string_split"
    description: "(VARCHAR, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "strip_accents"
    description: "(VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "strlen"
    description: "(BLOB) (VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "strpos"
    description: "(VARCHAR, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "strptime"
    description: "(VARCHAR, VARCHAR) (VARCHAR, VARCHAR[])"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "struct_field"
    description: "(STRUCT, INTEGER)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "substring"
    description: "(VARCHAR, BIGINT) (VARCHAR, BIGINT, BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "substring_grapheme"
    description: "(VARCHAR, BIGINT) (VARCHAR, BIGINT, BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "substring_with_mode"
    description: "(VARCHAR, BIGINT, BIGINT, BOOLEAN)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "subtract"
    description: "(BIGINT, BIGINT) (DATE, BIGINT) (DATE, DATE) (DECIMAL, DECIMAL) (DOUBLE, DOUBLE) (FLOAT, FLOAT) (INTEGER, INTEGER) (INTERVAL, INTERVAL) (SMALLINT, SMALLINT) (TIME, INTERVAL) (TIMESTAMP, INTERVAL) (TIMESTAMP, TIMESTAMP) (TINYINT, TINYINT) (UBIGINT, UBIGINT) (UINTEGER, UINTEGER) (USMALLINT, USMALLINT) (UTINYINT, UTINYINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "tan"
    description: "(DOUBLE)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "tanh"
    description: "(DOUBLE)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "text_slice"
    description: "(VARCHAR, BIGINT, BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "time_bucket"
    description: "(INTERVAL, TIMESTAMP WITH TIME ZONE, VARCHAR) (INTERVAL, TIMESTAMP) (INTERVAL, TIMESTAMP, TIMESTAMP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "timezone"
    description: "(DATE) (TIME) (TIMESTAMP) (VARCHAR, TIMESTAMP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "timezone_hour"
    description: "(DATE) (TIME) (TIMESTAMP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "timezone_minute"
    description: "(DATE) (TIME) (TIMESTAMP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "to_base"
    description: "(BIGINT, BIGINT) (BIGINT, BIGINT, BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "to_centuries"
    description: "(BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "to_days"
    description: "(BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "to_decades"
    description: "(BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "to_hours"
    description: "(BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "to_json"
    description: "(ANY)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "to_microseconds"
    description: "(BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "to_millennia"
    description: "(BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "to_milliseconds"
    description: "(DOUBLE)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "to_minutes"
    description: "(BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "to_months"
    description: "(BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "to_quarters"
    description: "(BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "to_seconds"
    description: "(DOUBLE)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "to_timestamp"
    description: "(DOUBLE)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "to_weeks"
    description: "(BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "to_years"
    description: "(BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "translate"
    description: "(VARCHAR, VARCHAR, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "trim"
    description: "(VARCHAR) (VARCHAR, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "trunc"
    description: "(BIGINT, BIGINT) (DECIMAL) (DECIMAL, BIGINT) (DOUBLE) (DOUBLE, BIGINT) (FLOAT) (FLOAT, BIGINT) (INTEGER, BIGINT) (SMALLINT, BIGINT) (TINYINT, BIGINT) (UBIGINT, BIGINT) (UINTEGER, BIGINT) (USMALLINT, BIGINT) (UTINYINT, BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "try"
    description: "(ANY)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "try_strptime"
    description: "(VARCHAR, VARCHAR) (VARCHAR, VARCHAR[])"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "unbin"
    description: "(VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "unhex"
    description: "(VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "unicode"
    description: "(VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "unix_time"
    description: "(TIMESTAMP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "upper"
    description: "(VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "url_decode"
    description: "(VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "url_encode"
    description: "(BLOB) (VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "uuid"
    description: "()"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "uuid_extract_timestamp"
    description: "(UUID)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "uuid_extract_version"
    description: "(UUID)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "uuidv7"
    description: "()"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "variant_extract"
    description: "(VARIANT, BIGINT) (VARIANT, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "variant_order"
    description: "(VARIANT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "wall_time"
    description: "(TIMESTAMP, VARCHAR)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "week"
    description: "(DATE) (TIMESTAMP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "wrapping_add"
    description: "(BIGINT, BIGINT) (INTEGER, INTEGER) (SMALLINT, SMALLINT) (TINYINT, TINYINT) (UBIGINT, UBIGINT) (UINTEGER, UINTEGER) (USMALLINT, USMALLINT) (UTINYINT, UTINYINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "wrapping_divide"
    description: "(BIGINT, BIGINT) (INTEGER, INTEGER) (SMALLINT, SMALLINT) (TINYINT, TINYINT) (UBIGINT, UBIGINT) (UINTEGER, UINTEGER) (USMALLINT, USMALLINT) (UTINYINT, UTINYINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "wrapping_multiply"
    description: "(BIGINT, BIGINT) (INTEGER, INTEGER) (SMALLINT, SMALLINT) (TINYINT, TINYINT) (UBIGINT, UBIGINT) (UINTEGER, UINTEGER) (USMALLINT, USMALLINT) (UTINYINT, UTINYINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "wrapping_power"
    description: "(BIGINT, BIGINT) (INTEGER, INTEGER) (SMALLINT, SMALLINT) (TINYINT, TINYINT) (UBIGINT, UBIGINT) (UINTEGER, UINTEGER) (USMALLINT, USMALLINT) (UTINYINT, UTINYINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "wrapping_shift_left"
    description: "(BIGINT, BIGINT) (INTEGER, BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "wrapping_shift_right"
    description: "(BIGINT, BIGINT) (INTEGER, BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "wrapping_shift_right_unsigned"
    description: "(BIGINT, BIGINT) (INTEGER, BIGINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "wrapping_subtract"
    description: "(BIGINT, BIGINT) (INTEGER, INTEGER) (SMALLINT, SMALLINT) (TINYINT, TINYINT) (UBIGINT, UBIGINT) (UINTEGER, UINTEGER) (USMALLINT, USMALLINT) (UTINYINT, UTINYINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "xor"
    description: "(BIGINT, BIGINT) (INTEGER, INTEGER) (SMALLINT, SMALLINT) (TINYINT, TINYINT) (UBIGINT, UBIGINT) (UINTEGER, UINTEGER) (USMALLINT, USMALLINT) (UTINYINT, UTINYINT)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "year"
    description: "(DATE) (INTERVAL) (TIMESTAMP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "yearweek"
    description: "(DATE) (TIMESTAMP)"
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
aggregate_functions:
  - name: "any_value"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "approx_count_distinct"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "approx_distinct"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "approx_quantile"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "approx_top_k"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "arbitrary"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "arg_max"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "arg_max_null"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "arg_min"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "arg_min_null"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "argmax"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "argmin"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "array_agg"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "avg"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "bit_and"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "bit_or"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "bit_xor"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "bool_and"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "bool_or"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "corr"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "count"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "count_if"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "count_star"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "countif"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "covar_pop"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "covar_samp"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "entropy"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "every"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "favg"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "first"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "fsum"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "geomean"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "geometric_mean"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "group_concat"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "histogram"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "kahan_sum"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "kurtosis"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "kurtosis_pop"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "last"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "list"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "listagg"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "mad"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "max"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "max_by"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "mean"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "median"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "min"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "min_by"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "mode"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "percentile_cont"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "percentile_disc"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "product"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "quantile"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "quantile_cont"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "quantile_disc"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "regr_avgx"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "regr_avgy"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "regr_count"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "regr_intercept"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "regr_r2"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "regr_slope"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "regr_sxx"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "regr_sxy"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "regr_syy"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "sem"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "skewness"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "stddev"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "stddev_pop"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "stddev_samp"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "string_agg"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "sum"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "sumkahan"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "var_pop"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "var_samp"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "variance"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
window_functions:
  - name: "cume_dist"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "dense_rank"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "first_value"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "lag"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "last_value"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "lead"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "nth_value"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "ntile"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "percent_rank"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "rank"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
  - name: "row_number"
    description: "As in DuckDB."
    impls:
      - {args: [{name: values, value: any}], variadic: {min: 0, parameterConsistency: INCONSISTENT}, nullability: DECLARED_OUTPUT, return: "any?"}
