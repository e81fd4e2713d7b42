//go:build unix && !linux

package run

import "syscall"

// dieWithParent does nothing: the parent-death signal is Linux's.
func dieWithParent(*syscall.SysProcAttr) {}
