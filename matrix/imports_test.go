package matrix_test

import (
	"slices"
	"testing"

	"envcheck/matrix"
	"envcheck/matrix/finding"
	"envcheck/probe/env"
)

func TestImports(t *testing.T) {
	m, err := matrix.Load()
	if err != nil {
		t.Fatal(err)
	}
	const torch = "torch==2.4.0+cu121 gpu:A100 "
	failing := func(name string, f env.LoadFault) env.Import {
		return env.Import{Package: name, Faults: []env.LoadFault{f}}
	}
	missing := env.LoadFault{Kind: env.MissingLibrary, Library: "libnccl.so.2", NeededBy: "/site/libtorch_cuda.so"}
	otherTorch := env.LoadFault{Kind: env.OtherHost, Host: "torch", Symbol: "_ZN2at3addEv", NeededBy: "/site/_C.so"}
	cudnn := func(version, path string) env.Import {
		return env.Import{Package: "torch", CuDNN: &env.Loaded{Version: version, Path: path}}
	}
	for _, c := range []struct {
		words    string
		imported env.Import
		want     string
	}{
		{torch, failing("torch", missing), "fail e:library-load"},
		{torch, failing("torch", env.LoadFault{Kind: env.MixedParts}), "fail e:library-load"},
		{torch, failing("torch", env.LoadFault{Kind: env.MissingLibrary, Feature: "torch.linalg"}), "warn w:library-load"},
		{torch + "torchvision==0.19.0+cu121", failing("torchvision", otherTorch), "fail e:library-load"},
		{torch + "torchvision==0.18.0+cu121", failing("torchvision", otherTorch), "fail e:package-pair"},
		{torch + "myops==1.0", failing("myops", otherTorch), "warn w:library-load"},
		{torch + "myops==1.0 require:myops", failing("myops", otherTorch), "fail e:library-load"},
		{torch + "nvidia-cudnn-cu12==9.0.0.312", cudnn("9.1.0", "/lib/libcudnn.so.9"), "pass"},
		{torch, cudnn("9.0.0", "/lib/libcudnn.so.9"), "warn w:cudnn-version"},
		{torch, cudnn("9.0.0", ""), "fail e:cudnn-version"},
		{torch, env.Import{Package: "torch", Runtime: &env.Loaded{Version: "11.8"}}, "fail e:framework-cuda"},
		{"torch=2.1.0=py3.10_cuda12.1_cudnn8.9.2_0=pytorch mkl=2024.1.0 gpu:A100",
			failing("torch", env.LoadFault{Kind: env.MissingSymbol, Symbol: "iJIT_NotifyEvent"}), "fail e:known-bug"},
	} {
		e, options := scenario(t, m, c.words)
		e.Imports = []env.Import{c.imported}
		report, err := m.Check(e, options)
		if got := outcome(report); err != nil || got != c.want {
			t.Errorf("%s with %+v: got %q, want %q", c.words, c.imported, got, c.want)
		}
	}
	for library, want := range map[string]bool{"libc.so.6": false, "libnvJitLink.so.12": true} {
		e, options := scenario(t, m, "torch==2.5.1+cu124 gpu:A100 cuda:12.1")
		e.Imports = []env.Import{{Package: "torch", System: []string{library}, Origin: env.Origin{Basis: env.Probed}}}
		isBug := func(f finding.Finding) bool { return f.Subject == "nvjitlink-shadowed" }
		report, err := m.Check(e, options)
		if got := slices.ContainsFunc(report.Findings, isBug); err != nil || got != want {
			t.Errorf("with the system's %s, the known bug is reported: %v", library, got)
		}
	}
}
