package matrix

import (
	"envcheck/matrix/finding"
	"envcheck/matrix/internal/explain"
	"envcheck/matrix/internal/resolve"
	"envcheck/probe/env"
)

// Explain returns the causes of the errors in some logs, likeliest first. The environment, which may be empty,
// confirms some and rules out others.
func (m *Matrix) Explain(errors []env.Sighting, e env.Environment) (finding.Explanation, error) {
	report, err := m.Check(e, Options{})
	if err != nil {
		return finding.Explanation{}, err
	}
	x := explain.Errors(errors, report, resolve.New(m.tables, &e))
	x.Schema, x.Matrix, x.Verdict, x.Environment = report.Schema, report.Matrix, report.Verdict, report.Environment
	return x, nil
}
