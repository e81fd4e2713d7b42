package driver

import (
	"testing"

	"envcheck/probe/env"
	"envcheck/probe/internal/host/hosttest"
)

func TestContainerStarted(t *testing.T) {
	h := hosttest.New(t, "NVIDIA_REQUIRE_CUDA=cuda>=12.4 NVIDIA_REQUIRE_JETPACK_HOST_MOUNTS=base-only")
	inside := env.Machine{Container: true}
	for name, c := range map[string]struct {
		found Result
		want  bool
	}{
		"driver not asked":    {Result{}, false},
		"build on a GPU host": {Result{Machine: inside, Driver: &env.Driver{State: env.DriverMissing}}, false},
		"running on its GPU":  {Result{Machine: inside, Driver: &env.Driver{Version: "535.54.03"}}, true},
	} {
		if got := Container(h, c.found); got == nil || got.Started != c.want || len(got.Requirements) != 1 {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestBuildKitStepIsAContainer(t *testing.T) {
	if !inContainer(hosttest.New(t, "", hosttest.Files{"/proc/sys/kernel/hostname": "buildkitsandbox\n"})) {
		t.Error("it was taken for the host")
	}
}

func TestImageLibcuda(t *testing.T) {
	const compat, stubs = "/usr/local/cuda/compat", "/usr/local/cuda/lib64/stubs"
	image := hosttest.Files{
		"/usr/local/cuda": "-> cuda-12.4",
		"/usr/local/cuda-12.4/compat/libcuda.so.550.54.15": "library",
		"/usr/local/cuda-12.4/compat/libcuda.so.1":         "-> libcuda.so.550.54.15",
		"/usr/local/cuda-12.4/lib64/stubs/libcuda.so":      "stub",
	}
	linked := hosttest.Files{"/usr/local/cuda-12.4/lib64/stubs/libcuda.so.1": "-> libcuda.so"}
	for _, c := range []struct {
		variables                  string
		more                       hosttest.Files
		compatWins, stub, stubWins bool
	}{
		{"LIBRARY_PATH=" + stubs, linked, false, false, false},
		{"LD_LIBRARY_PATH=" + stubs, nil, false, true, false},
		{"LD_LIBRARY_PATH=" + stubs + ":" + compat, linked, false, true, true},
		{"LD_LIBRARY_PATH=/usr/lib64:" + stubs, linked, false, false, false},
		{"LD_LIBRARY_PATH=" + compat, nil, true, false, false},
	} {
		got := Container(hosttest.New(t, c.variables, image, c.more), Result{})
		if got.Compat.Version != "550.54.15" || got.Compat.Wins != c.compatWins || (got.Stub != nil) != c.stub || c.stub && got.Stub.Wins != c.stubWins {
			t.Errorf("%s: compat %+v, stub %+v", c.variables, got.Compat, got.Stub)
		}
	}
}
