package store

import (
	"io/fs"
	"syscall"
)

// identity tells apart two files of one size and modification time, as tools
// that preserve times leave them.
func identity(info fs.FileInfo) uint64 {
	stat := info.Sys().(*syscall.Stat_t)
	return stat.Ino<<32 ^ uint64(stat.Ctim.Nano())
}
