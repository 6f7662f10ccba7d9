package metadata

import (
	"cmp"
	"math"
	"slices"

	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"

	"flightd/internal/vector"
)

// xdbcType is a SQL type as ODBC and JDBC know it.
type xdbcType struct {
	sql     *vector.Type
	code    pb.XdbcDataType
	size    int32  // digits or characters; 0 takes it from decimalDigits
	prefix  string // of a literal, which ends with a quote
	subcode int32  // ODBC's SQL_CODE_DATE and its like
}

// Among types of one code, the closest match comes first.
var xdbcTypes = []xdbcType{
	{sql: vector.Bool, code: pb.XdbcDataType_XDBC_BIT, size: 1},
	{sql: vector.Int8, code: pb.XdbcDataType_XDBC_TINYINT},
	{sql: vector.Uint8, code: pb.XdbcDataType_XDBC_TINYINT},
	{sql: vector.Int16, code: pb.XdbcDataType_XDBC_SMALLINT},
	{sql: vector.Uint16, code: pb.XdbcDataType_XDBC_SMALLINT},
	{sql: vector.Int32, code: pb.XdbcDataType_XDBC_INTEGER},
	{sql: vector.Uint32, code: pb.XdbcDataType_XDBC_INTEGER},
	{sql: vector.Int64, code: pb.XdbcDataType_XDBC_BIGINT},
	{sql: vector.Uint64, code: pb.XdbcDataType_XDBC_BIGINT},
	{sql: vector.Float32, code: pb.XdbcDataType_XDBC_REAL},
	{sql: vector.Float64, code: pb.XdbcDataType_XDBC_DOUBLE},
	{sql: vector.DecimalOf(vector.MaxPrecision, 0), code: pb.XdbcDataType_XDBC_DECIMAL, size: vector.MaxPrecision},
	{sql: vector.Text, code: pb.XdbcDataType_XDBC_VARCHAR, size: math.MaxInt32, prefix: "'"},
	{sql: vector.JSON, code: pb.XdbcDataType_XDBC_VARCHAR, size: math.MaxInt32, prefix: "JSON '"},
	{sql: vector.UUID, code: pb.XdbcDataType_XDBC_VARCHAR, size: 36, prefix: "UUID '"},
	{sql: vector.Blob, code: pb.XdbcDataType_XDBC_VARBINARY, size: math.MaxInt32, prefix: "BLOB '"},
	{sql: vector.Date, code: pb.XdbcDataType_XDBC_DATE, size: 10, prefix: "DATE '", subcode: 1},
	{sql: vector.Time, code: pb.XdbcDataType_XDBC_TIME, size: 15, prefix: "TIME '", subcode: 2},
	{sql: vector.Timestamp, code: pb.XdbcDataType_XDBC_TIMESTAMP, size: 26, prefix: "TIMESTAMP '", subcode: 3},
	{sql: vector.TimestampTZ, code: pb.XdbcDataType_XDBC_TIMESTAMP, size: 32, prefix: "TIMESTAMPTZ '", subcode: 3},
	{sql: vector.IntervalType, code: pb.XdbcDataType_XDBC_INTERVAL, size: 64, prefix: "INTERVAL '"},
}

func typeRows(code *int32) []row {
	types := slices.Clone(xdbcTypes)
	slices.SortStableFunc(types, func(a, b xdbcType) int { return cmp.Compare(a.code, b.code) })
	var rows []row
	for _, t := range types {
		if code == nil || *code == int32(t.code) {
			rows = append(rows, t.row())
		}
	}
	return rows
}

func (t xdbcType) row() row {
	name := t.sql.String()
	isText, isDecimal := t.sql.Kind == vector.KindText, t.sql.Kind == vector.KindDecimal
	searchable, general := pb.Searchable_SEARCHABLE_BASIC, t.code
	var prefix, suffix, createParams, unsigned, autoIncrement, minScale, maxScale, subcode, radix any
	if t.prefix != "" {
		prefix, suffix = t.prefix, "'"
	}
	if isText {
		searchable = pb.Searchable_SEARCHABLE_FULL
	}
	if t.sql.IsNumber() {
		unsigned, autoIncrement, radix = t.sql.IsUnsigned(), false, int32(10)
	}
	if isDecimal {
		name, createParams = t.sql.Kind.String(), []string{"precision", "scale"}
		minScale, maxScale = int32(0), int32(vector.MaxPrecision)
	}
	if t.subcode != 0 {
		general, subcode = pb.XdbcDataType_XDBC_DATETIME, t.subcode
	}
	return row{
		name, int32(t.code), cmp.Or(t.size, decimalDigits[t.sql.Kind]), prefix, suffix, createParams,
		int32(pb.Nullable_NULLABILITY_NULLABLE), isText, int32(searchable), unsigned, false, autoIncrement,
		name, minScale, maxScale, int32(general), subcode, radix, nil,
	}
}
