package host

import (
	"strconv"
	"strings"
)

// Capabilities returns the effective ones in the text of a /proc/PID/status, as a mask. It is 0 where the text has none.
func Capabilities(status string) uint64 {
	_, rest, _ := strings.Cut("\n"+status, "\nCapEff:")
	text, _, _ := strings.Cut(rest, "\n")
	mask, _ := strconv.ParseUint(strings.TrimSpace(text), 16, 64)
	return mask
}
