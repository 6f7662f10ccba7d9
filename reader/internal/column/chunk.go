package column

import (
	"errors"
	"fmt"
	"hash/crc32"
	"sync"
	"sync/atomic"

	"flightd/internal/fault"
	"flightd/internal/memory"
	"flightd/internal/vector"
	"flightd/reader/internal/codec"
	"flightd/reader/internal/fetch"
	"flightd/reader/internal/format"
	"flightd/reader/internal/thrift"
	"flightd/reader/internal/values"
)

const (
	// A page header is first sought in so many bytes. Statistics can lengthen it.
	usualHeaderSize   = 256
	largestHeaderSize = 16 << 20
	// chunkSlack is how far a chunk may pass its end. Early versions of
	// parquet-mr left the dictionary's header out of its size.
	chunkSlack = 100
	padding    = max(values.Padding, codec.Slack)
)

// Chunk is one leaf of one row group, shared by the lanes that read it.
type Chunk struct {
	*values.Decoder
	Meta *format.Chunk
	File *fetch.File
	// Index may be nil. It does not change once a cursor has the chunk.
	Index format.OffsetIndex
	// BytesRead counts the pages that were read, as stored.
	BytesRead atomic.Int64

	mu         sync.Mutex
	dictionary atomic.Pointer[Dictionary]
}

// Dictionary is the decoded entries of a chunk's dictionary page.
type Dictionary struct {
	// Entries is flat. A dictionary of strings also has them with one more,
	// which is NULL.
	Entries, withNull vector.Vector

	page  []byte
	array values.Array
	views []vector.View
}

// Close frees the dictionary, once no vector refers to it.
func (c *Chunk) Close(account *memory.Account) {
	if d := c.dictionary.Swap(nil); d != nil {
		d.free(account)
	}
}

func (d *Dictionary) free(account *memory.Account) {
	memory.Free(account, d.page)
	memory.Free(account, d.views)
	d.array.Free(account)
}

// named puts the column's name before an error.
func (c *Chunk) named(err error) error {
	if err == nil || errors.Is(err, ErrBatchTooLarge) {
		return err
	}
	return fmt.Errorf("column %s: %w", c.Leaf.Path, err)
}

// Dictionary reads the chunk's dictionary, the first time that it is wanted.
func (c *Chunk) Dictionary(env *Env) (*Dictionary, error) {
	d, err := c.sharedDictionary(env)
	return d, c.named(err)
}

func (c *Chunk) sharedDictionary(env *Env) (*Dictionary, error) {
	if d := c.dictionary.Load(); d != nil {
		return d, nil
	}
	if !c.mu.TryLock() {
		env.Wait(c.mu.Lock)
	}
	defer c.mu.Unlock()
	if d := c.dictionary.Load(); d != nil {
		return d, nil
	}
	d := &Dictionary{}
	if err := c.readDictionary(env, d); err != nil {
		d.free(env.Memory)
		return nil, err
	}
	c.dictionary.Store(d)
	return d, nil
}

func (c *Chunk) readDictionary(env *Env, d *Dictionary) error {
	place := c.Meta.Range
	if c.Meta.DictionaryLength > 0 {
		place.Length = c.Meta.DictionaryLength
	}
	header, err := c.readHeader(env, place)
	switch {
	case err != nil:
		return err
	case header.Kind != format.DictionaryPage:
		return fault.Corruptf("there are dictionary codes but no dictionary")
	case header.Encoding != format.Plain && header.Encoding != format.PlainDictionary:
		return fault.Unsupportedf("a dictionary in the encoding %s", header.Encoding)
	}
	if err := c.readPage(env, &d.page, place.Offset, &header, c.Meta.Codec); err != nil {
		return err
	}
	n := int(header.Slots)
	if err := c.Decode(&d.array, env.Memory, format.Plain, d.page, n); err != nil {
		return err
	}
	d.Entries.Type, d.Entries.Len, d.Entries.ID = c.Type, n, vector.NewID()
	if c.Type.Layout() != vector.LayoutView {
		d.Entries.Data = d.array.Data()[:n*c.Type.Width()]
		return nil
	}
	return d.describeStrings(env)
}

func (d *Dictionary) describeStrings(env *Env) (err error) {
	n := d.Entries.Len
	if d.views, err = memory.Make[vector.View](env.Memory, n+1); err != nil {
		return err
	}
	d.views[n] = vector.View{}
	d.Entries.Data, d.Entries.Buffers = vector.Reinterpret[byte](d.views[:n]), [][]byte{d.array.Data()}
	d.withNull.Alias(&d.Entries)
	d.withNull.Data, d.withNull.Len, d.withNull.ID = vector.Reinterpret[byte](d.views), n+1, vector.NewID()
	d.withNull.SetNull(n)
	return d.array.Views(d.views, env.Counting(n), 0, 0)
}

// readHeader parses the page header at the start of a range.
func (c *Chunk) readHeader(env *Env, place format.Range) (header format.PageHeader, err error) {
	for size := int64(usualHeaderSize); ; size *= 16 {
		if env.stored, err = memory.Grow(env.Memory, env.stored[:0], int(min(size, place.Length))); err != nil {
			return header, err
		}
		if err = c.File.ReadAt(env.Context, env.Wait, env.stored, place.Offset); err != nil {
			return header, err
		}
		header, err = format.ParsePageHeader(env.stored)
		if !errors.Is(err, thrift.ErrTruncated) || size >= min(place.Length, largestHeaderSize) {
			break
		}
	}
	if err == nil && place.Offset+header.Length() > c.Meta.End()+chunkSlack {
		err = fault.Corruptf("the page at offset %d claims %d bytes, more than the column has left", place.Offset, header.StoredSize)
	}
	return header, err
}

// readPage reads the page whose header is at offset into a pooled buffer, and
// undoes the given compression.
func (c *Chunk) readPage(env *Env, into *[]byte, offset int64, header *format.PageHeader, compression format.Codec) error {
	stored := &env.stored
	if compression == format.Uncompressed {
		stored = into
	}
	if err := resize(env, stored, int(header.StoredSize)); err != nil {
		return err
	}
	if err := c.File.ReadAt(env.Context, env.Wait, *stored, offset+int64(header.HeaderSize)); err != nil {
		return err
	}
	c.BytesRead.Add(header.Length())
	if header.HasChecksum && crc32.ChecksumIEEE(*stored) != header.Checksum {
		return fault.Corruptf("the page at offset %d fails its checksum", offset)
	}
	if compression == format.Uncompressed {
		return nil
	}
	return decompress(env, compression, into, *stored, int(header.Size))
}

func decompress(env *Env, compression format.Codec, into *[]byte, stored []byte, size int) error {
	if err := codec.Check(compression, len(stored), size); err != nil {
		return err
	}
	if err := resize(env, into, size); err != nil {
		return err
	}
	return codec.Decompress(compression, *into, stored)
}

// resize gives a pooled buffer a new length, arbitrary contents and padding.
func resize(env *Env, buffer *[]byte, size int) (err error) {
	if size+padding > cap(*buffer) {
		memory.Free(env.Memory, *buffer)
		if *buffer, err = memory.Make[byte](env.Memory, size+padding); err != nil {
			return err
		}
	}
	*buffer = (*buffer)[:size]
	return nil
}
