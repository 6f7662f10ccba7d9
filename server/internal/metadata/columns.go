package metadata

import (
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"

	"flightd/internal/vector"
	"flightd/internal/vector/arrowconv"
)

// DescribeResult adds to a result's schema what drivers cannot work out from
// an Arrow type: JDBC needs a decimal's digits, and Power BI every type's name.
func DescribeResult(schema *arrow.Schema) *arrow.Schema {
	fields := schema.Fields()
	for i, field := range fields {
		if t, err := arrowconv.TypeOf(field.Type); err == nil {
			fields[i].Metadata = arrow.MetadataFrom(describeType(t))
		}
	}
	return arrow.NewSchema(fields, nil)
}

func describeTable(table Table, columns []vector.Field) *arrow.Schema {
	fields := arrowconv.Schema(columns).Fields()
	for i, column := range columns {
		facts := describeType(column.Type)
		facts[flightsql.CatalogNameKey] = CatalogName
		facts[flightsql.SchemaNameKey] = table.Schema
		facts["ARROW:FLIGHT:SQL:DB_SCHEMA_NAME"] = table.Schema // as FlightSql.proto spells it
		facts[flightsql.TableNameKey] = table.Name
		facts[flightsql.IsAutoIncrementKey] = "0"
		facts[flightsql.IsReadOnlyKey] = "1"
		facts[flightsql.IsSearchableKey] = "1"
		facts[flightsql.IsCaseSensitiveKey] = "0"
		if column.Type.Kind == vector.KindText {
			facts[flightsql.IsCaseSensitiveKey] = "1"
		}
		fields[i].Metadata = arrow.MetadataFrom(facts)
	}
	return arrow.NewSchema(fields, nil)
}

// describeType leaves a decimal's digits out of its name, where tools would
// not find it among the XDBC types.
func describeType(t *vector.Type) map[string]string {
	facts := map[string]string{flightsql.TypeNameKey: t.String()}
	switch t.Kind {
	case vector.KindDecimal:
		facts[flightsql.TypeNameKey] = t.Kind.String()
		facts[flightsql.PrecisionKey] = strconv.Itoa(t.Precision)
		facts[flightsql.ScaleKey] = strconv.Itoa(t.Scale)
	case vector.KindTime, vector.KindTimestamp:
		facts[flightsql.TypeNameKey] = (&vector.Type{Kind: t.Kind, Unit: vector.Micro, Zoned: t.Zoned}).String()
		facts[flightsql.ScaleKey] = strconv.Itoa(int(t.Unit))
	default:
		if digits, ok := decimalDigits[t.Kind]; ok {
			facts[flightsql.PrecisionKey] = strconv.Itoa(int(digits))
			facts[flightsql.ScaleKey] = "0"
		}
	}
	return facts
}

var decimalDigits = map[vector.Kind]int32{
	vector.KindInt8: 3, vector.KindInt16: 5, vector.KindInt32: 10, vector.KindInt64: 19,
	vector.KindUint8: 3, vector.KindUint16: 5, vector.KindUint32: 10, vector.KindUint64: 20,
	vector.KindFloat32: 7, vector.KindFloat64: 15,
}
