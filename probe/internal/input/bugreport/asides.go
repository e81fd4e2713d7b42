package bugreport

import (
	"slices"
	"strings"
)

// followsPast reports whether the word before an offset puts a GPU in the past, as in "my old card".
func (r *labelReader) followsPast(offset int) bool {
	before := strings.TrimRight(r.lower[max(0, offset-maxValue):offset], " ")
	return slices.Contains(known().GPU.Past, before[strings.LastIndexByte(before, ' ')+1:])
}

// readBracketedInstaller reads the "(pip)" after a package's version.
func (r *labelReader) readBracketedInstaller(c claim, end int) {
	rest, opens := strings.CutPrefix(r.lower[end:], " (")
	if installer, size := readInstaller(rest[:min(len(rest), maxValue)]); opens && c.fact == factPackage && size > 0 && at(rest, size) == ')' {
		r.record(claim{fact: factInstaller, pkg: c.pkg, value: installer}, end)
	}
}
