//go:build linux && cgo

package fdtable

import (
	"os"
	"regexp"
	"strconv"
	"testing"
)

func TestTheTableStartsLargeAndNothingStaysOpen(t *testing.T) {
	status, err := os.ReadFile("/proc/self/status")
	size := regexp.MustCompile(`FDSize:\s+(\d+)`).FindSubmatch(status)
	if err != nil || size == nil {
		t.Skip("/proc does not give the table's size")
	}
	if slots, _ := strconv.Atoi(string(size[1])); slots < 1024 {
		t.Errorf("the table has %d slots", slots)
	}
	if _, err := os.Lstat("/proc/self/fd/1023"); err == nil {
		t.Error("the descriptor that grew it is still open")
	}
}
