package matrix_test

import (
	"strings"
	"testing"

	"envcheck/matrix/finding"
	"envcheck/probe/env"
)

// judgeCompiling returns the errors and warnings for a job. In does, ! marks what is sure.
func judgeCompiling(t *testing.T, words, does string, toolchain env.Toolchain) string {
	t.Helper()
	m, job := loaded(t), using("torch")
	kinds := map[string]env.ActivityKind{
		"torch.compile": env.CompilesKernels, "triton": env.CompilesKernels, "cuda": env.BuildsExtension, "c++": env.BuildsExtension, "any": env.UsesGPU,
	}
	toolchain.Variables = map[string]string{}
	for word := range strings.SplitSeq(does, "|") {
		if name, value, isVariable := strings.Cut(word, "="); isVariable {
			toolchain.Variables[name] = value
		} else {
			value, sure := strings.CutSuffix(word, "!")
			job.Does = append(job.Does, env.Activity{Kind: kinds[value], Value: value, Sure: sure, Source: "t.py:1"})
		}
	}
	job.Toolchain = &toolchain
	e, options := installedScenario(t, m, words, job)
	report, err := m.Check(e, options)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, f := range report.Findings {
		if f.Severity != finding.Note {
			got = append(got, string(f.Severity)[:1]+":"+f.Rule)
		}
	}
	return strings.Join(got, " ")
}

func TestWhatALackStops(t *testing.T) {
	const stops, warns = "e:jit-toolchain", "w:jit-toolchain"
	cc, cxx := env.Lack{For: env.ByTriton, Tool: env.CCompiler}, env.Lack{For: env.ByInductorOnCPU, Tool: env.CXXCompiler}
	noexec := env.Lack{For: env.ByInductor, Tool: env.CacheFolder, Obstacle: env.FolderNoExec}
	home := env.Lack{For: env.ByTriton, Tool: env.CacheFolder, Obstacle: env.FolderReadOnly, Variable: "HOME"}
	nvcc := env.Lack{For: env.ByCUDAExtension, Tool: env.CUDACompiler}
	for _, c := range []struct {
		lack       env.Lack
		does, want string
	}{
		{cc, "torch.compile!|any!", stops},
		{cc, "torch.compile|any!", warns},
		{cc, "torch.compile!|any", warns},
		{cc, "torch.compile!", ""},
		{cc, "any!", ""},
		{cc, "triton!", stops},
		{cc, "triton!|TORCHDYNAMO_DISABLE=1", stops},
		{cc, "triton!|TRITON_INTERPRET=1", ""},
		{cc, "torch.compile!|any!|TORCHDYNAMO_DISABLE=1", ""},
		{cc, "torch.compile!|any!|TORCHDYNAMO_DISABLE=0", stops},
		{cc, "torch.compile!|any!|TORCH_COMPILE_DISABLE=1", ""},
		{cc, "torch.compile!|any!|TORCHDYNAMO_SUPPRESS_ERRORS=1", warns},
		{env.Lack{For: env.ByTriton, Tool: env.CCompiler, Cached: true}, "triton!", warns},
		{env.Lack{For: env.ByInductor, Tool: env.TritonPackage}, "torch.compile!|any!", stops},
		{env.Lack{For: env.ByInductor, Tool: env.TritonPackage}, "torch.compile!", ""},
		{cxx, "torch.compile!|any!", ""},
		{cxx, "torch.compile!", warns},
		{noexec, "torch.compile!|any!", stops},
		{noexec, "torch.compile!|any!|TRITON_CACHE_DIR=/c", ""},
		{home, "triton!", stops},
		{home, "torch.compile!|any!", warns},
		{nvcc, "cuda!", stops},
		{nvcc, "c++!", ""},
	} {
		if got := judgeCompiling(t, "torch==2.4.0+cu121 gpu:A100", c.does, env.Toolchain{Lacks: []env.Lack{c.lack}}); got != c.want {
			t.Errorf("%s for %s, %s: got %q, want %q", c.lack.Tool, c.lack.For, c.does, got, c.want)
		}
	}
	if got := judgeCompiling(t, "torch==2.4.0+cpu", "torch.compile!", env.Toolchain{Lacks: []env.Lack{cc, cxx}}); got != stops {
		t.Errorf("a CPU build: got %q", got)
	}
}

func TestExtensionTargets(t *testing.T) {
	const stops, refused = "e:toolkit-build", "e:bad-variable"
	toolchain := env.Toolchain{
		Targets:     strings.Fields("3.5 8.0 8.6 9.0 9.0a 10.0"),
		TargetNames: []env.TargetName{{Name: "Ampere", Targets: "8.0;8.6+PTX"}},
	}
	for list, want := range map[string]string{
		"": "", "9.0": "", "8.0 9.0a": "", "8.0+PTX": "", "Ampere": "",
		"8.0": stops, "3.5;9.0": stops, "9.0;10.0": stops,
		"8.0,9.0": refused, "sm_90": refused, "9.0;": refused, "9.0+ptx": refused, "12.0": refused,
	} {
		for does, want := range map[string]string{"cuda!": want, "cuda": strings.Replace(want, "e:", "w:", 1), "c++!": ""} {
			if got := judgeCompiling(t, "torch==2.4.0+cu121 gpu:H100 cuda:12.1", does+"|TORCH_CUDA_ARCH_LIST="+list, toolchain); got != want {
				t.Errorf("%q, %s: got %q, want %q", list, does, got, want)
			}
		}
	}
	if got := judgeCompiling(t, "torch==2.4.0+cu118 gpu:H100 cuda:11.7", "cuda!", toolchain); got != stops {
		t.Errorf("an nvcc from before the GPU: got %q", got)
	}
}

func TestFailedTrials(t *testing.T) {
	m := loaded(t)
	compiles := env.Activity{Kind: env.CompilesKernels, Value: "torch.compile", Sure: true}
	for _, c := range []struct {
		trial string
		does  []env.Activity
		want  finding.Severity
	}{
		{env.AllReduce, []env.Activity{{Kind: env.ProcessGroup, Value: "nccl", Sure: true}}, finding.Error},
		{env.AllReduce, nil, finding.Warning},
		{"torch.compile", []env.Activity{compiles, {Kind: env.UsesGPU, Value: "any", Sure: true}}, finding.Error},
		{"torch.compile", []env.Activity{compiles}, finding.Note},
		{"cuda", []env.Activity{{Kind: env.BuildsExtension, Value: "cuda"}}, finding.Warning},
	} {
		e, options := installedScenario(t, m, "torch==2.4.0+cu121 gpu:A100", using("torch"))
		e.Job.Does, e.Smoke = c.does, []env.Smoke{{Package: "torch", Trial: c.trial, Failure: &env.SmokeFailure{Step: "step", Error: "no"}}}
		report, err := m.Check(e, options)
		if err != nil || len(report.Findings) != 1 || report.Findings[0].Severity != c.want {
			t.Errorf("%s %v: got %+v, %v; want %s", c.trial, c.does, report.Findings, err, c.want)
		}
	}
}
