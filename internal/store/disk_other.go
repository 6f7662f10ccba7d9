//go:build !linux

package store

import (
	"io/fs"
	"os"
)

// identity is unknown here: size and modification time must do.
func identity(fs.FileInfo) uint64 { return 0 }

// openBeneath leaves the work to os.Root.
func openBeneath(_, _ string) *os.File { return nil }
