package pkgname

import (
	"path"
	"slices"
	"strings"

	"envcheck/internal/dataset"
)

// BinaryNames is data/probe/binaries.toml, which explains the fields.
type BinaryNames struct {
	Frameworks, Links Patterns
	VendorPackages    Patterns `toml:"vendor_packages"`
	VendorFiles       Patterns `toml:"vendor_files"`
	SkippedFolders    Patterns `toml:"skipped_folders"`
}

// Binaries returns the names by which compiled CUDA code is found.
var Binaries = dataset.Lazy[BinaryNames]("probe/binaries.toml")

// Patterns are names in which one * stands for any text.
type Patterns []string

// Match reports whether any of the patterns fits the name.
func (p Patterns) Match(name string) bool {
	return slices.ContainsFunc(p, func(pattern string) bool {
		before, after, wild := strings.Cut(pattern, "*")
		return pattern == name || wild && strings.HasPrefix(name, before) && strings.HasSuffix(name[len(before):], after)
	})
}

// IsVendorPackage reports whether a package holds NVIDIA's own libraries.
func IsVendorPackage(name string) bool { return Binaries().VendorPackages.Match(name) }

// IsOwnLibrary reports whether a path inside a package, with slashes, is that of a shared library of the package's own.
func IsOwnLibrary(rel string) bool {
	dir, name := path.Split(rel)
	_, suffix, versioned := strings.Cut(name, ".so.")
	if !strings.HasSuffix(name, ".so") && (!versioned || strings.Trim(suffix, "0123456789.") != "") {
		return false
	}
	return !Binaries().VendorFiles.Match(name) && !slices.ContainsFunc(strings.Split(dir, "/"), Binaries().SkippedFolders.Match)
}
