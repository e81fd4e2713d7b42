// Package pymodule pairs Python modules with the packages that hold them, where their names differ.
package pymodule

import (
	"slices"
	"strings"

	"envcheck/internal/dataset"
)

var aliases = dataset.Lazy[struct {
	Python2 []string
	Module  map[string][]string
}]("probe/modules.toml")

// Package returns the package that usually holds a module or its parent, or "" if none is known to.
func Package(module string) string {
	for name, packages := range aliases().Module {
		if module == name || strings.HasPrefix(module, name+".") {
			return packages[0]
		}
	}
	return ""
}

// OfPython2 reports whether a module, or its parent, was in the standard library of Python 2 only.
func OfPython2(module string) bool {
	top, _, _ := strings.Cut(module, ".")
	return slices.Contains(aliases().Python2, top)
}

// Of returns the module that a package of this normalised name most likely holds.
func Of(pkg string) string {
	for name, packages := range aliases().Module {
		if slices.Contains(packages, pkg) {
			return name
		}
	}
	return strings.ReplaceAll(pkg, "-", "_")
}
