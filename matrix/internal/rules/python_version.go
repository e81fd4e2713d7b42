package rules

import (
	"envcheck/matrix/finding"
	"envcheck/matrix/internal/resolve"
	"envcheck/probe/env"
)

var pythonVersion = &Rule{
	ID:   "python-version",
	Doc:  "Python is outside a package's range",
	Idle: "Python's version, or a package with a known range, was not found",
	Run: func(p *Pass) {
		python := p.Package(resolve.Python)
		p.eachNeedOn(python, func(pkg *resolve.Package, mismatch *resolve.Mismatch) {
			// Its maker's range does not bind one's own build, nor a copy that this very Python has taken in.
			found := pkg.Fact.Basis == env.Observed || pkg.Fact.Path != ""
			if !mismatch.Need.Exact && (pkg.Custom || found && python.Fact.Basis != env.Flag) {
				return
			}
			f := unmetNeed(pkg, python, mismatch)
			if f.Symptom == "" {
				f.Symptom = "No module named " + pkg.Spec.Name
			}
			// A report may list the packages of another environment than its Python's.
			if pkg.Fact.Basis == env.Installed && python.Fact.Basis == env.Observed && pkg.Fact.Path == "" {
				f.Severity = finding.Warning
			}
			p.reportAbout(f)
		})
	},
}
