package rules

import (
	"slices"

	"envcheck/matrix/finding"
	"envcheck/probe/env"
)

var missingPackage = &Rule{
	ID:   "missing-package",
	Doc:  "a package that --require names is not there",
	Idle: "no package is required",
	Run: func(p *Pass) {
		for _, name := range p.Require {
			if name == RequireGPU || name == RequireNVCC {
				continue
			}
			p.Checked = true
			spec := p.Tables.Package(name)
			if spec != nil && p.Package(spec.Name) != nil || slices.ContainsFunc(p.Env.Packages, func(pkg env.Package) bool { return pkg.Name == name }) {
				continue
			}
			p.report(finding.Finding{
				Severity: finding.Error,
				Subject:  name,
				Message:  name + " is required, and is not among the packages",
				Evidence: []finding.Evidence{{Fact: name + " is required", Source: "--require"}},
				Symptom:  "ModuleNotFoundError",
				Fix:      "Install it, or choose the environment that has it with --python.",
			})
		}
	},
}
