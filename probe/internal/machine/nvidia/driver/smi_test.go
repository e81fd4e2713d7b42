//go:build linux

package driver

import (
	"os"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"envcheck/probe/env"
	"envcheck/probe/internal/nvsmi"
)

// fakeSMI returns a PATH on which nvidia-smi is the script.
func fakeSMI(t *testing.T, script string) string {
	t.Helper()
	dir := t.TempDir()
	write(t, dir, tree{smiName: "#!/bin/sh\n" + script + "\n"})
	return dir + ":" + os.Getenv("PATH")
}

func probeSMI(t *testing.T, script string, timeout time.Duration) Result {
	t.Helper()
	h := machine(t, map[string]string{"PATH": fakeSMI(t, script)}, pci("0x030200"), libcuda("/usr/lib", "580.178.04"))
	return Probe(t.Context(), h, timeout)
}

func TestSMIOfARealMachine(t *testing.T) {
	got := probeSMI(t, `case $1 in -q) cat "`+recordedPath(t, "nvidia-smi.txt")+`";; *) cat "`+recordedPath(t, "nvidia-smi-query.csv")+`";; esac`, time.Minute)
	expect(t, got, "", "")
	want := []env.GPU{{
		Name: "NVIDIA H200", Capability: "9.0", Visible: true,
		Memory: env.Memory{TotalMiB: 143771, FreeMiB: new(143156)}, Origin: probed(smiName),
	}}
	if diff := cmp.Diff(want, got.GPUs); diff != "" || got.Driver.Version != "580.178.04" || got.Driver.CUDA != "13.0" {
		t.Errorf("got %+v\n%s", got.Driver, diff)
	}
}

func TestSMIVariants(t *testing.T) {
	for _, c := range []struct {
		name, script string
		state        env.DriverState
		visible      string
		problems     int
	}{
		{name: "too old for the newer columns", visible: "K80", script: `case $1 in *mig*) echo 'not a valid field to query'; exit 2;; esac
			printf 'index, name, memory.free [MiB]\r\n0, K80, [N/A]\r\n'`},
		{name: "MIG", visible: "A100 A100 MIG 3g.20gb", script: `case $1 in
			-L) printf 'GPU 0: A100 (UUID: GPU-a)\n  MIG 3g.20gb     Device  0: (UUID: MIG-b)\nGPU 1: A100 (UUID: GPU-c)\n';;
			*) printf 'index, name, uuid, mig.mode.current\n0, A100, GPU-a, Enabled\n1, A100, GPU-c, Enabled\n';; esac`},
		{name: "one GPU lost", visible: "T4", problems: 1, script: `printf 'index, name\nUnable to determine the device handle for GPU0: Unknown Error\n1, T4\n'; exit 15`},
		{name: "no devices", script: "echo No devices were found; exit 6"},
		{name: "mismatch", state: env.DriverMismatch, script: "echo 'Failed to initialize NVML: Driver/library version mismatch'; exit 18"},
		{name: "no module", state: env.DriverMissing, script: "echo NVIDIA-SMI has failed; exit 9"},
		{name: "hang", state: env.DriverHang, script: "sleep 120"},
		{name: "crash", state: env.DriverCrash, script: "kill -9 $$"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := probeSMI(t, c.script, timeoutFor(c.state))
			expect(t, got, c.state, "")
			if visible(got.GPUs) != c.visible || len(got.Problems) != c.problems {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestHeaderVersion(t *testing.T) {
	for report, want := range map[string]string{
		"CUDA Version                 : 12.2\n":               "12.2",
		"| KMD Version: 610.43.02   CUDA UMD Version: 13.3 |": "13.3",
		"CUDA Version: N/A":                                   "",
	} {
		if got := nvsmi.CUDAVersion(report); got != want {
			t.Errorf("%q: got %q, want %q", report, got, want)
		}
	}
}
