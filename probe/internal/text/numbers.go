package text

import (
	"slices"
	"strings"
)

// NumbersAfter returns the dotted numbers that directly follow the first marker in s, or "".
func NumbersAfter(s, marker string) string {
	_, rest, _ := strings.Cut(s, marker)
	return strings.Trim(rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789."))], ".")
}

// Defined returns the number that a C header defines a name as, or "".
func Defined(header, name string) string {
	for line := range strings.Lines(header) {
		if fields := strings.Fields(line); len(fields) >= 3 && fields[0] == "#define" && fields[1] == name {
			return NumbersAfter(fields[2], "")
		}
	}
	return ""
}

// ContainsAny reports whether s contains one of the parts.
func ContainsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

// HasDigit reports whether s holds one.
func HasDigit(s string) bool { return strings.ContainsAny(s, "0123456789") }

// Minor returns a version's first two fields.
func Minor(version string) string {
	parts := strings.SplitN(version, ".", 3)
	return strings.Join(parts[:min(len(parts), 2)], ".")
}
