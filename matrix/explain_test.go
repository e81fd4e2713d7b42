package matrix_test

import (
	"slices"
	"strings"
	"testing"

	"envcheck/internal/signatures"
	"envcheck/matrix"
	"envcheck/matrix/finding"
	"envcheck/matrix/internal/tables"
	"envcheck/probe"
	"envcheck/probe/env"
)

func TestCatalogIsWhole(t *testing.T) {
	m, _ := matrix.Load()
	catalog, ids := signatures.Load(), map[string]bool{}
	kinds := []signatures.Kind{signatures.Error, signatures.Warning, signatures.Vague, signatures.Unknown, signatures.Harmless}
	for _, s := range catalog.Signature {
		if ids[s.ID] || s.Source == "" || len(s.Match) == 0 || !slices.Contains(kinds, s.Kind) {
			t.Errorf("%s is repeated or incomplete", s.ID)
		}
		ids[s.ID] = true
		x, err := m.Explain([]env.Sighting{{Signature: s.ID, Count: 1}}, env.Environment{})
		if err != nil || len(x.RuledOut) > 0 || (len(x.Causes) == 0) != (s.Kind == signatures.Unknown) {
			t.Errorf("%s with no environment: %+v, %v", s.ID, x, err)
		}
		for _, c := range x.Causes {
			isRule := slices.ContainsFunc(matrix.Rules(), func(r matrix.Rule) bool { return r.ID == c.Rule })
			if c.Summary == "" || c.Next == "" || c.Confirmed || c.Rule != "" && !isRule {
				t.Errorf("%s: %+v", s.ID, c)
			}
		}
	}
}

func TestSymptomLeadsToItsBug(t *testing.T) {
	m, _ := matrix.Load()
	all, _ := tables.Load()
	for _, name := range all.PackageNames() {
		for _, bug := range all.Bugs(name) {
			if bug.Symptom == "" || strings.Contains(bug.Symptom, "with no error") {
				continue
			}
			log, _ := probe.ReadLog("log", strings.NewReader(bug.Symptom), probe.ReadOptions{})
			x, _ := m.Explain(log.Errors, env.Environment{})
			if !slices.ContainsFunc(x.Causes, func(c finding.Cause) bool { return c.Subject == bug.ID }) {
				t.Errorf("%q does not lead to %s: add it to data/errors", bug.Symptom, bug.ID)
			}
		}
	}
}
