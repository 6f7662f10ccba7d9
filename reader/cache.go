package reader

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"flightd/internal/fault"
	"flightd/internal/memory"
	"flightd/internal/store"
	"flightd/reader/internal/format"
)

const (
	// cacheShare is the part of the memory limit that metadata may take: a quarter.
	cacheShare = 4
	// entryOverhead is about what the cache itself spends on an entry.
	entryOverhead = 256
	// The first read of a footer takes this much of the file's end.
	localTail  = 16 << 10
	remoteTail = 256 << 10
	// recentSchemas is how many schemas are remembered for files to share.
	recentSchemas = 16
)

// Cache keeps footers, page indexes and bloom filters, within the memory limit.
// It never keeps pages or values. A file's version is part of every key, so no
// entry goes stale. It is safe for concurrent use, and for the engine alone.
type Cache struct {
	account *memory.Account

	mu      sync.Mutex
	entries *simplelru.LRU[cacheKey, cacheEntry]
	size    int64
	schemas []*format.Schema
}

// cacheKey names the metadata at an offset of a file. The footer's is zero.
type cacheKey struct {
	object store.Object
	offset int64
}

type cacheEntry struct {
	value any
	size  int64
}

// NewCache returns an empty cache that gives way when queries need the memory.
// It is for the engine alone.
func NewCache(pool *memory.Pool) *Cache {
	c := &Cache{account: pool.NewAccount()}
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ cacheKey, entry cacheEntry) { // fails only for a size below 1
		c.size -= entry.size
		c.account.Release(entry.size)
	})
	pool.OnPressure(func(bytes int64) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.shrinkTo(c.size - bytes)
	})
	return c
}

func (c *Cache) shrinkTo(size int64) {
	for c.size > max(size, 0) {
		c.entries.RemoveOldest()
	}
}

func lookup[T any](c *Cache, key cacheKey) (T, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry, _ := c.entries.Get(key)
	value, ok := entry.value.(T)
	return value, ok
}

func (c *Cache) has(key cacheKey) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.entries.Contains(key)
}

// cached returns an entry, which load makes if it is missing. load must reserve
// what the entry will hold.
func cached[T any](c *Cache, key cacheKey, load func(reserve func(int64) error) (T, error)) (T, error) {
	if value, ok := lookup[T](c, key); ok {
		return value, nil
	}
	var size int64
	reserve := func(bytes int64) error {
		err := c.account.Reserve(bytes)
		if err == nil {
			size += bytes
		}
		return err
	}
	value, err := load(reserve)
	if err == nil {
		err = reserve(entryOverhead)
	}
	if err != nil {
		c.account.Release(size)
		return value, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(key)
	c.entries.Add(key, cacheEntry{value, size})
	c.size += size
	c.shrinkTo(c.account.Pool().Limit() / cacheShare)
	return value, nil
}

// Footer returns a file's footer. Every error names the file.
func (c *Cache) Footer(ctx context.Context, object store.Object) (*Footer, error) {
	return c.footer(object, func(into []byte, offset int64) error { return object.ReadAt(ctx, into, offset) })
}

// readFunc fills a buffer from an offset of a file.
type readFunc func(into []byte, offset int64) error

func (c *Cache) footer(object store.Object, read readFunc) (*Footer, error) {
	footer, err := cached(c, cacheKey{object: object}, func(reserve func(int64) error) (*Footer, error) {
		var buffer []byte
		defer func() { memory.Free(c.account, buffer) }()
		data, err := c.readFooter(object, read, &buffer)
		if err != nil {
			return nil, err
		}
		file, err := format.ParseFooter(data, object.Size, reserve)
		if err != nil {
			return nil, err
		}
		file.Schema = c.share(file.Schema)
		return &Footer{Fields: file.Schema.Root.Type.Fields, Rows: file.Rows, object: object, file: file}, nil
	})
	return footer, inFile(object, err)
}

// readFooter takes one request, or two if the footer is long.
func (c *Cache) readFooter(object store.Object, read readFunc, buffer *[]byte) ([]byte, error) {
	readTail := func(size int64) (err error) {
		if *buffer, err = memory.Grow(c.account, (*buffer)[:0], int(size)); err != nil {
			return err
		}
		return read(*buffer, object.Size-size)
	}
	tail := int64(localTail)
	if object.Remote() {
		tail = remoteTail
	}
	if err := readTail(min(tail, object.Size)); err != nil {
		return nil, err
	}
	length, err := format.FooterLength((*buffer)[max(len(*buffer)-format.TrailerSize, 0):], object.Size)
	if err == nil && length+format.TrailerSize > tail {
		err = readTail(length + format.TrailerSize)
	}
	if err != nil {
		return nil, err
	}
	end := int64(len(*buffer) - format.TrailerSize)
	return (*buffer)[end-length : end], nil
}

// share returns an equal schema that was seen lately, or else this one.
func (c *Cache) share(schema *format.Schema) *format.Schema {
	c.mu.Lock()
	recent := c.schemas
	c.mu.Unlock()
	for _, known := range recent {
		if len(known.Leaves) == len(schema.Leaves) && reflect.DeepEqual(known.Root, schema.Root) {
			return known
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.schemas = append([]*format.Schema{schema}, c.schemas[:min(len(c.schemas), recentSchemas-1)]...)
	return schema
}

// inFile puts a file's name before an error that lacks it.
func inFile(object store.Object, err error) error {
	if _, known := errors.AsType[*fault.Error](err); !known || strings.Contains(err.Error(), object.String()) {
		return err
	}
	return fmt.Errorf("%s: %w", object, err)
}
