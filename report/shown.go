package report

import (
	"slices"
	"strings"

	"envcheck/matrix/finding"
)

// abridged returns a report without what only -v shows: incidental packages, and the details of notes and waivers.
func abridged(r finding.Report) finding.Report {
	r.Stack = slices.DeleteFunc(slices.Clone(r.Stack), func(row finding.StackRow) bool {
		return row.Incidental && !slices.ContainsFunc(r.Findings, func(f finding.Finding) bool { return strings.Contains(f.Message, row.Label) })
	})
	r.Findings = slices.Clone(r.Findings)
	for i := range r.Findings {
		if f := &r.Findings[i]; f.Ignored || f.Severity == finding.Note {
			f.Evidence, f.Symptom, f.Fix, f.Reference = nil, "", "", ""
		}
	}
	return r
}

// withoutRepeats gives a fix of several lines once, and a reference once.
func withoutRepeats(findings []finding.Finding) []finding.Finding {
	firstWith, cited := map[string]string{}, map[string]bool{}
	shown := slices.Clone(findings)
	for i, f := range findings {
		if rule, said := firstWith[f.Fix]; said {
			shown[i].Fix = "The same as for " + rule + " above."
		} else if strings.Contains(f.Fix, "\n") {
			firstWith[f.Fix] = f.Rule
		}
		if cited[f.Reference] {
			shown[i].Reference = ""
		}
		cited[f.Reference] = true
	}
	return shown
}
