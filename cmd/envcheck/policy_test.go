package main

import (
	"testing"

	"envcheck/matrix/finding"
)

func TestSizes(t *testing.T) {
	for text, want := range map[string]mebibytes{"8GiB": 8192, "8g": 8192, "1.5 Gi": 1536, "8GB": 7630, "500MiB": 500, "0.1M": 1} {
		var got mebibytes
		if err := got.Set(text); err != nil || got != want {
			t.Errorf("%s: got %d, %v; want %d", text, got, err, want)
		}
	}
	for _, text := range []string{"", "8", "GiB", "-1GiB", "1.2.3G", "NaNG", "1e3G", "8 bananas", "99999999999TiB"} {
		var got mebibytes
		if got.Set(text) == nil {
			t.Errorf("%q was read as %d", text, got)
		}
	}
}

func TestFailOnSeesAWarningBehindUnknown(t *testing.T) {
	policy := failOn{words: []string{onWarning}}
	r := finding.Report{Verdict: finding.Unknown, Findings: []finding.Finding{{Severity: finding.Warning}}}
	if !policy.fails(r) {
		t.Error("a warning did not fail")
	}
	r.Findings[0].Ignored = true
	if policy.fails(r) {
		t.Error("a waived warning failed")
	}
}
