package python

import (
	"strings"

	"deps.dev/util/semver"
)

// validVersion reports whether text is a PEP 440 version.
func validVersion(text string) bool {
	version, err := semver.PyPI.Parse(text)
	return err == nil && !version.IsWildcard()
}

// compareVersions orders PEP 440 versions. What is no version comes first.
func compareVersions(a, b string) int { return semver.PyPI.Compare(a, b) }

// leadingNumbers returns the dotted numbers that text starts with: "1.2" for "1.2.final".
func leadingNumbers(text string) string {
	rest := strings.TrimLeft(text, "0123456789.")
	return strings.TrimRight(text[:len(text)-len(rest)], ".")
}

// firstNumbers returns at most count of the dotted numbers that text starts with.
func firstNumbers(text string, count int) string {
	numbers := strings.Split(leadingNumbers(text), ".")
	return strings.Join(numbers[:min(count, len(numbers))], ".")
}

func majorMinor(text string) string { return firstNumbers(text, 2) }
