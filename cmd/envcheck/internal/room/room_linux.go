//go:build !cgo

package room

import "golang.org/x/sys/unix"

func threadsAreScarce() bool {
	const scarce = 1024
	var limit unix.Rlimit
	return unix.Getrlimit(unix.RLIMIT_NPROC, &limit) == nil && limit.Cur <= scarce
}
