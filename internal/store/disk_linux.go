package store

import (
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// identity tells apart two files of one size and modification time, as tools
// that preserve times leave them.
func identity(info fs.FileInfo) uint64 {
	stat := info.Sys().(*syscall.Stat_t)
	return stat.Ino<<32 ^ uint64(stat.Ctim.Nano())
}

// openBeneath has the kernel confine a path in one call, where os.Root makes
// several for each folder on the way. It is nil on any failure.
func openBeneath(root, path string) *os.File {
	folder, err := unix.Open(root, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer unix.Close(folder)
	how := unix.OpenHow{Flags: openFlags | unix.O_CLOEXEC, Resolve: unix.RESOLVE_BENEATH | unix.RESOLVE_NO_MAGICLINKS}
	file, err := unix.Openat2(folder, path, &how)
	if err != nil {
		return nil
	}
	return os.NewFile(uintptr(file), root+"/"+path)
}
