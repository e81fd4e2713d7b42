package smoke

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"envcheck/probe/env"
	"envcheck/probe/internal/host"
)

func describe(outcomes []env.Smoke) string {
	var parts []string
	for _, o := range outcomes {
		words := o.Skipped
		if o.Failure != nil {
			words = o.Failure.Step + ": " + o.Failure.Error
		}
		words = o.Trial + " " + words
		if o.Device != nil {
			words = o.Device.Name + words
		}
		parts = append(parts, strings.TrimSpace(words))
	}
	return strings.Join(parts, "; ")
}

func TestOnStandInTorch(t *testing.T) {
	found, err := exec.Command("python3", "-c", "import sys; print(sys.executable, end='')").Output()
	if err != nil {
		t.Skip("there is no python3")
	}
	site, err := filepath.Abs("testdata/site")
	if err != nil {
		t.Fatal(err)
	}
	// The child must import neither of these, by -c or by PYTHONPATH.
	t.Chdir(t.TempDir())
	for _, decoy := range []string{"torch.py", "json.py"} {
		if err := os.WriteFile(decoy, []byte("raise SystemExit('decoy')"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PYTHONPATH", ":.:"+site)
	t.Run("compiling", func(t *testing.T) {
		test := Test{Host: host.Local(), Interpreter: string(found), Limit: time.Minute, Starting: func(string) {}}
		test.Does, test.Sets = []env.Activity{{Value: "torch.compile"}, {Value: "cuda"}}, map[string]*string{"CUDA_HOME": nil}
		const want = "gpu0; gpu1; gpu2; all-reduce; torch.compile; cuda the job's Python sets CUDA_HOME"
		if got := describe(test.Run(t.Context(), []env.Package{{Name: "torch", Path: site}})); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	})
	for fault, want := range map[string]string{
		"":                     "gpu0; gpu1; gpu2; all-reduce",
		"all-reduce:-1:raise":  "gpu0; gpu1; gpu2; all-reduce all-reduce: RuntimeError: it broke badly",
		"import:-1:raise":      "import: RuntimeError: it broke badly",
		"import:-1:other":      "it is not built for CUDA",
		"count:-1:other":       "CUDA start-up: CUDA offers no device",
		"matmul:0:other":       "gpu0 matmul: ArithmeticError: the result is nan, and should be 64; gpu1; gpu2",
		"convolution:1:signal": "gpu0; gpu1 convolution: Python ended with signal: terminated: noise with no newline last words; gpu2",
		"solver:2:quit":        "gpu0; gpu1; gpu2 solver: Python ended with no result",
		"solver:1:hang":        "gpu0; gpu1 solver: no result within 5s; gpu2 the limit of 5s had passed",
	} {
		t.Run(fault, func(t *testing.T) {
			t.Setenv("FAULT", fault)
			test := Test{Host: host.Local(), Interpreter: string(found), Limit: time.Minute, Starting: func(string) {}}
			if strings.HasSuffix(fault, "hang") {
				test.Limit = 5 * time.Second
			}
			if got := describe(test.Run(t.Context(), []env.Package{{Name: "torch", Path: site}})); got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
			if fault != "" {
				wantHelperGone(t)
			}
		})
	}
}

func wantHelperGone(t *testing.T) {
	pid, err := os.ReadFile("helper.pid")
	if err != nil {
		t.Fatal(err)
	}
	for range 500 {
		if stat, err := os.ReadFile("/proc/" + string(pid) + "/stat"); err != nil || strings.Contains(string(stat), ") Z ") {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Errorf("process %s was left behind", pid)
}

func TestInterpreterThatIsNoPython(t *testing.T) {
	for interpreter, want := range map[string]string{
		"/bin/true":  "Python start-up: Python ended with no result",
		"/bin/false": "Python start-up: Python ended with exit status 1",
		"/nowhere":   "no such file",
	} {
		test := Test{Host: host.Local(), Interpreter: interpreter, Limit: time.Minute, Starting: func(string) {}}
		if got := describe(test.Run(t.Context(), []env.Package{{Name: "torch"}})); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", interpreter, got, want)
		}
	}
}
