//go:build !linux

package main

import "syscall"

var endsWithUs *syscall.SysProcAttr
