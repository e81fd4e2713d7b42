package limits

import (
	"bufio"
	"fmt"
	"strings"

	"envcheck/probe/internal/host"
)

// PortTaken reports whether a listener keeps a server from a TCP port, or returns nil. It opens no socket.
func PortTaken(h *host.Host, port int) *bool {
	taken, err := listens(h, "/proc/net/tcp", port)
	if err != nil {
		return nil
	}
	if !taken {
		taken, _ = listens(h, "/proc/net/tcp6", port) // a kernel may have no IPv6
	}
	return &taken
}

func listens(h *host.Host, table string, port int) (bool, error) {
	const (
		addressField, stateField = 1, 3
		listening                = "0A"
		// Linux lists the listeners first, and the rest is slow to read on a busy node. Other kernels mix them.
		mostOthers = 2000
	)
	file, err := h.FS.Open(table)
	if err != nil {
		return false, err
	}
	defer file.Close()
	suffix, lines := fmt.Sprintf(":%04X", port), bufio.NewScanner(file)
	for others := 0; others < mostOthers && lines.Scan(); {
		fields := strings.Fields(lines.Text())
		if len(fields) <= stateField || fields[stateField] != listening {
			others++
		} else if address, ok := strings.CutSuffix(fields[addressField], suffix); ok && coversIPv4(address) {
			return true, nil
		}
	}
	return false, lines.Err()
}

// coversIPv4 is false for one IPv6 address, beside which torch still listens on IPv4.
func coversIPv4(address string) bool {
	const ipv4Digits, mapped = 8, "0000000000000000FFFF0000"
	return len(address) == ipv4Digits || strings.Trim(address, "0") == "" || strings.HasPrefix(address, mapped)
}
