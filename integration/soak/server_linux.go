package main

import "syscall"

// endsWithUs has the kernel end the server however this program ends.
var endsWithUs = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
