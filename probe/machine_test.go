package probe

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"envcheck/internal/testutil/fakedriver"
)

func TestMain(m *testing.M) {
	ServeChild()
	os.Exit(m.Run())
}

func useFakeDriver(t *testing.T) {
	t.Helper()
	t.Setenv("LD_LIBRARY_PATH", fakedriver.Build(t, "535.104.05", "12.2"))
	t.Setenv("FAKE_GPUS", "NVIDIA GeForce RTX 3090:8.6:24576:24010")
	t.Setenv("CUDA_VISIBLE_DEVICES", "")
	t.Setenv("CUDA_FORCE_PTX_JIT", "1")
}

func TestMachineJoinsItsSources(t *testing.T) {
	useFakeDriver(t)
	e, err := Machine(t.Context(), MachineOptions{SkipPackages: true})
	if err != nil {
		t.Fatal(err)
	}
	if len(e.GPUs) != 1 || e.GPUs[0].Visible || e.Driver.CUDA != "12.2" || !e.Machine.Hardware {
		t.Errorf("got %+v with %+v", e.GPUs, e.Driver)
	}
	if e.Host != nodeName() || e.Platform.Arch != runtime.GOARCH || e.Python != nil {
		t.Errorf("got %+v", e)
	}
	if _, set := e.Variables["CUDA_VISIBLE_DEVICES"]; !set || e.Variables["FAKE_GPUS"] != "" {
		t.Errorf("got variables %v", e.Variables)
	}
}

func TestMachineWithoutTheDriver(t *testing.T) {
	useFakeDriver(t)
	e, err := Machine(t.Context(), MachineOptions{SkipDriver: true, SkipPackages: true})
	_, visibility := e.Variables["CUDA_VISIBLE_DEVICES"]
	if err != nil || len(e.GPUs) != 0 || e.Driver != nil || e.Machine != nil || visibility || e.Variables["CUDA_FORCE_PTX_JIT"] != "1" {
		t.Errorf("got %+v, %v", e, err)
	}
}

func TestMachineErrors(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "no-such-python")
	if _, err := Machine(t.Context(), MachineOptions{Python: missing}); err == nil || !strings.Contains(err.Error(), "no-such-python") {
		t.Errorf("a missing Python: got %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Machine(ctx, MachineOptions{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled context: got %v", err)
	}
}

func TestNodeName(t *testing.T) {
	system, _ := os.Hostname()
	for name, c := range map[string]struct{ slurm, node, apiServer, want string }{
		"no scheduler":         {"", "", "", system},
		"Slurm":                {"gpu07", "", "", "gpu07"},
		"a pod":                {"", "pool-a-3", "192.0.2.1", "pool-a-3"},
		"a pod not told":       {"", "", "192.0.2.1", system},
		"Slurm in a pod":       {"gpu07", "pool-a-3", "192.0.2.1", "gpu07"},
		"NODE_NAME but no pod": {"", "built-in", "", system},
	} {
		t.Setenv("SLURMD_NODENAME", c.slurm)
		t.Setenv("NODE_NAME", c.node)
		t.Setenv("KUBERNETES_SERVICE_HOST", c.apiServer)
		if got := nodeName(); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
