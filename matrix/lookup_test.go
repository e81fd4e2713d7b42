package matrix_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"envcheck/matrix"
	"envcheck/matrix/finding"
	"envcheck/probe/env"
)

// cellByCheck is the cell that the findings of a check amount to.
func cellByCheck(r finding.Report) finding.Runs {
	cell := finding.RunsNatively
	for _, f := range r.Findings {
		switch {
		case f.Severity == finding.Note || !slices.Contains([]string{"gpu-cuda", "gpu-kernels", "driver-cuda", "driver-gpu", "cudnn-version"}, f.Rule):
		case f.Rule == "gpu-kernels" && strings.Contains(f.Message, "only PTX"):
			if cell == finding.RunsNatively {
				cell = finding.RunsByJIT
			}
		default:
			cell = finding.RunsNot
		}
	}
	return cell
}

// cudnnWheel returns the cuDNN that pip installs with a wheel. A check judges only a cuDNN that it can see.
func cudnnWheel(t *testing.T, m *matrix.Matrix, release, cuda string, target env.Environment) string {
	answer, err := m.LookUpTorch(release, target)
	if err != nil {
		t.Fatal(err)
	}
	major, _, _ := strings.Cut(cuda, ".")
	for _, b := range answer.Releases[0].Builds {
		if b.Channel == "wheel" && b.CUDA == cuda && b.CuDNN != "" {
			return " nvidia-cudnn-cu" + major + "==" + b.CuDNN + ".0"
		}
	}
	return ""
}

func TestGridAgreesWithCheck(t *testing.T) {
	m, err := matrix.Load()
	if err != nil {
		t.Fatal(err)
	}
	seen := map[finding.Runs]int{}
	for _, c := range [][2]string{
		{"", ""}, {"2.4.0", ""}, {"2.4.0", "driver:470.57.02"}, {"2.8.0", "driver:535.104.05"}, {"2.7.1", "driver:590.44.01"},
		{"1.7.1", "os:windows/amd64"}, {"", "os:linux/arm64"},
	} {
		typed, machine := c[0], c[1]
		target, _ := scenario(t, m, machine)
		answer, err := m.LookUpTorch(typed, target)
		if err != nil {
			t.Fatal(err)
		}
		for _, row := range answer.Grid.Rows {
			for _, release := range slices.Compact([]string{row.Versions[0], row.Versions[len(row.Versions)-1]}) {
				digits := strings.ReplaceAll(row.CUDA, ".", "")
				build := map[string]string{
					"wheel":       "torch==" + release + "+cu" + digits,
					"pytorch":     "torch=" + release + "=py3.9_cuda" + row.CUDA + "_0=pytorch",
					"conda-forge": "torch=" + release + "=cuda" + digits + "_py39h0_0=conda-forge",
				}[row.Channel]
				if row.Channel == "wheel" {
					build += cudnnWheel(t, m, release, row.CUDA, target)
				}
				for _, column := range answer.Grid.Columns {
					words := fmt.Sprintf("%s gpu:%s %s", build, column.Capability, machine)
					checked, err := m.Check(scenario(t, m, words))
					cell := row.Runs[column.Capability]
					if want := cellByCheck(checked); err != nil || cell != want {
						t.Errorf("%s: the grid says %s, the check %s (%v)", words, cell, want, err)
					}
					seen[cell]++
				}
			}
		}
	}
	if t.Log(seen); len(seen) != 3 {
		t.Error("not every kind of cell was compared")
	}
}

func TestGridTellsChannelsApart(t *testing.T) {
	m, err := matrix.Load()
	if err != nil {
		t.Fatal(err)
	}
	target, _ := scenario(t, m, "gpu:H100")
	answer, err := m.LookUpTorch("2.0.1", target)
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]finding.Runs{}
	for _, row := range answer.Grid.Rows {
		got[row.Channel+" "+row.CUDA] = row.Runs["9.0"]
	}
	for build, want := range map[string]finding.Runs{"wheel 11.7": finding.RunsNot, "wheel 11.8": finding.RunsNatively, "pytorch 11.8": finding.RunsNatively} {
		if got[build] != want {
			t.Errorf("%s: got %q, want %q", build, got[build], want)
		}
	}
}
