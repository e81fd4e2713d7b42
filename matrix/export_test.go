package matrix

import (
	"envcheck/matrix/finding"
	"envcheck/matrix/internal/judge"
	"envcheck/matrix/internal/resolve"
	"envcheck/matrix/internal/rules"
	"envcheck/probe/env"
)

// FindingsOnly is Check without the search for a fix, so that a test of that search does not lean on it.
func FindingsOnly(m *Matrix, e env.Environment) []finding.Finding {
	return judge.Stack(resolve.New(m.tables, &e), rules.Options{}).Findings
}
