//go:build linux

package driver

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"envcheck/internal/testutil/fakedriver"
	"envcheck/probe/env"
)

const twoGPUs = "first:8.6:24576:24010;second:8.6:24576:0"

func TestNVMLDescribesAHealthyMachine(t *testing.T) {
	dir := fakedriver.Build(t, "535.104.05", "12.2")
	h := machine(t, map[string]string{"LD_LIBRARY_PATH": dir, "FAKE_GPUS": twoGPUs, "CUDA_VISIBLE_DEVICES": "1"})
	want := Result{
		Machine: env.Machine{Hardware: true},
		Driver: &env.Driver{
			Version: "535.104.05", CUDA: "12.2", Origin: probed("NVML"),
			Library: &env.Component{Version: "535.104.05", Path: filepath.Join(dir, "libcuda.so.1"), Origin: probed("LD_LIBRARY_PATH")},
		},
		GPUs: []env.GPU{{
			Name: "first", UUID: "GPU-00000001-2222-3333-4444-555555555555", Capability: "8.6",
			Memory: env.Memory{TotalMiB: 24576, FreeMiB: new(24010)}, Origin: probed("NVML"),
		}, {
			Index: 1, Name: "second", UUID: "GPU-00000002-2222-3333-4444-555555555555", Capability: "8.6", Visible: true,
			Memory: env.Memory{TotalMiB: 24576, FreeMiB: new(0)}, Origin: probed("NVML"),
		}},
	}
	if diff := cmp.Diff(want, Probe(t.Context(), h, time.Minute)); diff != "" {
		t.Error(diff)
	}
}

func TestNVMLFaults(t *testing.T) {
	dir := fakedriver.Build(t, "535.104.05", "12.2")
	for _, c := range []struct {
		name, fault, gpus, list string
		files                   []tree
		state                   env.DriverState
		detail, visible         string
		problems                int
	}{
		{name: "hang", fault: "hang", state: env.DriverHang, detail: "NVML gave no answer within 500ms"},
		{name: "hang after the start", fault: "stuck", state: env.DriverHang},
		{name: "crash", fault: "crash", state: env.DriverCrash, detail: "SIGSEGV"},
		{name: "mismatch", fault: "mismatch", state: env.DriverMismatch, detail: "version mismatch"},
		{name: "mismatch with both versions", fault: "mismatch", files: []tree{module("530.30.02")}, state: env.DriverMismatch, detail: "module is 530.30.02"},
		{name: "no module", fault: "unloaded", files: []tree{pci("0x030000")}, state: env.DriverMissing, detail: "not loaded"},
		{name: "module out of reach", fault: "unloaded", files: []tree{module("535.104.05")}, state: env.DriverError},
		{name: "container without devices", fault: "unloaded", files: []tree{module("535.104.05"), docker}, state: env.DriverMissing, detail: "container"},
		{name: "container given the libraries alone", files: []tree{module("535.104.05"), docker}},
		{name: "Jetson unknown to NVML", fault: "unloaded", files: []tree{jetson}, visible: "NVIDIA Jetson Nano"},
		{name: "Jetson whose GPU NVML cannot open", fault: "lost", gpus: "first:8.7:1:1", files: []tree{jetson}, visible: "NVIDIA Jetson Nano"},
		{name: "one GPU lost", fault: "lost", gpus: twoGPUs, list: "0,1", visible: "second", problems: 1},
		{name: "one GPU lost once it is open", fault: "fallen", gpus: twoGPUs, list: "0,1", visible: "second", problems: 1},
		{name: "the only GPU lost", fault: "lost", gpus: "first:8.6:1:1", state: env.DriverError, detail: "GPU is lost"},
		{name: "one GPU kept by a cgroup", fault: "denied", gpus: twoGPUs, list: "0", visible: "second"},
	} {
		t.Run(c.name, func(t *testing.T) {
			// This nvidia-smi would turn any result into another, were it asked.
			vars := map[string]string{"LD_LIBRARY_PATH": dir, "FAKE_FAULT": c.fault, "FAKE_GPUS": c.gpus, "PATH": fakeSMI(t, "echo No devices were found")}
			if c.list != "" {
				vars["CUDA_VISIBLE_DEVICES"] = c.list
			}
			got := Probe(t.Context(), machine(t, vars, c.files...), timeoutFor(c.state))
			expect(t, got, c.state, c.detail)
			if visible(got.GPUs) != c.visible || len(got.Problems) != c.problems {
				t.Errorf("visible %q with problems %v, want %q with %d", visible(got.GPUs), got.Problems, c.visible, c.problems)
			}
		})
	}
}

// timeoutFor is short only where a hang is due, so that a busy machine fails no test.
func timeoutFor(state env.DriverState) time.Duration {
	if state == env.DriverHang {
		return 500 * time.Millisecond
	}
	return time.Minute
}

func TestLibrariesWithoutHardwareAreNoDriver(t *testing.T) {
	vars := map[string]string{"LD_LIBRARY_PATH": fakedriver.Build(t, "535.104.05", "12.2"), "FAKE_FAULT": "unloaded"}
	if got := Probe(t.Context(), machine(t, vars), time.Minute); got.Driver != nil || got.Machine.Hardware {
		t.Errorf("got %+v", got)
	}
}

func TestNewerLibcudaOverAWorkingDriverIsCompat(t *testing.T) {
	vars := map[string]string{"LD_LIBRARY_PATH": "/opt/lib:" + fakedriver.Build(t, "535.104.05", "12.2"), "FAKE_GPUS": twoGPUs}
	got := Probe(t.Context(), machine(t, vars, libcuda("/opt/lib", "580.65.06")), time.Minute)
	expect(t, got, "", "")
	if d := got.Driver; !d.Compat || d.Version != "535.104.05" || d.Library.Version != "580.65.06" {
		t.Errorf("got %+v with %+v", d, d.Library)
	}
}

func TestNVMLListsSlices(t *testing.T) {
	h := machine(t, map[string]string{
		"LD_LIBRARY_PATH": fakedriver.BuildMIG(t, "535.104.05", "12.2"), "FAKE_GPUS": twoGPUs,
		"FAKE_SLICES": "big:8.6:9000:10;small:8.6:4000:3900", "CUDA_VISIBLE_DEVICES": "MIG-00000012",
	})
	gpus := Probe(t.Context(), h, time.Minute).GPUs
	if visible(gpus) != "first small" || !gpus[0].MIG || gpus[1].MIG || *gpus[0].Slices[1].FreeMiB != 3900 {
		t.Errorf("got %+v", gpus)
	}
}

// NVML gives no memory for a GPU that shares the processor's, nor for the whole of a GPU to the tenant of a slice.
func TestMemoryThatNVMLWithholdsIsUnknown(t *testing.T) {
	for fault, dir := range map[string]string{"unified": fakedriver.Build(t, "580.65.06", "13.0"), "tenant": fakedriver.BuildMIG(t, "580.65.06", "13.0")} {
		h := machine(t, map[string]string{"LD_LIBRARY_PATH": dir, "FAKE_FAULT": fault, "FAKE_GPUS": "first:9.0:1:1", "FAKE_SLICES": "small:9.0:4000:3900"})
		got := Probe(t.Context(), h, time.Minute)
		expect(t, got, "", "")
		if len(got.GPUs) != 1 || !got.GPUs[0].Visible || got.GPUs[0].FreeMiB != nil {
			t.Fatalf("%s: got %+v", fault, got.GPUs)
		}
		if slices := got.GPUs[0].Slices; fault == "tenant" && (len(slices) != 1 || *slices[0].FreeMiB != 3900) {
			t.Errorf("got slices %+v", slices)
		}
	}
}

func BenchmarkProbeThroughNVML(b *testing.B) {
	h := machine(b, map[string]string{"LD_LIBRARY_PATH": fakedriver.Build(b, "535.104.05", "12.2"), "FAKE_GPUS": twoGPUs})
	for b.Loop() {
		if got := Probe(b.Context(), h, time.Minute); len(got.GPUs) != 2 {
			b.Fatalf("got %+v", got)
		}
	}
}
