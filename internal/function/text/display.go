package text

import (
	"fmt"
	"math"
	"strings"

	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/vector"
)

func init() {
	double := vector.Float64
	registry.Define("format_bytes formatreadablesize", fn(varchar, bigint).Runs(sizeIn(1024, "KiB", "MiB", "GiB", "TiB", "PiB")))
	registry.Define("formatreadabledecimalsize", fn(varchar, bigint).Runs(sizeIn(1000, "kB", "MB", "GB", "TB", "PB")))
	registry.Define("bar", fn(varchar, double, double, double, double).MayFail().Runs(kernel.Strings(bar)).Optional(1)...)
}

// sizeIn cuts a size to one digit after the point.
func sizeIn(step uint64, units ...string) kernel.Prepare {
	return kernel.Strings(func(r *row, dst []byte) []byte {
		size, rest, unit := uint64(r.Int(0)), uint64(0), -1
		if r.Int(0) < 0 {
			dst, size = append(dst, '-'), -size
		}
		for ; size >= step && unit+1 < len(units); unit++ {
			size, rest = size/step, size%step
		}
		if unit < 0 {
			return fmt.Appendf(dst, "%d %s", size, "bytes"[:5-kernel.Bit(size == 1)])
		}
		return fmt.Appendf(dst, "%d.%d %s", size, rest*10/step, units[unit])
	})
}

func bar(r *row, dst []byte) []byte {
	x, low, high, width := r.Float(0), r.Float(1), r.Float(2), 80.0
	if r.Has(3) {
		width = r.Float(3)
	}
	var filled float64
	if x > low && !math.IsNaN(high) {
		if filled = width; x < high {
			filled = width * (x - low) / (high - low)
		}
	}
	if !(width >= 1 && width <= 1000) || math.IsNaN(filled) || math.IsInf(filled, 0) {
		r.Failf("bar needs finite bounds and a width from 1 to 1000, not %v", width)
		return dst
	}
	eighths := int(filled * 8)
	blocks := strings.Repeat("█", eighths/8) + [...]string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
	return fmt.Appendf(dst, "%-*s", int(width), blocks)
}
