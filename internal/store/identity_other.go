//go:build !linux

package store

import "io/fs"

// identity is unknown here: size and modification time must do.
func identity(fs.FileInfo) uint64 { return 0 }
