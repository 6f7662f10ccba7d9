package metadata

import (
	"maps"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"

	"flightd/internal/release"
)

// noLimit is how XDBC says that a limit is absent or not fixed.
const noLimit = int64(0)

// info holds every standard key and no other, each in the type that JDBC
// reads: a missing key, another type or an unknown key makes its getters throw.
var info = map[pb.SqlInfo]any{
	pb.SqlInfo_FLIGHT_SQL_SERVER_NAME:                          "flightd",
	pb.SqlInfo_FLIGHT_SQL_SERVER_VERSION:                       release.Version,
	pb.SqlInfo_FLIGHT_SQL_SERVER_ARROW_VERSION:                 arrow.PkgVersion,
	pb.SqlInfo_FLIGHT_SQL_SERVER_READ_ONLY:                     true,
	pb.SqlInfo_FLIGHT_SQL_SERVER_SQL:                           true,
	pb.SqlInfo_FLIGHT_SQL_SERVER_SUBSTRAIT:                     true,
	pb.SqlInfo_FLIGHT_SQL_SERVER_SUBSTRAIT_MIN_VERSION:         "0.20.0",
	pb.SqlInfo_FLIGHT_SQL_SERVER_SUBSTRAIT_MAX_VERSION:         "0.85.0",
	pb.SqlInfo_FLIGHT_SQL_SERVER_TRANSACTION:                   int32(pb.SqlSupportedTransaction_SQL_SUPPORTED_TRANSACTION_TRANSACTION),
	pb.SqlInfo_FLIGHT_SQL_SERVER_CANCEL:                        true,
	pb.SqlInfo_FLIGHT_SQL_SERVER_BULK_INGESTION:                true,
	pb.SqlInfo_FLIGHT_SQL_SERVER_INGEST_TRANSACTIONS_SUPPORTED: false,
	pb.SqlInfo_FLIGHT_SQL_SERVER_STATEMENT_TIMEOUT:             int32(0),
	pb.SqlInfo_FLIGHT_SQL_SERVER_TRANSACTION_TIMEOUT:           int32(0),

	pb.SqlInfo_SQL_DDL_CATALOG:               false,
	pb.SqlInfo_SQL_DDL_SCHEMA:                false,
	pb.SqlInfo_SQL_DDL_TABLE:                 true,
	pb.SqlInfo_SQL_IDENTIFIER_CASE:           int32(pb.SqlSupportedCaseSensitivity_SQL_CASE_SENSITIVITY_CASE_INSENSITIVE),
	pb.SqlInfo_SQL_IDENTIFIER_QUOTE_CHAR:     `"`,
	pb.SqlInfo_SQL_QUOTED_IDENTIFIER_CASE:    int32(pb.SqlSupportedCaseSensitivity_SQL_CASE_SENSITIVITY_CASE_INSENSITIVE),
	pb.SqlInfo_SQL_ALL_TABLES_ARE_SELECTABLE: true,
	pb.SqlInfo_SQL_NULL_ORDERING:             int32(pb.SqlNullOrdering_SQL_NULLS_SORTED_AT_END),

	pb.SqlInfo_SQL_KEYWORDS:           strings.Fields("ANALYZE ANTI ASOF EXCLUDE EXPLAIN ILIKE ISNULL LIMIT NOTNULL OFFSET PIVOT POSITIONAL QUALIFY SEMI SHOW SUMMARIZE TRY_CAST UNPIVOT"),
	pb.SqlInfo_SQL_NUMERIC_FUNCTIONS:  strings.Fields("ABS ACOS ASIN ATAN ATAN2 CEILING COS DEGREES EXP FLOOR LN LOG10 MOD PI POWER RADIANS ROUND SIGN SIN SQRT TAN"),
	pb.SqlInfo_SQL_STRING_FUNCTIONS:   strings.Fields("ASCII CONCAT LEFT LENGTH LOWER LTRIM REPEAT REPLACE RIGHT RTRIM SUBSTRING UPPER"),
	pb.SqlInfo_SQL_SYSTEM_FUNCTIONS:   strings.Fields("DATABASE IFNULL"),
	pb.SqlInfo_SQL_DATETIME_FUNCTIONS: strings.Fields("DAYNAME DAYOFMONTH DAYOFWEEK DAYOFYEAR HOUR MINUTE MONTH MONTHNAME NOW QUARTER SECOND WEEK YEAR"),

	pb.SqlInfo_SQL_SEARCH_STRING_ESCAPE:                       `\`,
	pb.SqlInfo_SQL_EXTRA_NAME_CHARACTERS:                      "",
	pb.SqlInfo_SQL_SUPPORTS_COLUMN_ALIASING:                   true,
	pb.SqlInfo_SQL_NULL_PLUS_NULL_IS_NULL:                     true,
	pb.SqlInfo_SQL_SUPPORTS_CONVERT:                           conversions(),
	pb.SqlInfo_SQL_SUPPORTS_TABLE_CORRELATION_NAMES:           true,
	pb.SqlInfo_SQL_SUPPORTS_DIFFERENT_TABLE_CORRELATION_NAMES: false,
	pb.SqlInfo_SQL_SUPPORTS_EXPRESSIONS_IN_ORDER_BY:           true,
	pb.SqlInfo_SQL_SUPPORTS_ORDER_BY_UNRELATED:                true,
	pb.SqlInfo_SQL_SUPPORTED_GROUP_BY:                         mask(pb.SqlSupportedGroupBy_SQL_GROUP_BY_UNRELATED, pb.SqlSupportedGroupBy_SQL_GROUP_BY_BEYOND_SELECT),
	pb.SqlInfo_SQL_SUPPORTS_LIKE_ESCAPE_CLAUSE:                true,
	pb.SqlInfo_SQL_SUPPORTS_NON_NULLABLE_COLUMNS:              false,
	pb.SqlInfo_SQL_SUPPORTED_GRAMMAR:                          mask(pb.SupportedSqlGrammar_SQL_MINIMUM_GRAMMAR, pb.SupportedSqlGrammar_SQL_CORE_GRAMMAR),
	pb.SqlInfo_SQL_ANSI92_SUPPORTED_LEVEL:                     mask(pb.SupportedAnsi92SqlGrammarLevel_ANSI92_ENTRY_SQL),
	pb.SqlInfo_SQL_SUPPORTS_INTEGRITY_ENHANCEMENT_FACILITY:    false,
	pb.SqlInfo_SQL_OUTER_JOINS_SUPPORT_LEVEL:                  mask(pb.SqlOuterJoinsSupportLevel_SQL_LIMITED_OUTER_JOINS, pb.SqlOuterJoinsSupportLevel_SQL_FULL_OUTER_JOINS),
	pb.SqlInfo_SQL_SCHEMA_TERM:                                "schema",
	pb.SqlInfo_SQL_PROCEDURE_TERM:                             "procedure",
	pb.SqlInfo_SQL_CATALOG_TERM:                               "catalog",
	pb.SqlInfo_SQL_CATALOG_AT_START:                           true,
	pb.SqlInfo_SQL_SCHEMAS_SUPPORTED_ACTIONS:                  int32(0),
	pb.SqlInfo_SQL_CATALOGS_SUPPORTED_ACTIONS:                 int32(0),
	pb.SqlInfo_SQL_SUPPORTED_POSITIONED_COMMANDS:              int32(0),
	pb.SqlInfo_SQL_SELECT_FOR_UPDATE_SUPPORTED:                false,
	pb.SqlInfo_SQL_STORED_PROCEDURES_SUPPORTED:                false,
	pb.SqlInfo_SQL_SUPPORTED_SUBQUERIES: mask(
		pb.SqlSupportedSubqueries_SQL_SUBQUERIES_IN_COMPARISONS, pb.SqlSupportedSubqueries_SQL_SUBQUERIES_IN_EXISTS,
		pb.SqlSupportedSubqueries_SQL_SUBQUERIES_IN_INS, pb.SqlSupportedSubqueries_SQL_SUBQUERIES_IN_QUANTIFIEDS),
	pb.SqlInfo_SQL_CORRELATED_SUBQUERIES_SUPPORTED: true,
	pb.SqlInfo_SQL_SUPPORTED_UNIONS:                mask(pb.SqlSupportedUnions_SQL_UNION, pb.SqlSupportedUnions_SQL_UNION_ALL),

	pb.SqlInfo_SQL_MAX_BINARY_LITERAL_LENGTH:   noLimit,
	pb.SqlInfo_SQL_MAX_CHAR_LITERAL_LENGTH:     noLimit,
	pb.SqlInfo_SQL_MAX_COLUMN_NAME_LENGTH:      noLimit,
	pb.SqlInfo_SQL_MAX_COLUMNS_IN_GROUP_BY:     noLimit,
	pb.SqlInfo_SQL_MAX_COLUMNS_IN_INDEX:        noLimit,
	pb.SqlInfo_SQL_MAX_COLUMNS_IN_ORDER_BY:     noLimit,
	pb.SqlInfo_SQL_MAX_COLUMNS_IN_SELECT:       noLimit,
	pb.SqlInfo_SQL_MAX_COLUMNS_IN_TABLE:        noLimit,
	pb.SqlInfo_SQL_MAX_CONNECTIONS:             noLimit,
	pb.SqlInfo_SQL_MAX_CURSOR_NAME_LENGTH:      noLimit,
	pb.SqlInfo_SQL_MAX_INDEX_LENGTH:            noLimit,
	pb.SqlInfo_SQL_DB_SCHEMA_NAME_LENGTH:       noLimit,
	pb.SqlInfo_SQL_MAX_PROCEDURE_NAME_LENGTH:   noLimit,
	pb.SqlInfo_SQL_MAX_CATALOG_NAME_LENGTH:     noLimit,
	pb.SqlInfo_SQL_MAX_ROW_SIZE:                noLimit,
	pb.SqlInfo_SQL_MAX_ROW_SIZE_INCLUDES_BLOBS: true,
	pb.SqlInfo_SQL_MAX_STATEMENT_LENGTH:        noLimit,
	pb.SqlInfo_SQL_MAX_STATEMENTS:              noLimit,
	pb.SqlInfo_SQL_MAX_TABLE_NAME_LENGTH:       noLimit,
	pb.SqlInfo_SQL_MAX_TABLES_IN_SELECT:        noLimit,
	pb.SqlInfo_SQL_MAX_USERNAME_LENGTH:         noLimit,

	// Each statement sees its own snapshot. The protocol calls the default an
	// int32, and JDBC reads an int64.
	pb.SqlInfo_SQL_DEFAULT_TRANSACTION_ISOLATION:                             int64(pb.SqlTransactionIsolationLevel_SQL_TRANSACTION_READ_COMMITTED),
	pb.SqlInfo_SQL_TRANSACTIONS_SUPPORTED:                                    true,
	pb.SqlInfo_SQL_SUPPORTED_TRANSACTIONS_ISOLATION_LEVELS:                   mask(pb.SqlTransactionIsolationLevel_SQL_TRANSACTION_READ_COMMITTED),
	pb.SqlInfo_SQL_DATA_DEFINITION_CAUSES_TRANSACTION_COMMIT:                 false,
	pb.SqlInfo_SQL_DATA_DEFINITIONS_IN_TRANSACTIONS_IGNORED:                  false,
	pb.SqlInfo_SQL_SUPPORTED_RESULT_SET_TYPES:                                mask(pb.SqlSupportedResultSetType_SQL_RESULT_SET_TYPE_FORWARD_ONLY),
	pb.SqlInfo_SQL_SUPPORTED_CONCURRENCIES_FOR_RESULT_SET_UNSPECIFIED:        int32(0),
	pb.SqlInfo_SQL_SUPPORTED_CONCURRENCIES_FOR_RESULT_SET_FORWARD_ONLY:       mask(pb.SqlSupportedResultSetConcurrency_SQL_RESULT_SET_CONCURRENCY_READ_ONLY),
	pb.SqlInfo_SQL_SUPPORTED_CONCURRENCIES_FOR_RESULT_SET_SCROLL_SENSITIVE:   int32(0),
	pb.SqlInfo_SQL_SUPPORTED_CONCURRENCIES_FOR_RESULT_SET_SCROLL_INSENSITIVE: int32(0),
	pb.SqlInfo_SQL_BATCH_UPDATES_SUPPORTED:                                   false,
	pb.SqlInfo_SQL_SAVEPOINTS_SUPPORTED:                                      false,
	pb.SqlInfo_SQL_NAMED_PARAMETERS_SUPPORTED:                                false,
	pb.SqlInfo_SQL_LOCATORS_UPDATE_COPY:                                      false,
	pb.SqlInfo_SQL_STORED_FUNCTIONS_USING_CALL_SYNTAX_SUPPORTED:              false,
}

func mask[Bit ~int32](bits ...Bit) (set int32) {
	for _, bit := range bits {
		set |= 1 << bit
	}
	return set
}

// conversion lists the types that one type can be cast to.
type conversion struct {
	from int32
	to   []int32
}

func conversions() (all []conversion) {
	const text = int32(pb.SqlSupportsConvert_SQL_CONVERT_VARCHAR)
	families := [][]pb.SqlSupportsConvert{
		{
			pb.SqlSupportsConvert_SQL_CONVERT_BIT, pb.SqlSupportsConvert_SQL_CONVERT_TINYINT,
			pb.SqlSupportsConvert_SQL_CONVERT_SMALLINT, pb.SqlSupportsConvert_SQL_CONVERT_INTEGER,
			pb.SqlSupportsConvert_SQL_CONVERT_BIGINT, pb.SqlSupportsConvert_SQL_CONVERT_REAL,
			pb.SqlSupportsConvert_SQL_CONVERT_FLOAT, pb.SqlSupportsConvert_SQL_CONVERT_DECIMAL,
		},
		{pb.SqlSupportsConvert_SQL_CONVERT_DATE, pb.SqlSupportsConvert_SQL_CONVERT_TIMESTAMP},
		{pb.SqlSupportsConvert_SQL_CONVERT_TIME},
		{pb.SqlSupportsConvert_SQL_CONVERT_VARBINARY},
	}
	// A type casts within its family, and to and from text.
	fromText := conversion{from: text, to: []int32{text}}
	for _, family := range families {
		targets := []int32{text}
		for _, member := range family {
			targets = append(targets, int32(member))
		}
		for _, member := range targets[1:] {
			all = append(all, conversion{from: member, to: targets})
		}
		fromText.to = append(fromText.to, targets[1:]...)
	}
	return append(all, fromText)
}

// infoRows answers for the given keys, or for all. It leaves out those that it
// does not know, where a refusal would lose the others too.
func infoRows(keys []uint32, mayWrite bool) []row {
	info := maps.Clone(info)
	info[pb.SqlInfo_FLIGHT_SQL_SERVER_READ_ONLY] = !mayWrite
	var rows []row
	for _, key := range slices.Sorted(maps.Keys(info)) {
		if len(keys) == 0 || slices.Contains(keys, uint32(key)) {
			rows = append(rows, row{uint32(key), info[key]})
		}
	}
	return rows
}

// infoMember returns the member of SqlInfo's union that holds a value.
func infoMember(value any) arrow.UnionTypeCode {
	switch value.(type) {
	case string:
		return 0
	case bool:
		return 1
	case int64:
		return 2
	case int32:
		return 3
	case []string:
		return 4
	}
	return 5
}
