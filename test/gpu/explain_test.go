//go:build gpu && linux

package gpu

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"slices"

	"envcheck/matrix/finding"
)

// explain holds a failed job's own words to the cause that the check found: among the first three from the words alone,
// and first and confirmed with --here. The fault must still be staged.
func (s *scene) explain(tr trial) {
	if tr.job != fails || tr.exit != 1 {
		return
	}
	staged := func(c finding.Cause) bool {
		return slices.ContainsFunc(tr.report.Findings, func(f finding.Finding) bool { return f.Severity == finding.Error && f.Rule == c.Rule })
	}
	if alone := s.causes(tr.jobStderr); !slices.ContainsFunc(alone[:min(3, len(alone))], staged) {
		s.t.Errorf("explain does not name %s: %+v", errorRules(tr.report), alone)
	}
	if here := s.causes(tr.jobStderr, "--here", "--python", s.Python); !staged(here[0]) || !here[0].Confirmed {
		s.t.Errorf("explain --here does not confirm %s: %+v", errorRules(tr.report), here)
	}
}

func (s *scene) causes(log []byte, args ...string) []finding.Cause {
	cmd := s.command(cmp.Or(os.Getenv("ENVCHECK_BINARY"), "bin/envcheck"), append([]string{"explain", "--format", "json"}, args...)...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(log), os.Stderr
	out, err := cmd.Output()
	var x finding.Explanation
	if err := cmp.Or(err, json.Unmarshal(out, &x)); err != nil {
		s.t.Fatalf("%s found no cause in %q: %v", cmd, lastLine(log), err)
	}
	return x.Causes
}
