package facts

import (
	"slices"
	"strings"

	"envcheck/probe/env"
	"envcheck/probe/internal/pkgname"
)

// mergeInstalls merges the packages, with what was read from their files or seen when they ran. That describes one
// install, so it goes when another build takes the package's place.
func mergeInstalls(e, later env.Environment) env.Environment {
	packages := mergePackages(e.Packages, later.Packages)
	earlierCopies, laterCopies := byName(e.Packages), byName(later.Packages)
	survives := func(pkg string, isLater bool) bool {
		own, other := earlierCopies[pkg], laterCopies[pkg]
		if isLater {
			own, other = other, own
		}
		if len(other) == 0 || len(own) > 0 && laterWins(earlierCopies[pkg], laterCopies[pkg]) == isLater {
			return true
		}
		return len(own) > 0 && other[0].Basis != env.Flag && mayBeSameBuild(other[0], own[0])
	}
	mergeFollowed(&e, stillFollowed(e, later, func(pkg string) bool { return survives(pkg, false) }),
		stillFollowed(later, e, func(pkg string) bool { return survives(pkg, true) }))
	e.Libraries = mergeSeen(e.Libraries, later.Libraries, survives, func(l env.Library) string { return l.Package })
	e.Imports = mergeSeen(stillTrue(e, later, func(pkg string) bool { return survives(pkg, false) }),
		stillTrue(later, e, func(pkg string) bool { return survives(pkg, true) }), survives, func(i env.Import) string { return i.Package })
	e.Smoke = mergeSeen(e.Smoke, later.Smoke, survives, func(s env.Smoke) string { return s.Package })
	e.Packages = packages
	return e
}

// stillTrue returns those of e's imports whose ground the other input leaves alone: the framework loaded before them,
// NVIDIA's libraries and the Python.
func stillTrue(e, other env.Environment, survives func(pkg string) bool) []env.Import {
	if len(e.Imports) == 0 {
		return nil
	}
	own := byName(e.Packages)
	changesLibraries := func(p env.Package) bool {
		return pkgname.IsVendorPackage(p.Name) && (p.Basis == env.Flag || len(own[p.Name]) > 0) && !survives(p.Name)
	}
	if changesPython(e, other) || slices.ContainsFunc(other.Packages, changesLibraries) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(e.Imports), func(i env.Import) bool { return i.Host != "" && !survives(i.Host) })
}

func changesPython(e, other env.Environment) bool {
	return e.Python != nil && other.Python != nil && other.Python.Basis == env.Flag &&
		!strings.HasPrefix(e.Python.Version+".", other.Python.Version+".")
}

// mergeSeen keeps the facts that survive. Where both inputs have some about a package, it keeps the later's.
func mergeSeen[Fact any](earlier, later []Fact, survives func(pkg string, isLater bool) bool, owner func(Fact) string) []Fact {
	renewed := map[string]bool{}
	later = slices.DeleteFunc(slices.Clone(later), func(f Fact) bool { return !survives(owner(f), true) })
	for _, f := range later {
		renewed[owner(f)] = owner(f) != ""
	}
	earlier = slices.DeleteFunc(slices.Clone(earlier), func(f Fact) bool { return renewed[owner(f)] || !survives(owner(f), false) })
	return slices.Concat(earlier, later)
}

// laterWins says which of two inputs' copies of one package stay.
func laterWins(earlier, later []env.Package) bool {
	return len(later) > 0 && (len(earlier) == 0 || !strongest(earlier).Beats(strongest(later)))
}
