package matrix_test

import (
	"regexp"
	"strings"
	"testing"

	"envcheck/matrix"
	"envcheck/matrix/finding"
	"envcheck/probe"
	"envcheck/probe/env"
)

// h100s returns a live machine with one GPU for each state.
func h100s(states ...env.Health) env.Environment {
	live := env.Origin{Source: "NVML", Basis: env.Probed}
	e := env.Environment{
		Machine: &env.Machine{Hardware: true}, Driver: &env.Driver{Version: "580.65.06", Origin: live},
		Packages: []env.Package{parsePackage("torch==2.8.0+cu128")},
	}
	for i := range states {
		e.GPUs = append(e.GPUs, env.GPU{Index: i, Name: "NVIDIA H100", Capability: "9.0", Visible: true, Health: &states[i], Origin: live})
	}
	return e
}

func TestTheStateOfTheGPUs(t *testing.T) {
	m := loaded(t)
	well, closed, taken := env.Health{}, env.Health{ComputeMode: "prohibited"}, env.Health{ComputeMode: "exclusive", Taken: true}
	on := func(e env.Environment, device string) env.Environment {
		e.Job = using("torch")
		e.Job.Does = []env.Activity{{Kind: env.UsesGPU, Value: device, Sure: true}}
		return e
	}
	ranks := func(e env.Environment, count int) env.Environment {
		e = on(e, "rank")
		e.Job.Launch = &env.Launch{Launcher: "torchrun", Ranks: count}
		return e
	}
	with := func(e env.Environment, d env.Devices) env.Environment { e.Machine.Devices = &d; return e }
	onlyFirst := func(e env.Environment) env.Environment {
		e.Variables = map[string]string{"CUDA_VISIBLE_DEVICES": "0"}
		for i := range e.GPUs {
			e.GPUs[i].Visible = i == 0
		}
		return e
	}
	failing := func(e env.Environment) env.Environment { e.Driver.State = env.DriverError; return e }
	compat := func(module string) env.Environment {
		e := h100s(well)
		e.Driver.Version, e.Driver.CUDA, e.Driver.Compat, e.Driver.Library = module, "13.0", true, &env.Component{Version: "580.65.06"}
		return e
	}
	second := env.Devices{Lost: []env.LostGPU{{Index: 1, Error: "GPU is lost"}}}
	uvm := func(doubtful bool) env.Devices {
		return env.Devices{Nodes: []env.NodeFault{{Path: "/dev/nvidia-uvm", State: env.NodeAbsent, Doubtful: doubtful}}}
	}
	for name, c := range map[string]struct {
		e    env.Environment
		want string
	}{
		"well":                      {h100s(well, env.Health{ComputeMode: "exclusive", Fabric: "up"}), "pass"},
		"closed":                    {h100s(well, closed), "fail e:gpu-health"},
		"closed, and hidden":        {onlyFirst(h100s(well, closed)), "pass"},
		"closed, and not the job's": {on(h100s(well, closed), "any"), "warn w:gpu-health"},
		"closed, and the default":   {on(h100s(closed, well), "any"), "fail e:gpu-health"},
		"closed, and named":         {on(h100s(well, closed), "1"), "fail e:gpu-health"},
		"closed, and a rank's":      {ranks(h100s(well, closed), 2), "fail e:gpu-health"},
		"closed, past the ranks":    {ranks(h100s(well, well, closed), 2), "warn w:gpu-health"},
		"taken":                     {h100s(taken), "fail e:gpu-health"},
		"taken by another rank":     {on(h100s(taken, well), "rank"), "warn w:gpu-health"},
		"reset":                     {h100s(env.Health{Recovery: "reset"}), "fail e:gpu-health"},
		"ECC":                       {h100s(env.Health{Uncorrected: 1}), "warn w:gpu-health"},
		"remap":                     {h100s(env.Health{Remap: "failed"}), "warn w:gpu-health"},
		"hot":                       {h100s(env.Health{Slowdown: "heat"}), "warn w:gpu-health"},
		"lost":                      {with(h100s(well), second), "fail e:gpu-health"},
		"lost, and hidden":          {with(onlyFirst(h100s(well)), second), "pass"},
		"all lost":                  {with(failing(h100s()), second), "fail e:gpu-health"},
		"no fabric":                 {h100s(env.Health{Fabric: "in-progress"}), "fail e:gpu-fabric"},
		"a bad fabric":              {h100s(env.Health{Fabric: "failed"}), "warn w:gpu-fabric"},
		"no uvm":                    {with(h100s(well), uvm(false)), "fail e:driver-state"},
		"no node, and so no driver": {with(failing(h100s()), uvm(false)), "fail e:driver-state"},
		"no uvm, so far":            {with(h100s(well), uvm(true)), "warn w:driver-state"},
		"Blackwell, proprietary":    {with(h100s(), env.Devices{Unserved: []env.PCIDevice{{ID: "2b85"}}}), "fail e:driver-state"},
		"Ada, proprietary":          {with(h100s(), env.Devices{Unserved: []env.PCIDevice{{ID: "28f8"}}}), "fail e:gpu-visible"},
		"compat on its branch":      {compat("535.104.05"), "pass"},
		"compat on another":         {compat("520.61.05"), "fail e:driver-cuda w:driver-state"},
	} {
		if report, _ := m.Check(c.e, matrix.Options{}); outcome(report) != c.want {
			t.Errorf("%s: got %q, want %q", name, outcome(report), c.want)
		}
	}
}

func explained(t *testing.T, line string, e env.Environment) []finding.Cause {
	t.Helper()
	log, _ := probe.ReadLog("log", strings.NewReader(line), probe.ReadOptions{})
	x, err := loaded(t).Explain(log.Errors, e)
	if err != nil || len(x.Causes) == 0 {
		t.Fatalf("%q has no cause: %v", line, err)
	}
	return x.Causes
}

func TestAGPUsStateConfirmsItsMessage(t *testing.T) {
	for line, health := range map[string]env.Health{
		"CUDA error: CUDA-capable device(s) is/are busy or unavailable": {ComputeMode: "prohibited"},
		"CUDA error: uncorrectable ECC error encountered":               {Uncorrected: 1},
		"Error 802: system not yet initialized":                         {Fabric: "not-started"},
	} {
		if first := explained(t, line, h100s(health))[0]; !first.Confirmed || !strings.HasPrefix(first.Rule, "gpu-") {
			t.Errorf("%q: got %+v", line, first)
		}
	}
}

func TestCompareShowsHealth(t *testing.T) {
	comparer, _ := loaded(t).Compare(matrix.Options{})
	hot := env.Health{Slowdown: "heat"}
	for name, e := range map[string]env.Environment{"a": h100s(env.Health{}, env.Health{}), "b": h100s(env.Health{}, hot)} {
		comparer.Add(env.Member{Name: name, Read: func() (env.Environment, bool, error) { return e, true, nil }})
	}
	if got := comparer.Result().Differences; len(got) != 1 || got[0].Fact != "gpus.health" {
		t.Errorf("got %+v", got)
	}
}

func onAMD(name, build string) env.Environment {
	return env.Environment{GPUs: []env.GPU{{Name: name, Visible: true}}, Packages: []env.Package{parsePackage(build)}}
}

func TestAnAMDGPUIsNeverOfferedCUDA(t *testing.T) {
	m := loaded(t)
	for _, c := range []struct{ gpu, build, want string }{
		{"AMD Instinct MI300X", "torch==2.4.0+cu121", "fail e:gpu-vendor"},
		{"AMD Instinct MI300X", "torch==2.4.0+cpu", "unknown"},
		{"AMD Instinct MI300X", "torch==2.4.0+rocm6.1", "unknown"},
		{"AMD Instinct MI300X", "torch==2.4.0", "unknown w:gpu-vendor"},
		{"AMD Instinct MI300X", "?torch==2.4.0", "unknown"},
		{"AMD Radeon RX 7900 XTX [ZLUDA]", "torch==2.4.0+cu118", "unknown"},
		{"Apple M2", "torch==2.4.0+cpu", "unknown"},
	} {
		e := onAMD(c.gpu, c.build)
		if report, _ := m.Check(e, matrix.Options{}); outcome(report) != c.want {
			t.Errorf("%s on %s: got %q, want %q", c.build, c.gpu, outcome(report), c.want)
		}
	}
}

func TestAHIPErrorIsNeverPutDownToCUDA(t *testing.T) {
	nvidias := regexp.MustCompile(`(?i)cuda|nvidia`)
	for _, line := range []string{
		"RuntimeError: HIP error: invalid device function",
		"RuntimeError: HIP error: an illegal memory access was encountered",
		"RuntimeError: HIP error: invalid device ordinal",
		"RuntimeError: HIP error: shared object initialization failed",
		"RuntimeError: HIP error: something new",
		"RuntimeError: CUDA error: HIPBLAS_STATUS_INTERNAL_ERROR when calling hipblasSgemm",
		"RuntimeError: No HIP GPUs are available",
		"torch.OutOfMemoryError: HIP out of memory. Tried to allocate 2.00 GiB",
	} {
		for _, cause := range explained(t, line, env.Environment{}) {
			if nvidias.MatchString(cause.Rule + cause.Summary + cause.Next) {
				t.Errorf("%q: %+v", line, cause)
			}
		}
	}
	for _, line := range []string{"Found no NVIDIA driver on your system", "Torch not compiled with CUDA enabled"} {
		if first := explained(t, line, onAMD("AMD Radeon RX 7900 XTX", "torch==2.4.0+cpu"))[0]; first.Rule != "gpu-vendor" {
			t.Errorf("%q: got %+v", line, first)
		}
	}
}
