// Package reader reads Parquet files, and touches as little of them as the
// format allows. Programs use [Open]; the engine uses [Cache.Scan].
//
// A scan narrows its work in steps, each cheaper than the next:
//
//	file       its footer, from the cache; a layout for its schema
//	row group  statistics; key dictionaries; bloom filters; the page index;
//	           value dictionaries
//	window     deleted rows; then each filter, on the rows that are left
//	page       read and decompressed only if it holds a wanted value
//
// The machinery lies below internal/. Package format parses metadata, fetch
// brings bytes, codec decompresses them, packed and values decode them, column
// reads one leaf at chosen positions, and nest makes columns from leaves, shredded
// maps too, with package variant for Parquet's variants.
package reader
