package rules

import (
	"slices"
	"strings"

	"envcheck/matrix/finding"
	"envcheck/matrix/internal/resolve"
	"envcheck/matrix/internal/version"
)

var packagePair = &Rule{
	ID:       "package-pair",
	Doc:      "a companion does not fit its framework's version",
	YieldsTo: []string{"cpu-build"},
	Idle:     "no two packages that must fit each other were found",
	Run: func(p *Pass) {
		for _, other := range p.Packages {
			if other.Spec.Name == resolve.Python || other.Spec.Name == numpyName {
				continue
			}
			p.eachNeedOn(other, func(pkg *resolve.Package, mismatch *resolve.Mismatch) {
				if i := slices.IndexFunc([]*resolve.Package{pkg, other}, isCustom); i >= 0 {
					p.skip("%s is a nightly or a source build", []*resolve.Package{pkg, other}[i].Label())
					return
				}
				f := unmetNeed(pkg, other, mismatch)
				if !mismatch.Need.Exact && differsInPatch(other.Version, mismatch.Wanted) {
					f.Severity, f.Breaks = finding.Warning, nil
					f.Message += "; another patch release often works, but is not tested"
				}
				if p.cameUnasked(pkg) && !p.requires(pkg.Spec.Name) && mismatch.Need.Unverified != "" {
					f.Severity = finding.Note
				}
				p.reportAbout(f)
			})
		}
	},
}

func isCustom(pkg *resolve.Package) bool { return pkg.Custom }

// differsInPatch reports whether an end of a range is of the same minor release as a version.
func differsInPatch(v, wanted string) bool {
	return slices.ContainsFunc(strings.Fields(strings.ReplaceAll(wanted, "==", "")), func(end string) bool {
		return len(version.Fields(end)) > 2 && version.Minor(end) == version.Minor(v)
	})
}
