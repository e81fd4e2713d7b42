package matrix_test

import (
	"slices"
	"testing"

	"envcheck/matrix"
	"envcheck/matrix/finding"
)

func TestAFrameworksVariableSoftensItsFinding(t *testing.T) {
	m, _ := matrix.Load()
	for _, c := range []struct {
		words, variable, rule string
		without               finding.Severity
	}{
		{"torch==2.4.0 nvidia-cudnn-cu12==9.0.0.312 gpu:A100", "PYTORCH_SKIP_CUDNN_COMPATIBILITY_CHECK", "cudnn-version", finding.Error},
		{"torch==1.13.1+cu117 cuda:11.7 gpu:4090", "TORCH_CUDA_ARCH_LIST", "toolkit-build", finding.Warning},
	} {
		e, _ := scenario(t, m, c.words)
		is := func(f finding.Finding) bool { return f.Rule == c.rule && f.Severity == c.without }
		if !slices.ContainsFunc(matrix.FindingsOnly(m, e), is) {
			t.Errorf("%s: no %s of %s", c.words, c.without, c.rule)
		}
		e.Variables = map[string]string{c.variable: "1"}
		if slices.ContainsFunc(matrix.FindingsOnly(m, e), is) {
			t.Errorf("%s: %s changes nothing", c.words, c.variable)
		}
	}
}
