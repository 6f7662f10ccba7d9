package spelling

import "bytes"

// AppendNumber appends a number in plain form, such as -1234.5 for "-1.234,5".
func (h Habits) AppendNumber(dst, text []byte) ([]byte, Verdict) {
	if h.Mark == Comma {
		return verdictOf(appendNumber(dst, text, ',', '.'))
	}
	plain, byPoint := appendNumber(dst, text, '.', ',')
	if h.Mark == Point || byPoint && !bytes.ContainsAny(text, ",.") {
		return verdictOf(plain, byPoint)
	}
	var scratch [64]byte
	other, byComma := appendNumber(scratch[:0], text, ',', '.')
	switch {
	case !byComma || byPoint && h.Mark == LikelyPoint && bytes.IndexByte(text, ',') < 0:
		return verdictOf(plain, byPoint)
	case byPoint:
		return plain, Ambiguous
	}
	return append(dst, other...), Ambiguous // 1,5 may be a list as well
}

func verdictOf(plain []byte, ok bool) ([]byte, Verdict) {
	if !ok {
		return plain, Unreadable
	}
	return plain, Clear
}

var (
	minusSigns  = []string{"-", "\u2212"}
	groupSpaces = []string{" ", "\u00a0", "\u202f", "'", "\u2019"}
)

func cutAny(text []byte, prefixes []string) ([]byte, bool) {
	for _, prefix := range prefixes {
		if len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix {
			return text[len(prefix):], true
		}
	}
	return text, false
}

func leadingDigits(text []byte) (count int) {
	for count < len(text) && text[count]-'0' <= 9 {
		count++
	}
	return count
}

func appendNumber(dst, text []byte, mark, group byte) ([]byte, bool) {
	text, negative := cutAny(text, minusSigns)
	if negative {
		dst = append(dst, '-')
	}
	digits := leadingDigits(text)
	mayGroup := digits >= 1 && digits <= 3 && text[0] != '0'
	dst, text = append(dst, text[:digits]...), text[digits:]
	for mayGroup && len(text) > 0 {
		rest, isGroup := text[1:], text[0] == group
		if !isGroup {
			rest, isGroup = cutAny(text, groupSpaces)
		}
		if !isGroup || leadingDigits(rest) != 3 {
			break
		}
		dst, text = append(dst, rest[:3]...), rest[3:]
	}
	if len(text) > 0 && text[0] == mark {
		fraction := leadingDigits(text[1:])
		if fraction == 0 {
			return dst, false
		}
		dst, text, digits = append(append(dst, '.'), text[1:1+fraction]...), text[1+fraction:], digits+fraction
	}
	return append(dst, text...), digits > 0 && (len(text) == 0 || isExponent(text))
}

func isExponent(text []byte) bool {
	if len(text) < 2 || text[0]|' ' != 'e' {
		return false
	}
	if text = text[1:]; text[0] == '+' || text[0] == '-' {
		text = text[1:]
	}
	return len(text) > 0 && leadingDigits(text) == len(text)
}
