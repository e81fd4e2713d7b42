package text

import (
	"path"
	"slices"
	"strings"
)

// ContainsAny reports whether s contains one of the parts.
func ContainsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

// MatchesAny reports whether name fits one of the patterns of path.Match. A bad pattern matches nothing.
func MatchesAny(name string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := path.Match(pattern, name)
		return matches
	})
}
