package bugreport

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"envcheck/internal/version"
	"envcheck/probe/env"
)

// keyVersion is the version of something of which an environment has one.
type keyVersion struct {
	of, number string
	basis      env.Basis
}

const python = "Python"

// firstEnvironment returns the line at which a second environment starts, and a remark if there is one.
// That is where the same kind of evidence gives another version of a framework, Python or the driver.
func firstEnvironment(parts []part) (int, []string) {
	type earlier struct {
		number string
		part
	}
	seen := map[keyVersion]earlier{}
	var remarks []string
	for _, p := range parts {
		for _, v := range keyVersions(p.facts) {
			key := keyVersion{of: v.of, basis: v.basis}
			first, ok := seen[key]
			if !ok {
				seen[key] = earlier{v.number, p}
			}
			if !ok || first.line == p.line || sameRelease(v.number, first.number) {
				continue
			}
			remark := fmt.Sprintf("The report holds more than one environment: line %d has %s %s. The first, with %s %s, was checked.",
				p.line, v.of, v.number, v.of, first.number)
			if !p.stated || !first.stated || v.basis == env.Declared || v.basis == env.Installed {
				remarks = append(remarks, remark)[:1]
				continue
			}
			if p.paragraph > first.line {
				return p.paragraph, []string{remark}
			}
			return p.line, []string{remark}
		}
	}
	return math.MaxInt, remarks
}

func keyVersions(e env.Environment) []keyVersion {
	var all []keyVersion
	for _, l := range known().Label {
		if !l.Framework {
			continue
		}
		if i := slices.IndexFunc(e.Packages, func(p env.Package) bool { return p.Name == l.Package }); i >= 0 {
			p := e.Packages[i]
			if series, ok := strings.CutSuffix(p.Range, ".*"); ok {
				p.Version = strings.TrimPrefix(series, "==")
			}
			all = append(all, keyVersion{p.Name, p.Version, p.Basis})
		}
	}
	if e.Python != nil {
		all = append(all, keyVersion{python, e.Python.Version, e.Python.Basis})
	}
	if e.Driver != nil {
		// The kernel writes 460.32.03 as 460.32.3.
		all = append(all, keyVersion{"driver", version.Minor(e.Driver.Version), e.Driver.Basis})
	}
	return slices.DeleteFunc(all, func(v keyVersion) bool { return v.number == "" || v.basis == env.Mentioned })
}

// weakenOtherInstalls weakens the commands that ask for another release of a framework than the one that the report has.
// They are a workaround or an earlier attempt, so the companions that they name may not be there either.
func weakenOtherInstalls(parts []part) {
	inUse := keyVersions(overlayAll(parts))
	overruled := func(asked keyVersion) bool {
		return asked.basis == env.Declared && asked.of != python &&
			slices.ContainsFunc(inUse, func(v keyVersion) bool { return v.of == asked.of && !sameRelease(v.number, asked.number) })
	}
	for _, p := range parts {
		if slices.ContainsFunc(keyVersions(p.facts), overruled) {
			for i := range p.facts.Packages {
				p.facts.Packages[i].Basis = env.Mentioned
			}
		}
	}
}

// sameRelease reports whether one version is the other, or the start of it.
func sameRelease(a, b string) bool {
	return strings.HasPrefix(a+".", b+".") || strings.HasPrefix(b+".", a+".")
}
