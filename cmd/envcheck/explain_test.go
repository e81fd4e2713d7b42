package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/BurntSushi/toml"

	"envcheck/matrix/finding"
)

func TestExplainCases(t *testing.T) {
	const firstWithInputPercent, amongThreeAlonePercent = 95, 90
	var total, first, amongThree int
	for _, log := range glob(t, "cases/*/error.txt") {
		folder := filepath.Dir(log)
		var want struct{ Args, Rules, Causes []string }
		if _, err := toml.DecodeFile(filepath.Join(folder, "case.toml"), &want); err != nil {
			t.Fatal(err)
		}
		if len(want.Causes) > 0 {
			want.Rules = want.Causes
		}
		if len(want.Rules) == 0 {
			continue
		}
		named := func(among int, args ...string) int {
			got := explainedRules(t, args...)
			if slices.ContainsFunc(got[:min(among, len(got))], func(rule string) bool { return slices.Contains(want.Rules, rule) }) {
				return 1
			}
			t.Logf("%s: want one of %q among the first %d of %q", filepath.Base(folder), want.Rules, among, got)
			return 0
		}
		total++
		first += named(1, append(want.Args, log, filepath.Join(folder, "input.txt"))...)
		amongThree += named(3, log)
	}
	t.Logf("of %d cases, the cause is first in %d with the input, and among three in %d without", total, first, amongThree)
	if first*100 < total*firstWithInputPercent || amongThree*100 < total*amongThreeAlonePercent {
		t.Errorf("want %d%% and %d%%", firstWithInputPercent, amongThreeAlonePercent)
	}
}

func explainedRules(t *testing.T, args ...string) []string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "envcheck", append([]string{"explain", "--format", "json"}, args...)...)
	cmd.Env, cmd.Stderr = append(os.Environ(), matrixVariable+"="), t.Output()
	out, err := cmd.Output()
	code, err := exitCodeOf(err)
	var x finding.Explanation
	if err != nil || json.Unmarshal(out, &x) != nil || (code == 0) != (len(x.Causes) > 0) {
		t.Fatalf("%q: exit code %d, %v, with %s", args, code, err, out)
	}
	var rules []string
	for _, cause := range x.Causes {
		rules = append(rules, cause.Rule)
	}
	return rules
}
