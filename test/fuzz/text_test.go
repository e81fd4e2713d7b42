package fuzz

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"envcheck/matrix"
	"envcheck/matrix/finding"
	"envcheck/probe"
	"envcheck/probe/env"
)

var embedded = sync.OnceValue(func() *matrix.Matrix { return must(matrix.Load()) })

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func addFiles(f *testing.F, pattern string) {
	paths := must(filepath.Glob(filepath.Join("../..", pattern)))
	if len(paths) == 0 {
		f.Fatalf("no %s", pattern)
	}
	for _, path := range paths {
		content := must(os.ReadFile(path))
		f.Add(string(content[:min(len(content), 8<<10)]))
	}
}

// judge checks an environment, and then its own report, which must come to the same verdict.
func judge(t *testing.T, m *matrix.Matrix, e env.Environment) finding.Report {
	t.Helper()
	report := must(m.Check(e, matrix.Options{}))
	saved, err := probe.Read("report", strings.NewReader(string(must(json.Marshal(report)))), probe.ReadOptions{})
	if err != nil {
		t.Fatalf("the report cannot be read back: %v", err)
	}
	again := must(m.Check(saved.Environment, matrix.Options{}))
	if diff := cmp.Diff(report.Verdict, again.Verdict); diff != "" {
		t.Fatalf("the report reads back differently:\n%s", diff)
	}
	return report
}

func FuzzCheck(f *testing.F) {
	addFiles(f, "testdata/cases/*/input.txt")
	addFiles(f, "testdata/reports/*.json")
	f.Fuzz(func(t *testing.T, content string) {
		in, err := probe.Read("in", strings.NewReader(content), probe.ReadOptions{})
		if err != nil {
			return
		}
		if len(in.Environment.GPUs) == 0 {
			in.Environment.GPUs = must(embedded().GPUs("RTX 3090"))
		}
		judge(t, embedded(), in.Environment)
	})
}

func FuzzSiteMatrix(f *testing.F) {
	for _, name := range []string{"architectures", "cuda", "drivers", "packages/cupy", "packages/flash-attn", "packages/triton"} {
		content := string(must(os.ReadFile("../../data/" + name + ".toml")))
		f.Add("schema = 1\n" + strings.Replace(content, "schema = 1\n", "", 1))
	}
	const stack = "torch==2.1.0+cu121\ntriton==2.1.0\nflash-attn==2.3.0\ncupy-cuda11x==12.0.0\n"
	e := must(probe.Read("in", strings.NewReader(stack), probe.ReadOptions{})).Environment
	e.GPUs, e.Driver = must(embedded().GPUs("T4")), &env.Driver{Version: "470.82.01"}
	path := filepath.Join(f.TempDir(), "site.toml")
	f.Fuzz(func(t *testing.T, content string) {
		write(t, path, content)
		m, err := matrix.Load(path)
		if err == nil {
			judge(t, m, e)
		} else if !strings.Contains(err.Error(), path) {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}

func FuzzGPUNames(f *testing.F) {
	for _, name := range []string{"rtx2080 ti", "A100,8.6", "sm_90a", "ampere", "p4d.24xlarge", "GeForce RTX 207...", "NVIDIA A100-SXM4-40GB MIG 1g.5gb"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		packages := []env.Package{{Name: "torch", Version: "2.1.0", Local: "cu121"}}
		must(embedded().Check(env.Environment{GPUs: []env.GPU{{Name: name, Visible: true}}, Packages: packages}, matrix.Options{}))
		gpus, err := embedded().GPUs(name)
		if err != nil {
			return
		}
		if len(gpus) == 0 {
			t.Fatal("no error and no GPU")
		}
		judge(t, embedded(), env.Environment{GPUs: gpus, Packages: packages})
	})
}

func FuzzReportStream(f *testing.F) {
	const report = `{"schema": 1, "environment": {"host": "a", "gpus": [{"name": "T4", "uuid": "GPU-1", "memory_free_mib": 1}], "packages": []}}` + "\n"
	spread := strings.ReplaceAll(strings.Replace(report, "{", "{\n", 1), ", ", ",\n")
	f.Add(report + report)
	f.Add(spread + "srun: error: b: task 1: Exited with exit code 1\n" + spread)
	f.Add("0: " + strings.ReplaceAll(spread, "\n", "\n0: ") + "\n1: " + report)
	f.Fuzz(func(t *testing.T, stream string) {
		probe.ReadMembers([]string{"-"}, strings.NewReader(stream), probe.ReadOptions{}, func(m env.Member) {
			if _, _, err := m.Read(); m.Name == "" {
				t.Errorf("a member has no name, and the error %v", err)
			}
		})
	})
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
		t.Fatal(err)
	}
}
