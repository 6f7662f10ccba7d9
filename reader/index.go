package reader

import (
	"fmt"

	"flightd/internal/fault"
	"flightd/internal/memory"
	"flightd/reader/internal/column"
	"flightd/reader/internal/format"
)

// metadata returns the cached form of a part of the file, which takes at most
// expansion times its stored size. It is the zero value if the memory limit has
// no room for it, since the pages can be read without.
func metadata[T any](g *group, w *worker, c *column.Chunk, place format.Range, expansion int64, parse func([]byte) (T, error)) (T, error) {
	value, err := cached(g.source.cache, cacheKey{g.file.Object, place.Offset}, func(reserve func(int64) error) (none T, _ error) {
		if err := reserve(place.Length * expansion); err != nil {
			return none, err
		}
		data, err := memory.Make[byte](w.env.Memory, int(place.Length))
		if err != nil {
			return none, err
		}
		defer memory.Free(w.env.Memory, data)
		if err := g.bytes.ReadAt(w.env.Context, w.env.Wait, data, place.Offset); err != nil {
			return none, err
		}
		return parse(data)
	})
	if err != nil && fault.KindOf(err) != fault.Exhausted {
		return value, fmt.Errorf("column %s: %w", c.Leaf.Path, err)
	}
	return value, nil
}

func (g *group) offsetIndex(w *worker, c *column.Chunk) (format.OffsetIndex, error) {
	if c.Meta.OffsetIndex.Length == 0 {
		return nil, nil
	}
	return metadata(g, w, c, c.Meta.OffsetIndex, format.IndexExpansion, func(data []byte) (format.OffsetIndex, error) {
		return format.ParseOffsetIndex(data, c.Meta, g.meta.Rows)
	})
}

func (g *group) columnIndex(w *worker, c *column.Chunk) (format.ColumnIndex, error) {
	if c.Meta.ColumnIndex.Length < int64(len(c.Index)) {
		return nil, nil
	}
	index, err := metadata(g, w, c, c.Meta.ColumnIndex, format.IndexExpansion, func(data []byte) (format.ColumnIndex, error) {
		return format.ParseColumnIndex(data, len(c.Index))
	})
	if len(index) != len(c.Index) {
		return nil, err
	}
	return index, err
}

func (g *group) bloomFilter(w *worker, c *column.Chunk) (format.Bloom, error) {
	place, size := c.Meta.Bloom, g.file.Object.Size
	if place.Offset == 0 {
		return nil, nil
	}
	if place.Length == 0 && !g.source.cache.has(cacheKey{g.file.Object, place.Offset}) {
		header := make([]byte, min(format.BloomHeaderSize, size-place.Offset))
		if err := g.bytes.ReadAt(w.env.Context, w.env.Wait, header, place.Offset); err != nil {
			return nil, err
		}
		bits, _ := format.ParseBloomHeader(header) // parsed again below, where an error is named
		place.Length = min(max(bits.End(), int64(len(header))), size-place.Offset)
	}
	return metadata(g, w, c, place, 1, func(data []byte) (format.Bloom, error) {
		if len(data) == 0 {
			return nil, nil
		}
		bits, err := format.ParseBloomHeader(data)
		if err != nil || bits.End() > int64(len(data)) {
			return nil, err
		}
		return append(format.Bloom(nil), data[bits.Offset:bits.End()]...), nil
	})
}
