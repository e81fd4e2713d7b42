package rules

import (
	"fmt"
	"slices"

	"envcheck/matrix/internal/tables"
)

// whyHarmless says why the job can do without what an error is about, or returns "".
func (p *Pass) whyHarmless(subject string) string {
	for _, pkg := range p.Packages {
		isIt := func(bug *tables.Bug) bool { return bug.ID == subject }
		if p.Rule.ID == "known-bug" && slices.ContainsFunc(p.Tables.Bugs(pkg.Spec.Name), isIt) {
			return p.spared(pkg.Spec.Name)
		}
	}
	if aside := p.spared(subject); aside != "" {
		return aside
	}
	if pkg := p.Package(subject); pkg != nil && !p.requires(subject) && !p.requires(pkg.Spec.Host) {
		if main := p.MainFramework(pkg); main != nil {
			return fmt.Sprintf("; a job that uses only %s is not affected", main.Fact.Name)
		}
	}
	return ""
}

// spared returns the end of a message about a package that is not required and that the job starts without, or "".
func (p *Pass) spared(name string) string {
	spares, perhaps := p.Spares(name)
	spec := p.Tables.Package(name)
	switch {
	case !spares || p.requires(name) || spec != nil && spec.Supplies && p.requires(spec.Host):
		return ""
	case perhaps:
		return "; the job does not import " + name + " as it starts, but may later"
	}
	return "; the job does not import " + name
}
