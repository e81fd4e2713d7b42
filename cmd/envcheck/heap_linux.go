package main

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"

	"golang.org/x/sys/unix"
)

// preferHugePages asks for huge pages in the part of the heap that will be used next. A tenth of a job's check is
// otherwise spent on page faults. Nothing is touched, so memory grows only as it is used.
func preferHugePages(heapMiB int) {
	if _, limited := addressSpace(); limited {
		return
	}
	restoring.Stop()
	_ = unix.Madvise(make([]byte, heapMiB<<20), unix.MADV_HUGEPAGE) // it is only advice
	runtime.GC()
}

func addressSpace() (bytes uint64, limited bool) {
	var space unix.Rlimit
	err := unix.Getrlimit(unix.RLIMIT_AS, &space)
	return space.Cur, err == nil && space.Cur != unix.RLIM_INFINITY
}

// fitHeap has the collector keep the heap inside ulimit -v, of which the runtime and the program have taken much.
func fitHeap() {
	const taken, least = 800 << 20, 64 << 20
	if space, limited := addressSpace(); limited && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(int64(min(max(space, taken+least)-taken, math.MaxInt64)))
	}
}
