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

func TestWhatAnErrorMessageSaysOfABuild(t *testing.T) {
	m, _ := matrix.Load()
	said := func(name, cuda string) env.Package {
		return env.Package{Name: name, CUDA: cuda, Origin: env.Origin{Basis: env.Observed}}
	}
	oldest := func(version, capability string) env.Package {
		return env.Package{Name: "torch", Version: version, MinCapability: capability, Origin: env.Origin{Basis: env.Typed}}
	}
	for _, c := range []struct {
		words    string
		packages []env.Package
		want     string
	}{
		{"", []env.Package{said("torch", "11.6"), said("torchvision", "11.7")}, "fail e:mixed-cuda"},
		{"", []env.Package{said("torch", "11.7"), said("torchvision", "11.7")}, "unknown"},
		{"", []env.Package{said("torch", env.CPU), said("xformers", "12.1")}, "fail e:cpu-build"},
		{"gpu:P40", []env.Package{oldest("", "7.0")}, "fail e:gpu-kernels"},
		{"gpu:P40", []env.Package{oldest("2.8.0", "7.0")}, "fail e:gpu-kernels"},
		{"gpu:T4", []env.Package{oldest("", "7.0")}, "unknown"},
	} {
		e, options := scenario(t, m, c.words)
		e.Packages = c.packages
		if report, _ := m.Check(e, options); outcome(report) != c.want {
			t.Errorf("%+v: got %q, want %q", c.packages, outcome(report), c.want)
		}
	}
}

func TestANightlysTagSettlesItsCuDNN(t *testing.T) {
	m, _ := matrix.Load()
	if got := frameworkOutcome(t, m, "jaxlib==0.4.9.dev20230420+cuda11.cudnn86 cudnn:8.4.1"); got != "fail e:cudnn-version" {
		t.Errorf("got %q", got)
	}
}
