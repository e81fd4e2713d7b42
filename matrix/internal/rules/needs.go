package rules

import (
	"fmt"
	"strings"

	"envcheck/internal/version"
	"envcheck/matrix/finding"
	"envcheck/matrix/internal/resolve"
	"envcheck/matrix/internal/tables"
)

// eachNeedOn calls judge for every package whose need on another is not met.
func (p *Pass) eachNeedOn(other *resolve.Package, judge func(*resolve.Package, *resolve.Mismatch)) {
	if other == nil || other.Version == "" || other.Spec.Name == resolve.Python && other.Fact.Version+other.Fact.Range == "" {
		return
	}
	for _, pkg := range p.Packages {
		if pkg == other {
			continue
		}
		if need, _ := pkg.Spec.NeedOn(other.Spec.Name, pkg.Version, pkg.Channel, p.Target); need != nil {
			p.Checked = true
		} else if pkg.Spec.HasNeedOn(other.Spec.Name) && pkg.Spec.Predates(pkg.Version) {
			p.skip("the matrix of %s does not know %s", p.Tables.Date(), pkg.Label())
		}
		if mismatch := p.Misfit(pkg.Spec, pkg.Build, other.Spec.Name, other.Build); mismatch != nil {
			judge(pkg, mismatch)
		}
	}
}

// needFault gives a finding the severity, the symptom and the reference of a need.
func needFault(pkg *resolve.Package, need *tables.Need, f finding.Finding) Finding {
	f.Severity, f.Symptom, f.Reference = confirmed(need.Row, "ranges"), need.Symptom, need.Link()
	result := fault(pkg, f)
	if need.Optional && result.Severity == finding.Error {
		result.Severity, result.Breaks = finding.Warning, []string{pkg.Spec.Name}
	}
	return result
}

// unmetNeed is the finding for a package whose need on another is not met.
func unmetNeed(pkg, other *resolve.Package, mismatch *resolve.Mismatch) Finding {
	otherName := strings.TrimSuffix(other.Label(), " "+other.Version)
	wanted := version.InWords(mismatch.Wanted)
	return needFault(pkg, mismatch.Need, finding.Finding{
		Message:  fmt.Sprintf("%s needs %s %s, not %s", pkg.Label(), otherName, wanted, other.Version),
		Evidence: []finding.Evidence{packageFact(pkg.Build), packageFact(other.Build)},
		Fix:      fmt.Sprintf("Use the release of %s that is made for %s, or use %s %s.", pkg.Fact.Name, other.Label(), otherName, wanted),
	})
}
