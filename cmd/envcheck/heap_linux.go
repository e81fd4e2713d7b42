package main

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// preferHugePages asks for huge pages in the part of the heap that will be used next. A tenth of a job's check is
// otherwise spent on page faults. Nothing is touched, so memory grows only as it is used.
func preferHugePages(heapMiB int) {
	var space unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_AS, &space) != nil || space.Cur != unix.RLIM_INFINITY {
		return
	}
	restoring.Stop()
	_ = unix.Madvise(make([]byte, heapMiB<<20), unix.MADV_HUGEPAGE) // it is only advice
	runtime.GC()
}
