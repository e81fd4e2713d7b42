package properties

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"envcheck/matrix"
	"envcheck/matrix/finding"
	"envcheck/probe"
	"envcheck/probe/env"
)

// A random environment takes at most one version from each shelf.
var shelves = []string{
	"torch 1.4.0 1.7.1+cu110 1.10.0 1.13.1+cu117 2.0.1 2.1.0+cu118 2.4.0+cu124 2.4.0+cpu 2.7.1+cu128 2.9.0+cu130",
	"torchvision 0.11.1 0.15.2+cu118 0.19.0 0.22.1+cu128", "torchaudio 2.0.2 2.4.0+cu121", "xformers 0.0.20 0.0.27",
	"tensorflow 1.15.0 2.4.1 2.11.0 2.15.0 2.18.0", "jax 0.4.13 0.4.30", "jaxlib 0.4.13+cuda11.cudnn86 0.4.30", "jax-cuda12-plugin 0.4.30",
	"cupy-cuda11x 12.0.0", "cupy-cuda12x 13.3.0", "onnxruntime-gpu 1.16.0 1.19.0", "onnxruntime 1.19.0", "numpy 1.23.5 2.1.0",
	"flash-attn 2.5.8", "triton 2.0.0 3.0.0", "bitsandbytes 0.41.0", "nvidia-cudnn-cu12 8.9.2.26 9.1.0.70", "nvidia-cublas-cu11 11.10.3.66",
}

var risingDrivers = strings.Fields("418.87.01 440.33.01 450.80.02 470.82.01 510.47.03 525.60.13 535.104.05 550.54.15 570.86.10 580.65.06 590.44.01")

type judgement struct {
	*testing.T
	matrix *matrix.Matrix
	random *rand.Rand
}

func (j judgement) ok(err error) {
	j.Helper()
	if err != nil {
		j.Fatal(err)
	}
}

func (j judgement) pick(words ...string) string { return words[j.random.IntN(len(words))] }

func (j judgement) read(text string) env.Environment {
	in, err := probe.Read("in", strings.NewReader(text), probe.ReadOptions{})
	j.ok(err)
	return in.Environment
}

func (j judgement) check(e env.Environment) finding.Report {
	report, err := j.matrix.Check(e, matrix.Options{})
	j.ok(err)
	return report
}

func (j judgement) withGPUs(e env.Environment) env.Environment {
	for len(e.GPUs) == 0 || j.random.IntN(5) == 0 {
		gpus, err := j.matrix.GPUs(j.pick("K80", "GTX 1080", "V100", "T4", "A100", "RTX 4090", "H100", "RTX 5090"))
		j.ok(err)
		gpus[0].Index = len(e.GPUs)
		e.GPUs = append(e.GPUs, gpus...)
	}
	return e
}

func shuffled[T any](j judgement, list []T) []T {
	list = slices.Clone(list)
	j.random.Shuffle(len(list), func(a, b int) { list[a], list[b] = list[b], list[a] })
	return list
}

// gist leaves out the wording, which quotes line numbers.
func gist(r finding.Report) []string {
	lines := []string{string(r.Verdict)}
	for _, f := range r.Findings {
		lines = append(lines, fmt.Sprint(f.Severity, " ", f.Rule, " ", f.Subject, " ", f.GPUs))
	}
	slices.Sort(lines)
	return lines
}

func (j judgement) holdsProperties(e env.Environment) {
	report := j.check(e)
	saved, err := json.Marshal(report)
	j.ok(err)
	if diff := cmp.Diff(report.Findings, j.check(j.read(string(saved))).Findings); diff != "" {
		j.Errorf("the report reads back differently:\n%s", diff)
	}

	reordered := e
	reordered.Packages = shuffled(j, e.Packages)
	if diff := cmp.Diff(gist(report), gist(j.check(reordered))); diff != "" {
		j.Errorf("the order of packages matters:\n%s", diff)
	}

	// An error of the driver's may hide others, so only a driver that has none is a baseline.
	var baseline []string
	for _, version := range risingDrivers {
		if j.random.IntN(2) == 0 {
			continue
		}
		e.Driver = &env.Driver{Version: version}
		found := []string{}
		for _, f := range j.check(e).Findings {
			if f.Severity == finding.Error {
				found = append(found, f.Rule+" "+f.Subject)
			}
		}
		if slices.ContainsFunc(found, func(s string) bool { return strings.HasPrefix(s, "driver-gpu") }) {
			continue
		}
		if baseline != nil && slices.ContainsFunc(found, func(s string) bool { return !slices.Contains(baseline, s) }) {
			j.Errorf("driver %s has the errors %q, and an older one only %q", version, found, baseline)
		}
		if baseline != nil || !slices.ContainsFunc(found, func(s string) bool { return strings.HasPrefix(s, "driver-") }) {
			baseline = found
		}
	}
}

func forSeeds(t *testing.T, count int, name func(int) string, test func(judgement, int)) {
	m, err := matrix.Load()
	if err != nil {
		t.Fatal(err)
	}
	for seed := range count {
		t.Run(name(seed), func(t *testing.T) {
			t.Parallel()
			test(judgement{t, m, rand.New(rand.NewPCG(uint64(seed), 0))}, seed)
		})
	}
}

func TestPropertiesOfRandomEnvironments(t *testing.T) {
	forSeeds(t, 80, func(seed int) string { return fmt.Sprint("seed ", seed) }, func(j judgement, _ int) {
		format := j.pick("%s==%s\n", "%-20s %s pypi_0 pypi\n")
		lines := []string{fmt.Sprintf(format, "pip", "24.0")}
		for _, shelf := range shelves {
			if words := strings.Fields(shelf); j.random.IntN(3) == 0 || words[0] == "torch" && j.random.IntN(2) == 0 {
				lines = append(lines, fmt.Sprintf(format, words[0], j.pick(words[1:]...)))
			}
		}
		e := j.withGPUs(j.read(strings.Join(lines, "")))
		e.Driver = &env.Driver{Version: j.pick(risingDrivers...)}
		if version := j.pick("", "10.1", "11.8", "12.4"); version != "" {
			e.Toolkit, e.CuDNN = &env.Toolkit{Version: version}, &env.Component{Version: j.pick("7.6.5", "8.6.0", "9.1.0")}
		}
		j.Logf("%q on %v", lines, e.GPUs)
		j.holdsProperties(e)

		reordered := e
		reordered.Packages = j.read(strings.Join(shuffled(j, lines), "")).Packages
		if diff := cmp.Diff(gist(j.check(e)), gist(j.check(reordered))); diff != "" {
			j.Errorf("the order of lines matters:\n%s", diff)
		}
	})
}

func TestPropertiesOfTheCases(t *testing.T) {
	paths, err := filepath.Glob("../../testdata/cases/*/input.txt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	forSeeds(t, len(paths), func(i int) string { return filepath.Base(filepath.Dir(paths[i])) }, func(j judgement, i int) {
		content, err := os.ReadFile(paths[i])
		j.ok(err)
		in, err := probe.Read("in", bytes.NewReader(content), probe.ReadOptions{})
		j.ok(err)
		e := j.withGPUs(in.Environment)
		j.holdsProperties(e)
		if !strings.HasPrefix(in.Format, "conda list") && in.Format != "pip freeze" && in.Format != "pip list" {
			return
		}

		lines := strings.Split(string(content), "\n")
		var rows []int
		for _, p := range e.Packages {
			var number int
			if _, err := fmt.Sscanf(p.Source, "in:%d", &number); err == nil {
				rows = append(rows, number-1)
			}
		}
		moved := slices.Clone(lines)
		for n, row := range shuffled(j, rows) {
			moved[rows[n]] = lines[row]
		}
		reordered := j.read(strings.Join(moved, "\n"))
		reordered.GPUs = e.GPUs
		if diff := cmp.Diff(gist(j.check(e)), gist(j.check(reordered))); diff != "" {
			j.Errorf("the order of lines matters:\n%s", diff)
		}
	})
}
