package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"time"
)

func gcPercent() uint64 {
	sample := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func TestOnlyTheFirstCollectionIsDelayed(t *testing.T) {
	const usual = 123
	defer debug.SetGCPercent(debug.SetGCPercent(usual))
	t.Setenv("GOGC", "123")
	if delayFirstCollection(usualHeapMiB); gcPercent() != usual {
		t.Fatalf("GOGC was overruled: got %d", gcPercent())
	}
	t.Setenv("GOGC", "")
	runtime.GC() // so that none is under way
	if delayFirstCollection(usualHeapMiB); gcPercent() != 800 {
		t.Fatalf("before the first collection: got %d", gcPercent())
	}
	for deadline := time.Now().Add(time.Minute); gcPercent() != 100; runtime.GC() {
		if time.Now().After(deadline) {
			t.Fatalf("after many collections: got %d", gcPercent())
		}
	}
}
