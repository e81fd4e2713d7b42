//go:build linux

package driver

import (
	"testing"
	"time"

	"envcheck/probe/env"
)

var (
	docker = tree{"/.dockerenv": ""}
	jetson = tree{deviceTree + "/compatible": "nvidia,jetson-nano\x00nvidia,tegra210\x00", deviceTree + "/model": "NVIDIA Jetson Nano\x00"}
	wsl    = tree{"/proc/sys/kernel/osrelease": "5.15.153.1-microsoft-standard-WSL2\n"}
)

func TestMachinesWithNoGPU(t *testing.T) {
	for name, files := range map[string][]tree{
		"empty":                   nil,
		"an NVIDIA bridge":        {pci("0x060400")},
		"an image build, stubbed": {docker, {"/usr/lib/libcuda.so.1": "stub"}},
		"WSL with another GPU":    {wsl, {wslDevice: ""}},
	} {
		if got := Probe(t.Context(), machine(t, nil, files...), time.Minute); got.Driver != nil || got.Machine.Hardware || got.GPUs != nil {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestMachinesKnownByTheirFiles(t *testing.T) {
	const version, newer, older = "580.178.04", "590.44.01", "580.65.06"
	loaded := pci("0x030200")
	loaded[procFolder+"/version"] = recorded(t, "proc-driver-version.txt")
	loaded[procFolder+"/gpus/0000:00:06.0/information"] = recorded(t, "proc-gpu-information.txt")
	own := libcuda("/usr/lib", version)
	const h200 = "NVIDIA H200"

	for _, c := range []struct {
		name, path      string
		files           []tree
		state           env.DriverState
		detail, visible string
		compat          bool
	}{
		{name: "healthy", files: []tree{loaded, own}, visible: h200},
		{name: "NixOS", files: []tree{loaded, libcuda(nixFolder, version)}, visible: h200},
		{name: "nouveau", files: []tree{pci("0x030000"), {pciDevices + "/0000:00:06.0/driver": "-> ../drivers/nouveau"}}, state: env.DriverMissing, detail: "nouveau"},
		{name: "container without the GPU", files: []tree{loaded, docker}, state: env.DriverMissing, detail: "container"},
		{name: "container with the GPU", files: []tree{loaded, docker, own, {"/dev/nvidiactl": "", "/dev/nvidia0": ""}}, visible: h200},
		{name: "container with another GPU", files: []tree{loaded, docker, own, {"/dev/nvidiactl": "", "/dev/nvidia3": ""}}},
		{name: "no libcuda", files: []tree{loaded}, state: env.DriverNoLibrary, visible: h200},
		{name: "empty libcuda", files: []tree{loaded, {"/usr/lib/libcuda.so.1": ""}}, state: env.DriverNoLibrary, detail: "empty", visible: h200},
		{name: "stub wins", path: "/c/stubs", files: []tree{loaded, own, {"/c/stubs/libcuda.so": "x", "/c/stubs/libcuda.so.1": "-> libcuda.so"}}, state: env.DriverStub, detail: "LD_LIBRARY_PATH", visible: h200},
		{name: "copied stub wins", path: "/c", files: []tree{loaded, own, {"/c/libcuda.so.1": "x"}}, state: env.DriverStub, visible: h200},
		{name: "stub for linking only", path: "/c/stubs", files: []tree{loaded, own, {"/c/stubs/libcuda.so": "x"}}, visible: h200},
		{name: "stub loses", path: "/usr/lib:/c/stubs", files: []tree{loaded, own, {"/c/stubs/libcuda.so.1": "x"}}, visible: h200},
		{name: "stub of NVML alone", path: "/c/stubs", files: []tree{loaded, own, {"/c/stubs/libnvidia-ml.so.1": "x"}}, visible: h200},
		{name: "upgraded without a reboot", files: []tree{loaded, libcuda("/usr/lib", newer)}, state: env.DriverMismatch, detail: newer, visible: h200},
		{name: "compat", path: "/c/compat", files: []tree{loaded, own, libcuda("/c/compat", newer)}, compat: true, visible: h200},
		{name: "compat beside the driver", files: []tree{loaded, own, libcuda("/usr/lib", newer)}, compat: true, visible: h200},
		{name: "compat too old", path: "/c/compat", files: []tree{loaded, own, libcuda("/c/compat", older)}, compat: true, state: env.DriverMismatch, visible: h200},
		{name: "compat of the same version", path: "/c/compat", files: []tree{loaded, own, libcuda("/c/compat", version)}, visible: h200},
		{name: "compat off the path", files: []tree{loaded, own, libcuda("/c/compat", newer)}, visible: h200},
		{name: "WSL", files: []tree{wsl, {wslFolder + "/libcuda.so.1": "small"}}},
		{name: "Jetson", files: []tree{jetson, docker, libcuda("/usr/lib", "1.1")}, visible: "NVIDIA Jetson Nano"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := Probe(t.Context(), machine(t, map[string]string{"LD_LIBRARY_PATH": c.path}, c.files...), time.Minute)
			expect(t, got, c.state, c.detail)
			if visible(got.GPUs) != c.visible || got.Driver.Compat != c.compat || !got.Machine.Hardware {
				t.Errorf("got %+v with %+v", got, got.Driver)
			}
			if c.visible == h200 && got.Driver.Version != version {
				t.Errorf("version %q, want %s", got.Driver.Version, version)
			}
		})
	}
}

func TestPreloadedLibcudaBeatsAStub(t *testing.T) {
	vars := map[string]string{"LD_LIBRARY_PATH": "/c/stubs", "LD_PRELOAD": "/usr/lib/libcuda.so.1"}
	h := machine(t, vars, module("535.104.05"), libcuda("/usr/lib", "535.104.05"), tree{"/c/stubs/libcuda.so.1": "x"})
	expect(t, Probe(t.Context(), h, time.Minute), "", "")
}

func TestAHostThatMayNotRunIsNotAsked(t *testing.T) {
	h := machine(t, map[string]string{"PATH": fakeSMI(t, "kill -9 $$")})
	h.Runs = false
	if got := Probe(t.Context(), h, time.Minute); got.Driver != nil {
		t.Errorf("got %+v", got.Driver)
	}
}
