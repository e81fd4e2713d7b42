// Package room fits envcheck, by being imported, into the limits on threads and on address space, and lets it end
// beside a FUSE mount that has stalled.
//
// Go's runtime dies where it cannot have a thread or its reservations, and takes several threads before main begins.
// So most of this is C that runs earlier: see start.c. A build without cgo only uses fewer threads.
package room

import (
	"runtime"

	"envcheck/internal/parallel"
)

const (
	// mostCores is more than any step keeps busy. The collector would start a thread for each further one.
	mostCores = 16
	fewCores  = 2
)

func init() {
	cores := mostCores
	if threadsAreScarce() {
		cores = fewCores
		parallel.Spare()
	}
	if runtime.GOMAXPROCS(0) > cores {
		runtime.GOMAXPROCS(cores)
	}
}
