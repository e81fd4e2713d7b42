package report

import (
	"strings"
	"testing"
)

func TestHostRanges(t *testing.T) {
	for names, want := range map[string]string{
		"node07 node01 node02 node04 node03": "node[01-04,07]",
		"n9 n10 n011 login":                  "n[9-10,011] login",
		"r1n1.json r1n2.json r2n1.json":      "r1n[1-2].json r2n1.json",
	} {
		if got := strings.Join(hostRanges(strings.Fields(names)), " "); got != want {
			t.Errorf("%s: got %s, want %s", names, got, want)
		}
	}
}
