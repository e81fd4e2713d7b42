package limits

import (
	"strings"
	"testing"

	"envcheck/internal/testutil/biglock"
)

// TestJustUnderTheLimits gives each family of format an input about as large as it may be.
func TestJustUnderTheLimits(t *testing.T) {
	const oldPin = "torch==1.10.0+cu102\n"
	padding := strings.Repeat("a", 680)
	reportWith := func(packages, more string) string {
		return `{"schema":1,"environment":{"packages":[` + packages + `{"name":"torch","version":"1.10.0","local":"cu102"}]` + more + "}}"
	}
	for name, content := range map[string]func() string{
		"listing": func() string {
			return oldPin + numbered("p#==1.0\n", 90_000) + strings.Repeat("#"+padding+"\n", 90_000)
		},
		"requirements": func() string { return oldPin + numbered("p#>=1.0 --hash=sha256:"+padding+"\n", 90_000) },
		"JSON":         func() string { return reportWith(numbered(`{"name":"p#","source":"`+padding+`"},`, 90_000), "") },
		"YAML": func() string {
			return "name: a\ndependencies:\n- pip:\n  - " + oldPin + numbered("k#: "+padding+"\n", 90_000)
		},
		"TOML": func() string {
			return biglock.Make("poetry.lock", "[[package]]\nname = \"torch\"\nversion = \"1.10.0+cu102\"\npython-versions = \"*\"\n", 60*mib)
		},
		"Dockerfile": func() string { return "FROM ubuntu\n" + strings.Repeat("RUN pip install "+oldPin, 10_000) },
		"pasted report": func() string {
			return oldPin + numbered("Step #: the loss on the GPU is still the same as it was before.\n", 58_000)
		},
		"copies": func() string {
			return reportWith(strings.Repeat(`{"name":"torch","version":"1.10.0","local":"cu102"},`, 20_000), "")
		},
		"libraries": func() string {
			return reportWith("", `,"libraries":[`+numbered(`{"path":"lib#.so","kernel_sets":[{"cubins":["7.0"],"count":1}]},`, 5000)+`{"path":"a.so"}]`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			code, out := finish(t, command(t, folderOf(t, one(content())), "--gpu A100 input"))
			if code != 1 {
				t.Errorf("exit code %d", code)
			}
			wantWords(t, out, "error[gpu-cuda]")
		})
	}
}
