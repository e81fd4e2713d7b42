package version

import pep440 "deps.dev/util/semver"

// IsPEP440 reports whether v is one PEP 440 version.
func IsPEP440(v string) bool {
	parsed, err := pep440.PyPI.Parse(v)
	return err == nil && !parsed.IsWildcard()
}

// ComparePEP440 orders versions as pip does, a pre-release before its release. What is no version comes first.
func ComparePEP440(a, b string) int { return pep440.PyPI.Compare(a, b) }

// Allowed reports whether pip may choose v for a specifier. One that cannot be read allows all.
func Allowed(v, specifier string) bool {
	constraint, err := pep440.PyPI.ParseConstraint(specifier)
	return specifier == "" || err != nil || constraint.Match(v)
}

// Satisfies reports whether pip keeps an installed v, even a pre-release, for a specifier that can be read.
func Satisfies(v, specifier string) bool {
	constraint, err := pep440.PyPI.ParseConstraint(specifier)
	if err != nil {
		return false
	}
	parsed, err := pep440.PyPI.Parse(v)
	return err == nil && constraint.MatchVersionPrerelease(parsed)
}
