//go:build linux || darwin

package stage

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"flightd/internal/fault"
)

// tryLock takes a lock that ends with the process, however that ends.
func tryLock(folder *os.File) (bool, error) {
	err := unix.Flock(int(folder.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return false, nil
	}
	return true, os.NewSyscallError("locking "+folder.Name(), err)
}

// exchange swaps two folders in one step.
func exchange(a, b string) error {
	err := swapNames(a, b)
	if errors.Is(err, unix.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return fault.Unsupportedf("--update of a plain folder on a file system that cannot swap two folders; use --format paimon")
	}
	return err
}
