package cast

import (
	"math"
	"strconv"
	"strings"

	"flightd/internal/vector"
)

// parseExact reads a number as so many units of ten to the minus scale,
// rounding halves away from zero.
func parseExact(text string, t *vector.Type) (vector.Int128, bool) {
	if n, ok := parsePlain(text); ok {
		return vector.Int128From(n).Mul(vector.Pow10(t.Scale))
	}
	text, ok := withoutSeparators(strings.TrimSpace(text))
	if len(text) > 2 && text[0] == '0' && (text[1]|' ' == 'x' || text[1]|' ' == 'b') && t.IsInteger() {
		n, err := strconv.ParseUint(text, 0, 64)
		return vector.Int128{Lo: n}, err == nil
	}
	text, negative := strings.CutPrefix(text, "-")
	if !negative {
		text = strings.TrimPrefix(text, "+")
	}
	shift := t.Scale
	if at := strings.IndexAny(text, "eE"); at >= 0 {
		exponent, err := strconv.ParseInt(text[at+1:], 10, 16)
		text, shift, ok = text[:at], shift+int(exponent), ok && err == nil
	}
	whole, fraction, _ := strings.Cut(text, ".")
	n, fits := readDigits(whole, fraction, len(whole)+shift)
	if negative {
		n = n.Neg()
	}
	return n, ok && fits
}

// parsePlain reads the common case: a few digits and perhaps a minus sign.
func parsePlain(text string) (int64, bool) {
	digits, negative := strings.CutPrefix(text, "-")
	if len(digits) == 0 || len(digits) > vector.MaxShortPrecision {
		return 0, false
	}
	var n int64
	for i := range len(digits) {
		digit := digits[i] - '0'
		if digit > 9 {
			return 0, false
		}
		n = n*10 + int64(digit)
	}
	if negative {
		n = -n
	}
	return n, true
}

// readDigits returns the first keep of the digits, padded with zeros and rounded by the next.
func readDigits(whole, fraction string, keep int) (n vector.Int128, ok bool) {
	count := len(whole) + len(fraction)
	for i := 0; i < count || i < keep; i++ {
		var digit byte
		switch {
		case i < len(whole):
			digit = whole[i] - '0'
		case i < count:
			digit = fraction[i-len(whole)] - '0'
		case n == vector.Int128{}:
			return n, count > 0
		}
		switch {
		case digit > 9 || i < keep && !n.Fits(vector.MaxPrecision-1):
			return n, false
		case i < keep:
			n, _ = n.Mul(vector.Int128From(10))
			n, _ = n.Add(vector.Int128From(int64(digit)))
		case i == keep && digit >= 5:
			n, _ = n.Add(vector.Int128From(1))
		}
	}
	return n, count > 0
}

// withoutSeparators drops underscores, which may stand only between digits.
func withoutSeparators(text string) (string, bool) {
	if !strings.Contains(text, "_") {
		return text, true
	}
	for i := range len(text) {
		if text[i] == '_' && (i == 0 || i == len(text)-1 || text[i-1]-'0' > 9 || text[i+1]-'0' > 9) {
			return text, false
		}
	}
	return strings.ReplaceAll(text, "_", ""), true
}

func parseFloat(text string, bits int) (float64, bool) {
	text, ok := withoutSeparators(strings.TrimSpace(text))
	x, err := strconv.ParseFloat(text, bits)
	if err != nil && (strings.EqualFold(text, "-nan") || strings.EqualFold(text, "+nan")) {
		return math.NaN(), true
	}
	// A number beyond the range is infinite, as in DuckDB.
	return x, ok && (err == nil || math.IsInf(x, 0)) && !strings.ContainsAny(text, "xX")
}

func parseBool(text string) (value, ok bool) {
	switch strings.ToLower(text) {
	case "true", "t", "yes", "y", "1":
		return true, true
	case "false", "f", "no", "n", "0":
		return false, true
	}
	return false, false
}
