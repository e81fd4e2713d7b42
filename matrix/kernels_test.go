package matrix_test

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"envcheck/matrix"
	"envcheck/matrix/finding"
	"envcheck/probe"
	"envcheck/probe/env"
)

func TestKernelsAgreeWithRealLaunches(t *testing.T) {
	const folder = "../testdata/kernels/"
	m, err := matrix.Load()
	if err != nil {
		t.Fatal(err)
	}
	truth, err := os.ReadFile(folder + "truth.tsv")
	cells := strings.Fields(string(truth))
	if err != nil || len(cells) != 2*(1+17) {
		t.Fatal(len(cells), err)
	}
	for i := 2; i < len(cells); i += 2 {
		in, err := probe.ReadFile(folder+cells[i], probe.ReadOptions{})
		if err != nil {
			t.Fatal(err)
		}
		e, options := scenario(t, m, "gpu:9.0 driver:580")
		e.Libraries = in.Environment.Libraries
		r, err := m.Check(e, options)
		if err != nil || r.Verdict == finding.Unknown || (r.Verdict == finding.Fail) != (cells[i+1] != "0") {
			t.Errorf("%s gives CUDA error %s, but the verdict is %s (%v)", cells[i], cells[i+1], r.Verdict, err)
		}
	}
}

// library reads "PACKAGE/FILE SET…", where a set is COUNT:CUBINS:PTX[:rel|empty]. With no package the file is given.
func library(text string) env.Library {
	words := strings.Fields(text)
	l := env.Library{Path: words[0], Given: !strings.Contains(words[0], "/")}
	if !l.Given {
		l.Package, _, _ = strings.Cut(words[0], "/")
	}
	list := func(s string) []string { return strings.Fields(strings.ReplaceAll(s, ",", " ")) }
	for _, word := range words[1:] {
		if word == "damaged" {
			l.Damage = word
			continue
		}
		parts := strings.Split(word+"::", ":")
		count, _ := strconv.Atoi(parts[0])
		l.KernelSets = append(l.KernelSets, env.KernelSet{
			Count: count, Cubins: list(parts[1]), PTX: list(parts[2]), ISA: "8.7", Relocatable: parts[3] == "rel", Empty: parts[3] == "empty",
		})
	}
	return l
}

func TestReadKernels(t *testing.T) {
	m, err := matrix.Load()
	if err != nil {
		t.Fatal(err)
	}
	const torch, force, disable = "torch==2.7.0+cu128 ", "CUDA_FORCE_PTX_JIT", "CUDA_DISABLE_PTX_JIT"
	for _, c := range []struct{ name, words, libraries, variable, want string }{
		{"the file beats the matrix", torch + "gpu:9.0", "torch/c.so 400:8.6 4:9.0a", "", "fail error:gpu-kernels:torch"},
		{"and the other way", torch + "gpu:7.0", "torch/c.so 400:7.0", "", "pass"},
		{"beyond the matrix", "torch==9.0.0 gpu:8.9", "torch/c.so 400:8.0,9.0 59:10.0a", "", "pass"},
		{"vendor code", torch + "gpu:7.5", "torch/c.so 300:7.5,8.0 900:8.0 700:9.0a", "", "pass"},
		{"an optional library", torch + "gpu:7.5", "torch/c.so 400:7.5,9.0; torch/shmem.so 5:8.0,9.0", "", "pass"},
		{"some kernels only", "gpu:7.5", "a.so 10:8.0,9.0 5:7.5,8.0", "", "warn warning:gpu-kernels:a.so"},
		{"one file for each GPU", "gpu:8.0", "a.so 10:9.0a 8:8.0", "", "pass"},
		{"the linker's container", "gpu:7.5", "a.so 1:7.5::empty 1:9.0", "", "fail error:gpu-kernels:a.so"},
		{"a companion", torch + "torchvision==0.22.0+cu128 gpu:9.0", "torchvision/c.so 7:8.0", "", "fail error:gpu-kernels:torchvision"},
		{"an extension", torch + "gpu:9.0", "mine/c.so 1:8.0", "", "warn warning:gpu-kernels:mine"},
		{"a required one", torch + "mine==1 require:mine gpu:9.0", "mine/c.so 1:8.0", "", "fail error:gpu-kernels:mine"},
		{"one cause", torch + "gpu:9.0", "mine/c.so 1:8.0; torch/c.so 9:8.0", "", "fail error:gpu-kernels:torch"},
		{"alternatives", torch + "gpu:12.0", "b/cuda118.so 2:7.5,9.0; b/cuda121.so 2:7.5,9.0; b/cuda128.so 2:7.5,12.0", "", "pass"},
		{"a library for one GPU", torch + "gpu:8.0", "v/c.so 20:8.0,9.0; v/hopper.so 200:9.0a", "", "pass"},
		{"a family", "gpu:10.3", "a.so 1:10.0f", "", "pass"},
		{"one GPU only", "gpu:10.3", "a.so 1:10.0a:10.0a", "", "fail error:gpu-kernels:a.so"},
		{"Tegra", "gpu:8.7", "a.so 1:8.0", "", "fail error:gpu-kernels:a.so"},
		{"linked anew", "gpu:9.0", "a.so 1:8.0 3:8.0:8.0:rel", "", "warn warning:gpu-kernels:a.so"},
		{"a part with no PTX", "gpu:9.0", "a.so 1:8.0 3:8.0:8.0:rel 1:8.0::rel", "", "fail error:gpu-kernels:a.so"},
		{"new PTX", "gpu:9.0 driver:535", "a.so 1:8.0:8.0", "", "fail error:driver-cuda:a.so"},
		{"new PTX unused", "gpu:8.0 driver:535", "a.so 1:8.0:8.0", "", "pass"},
		{"forced with no PTX", "gpu:9.0", "a.so 1:9.0", force, "fail error:gpu-kernels:a.so"},
		{"forced", "gpu:9.0", "a.so 1:9.0:9.0", force, "warn warning:gpu-kernels:a.so"},
		{"forbidden", "gpu:9.0", "a.so 1:8.0:8.0", disable, "fail error:gpu-kernels:a.so"},
		{"damage", torch + "gpu:9.0", "torch/c.so damaged", "", "warn warning:gpu-kernels:torch"},
	} {
		e, options := scenario(t, m, c.words)
		e.Variables = map[string]string{c.variable: "1"}
		for text := range strings.SplitSeq(c.libraries, ";") {
			e.Libraries = append(e.Libraries, library(text))
		}
		r, err := m.Check(e, options)
		got := string(r.Verdict)
		for _, f := range r.Findings {
			got += fmt.Sprintf(" %s:%s:%s", f.Severity, f.Rule, f.Subject)
		}
		if err != nil || got != c.want {
			t.Errorf("%s: got %q, want %q (%v)", c.name, got, c.want, err)
		}
	}
}
