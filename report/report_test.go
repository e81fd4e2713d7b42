package report

import (
	"encoding/json"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/olekukonko/tablewriter/pkg/twwidth"

	"envcheck/matrix/finding"
	"envcheck/probe/env"
)

var update = flag.Bool("update", false, "rewrite the expected reports in testdata")

func failing() finding.Report {
	return finding.Report{
		Schema: 1, Envcheck: "0.1.0", Matrix: "2026-12-25", Verdict: finding.Fail,
		Environment: env.Environment{
			GPUs:     []env.GPU{{Name: "GeForce RTX 3090", Capability: "8.6", Visible: true}},
			Problems: []env.Problem{{Subject: "scipy", Cause: "METADATA has no version", Source: "~/envs/train"}},
		},
		Stack: []finding.StackRow{
			{Label: "GPU 0-1", Value: "GeForce RTX 3090", Detail: "Ampere 8.6, 23.4 of 24 GiB free"},
			{Label: "torch", Value: "1.10.0", Detail: "CUDA 10.2, cuDNN 7.6.5, kernels for 3.7, 5.0, 6.0 and 7.0, with no PTX"},
			{Label: "Python", Value: "3.8.10"},
		},
		Supports: []finding.Support{{Capability: "7.5", Family: "Turing", MinDriver: "440.33"}},
		Findings: []finding.Finding{{
			Rule: "gpu-cuda", Severity: finding.Error, Subject: "torch",
			Message: "torch 1.10.0 is built for CUDA 10.2; the GeForce RTX 3090 needs CUDA >=11.0 or newer",
			Evidence: []finding.Evidence{
				{Fact: "torch 1.10.0 is built for CUDA 10.2", Source: "env.txt:41"},
				{Fact: "the GPU is Ampere"},
			},
			Symptom: "no kernel image is available for execution on the device",
			Fix: "Install a newer build:\n$ pip install torch==1.10.0+cu113 torchvision==0.11.1+cu113 'numpy < 2' " +
				"--extra-index-url https://wheels.example.org/cu113\nThen check again.",
			Reference: "https://docs.example.org/ampere_guide",
		}, {
			Rule: "known-bug", Severity: finding.Warning, Subject: "a-bug", Message: "a call is wrong",
			Fix: "$ export AVOID=1", Ignored: true,
		}},
		Unchecked: []finding.Unchecked{{Rule: "driver-cuda", Reason: "no driver is known"}, {Rule: "driver-gpu", Reason: "no driver is known"}},
		Passed:    []string{"package-pair", "numpy-abi"},
	}
}

func withoutGPU() finding.Report {
	return finding.Report{
		Verdict: finding.Unknown,
		Supports: []finding.Support{
			{Capability: "6.0", Family: "Pascal", MinDriver: "450.36"},
			{Capability: "6.1", Family: "Pascal", MinDriver: "450.36"},
			{Capability: "8.0", Family: "Ampere", MinDriver: "450.36"},
			{Capability: "8.6", Family: "Ampere", MinDriver: "455.23"},
			{Capability: "9.0", Family: "Hopper", MinDriver: "520.61", JIT: true},
		},
		Unchecked: []finding.Unchecked{{Rule: "gpu-cuda", Reason: "no GPU is known"}, {Rule: "gpu-kernels", Reason: "no GPU is known"}},
	}
}

// saying returns a report with text in every place that an input can reach.
func saying(text string) finding.Report {
	return finding.Report{
		Verdict:     finding.Unknown,
		Environment: env.Environment{Host: text, Problems: []env.Problem{{Subject: text, Cause: text, Source: text}}},
		Stack:       []finding.StackRow{{Label: text, Value: text, Detail: text}},
		Supports:    []finding.Support{{Capability: text, Family: text, MinDriver: text}},
		Findings: []finding.Finding{{
			Rule: "known-bug", Severity: finding.Warning, Message: text, Symptom: text, Fix: text + "\n" + text, Reference: text,
			Evidence: []finding.Evidence{{Fact: text, Source: text}},
		}},
		Unchecked: []finding.Unchecked{{Rule: "gpu-cuda", Reason: text}},
	}
}

func render(t *testing.T, r finding.Report, o Options) string {
	t.Helper()
	var out strings.Builder
	if err := Write(&out, r, o); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestLayout(t *testing.T) {
	for name, got := range map[string]string{
		"fail.txt":         render(t, failing(), Options{Format: Text}),
		"fail-verbose.txt": render(t, failing(), Options{Format: Text, Verbose: true}),
		"fail-verbose.md":  render(t, failing(), Options{Format: Markdown, Verbose: true}),
		"fail.json":        render(t, failing(), Options{Format: JSON}),
		"no-gpu.txt":       render(t, withoutGPU(), Options{Format: Text}),
		"no-gpu.md":        render(t, withoutGPU(), Options{Format: Markdown}),
	} {
		path := filepath.Join("testdata", name)
		if *update {
			if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		want, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(string(want), got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestColourChangesNothingElse(t *testing.T) {
	got := render(t, failing(), Options{Format: Text, Color: true})
	if !strings.Contains(got, "\x1b[1;31merror[gpu-cuda]:\x1b[0m") {
		t.Errorf("the error is not red:\n%q", got)
	}
	if diff := cmp.Diff(render(t, failing(), Options{Format: Text}), twwidth.Filter().ReplaceAllString(got, "")); diff != "" {
		t.Error(diff)
	}
}

func TestHiddenCharactersAreSpelledOut(t *testing.T) {
	const hidden = "\x1b\a\r\x00\x7f\u009b\u202e\u2066\u200b\u2028\U000e0041"
	r := saying("a" + hidden + "b")
	r.Findings[0].Fix += "\n$ echo " + hidden
	for _, format := range Formats() {
		if got := render(t, r, Options{Format: format, Verbose: true}); strings.ContainsAny(got, hidden) {
			t.Errorf("%s: %q", format, got)
		}
	}
	var back finding.Report
	if err := json.Unmarshal([]byte(render(t, r, Options{Format: JSON})), &back); err != nil || back.Environment.Host != r.Environment.Host {
		t.Errorf("JSON reads back as %q, %v", back.Environment.Host, err)
	}
	var message strings.Builder
	WriteError(&message, errors.New("a\x1b[2J\nPASS"))
	if got, want := message.String(), "envcheck: a\\x1b[2J\n  PASS\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTextFitsThePage(t *testing.T) {
	for _, word := range []string{"word ", "x", "/some/folder", "環境", "\x1b"} {
		for line := range strings.SplitSeq(render(t, saying(strings.Repeat(word, 150)), Options{Format: Text, Verbose: true}), "\n") {
			if twwidth.Width(line) > pageWidth {
				t.Errorf("too wide: %s", line)
			}
		}
	}
}

func TestMarkdownHoldsNoMarkupFromInput(t *testing.T) {
	got := render(t, saying("<img src=x> [a](b) **c** d|e"), Options{Format: Markdown, Verbose: true})
	for _, markup := range []string{"<", "[a]", "**c", "d|e"} {
		if strings.Contains(got, markup) {
			t.Errorf("%q is in:\n%s", markup, got)
		}
	}
}

func TestJSONHasNoNull(t *testing.T) {
	if got := render(t, finding.Report{Findings: []finding.Finding{{}}}, Options{Format: JSON}); strings.Contains(got, "null") {
		t.Error(got)
	}
}

func TestWindowsCommandsStayOnOneLine(t *testing.T) {
	r := failing()
	r.Environment.Platform = &env.Platform{OS: "windows"}
	if got := render(t, r, Options{Format: Text}); strings.Contains(got, "\\\n") {
		t.Error(got)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space") }

func TestWriteErrorsAreReturned(t *testing.T) {
	for _, format := range Formats() {
		if Write(fullDisk{}, failing(), Options{Format: format}) == nil {
			t.Errorf("%s: no error", format)
		}
	}
}
