//go:build linux

package driver

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"envcheck/internal/testutil/fakedriver"
	"envcheck/probe/env"
)

func TestNVMLTellsEachGPUsHealth(t *testing.T) {
	for old, cases := range map[bool]map[string]env.Health{
		false: {
			"": {}, "mode=2": {ComputeMode: "prohibited"}, "mode=3": {ComputeMode: "exclusive"}, "processes=2": {},
			"mode=3,processes=3": {ComputeMode: "exclusive", Taken: true},
			"recovery=1":         {Recovery: "reset"}, "recovery=2": {Recovery: "reboot"}, "recovery=4": {Recovery: "drain"},
			"error=16": {Recovery: "reset"}, "error=3,mode=2,recovery=1,ecc=1,failed=1,clocks=0x40,fabric=1": {},
			"ecc=2": {Uncorrected: 2}, "pending=1": {Remap: "pending"}, "failed=1": {Remap: "failed"},
		},
		true: {
			"pending=1": {Remap: "pending"}, "clocks=0x48": {Slowdown: "heat"}, "recovery=1,fabric=1": {},
		},
	} {
		expectHealth(t, fakedriver.BuildHealth(t, "580.65.06", "13.0", old), cases)
	}
	expectHealth(t, fakedriver.BuildHealth(t, "580.65.06", "13.0", false), map[string]env.Health{
		"clocks=0x48": {Slowdown: "heat"}, "clocks=0x88": {Slowdown: "power-brake"}, "clocks=0xd": {},
		"fabric=1": {Fabric: "not-started"}, "fabric=2": {Fabric: "in-progress"}, "fabric=3": {Fabric: "up"}, "fabric=3,status=999": {Fabric: "failed"},
	})
}

// expectHealth gives each state to one GPU of one machine.
func expectHealth(t *testing.T, dir string, cases map[string]env.Health) {
	t.Helper()
	var states []string
	for state := range cases {
		states = append(states, state)
	}
	h := machine(t, map[string]string{
		"LD_LIBRARY_PATH": dir, "FAKE_GPUS": strings.Repeat("H100:9.0:81559:81000;", len(states)), "FAKE_HEALTH": strings.Join(states, ";"),
	})
	got := Probe(t.Context(), h, time.Minute)
	if expect(t, got, "", ""); len(got.GPUs) != len(states) {
		t.Fatalf("got %d GPUs", len(got.GPUs))
	}
	for i, state := range states {
		if diff := cmp.Diff(new(cases[state]), got.GPUs[i].Health); diff != "" {
			t.Errorf("%q: %s", state, diff)
		}
	}
}

func TestWhatIsNoFaultOfAGPU(t *testing.T) {
	vars := map[string]string{"LD_LIBRARY_PATH": fakedriver.BuildHealth(t, "580.65.06", "13.0", false), "FAKE_GPUS": twoGPUs, "FAKE_HEALTH": "crash=1"}
	got := Probe(t.Context(), machine(t, vars), time.Minute)
	if expect(t, got, "", ""); len(got.GPUs) != 2 || got.GPUs[0].Health != nil {
		t.Errorf("a crash in a call about health: got %+v", got.GPUs)
	}
	vars["FAKE_HEALTH"], vars["CUDA_MPS_PIPE_DIRECTORY"] = "mode=3,processes=1", "/run/mps"
	if got := Probe(t.Context(), machine(t, vars, tree{"/run/mps/control": ""}), time.Minute); got.GPUs[0].Health.Taken {
		t.Error("a GPU that MPS shares counts as taken")
	}
}

func TestGPUsOutOfReach(t *testing.T) {
	dir := fakedriver.Build(t, "580.65.06", "13.0")
	rtx5090 := tree{pciDevices + "/0000:00:06.0/device": "0x2b85\n"}
	open := tree{procFolder + "/version": recorded(t, "proc-driver-version.txt")}
	for name, c := range map[string]struct {
		fault, gpus string
		files       []tree
		want        *env.Devices
	}{
		"lost":           {"lost", twoGPUs, nil, &env.Devices{Lost: []env.LostGPU{{Error: "GPU is lost"}}}},
		"control masked": {"unloaded", "", []tree{open, {"/dev/nvidiactl": ""}}, &env.Devices{Nodes: []env.NodeFault{{Path: "/dev/nvidiactl", State: env.NodeMasked, Detail: "it is not a character device"}}}},
		"WSL":            {"", twoGPUs, []tree{wsl, {"/dev/nvidiactl": ""}}, nil},
		"proprietary":    {"", "", []tree{module("580.65.06"), pci("0x030000"), rtx5090, docker}, &env.Devices{Unserved: []env.PCIDevice{{Address: "0000:00:06.0", ID: "2b85"}}}},
		"open":           {"", "", []tree{open, pci("0x030000"), rtx5090, docker}, nil},
	} {
		h := machine(t, map[string]string{"LD_LIBRARY_PATH": dir, "FAKE_FAULT": c.fault, "FAKE_GPUS": c.gpus}, c.files...)
		if diff := cmp.Diff(c.want, Probe(t.Context(), h, time.Minute).Machine.Devices); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestAMDGPUs(t *testing.T) {
	const folder = pciDevices + "/0000:c1:00.0/"
	kfd := tree{amdCompute: ""}
	instinct := tree{folder + "vendor": "0x1002\n", folder + "class": "0x120000\n", folder + "product_name": "AMD Instinct MI300X OAM\n"}
	radeon := tree{folder + "vendor": "0x1002\n", folder + "class": "0x030000\n", folder + "device": "0x744c\n"}
	for name, c := range map[string]struct {
		files []tree
		want  string
	}{
		"Instinct":      {[]tree{kfd, instinct}, "AMD Instinct MI300X OAM"},
		"Radeon":        {[]tree{kfd, radeon}, "AMD GPU 0x744c"},
		"a sandbox":     {[]tree{kfd}, "AMD GPU"},
		"ZLUDA":         {[]tree{kfd, radeon, {"/opt/zluda/libcuda.so.1": large}}, "AMD GPU 0x744c [ZLUDA]"},
		"no ROCm":       {[]tree{radeon}, ""},
		"integrated":    {[]tree{kfd, radeon, {folder + "mem_info_vram_total": "536870912\n"}}, ""},
		"beside NVIDIA": {[]tree{kfd, radeon, pci("0x030000")}, ""},
	} {
		h := machine(t, map[string]string{"LD_LIBRARY_PATH": "/opt/zluda"}, c.files...)
		if got := visible(Probe(t.Context(), h, time.Minute).GPUs); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
