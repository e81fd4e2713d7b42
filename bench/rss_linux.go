package main

import (
	"os"
	"runtime/debug"
	"syscall"
)

// peakBytes is an upper bound: Linux starts a child's count at the size of this process.
func peakBytes(state *os.ProcessState) int64 {
	return int64(state.SysUsage().(*syscall.Rusage).Maxrss) << 10 //nolint:unconvert // 32 bits on some processors
}

// forgetOwnPeak keeps the memory that went into generating inputs out of the children's counts.
func forgetOwnPeak() {
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0) // without it the bound is only looser
}
