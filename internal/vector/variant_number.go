package vector

import (
	"bytes"
	"math"
	"strconv"
	"unsafe"
)

// A number of any type is its decimal digits, as 0.digits times ten to the
// exponent. The form of an exact one is its scale, and that of a float one of these.
const (
	formDouble   = 0x40
	formSingle   = formDouble | 1
	formMinus    = 2 // added for a negative zero
	exponentBias = 1 << 15
	// longestNumber has room for the digits of any number, with a sign or an exponent.
	longestNumber = 64
)

// Exact adds an integer or decimal of at most MaxPrecision digits.
func (w *VariantWriter) Exact(unscaled Int128, scale int) {
	var buffer [longestNumber]byte
	digits := unscaled.Abs().AppendDigits(buffer[:0])
	w.number(unscaled.Hi < 0, digits, len(digits)-scale, byte(scale))
}

func (w *VariantWriter) float(f float64, t *Type) {
	form := byte(formDouble)
	if t.Kind == KindFloat32 {
		form = formSingle
	}
	switch {
	case math.IsNaN(f):
		w.Bytes = append(w.Bytes, tagNaN, form)
	case math.IsInf(f, 1):
		w.Bytes = append(w.Bytes, tagGreatest, form)
	case math.IsInf(f, -1):
		w.Bytes = append(w.Bytes, tagLeast, form)
	case f == 0 && math.Signbit(f):
		w.Bytes = append(w.Bytes, tagZero, form|formMinus)
	default:
		var buffer [longestNumber]byte
		digits, power, _ := bytes.Cut(strconv.AppendFloat(buffer[:0], math.Abs(f), 'e', -1, 8*t.Width()), []byte("e"))
		exponent, _ := strconv.Atoi(string(power))
		if len(digits) > 1 {
			digits[1], digits = digits[0], digits[1:] // over the point
		}
		w.number(f < 0, digits, exponent+1, form)
	}
}

func (w *VariantWriter) number(isNegative bool, digits []byte, exponent int, form byte) {
	for len(digits) > 0 && digits[len(digits)-1] == '0' {
		digits = digits[:len(digits)-1]
	}
	if len(digits) == 0 {
		w.Bytes = append(w.Bytes, tagZero, form)
		return
	}
	exponent += exponentBias
	start := len(w.Bytes)
	w.Bytes = append(append(append(w.Bytes, tagPositive, byte(exponent>>8), byte(exponent)), digits...), 0, form)
	if isNegative {
		w.Bytes[start] = tagNegative
		for i := start + 1; i < len(w.Bytes)-1; i++ {
			w.Bytes[i] ^= 0xff
		}
	}
}

// inversion returns what a number's bytes were inverted with.
func (v VariantValue) inversion() byte {
	if v[0] == tagNegative {
		return 0xff
	}
	return 0
}

func (v VariantValue) exponent() int {
	return int(v[1]^v.inversion())<<8 | int(v[2]^v.inversion()) - exponentBias
}

// digits are still inverted.
func (v VariantValue) digits() VariantValue { return v[3 : len(v)-2] }

func (v VariantValue) number() Value {
	switch form := v[len(v)-1]; {
	case form < formDouble:
		return v.exact(int(form))
	case form&formSingle == formSingle:
		return Value{Type: Float32, Float: v.float(32)}
	}
	return DoubleValue(v.float(64))
}

// decimalTypes has, for each scale, the widest decimal of 64 bits and of 128.
var decimalTypes = func() (types [MaxPrecision + 1][2]*Type) {
	for scale := range types {
		types[scale] = [2]*Type{DecimalOf(MaxShortPrecision, scale), DecimalOf(MaxPrecision, scale)}
	}
	return types
}()

func (v VariantValue) exact(scale int) Value {
	var unscaled Int128
	if v[0] != tagZero {
		unscaled = v.unscaled(scale)
	}
	switch n, fits := unscaled.Int64(); {
	case scale == 0 && fits:
		return IntValue(Int64, n)
	case scale < MaxShortPrecision && unscaled.Fits(MaxShortPrecision):
		return IntValue(decimalTypes[scale][0], n)
	}
	return Value{Type: decimalTypes[scale][1], Wide: unscaled}
}

func (v VariantValue) unscaled(scale int) Int128 {
	digits, inversion := v.digits(), v.inversion()
	head, short := min(len(digits), MaxShortPrecision), int64(0)
	for i := range head {
		short = 10*short + int64(digits[i]^inversion-'0')
	}
	n := Int128From(short)
	for i := head; i < len(digits); i++ {
		n, _ = n.Mul(Pow10(1))
		n, _ = n.Add(Int128From(int64(digits[i] ^ inversion - '0')))
	}
	if zeros := v.exponent() + scale - len(digits); zeros > 0 {
		n, _ = n.Mul(Pow10(zeros))
	}
	return n.negIf(inversion != 0)
}

func (v VariantValue) float(bits int) float64 {
	switch v[0] {
	case tagNaN:
		return math.NaN()
	case tagLeast, tagGreatest:
		return math.Inf(int(v[0]) - tagZero)
	case tagZero:
		return math.Copysign(0, float64(1-int(v[1]&formMinus)))
	}
	var buffer [longestNumber]byte
	text := append(buffer[:0], '.')
	for _, digit := range []byte(v.digits()) {
		text = append(text, digit^v.inversion())
	}
	text = strconv.AppendInt(append(text, 'e'), int64(v.exponent()), 10)
	f, _ := strconv.ParseFloat(unsafe.String(&text[0], len(text)), bits)
	return math.Copysign(f, float64(int(v[0])-tagZero))
}
