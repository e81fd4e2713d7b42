//go:build gpu && linux

package gpu

import (
	"bytes"
	"cmp"
	"os"
	"strings"
	"testing"
)

func TestRun(t *testing.T) {
	const finished = "the job finished"
	in := findInstallation(t)
	for name, c := range map[string]struct {
		stage func(*scene)
		exit  int
		says  string
	}{
		"starts the job":              {nil, 0, "envcheck: "},
		"refuses with the GPU hidden": {set(visibleDevices, ""), 125, "error[gpu-visible]"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, in, c.stage)
			var stderr bytes.Buffer
			cmd := s.command(cmp.Or(os.Getenv("ENVCHECK_BINARY"), "bin/envcheck"), "run", "--fail-on", "unknown", "--",
				s.Python, "-c", jobScript+"\nprint('"+finished+"')")
			cmd.Stderr = &stderr
			out, err := cmd.Output()
			t.Log(stderr.String())
			if cmd.ProcessState.ExitCode() != c.exit || !strings.Contains(stderr.String(), c.says) || strings.Contains(string(out), finished) != (c.exit == 0) {
				t.Errorf("%v with output %q; want exit %d and %q", err, out, c.exit, c.says)
			}
		})
	}
}
