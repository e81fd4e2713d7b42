package main

import (
	"os"
	"syscall"
)

// peakBytes is an upper bound: Linux starts a child's count at the size of this process.
func peakBytes(state *os.ProcessState) int64 {
	return int64(state.SysUsage().(*syscall.Rusage).Maxrss) << 10 //nolint:unconvert // 32 bits on some processors
}
