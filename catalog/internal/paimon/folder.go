package paimon

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"

	"flightd/catalog/internal/table"
	"flightd/internal/vector"
)

// folderName returns the key=value folder that Java gives a partition's value.
// It may be wrong for floats, times and bytes.
func folderName(key field, x vector.Value, options map[string]string) string {
	text := ""
	switch isLegacy := !strings.EqualFold(options["partition.legacy-name"], "false"); {
	case x.Null:
	case x.Type.Kind == vector.KindDate && isLegacy:
		text = strconv.FormatInt(x.Int, 10)
	case x.Type.Kind == vector.KindTimestamp && isLegacy:
		text = shortestTimestamp(x)
	case x.Type.Kind == vector.KindTimestamp:
		text = spellTimestamp(x, key.length)
	case x.Type.Kind == vector.KindDecimal:
		text = spellDecimal(x)
	default:
		text = x.String()
	}
	if strings.TrimFunc(text, isJavaSpace) == "" {
		text = cmp.Or(options["partition.default-name"], "__DEFAULT_PARTITION__")
	}
	return table.EscapePartition(key.Name) + "=" + table.EscapePartition(text)
}

// isJavaSpace adds ASCII's four separators to Unicode's spaces, and leaves out
// NEL and those that do not break.
func isJavaSpace(r rune) bool {
	return r >= 0x1c && r <= 0x1f || unicode.IsSpace(r) && !strings.ContainsRune("\u0085\u00a0\u2007\u202f", r)
}

// shortestTimestamp prints as Java's LocalDateTime does.
func shortestTimestamp(x vector.Value) string {
	at := vector.TimeFrom(x.Int, x.Type.Unit).UTC()
	text := at.Format("2006-01-02T15:04:05.000000000")
	if at.Year() > 9999 {
		text = "+" + text
	}
	for _, zeros := range []string{"000", "000", ".000", ":00"} {
		var isZero bool
		if text, isZero = strings.CutSuffix(text, zeros); !isZero {
			break
		}
	}
	return text
}

// spellDecimal has a digit before the point, even if the type has none.
func spellDecimal(x vector.Value) string {
	text := x.String()
	if digits := strings.TrimPrefix(text, "-"); strings.HasPrefix(digits, ".") {
		return strings.Replace(text, ".", "0.", 1)
	}
	return text
}
