package vector

import (
	"cmp"
	"math/big"
	"math/bits"
	"strconv"
)

// Int128 is a signed integer, laid out as Arrow's decimal128.
type Int128 struct {
	Lo uint64
	Hi int64
}

// Int128From widens an integer.
func Int128From(n int64) Int128 { return Int128{uint64(n), n >> 63} }

var powersOfTen = func() (powers [MaxPrecision + 1]Int128) {
	powers[0] = Int128From(1)
	for i := 1; i < len(powers); i++ {
		powers[i], _ = powers[i-1].Mul(Int128From(10))
	}
	return powers
}()

// Pow10 returns ten to the power n, for n up to MaxPrecision.
func Pow10(n int) Int128 { return powersOfTen[n] }

// Int64 narrows a, and reports whether it fits.
func (a Int128) Int64() (int64, bool) { return int64(a.Lo), a.Hi == int64(a.Lo)>>63 }

// Fits reports whether a has at most the given number of digits.
func (a Int128) Fits(precision int) bool {
	a = a.Abs()
	return a.Hi >= 0 && a.Cmp(powersOfTen[precision]) < 0
}

// Add returns a+b, and false on overflow.
func (a Int128) Add(b Int128) (Int128, bool) {
	lo, carry := bits.Add64(a.Lo, b.Lo, 0)
	hi := a.Hi + b.Hi + int64(carry)
	return Int128{lo, hi}, (a.Hi^hi)&(b.Hi^hi) >= 0
}

// Sub returns a-b, and false on overflow.
func (a Int128) Sub(b Int128) (Int128, bool) {
	lo, borrow := bits.Sub64(a.Lo, b.Lo, 0)
	hi := a.Hi - b.Hi - int64(borrow)
	return Int128{lo, hi}, (a.Hi^b.Hi)&(a.Hi^hi) >= 0
}

// Neg returns -a.
func (a Int128) Neg() Int128 {
	lo, borrow := bits.Sub64(0, a.Lo, 0)
	return Int128{lo, -a.Hi - int64(borrow)}
}

// Abs returns a without its sign.
func (a Int128) Abs() Int128 { return a.negIf(a.Hi < 0) }

func (a Int128) negIf(negate bool) Int128 {
	if negate {
		return a.Neg()
	}
	return a
}

// Mul64 returns a*b, which always fits.
func Mul64(a, b int64) Int128 {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	return Int128{lo, int64(hi) - (a>>63)&b - (b>>63)&a}
}

// Mul returns a*b, and false on overflow.
func (a Int128) Mul(b Int128) (Int128, bool) {
	negative := a.Hi^b.Hi < 0
	a, b = a.Abs(), b.Abs()
	if b.Hi != 0 {
		a, b = b, a
	}
	hi, lo := bits.Mul64(a.Lo, b.Lo)
	lost, cross := bits.Mul64(uint64(a.Hi), b.Lo)
	hi, carry := bits.Add64(hi, cross, 0)
	return Int128{lo, int64(hi)}.negIf(negative), b.Hi == 0 && lost == 0 && carry == 0 && int64(hi) >= 0
}

// QuoRem divides as Go does, towards zero. b must not be zero.
func (a Int128) QuoRem(b Int128) (quotient, remainder Int128) {
	x, y := a.Abs(), b.Abs()
	if y.Hi == 0 {
		lo, rest := bits.Div64(uint64(x.Hi)%y.Lo, x.Lo, y.Lo)
		quotient, remainder = Int128{lo, int64(uint64(x.Hi) / y.Lo)}, Int128{Lo: rest}
	} else {
		q, r := new(big.Int).QuoRem(x.Big(), y.Big(), new(big.Int))
		quotient, _ = Int128FromBig(q)
		remainder, _ = Int128FromBig(r)
	}
	return quotient.negIf(a.Hi^b.Hi < 0), remainder.negIf(a.Hi < 0)
}

// QuoRound divides, and rounds halves away from zero.
func (a Int128) QuoRound(b Int128) Int128 {
	quotient, remainder := a.QuoRem(b)
	if rest, _ := b.Abs().Sub(remainder.Abs()); remainder.Abs().Cmp(rest) >= 0 {
		quotient, _ = quotient.Add(Int128From(1).negIf(a.Hi^b.Hi < 0))
	}
	return quotient
}

// Cmp returns -1, 0 or 1 as a is less than, equal to or greater than b.
func (a Int128) Cmp(b Int128) int {
	if a.Hi != b.Hi {
		return cmp.Compare(a.Hi, b.Hi)
	}
	return cmp.Compare(a.Lo, b.Lo)
}

// Float64 returns a as a float.
func (a Int128) Float64() float64 {
	if n, fits := a.Int64(); fits {
		return float64(n)
	}
	return float64(a.Hi)*(1<<64) + float64(a.Lo)
}

// Big returns a as a big integer.
func (a Int128) Big() *big.Int {
	n := big.NewInt(a.Hi)
	return n.Add(n.Lsh(n, 64), new(big.Int).SetUint64(a.Lo))
}

// Int128FromBig narrows n, and reports whether it fits.
func Int128FromBig(n *big.Int) (Int128, bool) {
	size := new(big.Int).Abs(n)
	lo := size.Uint64()
	return Int128{lo, size.Rsh(size, 64).Int64()}.negIf(n.Sign() < 0), n.BitLen() < 128
}

// AppendDigits appends a in base ten.
func (a Int128) AppendDigits(text []byte) []byte {
	if n, fits := a.Int64(); fits {
		return strconv.AppendInt(text, n, 10)
	}
	return a.Big().Append(text, 10)
}

func (a Int128) String() string { return string(a.AppendDigits(nil)) }
