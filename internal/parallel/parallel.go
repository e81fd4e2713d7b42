// Package parallel runs many small reads of the disk at once.
package parallel

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// workers wait on the disk more than they compute.
var workers = 8

// Spare makes Each do one call at a time, since each call that waits holds a thread. Call it before any Each.
func Spare() { workers = 1 }

// Each calls do with 0 to count-1, several at a time, until ctx ends.
func Each(ctx context.Context, count int, do func(i int)) {
	var running errgroup.Group
	running.SetLimit(workers)
	for i := 0; i < count && ctx.Err() == nil; i++ {
		running.Go(func() error { do(i); return nil })
	}
	_ = running.Wait() // no call fails
}
