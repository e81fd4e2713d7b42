package matrix_test

import (
	"strings"
	"testing"

	"envcheck/matrix"
	"envcheck/matrix/finding"
	"envcheck/probe"
	"envcheck/probe/env"
)

const bothFrameworks = "torch==2.11.0+cu130 jax==0.11.2 jaxlib==0.11.2 jax-cuda13-plugin==0.11.2 jax-cuda13-pjrt==0.11.2"

// withVariables is a node with one GPU, behind run. The variables are NAME=value, with | between them.
func withVariables(t *testing.T, m *matrix.Matrix, packages, variables string, job *env.Job) (env.Environment, matrix.Options) {
	t.Helper()
	e, options := installedScenario(t, m, packages+" gpu:H100 driver:580.95.05 require:gpu", job)
	e.Machine, e.Variables = &env.Machine{Hardware: true}, map[string]string{}
	for pair := range strings.SplitSeq(variables, "|") {
		name, value, _ := strings.Cut(pair, "=")
		e.Variables[name] = value
	}
	return e, options
}

func expectOutcome(t *testing.T, m *matrix.Matrix, e env.Environment, options matrix.Options, want string) {
	t.Helper()
	report, err := m.Check(e, options)
	if _, got, _ := strings.Cut(outcome(report), " "); err != nil || got != want {
		t.Errorf("%q, %+v: got %q, want %q (%v)", e.Variables, e.Job, got, want, err)
	}
}

func jobThat(uses string, does ...env.Activity) *env.Job {
	job := using(uses)
	job.Does = does
	return job
}

func TestVariablesByTheirGrammars(t *testing.T) {
	const alloc, bad, doubtful = "PYTORCH_CUDA_ALLOC_CONF=", "e:bad-variable", "w:bad-variable"
	m := loaded(t)
	for uses, cases := range map[string]map[string]string{
		"torch": {
			alloc: "", alloc + "expandable_segments:True,": "", alloc + " max_split_size_mb : 20 ": "",
			alloc + "max_split_size_mb:128MB": "", alloc + "max_split_size_mb:-1": "",
			alloc + "large_segment_size_mb:12,max_split_size_mb:16":             "",
			alloc + "roundup_power2_divisions:[256:1,512:2,>:4],backend:native": "",
			alloc + "|PYTORCH_ALLOC_CONF=foo:1":                                 "",
			alloc + "expandable_segments:True max_split_size_mb:128":            bad,
			alloc + "max_split_size_mb:128;expandable_segments:True":            bad,
			alloc + "expandable_segments:true":                                  bad, alloc + "max_split_size_mb=128": bad, alloc + "max_split_size_mb:16": bad,
			alloc + "garbage_collection_threshold:1.0": bad, alloc + "backend:cudamallocasync": bad, alloc + ",": bad,
			alloc + "roundup_power2_divisions:3": bad, alloc + "roundup_power2_divisions:[": bad, alloc + "foo:1": bad,
			alloc + "per_process_memory_fraction:1.5": bad, alloc + "pinned_num_register_threads:3": bad,
			alloc + "throw_on_cudamalloc_oom:True": bad, "PYTORCH_ALLOC_CONF=foo:1": bad,
			"CUDA_DEVICE_ORDER=FASTEST_FIRST": "", "CUDA_DEVICE_ORDER=": bad, "CUDA_DEVICE_ORDER=pci_bus_id": bad,
		},
		"jax": {
			"JAX_PLATFORMS=": "", "JAX_PLATFORMS=cuda,cpu": "", "JAX_PLATFORMS=cpu": bad, "JAX_PLATFORMS=cpu,cuda": doubtful,
			"JAX_PLATFORMS=gpu": bad, "JAX_PLATFORMS=cuda, cpu": bad, "JAX_PLATFORMS=cuda,": bad, "JAX_PLATFORMS=cuda,tpu": bad,
			"JAX_PLATFORM_NAME=GPU": "", "JAX_PLATFORM_NAME=cpu": bad, "JAX_PLATFORM_NAME=cuda,cpu": bad,
			"JAX_PLATFORM_NAME=cpu|JAX_PLATFORMS=cuda": bad, "JAX_ENABLE_X64=True": "", "JAX_ENABLE_X64=maybe": bad,
			`XLA_FLAGS= --xla_dump_to="a b" --xla_dump_hlo_as_text`: "", "XLA_FLAGS=flags.txt": "",
			"XLA_FLAGS=-xla_gpu_autotune_level=2": bad, "XLA_FLAGS=--xla_gpu_autotune_level 2": bad,
			"XLA_FLAGS=--xla_a=2,--xla_b=true": bad, "XLA_FLAGS=--xla_a=true junk": doubtful,
			"XLA_PYTHON_CLIENT_ALLOCATOR=Platform": "", "XLA_PYTHON_CLIENT_ALLOCATOR=": bad,
			"XLA_PYTHON_CLIENT_MEM_FRACTION=.75": "", "XLA_PYTHON_CLIENT_MEM_FRACTION=80%": bad,
			"XLA_PYTHON_CLIENT_MEM_FRACTION=.1|XLA_CLIENT_MEM_FRACTION=.1": bad,
		},
	} {
		for variables, want := range cases {
			e, options := withVariables(t, m, bothFrameworks, variables, using(uses))
			expectOutcome(t, m, e, options, want)
			if !strings.HasPrefix(variables, "CUDA_") { // the other framework's job never reads it
				e.Job = using(map[string]string{"torch": "jax", "jax": "torch"}[uses])
				expectOutcome(t, m, e, options, "")
			}
		}
	}
	for _, c := range [][3]string{
		{"torch==2.0.1+cu118", alloc + "expandable_segments:True", bad},
		{"torch==2.4.0+cu121", alloc + "per_process_memory_fraction:0.5", doubtful},
		{"torch==2.4.0+cu121", "PYTORCH_ALLOC_CONF=foo:1", ""},
		{"torch==2.12.0+cu130", alloc + "foo:1", doubtful},
	} {
		e, options := withVariables(t, m, c[0], c[1], nil)
		expectOutcome(t, m, e, options, c[2])
	}
}

func TestAJobMayChooseTheCPU(t *testing.T) {
	m := loaded(t)
	sets := using("jax")
	sets.Sets = []string{"JAX_PLATFORMS"}
	for _, job := range []*env.Job{
		sets, jobThat("jax", env.Activity{Kind: env.ChoosesPlatform, Value: "cpu", Sure: true}),
		jobThat("jax torch", env.Activity{Kind: env.UsesGPU, Value: "any", Sure: true}),
	} {
		e, options := withVariables(t, m, bothFrameworks, "JAX_PLATFORMS=cpu", job)
		expectOutcome(t, m, e, options, "")
	}
}

func TestJAXNeedsItsWholePlugin(t *testing.T) {
	m := loaded(t)
	const base = "numpy==2.3.0 torch==2.11.0+cu130 jax==0.11.2 jaxlib==0.11.2 "
	for packages, want := range map[string]string{
		base: "e:cpu-build", base + "jax-cuda13-pjrt==0.11.2": "e:cpu-build", base + "jax-cuda13-plugin==0.11.2": "e:cpu-build",
		base + "jax-cuda13-plugin==0.11.1 jax-cuda13-pjrt==0.11.1": "e:package-pair", bothFrameworks: "",
	} {
		e, options := withVariables(t, m, packages, "", using("jax"))
		expectOutcome(t, m, e, options, want)
		e.Job = using("torch")
		expectOutcome(t, m, e, options, "")
	}
	// In a venv, the matrix may not know what a release is built for.
	e, options := withVariables(t, m, "numpy==2.3.0 jax==9.0.0 jaxlib==9.0.0", "", using("jax"))
	expectOutcome(t, m, e, options, "e:cpu-build")
	for want, damage := range map[string]func([]env.Package){
		"e:cpu-build":    func(p []env.Package) { p[4].Lacks = "jax_plugins/xla_cuda13/xla_cuda_plugin.so" },
		"e:bad-variable": func(p []env.Package) { p[2].UnknownFlags = []string{"--xla_gone"} },
	} {
		e, options := withVariables(t, m, bothFrameworks, "XLA_FLAGS=--xla_gone=1", using("jax"))
		damage(e.Packages)
		expectOutcome(t, m, e, options, want)
	}
}

func TestNetworksByTheirGrammars(t *testing.T) {
	const nccl, gloo, bad, doubtful = "NCCL_SOCKET_IFNAME=", "GLOO_SOCKET_IFNAME=", "e:nccl-network", "w:nccl-network"
	m := loaded(t)
	network := env.Network{
		Interfaces: []env.Interface{{Name: "lo", HasAddress: true, Running: true}, {Name: "ib0", Running: true}, {Name: "docker0", HasAddress: true}},
		InfiniBand: []string{"mlx5_10"},
	}
	check := func(variables, backend string, n env.Network, want string) {
		t.Helper()
		job := using("torch")
		if backend != "" {
			job.Does = []env.Activity{{Kind: env.ProcessGroup, Value: backend, Sure: true}}
		}
		e, options := withVariables(t, m, bothFrameworks, variables, job)
		e.Machine.Network = &n
		expectOutcome(t, m, e, options, want)
	}
	for backend, cases := range map[string]map[string]string{
		"nccl": {
			nccl + "ib7,lo": "", nccl + "=lo": "", nccl + "^docker": "", nccl + "x": "", nccl + "ib7, lo": bad, nccl + "=l": bad,
			nccl + "ib0": bad, nccl + "^lo,docker": bad, nccl + "docker": doubtful, gloo + "ib7": "",
			"NCCL_NET=socket": "", "NCCL_NET=ib": "", "NCCL_NET=": bad, "NCCL_NET=OFI": bad, "NCCL_NET=OFI|NCCL_NET_PLUGIN=ofi": "",
			"NCCL_NET=IB|NCCL_IB_DISABLE=1": bad, "NCCL_IB_HCA=mlx5_1:1": "", "NCCL_IB_HCA==mlx5_1": doubtful, "NCCL_IB_HCA=mlx4|NCCL_NET=IB": bad,
		},
		"gloo": {gloo + "lo,": "", gloo + "lo,ib7": bad, gloo + "=lo": bad, gloo + "ib0": bad, nccl + "ib7": ""},
	} {
		for variables, want := range cases {
			check(variables, backend, network, want)
			check(variables, "", network, "")
		}
	}
	network.InfiniBand = nil
	check("NCCL_NET=IB", "nccl", network, bad)
	check("NCCL_IB_HCA=mlx5_9", "nccl", network, "")
	network.Settings = []env.Setting{{Name: "NCCL_SOCKET_IFNAME", Value: "ib7", Source: "/etc/nccl.conf:1"}}
	check("", "nccl", network, bad)
	check(nccl+"lo", "nccl", network, "")
}

func TestExplainConfirmsAVariable(t *testing.T) {
	m := loaded(t)
	for variables, line := range map[string]string{
		"PYTORCH_CUDA_ALLOC_CONF=expandable_segments:true": "ValueError: Expected 'True' or 'False' at index 2 in ConfigTokenizer but got 'true'",
		"PYTORCH_ALLOC_CONF=foo:1":                         "ValueError: Unrecognized key 'foo' in CUDA allocator config.",
		"CUDA_DEVICE_ORDER=PCI":                            "RuntimeError: Unexpected error from cudaGetDeviceCount(). Did you run some cuda functions? Error 101: invalid device ordinal",
		"JAX_PLATFORMS=gpu":                                "RuntimeError: Unable to initialize backend 'rocm': Backend 'rocm' is not known (set JAX_PLATFORMS='' to automatically choose)",
		"XLA_FLAGS=-xla_a":                                 "F1225 parse_flags_from_env.cc:234] Unknown flag in XLA_FLAGS: -xla_a",
		"NCCL_SOCKET_IFNAME=ib7":                           "[rank0]: Bootstrap : no socket interface found",
		"GLOO_SOCKET_IFNAME=ib7":                           "RuntimeError: [enforce fail at device.cc:84] ifa != nullptr. Unable to find address for: ib7",
		"NCCL_NET=IB":                                      "[rank0]: Failed to initialize any NET plugin",
	} {
		e, _ := withVariables(t, m, bothFrameworks, variables, nil)
		e.Machine.Network = &env.Network{Interfaces: []env.Interface{{Name: "lo", HasAddress: true, Running: true}}}
		log, _ := probe.ReadLog("log", strings.NewReader(line), probe.ReadOptions{})
		x, err := m.Explain(log.Errors, e)
		if first := append(x.Causes, finding.Cause{})[0]; err != nil || !first.Confirmed || !strings.HasPrefix(variables, first.Subject+"=") {
			t.Errorf("%s: %+v, %v", variables, x, err)
		}
	}
}

func TestAVariableIsNotCuredByAnotherRelease(t *testing.T) {
	m := loaded(t)
	e, options := withVariables(t, m, "torch==2.11.0+cu130", "PYTORCH_ALLOC_CONF=foo:1", using("torch"))
	report, err := m.Check(e, options)
	if err != nil || len(report.Findings) != 1 || !strings.HasSuffix(report.Findings[0].Fix, "or unset PYTORCH_ALLOC_CONF.") {
		t.Errorf("%+v, %v", report.Findings, err)
	}
}
