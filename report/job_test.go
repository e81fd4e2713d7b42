package report

import (
	"strings"
	"testing"

	"envcheck/matrix/finding"
	"envcheck/probe/env"
)

func TestAJobsGapsShowWithoutVerbose(t *testing.T) {
	const gap = "t.py:3 starts \x1b[2J<b>"
	r := finding.Report{Verdict: finding.Pass, Unchecked: []finding.Unchecked{{Rule: "import-error", Reason: gap}}}
	r.Environment.Job = &env.Job{Gaps: []string{gap}}
	for _, format := range []Format{Text, Markdown} {
		for _, verbose := range []bool{false, true} {
			if got := render(t, r, Options{Format: format, Verbose: verbose}); strings.Count(got, "t.py:3 starts") != 1 || strings.Contains(got, "\x1b") {
				t.Errorf("%s, verbose %v: got %q", format, verbose, got)
			}
		}
	}
}

func TestTheLastLineOffersAJob(t *testing.T) {
	installed := []env.Package{{Name: "torch", Path: "/site"}}
	for _, c := range []struct {
		e    env.Environment
		want bool
	}{
		{env.Environment{Packages: installed}, true},
		{env.Environment{Packages: installed, Job: &env.Job{}}, false},
		{env.Environment{Packages: []env.Package{{Name: "torch"}}}, false},
	} {
		got := render(t, finding.Report{Verdict: finding.Pass, Environment: c.e}, Options{Format: Text})
		if strings.HasSuffix(got, "passed. --job checks more.\n") != c.want {
			t.Errorf("%+v: got %q", c.e, got)
		}
	}
}

func TestAShortCommandFollowsFixOnItsLine(t *testing.T) {
	r := finding.Report{Findings: []finding.Finding{{Severity: finding.Error, Fix: "$ pip install 'a<2'"}}}
	if got := render(t, r, Options{Format: Text}); !strings.Contains(got, "\n  Fix: pip install 'a<2'\n") {
		t.Errorf("got %q", got)
	}
}
