//go:build !linux && !darwin

package stage

import (
	"os"
	"runtime"

	"flightd/internal/fault"
)

var errSystem = fault.Unsupportedf("shredding into a local folder on %s", runtime.GOOS)

func tryLock(*os.File) (bool, error) { return false, errSystem }

func exchange(_, _ string) error { return errSystem }
