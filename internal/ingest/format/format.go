// Package format lists the formats that can be ingested, and tells which one a file has.
package format

import (
	"bytes"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"flightd/internal/fault"
	"flightd/internal/ingest/csv"
	"flightd/internal/ingest/jsonl"
	"flightd/internal/ingest/record"
	"flightd/internal/ingest/typed"
)

// Format is a way in which records are written.
type Format struct {
	Name   string
	IsText bool
	// Split is nil for Parquet, which cannot be read from front to back.
	Split func(name string, from io.Reader, options record.Options) record.Splitter
	// FromMessages is nil if a message cannot have the format.
	FromMessages func(record.Origin, []record.Message, record.Options) record.Chunk

	aliases []string // which are also the endings of files
	magics  []string
}

// The formats.
var (
	JSON    = &Format{Name: "jsonl", IsText: true, Split: jsonl.Split, FromMessages: jsonl.FromMessages, aliases: []string{"json", "ndjson"}}
	CSV     = &Format{Name: "csv", IsText: true, Split: csv.Split, FromMessages: csv.FromMessages, aliases: []string{"tsv"}}
	Parquet = &Format{Name: "parquet", magics: []string{"PAR1\x15", "PAR1\x16"}}
	Arrow   = &Format{
		Name: "arrow", Split: typed.SplitArrow, FromMessages: typed.FromArrowMessages,
		aliases: []string{"arrows", "feather", "ipc"}, magics: []string{typed.ArrowFileMagic, typed.ArrowStreamMagic},
	}
)

var all = []*Format{JSON, CSV, Parquet, Arrow}

// Named returns the format with a name, and nil for the empty name.
func Named(name string) (*Format, error) {
	for _, format := range all {
		if lower := strings.ToLower(name); lower == format.Name || slices.Contains(format.aliases, lower) {
			return format, nil
		}
	}
	if name == "" {
		return nil, nil
	}
	return nil, fault.Invalidf("unknown format %q: use jsonl, csv, parquet or arrow", name)
}

// OfBytes returns the binary format that starts so, or nil.
func OfBytes(head []byte) *Format {
	for _, format := range all {
		if slices.ContainsFunc(format.magics, func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }) {
			return format
		}
	}
	return nil
}

// OfPath returns the format that a file's ending stands for, or nil.
func OfPath(path string) *Format {
	path = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(path), ".gz"), ".zst")
	format, _ := Named(strings.TrimPrefix(filepath.Ext(path), ".")) // nil for another ending
	return format
}

// OfText returns the format of text that starts so.
func OfText(head []byte) *Format {
	if head = bytes.TrimSpace(head); len(head) == 0 || head[0] == '{' || head[0] == '[' {
		return JSON
	}
	return CSV
}
