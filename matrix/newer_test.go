package matrix_test

import (
	"strings"
	"testing"

	"envcheck/matrix"
	"envcheck/matrix/finding"
	"envcheck/probe/env"
)

func TestWhatIsNewerThanTheMatrixIsNamedAndIsNoError(t *testing.T) {
	m, err := matrix.Load()
	if err != nil {
		t.Fatal(err)
	}
	check := func(t *testing.T, e env.Environment, want string) {
		t.Helper()
		report, err := m.Check(e, matrix.Options{})
		if got := strings.Join(report.Newer, ", "); err != nil || got != want || report.Verdict == finding.Fail {
			t.Errorf("got %q and %q (%v), want %q and no error", got, outcome(report), err, want)
		}
	}
	const known = "torch==2.9.0+cu128 "
	for words, want := range map[string]string{
		known + "driver:580.65.06 cuda:12.7 cudnn:9.10 numpy==9.0": "",
		"tensorflow==2.21.5":                            "",
		"torch==9.0.0+cu130":                            "torch 9.0.0",
		"torch==9.0.0+cu990 torchvision==9.0.0+cu990":   "CUDA 99.0, torch 9.0.0, torchvision 9.0.0",
		"torch==9.0.0 python:3.40 driver:580.65.06":     "torch 9.0.0",
		known + "torchvision==9.0.0+cu128":              "torchvision 9.0.0",
		known + "vllm==9.0.0 bitsandbytes==9.0":         "bitsandbytes 9.0, vllm 9.0.0",
		known + "driver:990.10":                         "driver 990.10",
		known + "cuda:99.1.2":                           "CUDA 99.1",
		known + "cudnn:99.1.0":                          "cuDNN 99.1",
		known + "nvidia-cudnn-cu12==9.99.0.1":           "cuDNN 9.99",
		"tensorflow==9.0.0":                             "tensorflow 9.0.0",
		"onnxruntime-gpu==9.0.0 driver:535.104.05":      "onnxruntime-gpu 9.0.0",
		"jax==9.0.0 jaxlib==9.0.0 jax-cuda13-plugin==9": "jaxlib 9.0.0, jax 9.0.0",
	} {
		t.Run(words, func(t *testing.T) {
			e, _ := scenario(t, m, words+" gpu:A100")
			check(t, e, want)
		})
	}
	for capability, want := range map[string]string{"99.0": "compute capability 99.0", "10.9": "compute capability 10.9", "1.3": ""} {
		e, _ := scenario(t, m, known)
		e.GPUs = []env.GPU{{Name: "Unheard Of", Capability: capability, Visible: true}}
		check(t, e, want)
	}
}
