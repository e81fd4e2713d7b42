package report

import (
	"strings"
	"testing"

	"envcheck/matrix/finding"
)

func TestAWarningThatSharesAnErrorsFixIsShort(t *testing.T) {
	found := func(severity finding.Severity, fact, fix string) finding.Finding {
		return finding.Finding{Rule: "gpu-kernels", Severity: severity, Evidence: []finding.Evidence{{Fact: fact}}, Fix: fix}
	}
	r := finding.Report{Verdict: finding.Fail, Findings: []finding.Finding{
		found(finding.Error, "root", "Unset it."), found(finding.Warning, "echo", "Unset it."), found(finding.Warning, "other", "Rebuild it."),
	}}
	for _, format := range []Format{Text, Markdown} {
		for _, verbose := range []bool{false, true} {
			got := render(t, r, Options{Format: format, Verbose: verbose})
			if !strings.Contains(got, "- root") || !strings.Contains(got, "- other") || strings.Contains(got, "- echo") != verbose {
				t.Errorf("%s, verbose %t:\n%s", format, verbose, got)
			}
		}
	}
}
