package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// firstCollectionPercent moves the first garbage collection from 4 MB of heap to 32 MB, which most runs never reach.
const firstCollectionPercent = 800

// delayFirstCollection spares a short run the collector. From the first collection on, memory is managed as usual.
func delayFirstCollection() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(firstCollectionPercent)
	runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
