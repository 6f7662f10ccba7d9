package delta

import (
	"encoding/json"
	"math"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"flightd/catalog/internal/datafile"
	"flightd/catalog/internal/table"
	"flightd/internal/fault"
	"flightd/internal/names"
	"flightd/internal/vector"
	"flightd/internal/writer"
)

const (
	// measuredLeaves have statistics in the log, which a wide table would else swell.
	measuredLeaves = 32
	// longestFolder keeps a partition's folder within what file systems allow. Readers go by the log.
	longestFolder = 200
)

// addition returns the action that puts a new file into the table.
func addition(file datafile.File, partition textMap, modified int64) *fileAction {
	return &fileAction{
		Path: strings.ReplaceAll(file.Path, "%", "%25"), // which is all that a URI must escape of our paths
		Size: file.Bytes, Modified: modified, PartitionValues: partition, Stats: encodeStats(file),
	}
}

// encodeStats leaves out the bounds that JSON cannot spell, or that a reader could be misled by.
func encodeStats(file datafile.File) string {
	left := measuredLeaves
	low, high, nulls := encodeBounds(file.Fields, file.Columns, &left)
	text, _ := json.Marshal(fileStats{Rows: &file.Rows, Min: low, Max: high, Nulls: nulls}) // its numbers are finite
	return string(text)
}

func encodeBounds(fields []vector.Field, columns []writer.Statistics, left *int) (low, high, nulls object) {
	low, high, nulls = object{}, object{}, object{}
	for i := 0; i < len(fields) && *left > 0; i++ {
		name, column := fields[i].Name, &columns[i]
		if fields[i].Type.Kind == vector.KindStruct {
			innerLow, innerHigh, innerNulls := encodeBounds(fields[i].Type.Fields, column.Fields, left)
			if nulls[name] = innerNulls; len(innerLow) > 0 {
				low[name], high[name] = innerLow, innerHigh
			}
			continue
		}
		*left--
		nulls[name] = column.Nulls
		if least, greatest := encodeBound(column.Min), encodeBound(column.Max); least != nil && greatest != nil && !column.HasNaN {
			low[name], high[name] = least, greatest
		}
	}
	return low, high, nulls
}

func encodeBound(x vector.Value) any {
	switch t := x.Type; {
	case t == nil:
	case t.IsFloat() && !math.IsInf(x.Float, 0):
		return x.Float
	case t.IsInteger() || t.Kind == vector.KindDecimal:
		return json.Number(x.String())
	case t.Kind == vector.KindBool:
		return x.Int != 0
	case t.Kind == vector.KindText && utf8.ValidString(x.Bytes):
		return x.Bytes
	case t.Kind == vector.KindDate || t.Kind == vector.KindTimestamp:
		// The protocol has readers allow for the microseconds that this cuts off.
		if text, ok := formatTime(x, "2006-01-02T15:04:05.000"); ok {
			return text
		}
	}
	return nil
}

// formatTime spells a date, or a timestamp in the given layout, if its year has four digits.
func formatTime(x vector.Value, layout string) (string, bool) {
	at := time.UnixMicro(x.Int).UTC()
	if x.Type.Kind == vector.KindDate {
		at, layout = time.Unix(0, 0).UTC().AddDate(0, 0, int(x.Int)), time.DateOnly
	} else if x.Type.Zoned {
		layout = strings.Replace(layout, " ", "T", 1) + "Z"
	}
	return at.Format(layout), at.Year() >= 1 && at.Year() <= 9999
}

func canPartition(t *vector.Type) bool {
	return !t.IsNested() && !t.IsFloat() && t.Kind != vector.KindBlob
}

// encodePartition spells the values of the named columns.
func encodePartition(columns []string, values []vector.Value) (textMap, error) {
	texts := make(textMap, len(columns))
	for i, x := range values {
		text, ok := "", true
		switch {
		case x.Null:
		case x.Type.Kind == vector.KindDate || x.Type.Kind == vector.KindTimestamp:
			text, ok = formatTime(x, "2006-01-02 15:04:05.000000")
		default:
			text = x.String()
			ok = text != "" && utf8.ValidString(text)
		}
		if !ok {
			return nil, fault.Invalidf("partition column %s cannot hold %q: Delta takes empty text for NULL, and years from 1 to 9999", names.Quote(columns[i]), x)
		}
		texts[columns[i]] = text
	}
	return texts, nil
}

// folderOf returns the Hive-style folder of a partition.
func folderOf(columns []string, values textMap) string {
	folders := make([]string, len(columns))
	for i, column := range columns {
		text := table.NullPartition
		if value := lookUp(values, column); value != "" {
			text = escape(value)
		}
		folders[i] = escape(column) + "=" + text
		folders[i] = folders[i][:min(len(folders[i]), longestFolder)]
	}
	return strings.Join(folders, "/")
}

func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }
