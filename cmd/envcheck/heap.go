package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// The heap at the first garbage collection, which most runs never reach. Nearly all that a job's check makes stays in use.
const (
	usualHeapMiB = 32
	jobHeapMiB   = 160
)

// restoring ends the delay.
var restoring runtime.Cleanup

// delayFirstCollection spares a short run the collector. From the first collection on, memory is managed as usual.
func delayFirstCollection(heapMiB int) {
	const usualPercent, runtimeHeapMiB = 100, 4
	if os.Getenv("GOGC") != "" {
		return
	}
	restoring.Stop()
	debug.SetGCPercent(usualPercent * heapMiB / runtimeHeapMiB)
	restoring = runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, usualPercent)
}
