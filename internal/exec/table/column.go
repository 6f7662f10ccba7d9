package table

import (
	"encoding/binary"

	"flightd/internal/memory"
	"flightd/internal/vector"
)

// Each chunk of strings is twice the one before, up to 256 KiB, unless a string is longer.
const (
	smallestChunk  = 1 << 10
	chunkDoublings = 8
)

// column is a vector over pooled buffers. A nested one grows by itself
// instead, and is charged afterwards.
type column struct {
	vector.Vector
	// extra counts the bytes of the string chunks, or all of a nested column.
	extra int64
}

func (c *column) open(t *vector.Type) *vector.Vector {
	*c = column{}
	if c.Type = t; t.IsNested() {
		c.Reset(t, 0)
	}
	return &c.Vector
}

func (c *column) size() int64 {
	if c.Type.IsNested() {
		return c.extra
	}
	return int64(cap(c.Data)+8*cap(c.Valid)) + c.extra
}

func (c *column) close(account *memory.Account) {
	if c.Type.IsNested() {
		account.Release(c.extra)
	} else {
		memory.Free(account, c.Data)
		memory.Free(account, c.Valid)
		for _, chunk := range c.Buffers {
			memory.Free(account, chunk)
		}
	}
	c.open(c.Type)
}

func (c *column) append(account *memory.Account, src *vector.Vector, rows []int32) error {
	if c.Type.IsNested() {
		c.Append(src, rows)
		return c.chargeGrowth(account)
	}
	first, width := c.Len, c.Type.Width()
	if err := c.extend(account, len(rows)); err != nil {
		return err
	}
	copyValues(c.Data[first*width:], src, rows)
	if err := c.copyNulls(account, first, src, rows); err != nil {
		return err
	}
	if c.Type.Layout() != vector.LayoutView {
		return nil
	}
	if src.Form == vector.Dictionary {
		src = src.Dict
	}
	return c.copyStrings(account, vector.Values[vector.View](&c.Vector)[first:], src.Buffers)
}

func (c *column) chargeGrowth(account *memory.Account) error {
	growth := int64(c.Size()) - c.extra
	if growth <= 0 {
		return nil
	}
	err := account.Reserve(growth)
	if err == nil {
		c.extra += growth
	}
	return err
}

// extend adds n arbitrary values that are not NULL.
func (c *column) extend(account *memory.Account, n int) (err error) {
	first := c.Len
	c.Len += n
	if c.Data, err = memory.Grow(account, c.Data, c.Len*c.Type.Width()); err != nil || c.Valid == nil || n == 0 {
		return err
	}
	if c.Valid, err = memory.Grow(account, c.Valid, vector.Words(c.Len)); err == nil {
		c.Valid[first>>6] |= ^uint64(0) << (first & 63)
		c.Valid[first>>6+1:].Fill()
	}
	return err
}

// copyNulls also zeroes each NULL's slot, so that every view can be followed.
func (c *column) copyNulls(account *memory.Account, first int, src *vector.Vector, rows []int32) (err error) {
	if !src.MayHaveNulls() {
		return nil
	}
	width := c.Type.Width()
	for i, row := range rows {
		if !src.IsNull(int(row)) {
			continue
		}
		if c.Valid == nil {
			if c.Valid, err = memory.Make[uint64](account, vector.Words(c.Len)); err != nil {
				return err
			}
			c.Valid.Fill()
		}
		c.Valid.Clear(first + i)
		clear(c.Data[(first+i)*width:][:width])
	}
	return nil
}

func (c *column) copyStrings(account *memory.Account, views []vector.View, buffers [][]byte) error {
	Warm(views, buffers)
	for i := range views {
		view := &views[i]
		if view.Len <= vector.MaxInline {
			continue
		}
		text, last := view.Bytes(buffers), len(c.Buffers)-1
		if last < 0 || len(text) > cap(c.Buffers[last])-len(c.Buffers[last]) {
			chunk, err := memory.Make[byte](account, max(len(text), smallestChunk<<min(len(c.Buffers), chunkDoublings)))
			if err != nil {
				return err
			}
			c.Buffers, c.extra = append(c.Buffers, chunk[:0]), c.extra+int64(cap(chunk))
			last++
		}
		chunk := c.Buffers[last]
		*view = vector.View{Len: view.Len, Prefix: binary.LittleEndian.Uint32(text), Buffer: uint32(last), Offset: uint32(len(chunk))}
		chunk = append(chunk, text...)
		c.Buffers[last] = chunk
	}
	return nil
}

func (c *column) reserve(account *memory.Account, rows int) error {
	size := rows * c.Type.Width()
	if c.Type.IsNested() || size <= cap(c.Data) {
		return nil
	}
	data, err := memory.Grow(account, c.Data, size)
	c.Data = data[:len(c.Data)]
	return err
}

// absorb moves the rows of other to the end of c. Strings change hands without a copy.
func (c *column) absorb(account *memory.Account, other *column) error {
	defer other.close(account)
	if c.Type.IsNested() {
		return c.append(account, &other.Vector, vector.Rows(other.Len))
	}
	first := c.Len
	if err := c.extend(account, other.Len); err != nil {
		return err
	}
	copy(c.Data[first*c.Type.Width():], other.Data)
	if shift := uint32(len(c.Buffers)); shift > 0 && len(other.Buffers) > 0 {
		views := vector.Values[vector.View](&c.Vector)[first:]
		for i := range views {
			if views[i].Len > vector.MaxInline {
				views[i].Buffer += shift
			}
		}
	}
	c.Buffers, c.extra = append(c.Buffers, other.Buffers...), c.extra+other.extra
	other.Buffers = nil
	if other.Valid == nil {
		return nil
	}
	return c.copyNulls(account, first, &other.Vector, vector.Rows(other.Len))
}

func copyValues(dst []byte, src *vector.Vector, rows []int32) {
	switch src.Type.Width() {
	case 1:
		gather(dst, src, rows)
	case 2:
		gather(vector.Reinterpret[uint16](dst), src, rows)
	case 4:
		gather(vector.Reinterpret[uint32](dst), src, rows)
	case 8:
		gather(vector.Reinterpret[uint64](dst), src, rows)
	case 16:
		gather(vector.Reinterpret[vector.Int128](dst), src, rows)
	}
}

func gather[T any](dst []T, src *vector.Vector, rows []int32) {
	dst = dst[:len(rows)]
	switch src.Form {
	case vector.Constant:
		value := vector.Values[T](src)[0]
		for i := range dst {
			dst[i] = value
		}
	case vector.Dictionary:
		values, codes := vector.Values[T](src.Dict), src.Codes
		for i, row := range rows {
			dst[i] = values[codes[row]]
		}
	case vector.Flat:
		if IsIdentity(rows) {
			copy(dst, vector.Values[T](src))
		} else {
			vector.Gather(dst, vector.Values[T](src), rows)
		}
	}
}

// IsIdentity reports whether rows is the shared selection that vector.Rows returns.
func IsIdentity(rows []int32) bool { return len(rows) > 0 && &rows[0] == &vector.Rows(1)[0] }
