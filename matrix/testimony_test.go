package matrix_test

import (
	"testing"

	"envcheck/matrix"
	"envcheck/probe/env"
)

func TestAFrameworksOwnWordOnTheGPU(t *testing.T) {
	m, _ := matrix.Load()
	for _, c := range []struct {
		words string
		sees  bool
		want  string
	}{
		{"torch==2.4.0+cu121 gpu:A100 driver:515.65", true, "pass"},
		{"torch==2.4.0+cu121 gpu:A100 driver:515.65", false, "fail e:driver-cuda"},
		{"torch==1.9.0+cu102 gpu:A100 driver:515.65", true, "fail e:gpu-cuda"},
		{"torch==2.4.0+cu121 gpu:A100 driver:535.54", false, "warn w:gpu-visible"},
		{"?torch==2.4.0 gpu:A100 driver:515.65", false, "fail e:driver-cuda"},
		{"torch==2.1.0a0+git123abc gpu:A100", false, "unknown w:cpu-build"},
	} {
		e, options := scenario(t, m, c.words)
		e.Packages[0].SeesGPU = &c.sees
		if report, _ := m.Check(e, options); outcome(report) != c.want {
			t.Errorf("%s, sees %v: got %q, want %q", c.words, c.sees, outcome(report), c.want)
		}
	}
}

func TestADriverFlagIsNotContradictedByAReport(t *testing.T) {
	m, _ := matrix.Load()
	e, options := scenario(t, m, "torch==2.4.0+cu121 gpu:A100 driver:470")
	e.Packages[0].SeesGPU, e.Driver.Origin = new(true), env.Origin{Source: "--driver", Basis: env.Flag}
	if report, _ := m.Check(e, options); outcome(report) != "fail e:driver-cuda" {
		t.Errorf("got %q", outcome(report))
	}
}

func TestAMentionedVersionCausesNoError(t *testing.T) {
	m, _ := matrix.Load()
	for words, want := range map[string]string{
		"torch==1.9.0+cu102 gpu:A100":                     "warn w:gpu-cuda",
		"torchvision==0.10.0 torch==2.4.0 gpu:A100":       "warn w:package-pair",
		"torchvision==0.10.0 torch==1.9.0+cu102 gpu:A100": "fail e:gpu-cuda",
	} {
		e, options := scenario(t, m, words)
		e.Packages[0].Basis = env.Mentioned
		if report, _ := m.Check(e, options); outcome(report) != want {
			t.Errorf("%s: got %q, want %q", words, outcome(report), want)
		}
	}
}
