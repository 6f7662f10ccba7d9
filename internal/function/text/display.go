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

	registry.Define("parse_filename", fn(varchar, varchar, vector.Bool).Runs(kernel.Strings(fileName)).Optional(1)...)
	defineMapping("parse_dirpath", func(dst, s []byte) []byte {
		return append(dst, s[:max(strings.LastIndexAny(kernel.String(s), separators), kernel.Bit(isRoot(kernel.String(s))))]...)
	})
	defineMapping("parse_dirname", func(dst, s []byte) []byte {
		at := strings.IndexAny(kernel.String(s), separators)
		return append(dst, s[:max(at, kernel.Bit(at == 0))]...)
	})
	registry.Define("parse_path", fn(vector.ListOf(varchar), varchar).Runs(kernel.Lists(func(r *row, parts *vector.Vector) {
		if strings.IndexAny(r.Text(0), separators) == 0 {
			parts.AppendBytes(r.Bytes(0)[:1])
		}
		for part := range strings.FieldsFuncSeq(r.Text(0), func(c rune) bool { return strings.ContainsRune(separators, c) }) {
			parts.AppendBytes([]byte(part))
		}
	})))
}

const separators = `/\`

func isRoot(path string) bool { return len(path) == 1 && strings.Contains(separators, path) }

func fileName(r *row, dst []byte) []byte {
	name := r.Text(0)[strings.LastIndexAny(r.Text(0), separators)+1:]
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 && r.Has(1) && r.Int(1) != 0 {
		name = name[:dot]
	}
	return append(dst, name...)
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
