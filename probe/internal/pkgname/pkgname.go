// Package pkgname gives every package the name that it has on PyPI.
package pkgname

import (
	"slices"
	"strings"

	"envcheck/internal/dataset"
	"envcheck/internal/pep503"
	"envcheck/probe/internal/text"
)

type vocabulary struct {
	Watched   []string
	Machine   []string
	Variables []string
	Alias     map[string]string
	Only      map[string][]string
	Conda     struct {
		Packages     []string
		BuildFolders []string `toml:"build_folders"`
	}
}

var load = dataset.Lazy[vocabulary]("probe/names.toml")

// Package returns the normalised PyPI name for a name as pip or conda spells it.
func Package(name string) string {
	normal := pep503.Normalize(name)
	if alias, ok := load().Alias[normal]; ok {
		return alias
	}
	return normal
}

// Watched reports whether a package matters to a GPU job.
func Watched(pkg string) bool { return text.MatchesAny(pkg, load().Watched...) }

// Platform returns the only platform, as OS or OS/ARCH, on which a package is installed, or "".
func Platform(pkg string) string {
	for platform, packages := range load().Only {
		if slices.Contains(packages, pkg) {
			return platform
		}
	}
	return ""
}

// ComesWithConda reports whether a package in a pip listing shows that the environment is conda's.
func ComesWithConda(pkg string) bool {
	return slices.Contains(load().Conda.Packages, pkg)
}

// IsCondaBuildFolder reports whether a URL is that of a folder in which a conda package was built.
func IsCondaBuildFolder(url string) bool {
	if !strings.HasPrefix(url, "file:") {
		return false
	}
	return slices.ContainsFunc(load().Conda.BuildFolders, func(part string) bool { return strings.Contains(url, part) })
}

// IsMachinePart reports whether a name is one that people pin beside their packages, but that pip never lists.
func IsMachinePart(pkg string) bool {
	return slices.Contains(load().Machine, pkg)
}

// Variables lists the environment variables that rules read, apart from those that hide GPUs.
func Variables() []string { return load().Variables }

// JoinExtras adds the weaker extras after the stronger, since of two that contradict each other the first counts.
func JoinExtras(stronger, weaker []string) []string {
	const most = 64 // keeps the time linear; no package has as many
	joined := slices.Clip(stronger)
	for _, extra := range weaker {
		if len(joined) < most && !slices.Contains(joined, extra) {
			joined = append(joined, extra)
		}
	}
	return joined
}
