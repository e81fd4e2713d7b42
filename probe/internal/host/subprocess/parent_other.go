//go:build unix && !linux

package subprocess

import "syscall"

// dieWithParent does nothing: the parent-death signal is Linux's.
func dieWithParent(*syscall.SysProcAttr) {}
