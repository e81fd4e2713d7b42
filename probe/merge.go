package probe

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"envcheck/probe/env"
)

// Merge makes one environment of several, and changes none of them.
// Of two facts about one thing, the one with the stronger basis wins, and of equals the later.
func Merge(inputs ...Input) (env.Environment, error) {
	if len(inputs) == 0 {
		return env.Environment{}, nil
	}
	reports := slices.DeleteFunc(slices.Clone(inputs), func(in Input) bool { return !in.Report })
	if len(reports) > 1 {
		return env.Environment{}, fmt.Errorf("%s and %s are both JSON reports, which do not merge: check one at a time",
			reports[0].Name, reports[1].Name)
	}
	merged := inputs[0].Environment
	for _, in := range inputs[1:] {
		merged = overlay(merged, in.Environment)
	}
	merged.Smoke = survivingSmoke(merged, inputs)
	return merged, nil
}

func overlay(e, later env.Environment) env.Environment {
	e.Host = cmp.Or(later.Host, e.Host)
	e.Machine = cmp.Or(later.Machine, e.Machine)
	if len(later.GPUs) > 0 && (len(e.GPUs) == 0 || !e.GPUs[0].Basis.Beats(later.GPUs[0].Basis)) {
		e.GPUs = later.GPUs
	}
	e.Platform = mergeFact(e.Platform, later.Platform, func(p *env.Platform) env.Basis { return p.Basis }, fillPlatform)
	e.Driver = mergeFact(e.Driver, later.Driver, func(d *env.Driver) env.Basis { return d.Basis }, fillDriver)
	e.Toolkit = mergeFact(e.Toolkit, later.Toolkit, func(t *env.Toolkit) env.Basis { return t.Basis }, fillToolkit)
	e.CuDNN = mergeComponent(e.CuDNN, later.CuDNN)
	e.GCC = mergeComponent(e.GCC, later.GCC)
	e = mergeInstalls(e, later) // compares the two Pythons
	e.Python = mergeComponent(e.Python, later.Python)
	if len(later.Variables) > 0 {
		variables := map[string]string{}
		maps.Copy(variables, e.Variables)
		maps.Copy(variables, later.Variables)
		e.Variables = variables
	}
	e.Problems = slices.Concat(e.Problems, later.Problems)
	return e
}

// mergeFact returns a copy of the winner, which fill may complete from the loser.
func mergeFact[Fact any](earlier, later *Fact, basis func(*Fact) env.Basis, fill func(winner *Fact, loser Fact)) *Fact {
	if earlier == nil || later == nil {
		return cmp.Or(later, earlier)
	}
	winner, loser := *later, *earlier
	if basis(earlier).Beats(basis(later)) {
		winner, loser = loser, winner
	}
	fill(&winner, loser)
	return &winner
}

func mergeComponent(earlier, later *env.Component) *env.Component {
	return mergeFact(earlier, later, func(c *env.Component) env.Basis { return c.Basis }, func(c *env.Component, loser env.Component) {
		if agree(c.Version, loser.Version) {
			c.Version, c.Path = cmp.Or(c.Version, loser.Version), cmp.Or(c.Path, loser.Path)
		}
	})
}

func fillPlatform(p *env.Platform, loser env.Platform) {
	if agree(p.OS, loser.OS) && agree(p.Arch, loser.Arch) {
		p.OS, p.Arch, p.Libc = cmp.Or(p.OS, loser.OS), cmp.Or(p.Arch, loser.Arch), cmp.Or(p.Libc, loser.Libc)
		p.WSL = p.WSL || loser.WSL
	}
}

// fillDriver never takes over a fault: the winner says whether the driver works.
func fillDriver(d *env.Driver, loser env.Driver) {
	if d.State != "" || loser.State != "" || !agree(d.Version, loser.Version) {
		return
	}
	d.Version, d.CUDA = cmp.Or(d.Version, loser.Version), cmp.Or(d.CUDA, loser.CUDA)
	if d.Library == nil {
		d.Library, d.Compat = loser.Library, loser.Compat
	}
}

func fillToolkit(t *env.Toolkit, loser env.Toolkit) {
	if t.Path == "" && agree(t.Version, loser.Version) {
		t.Version, t.Path = cmp.Or(t.Version, loser.Version), loser.Path
	}
}

// mergePackages lets the copies of a package in one input win or lose together, so that a double install stays one.
func mergePackages(earlier, later []env.Package) []env.Package {
	if len(later) == 0 {
		return earlier
	}
	earlierCopies, laterCopies := byName(earlier), byName(later)
	merged := make([]env.Package, 0, len(earlier)+len(later))
	for _, p := range slices.Concat(earlier, later) {
		winners, losers := laterCopies[p.Name], earlierCopies[p.Name]
		if !laterWins(losers, winners) {
			winners, losers = losers, winners
		}
		// Real inputs have two or three copies; the bound keeps the time linear for any other.
		const compared = 8
		for _, winner := range winners {
			merged = append(merged, withBuildDetails(winner, losers[:min(len(losers), compared)]))
		}
		delete(earlierCopies, p.Name)
		delete(laterCopies, p.Name)
	}
	return merged
}

func byName(packages []env.Package) map[string][]env.Package {
	copies := make(map[string][]env.Package, len(packages))
	for _, p := range packages {
		copies[p.Name] = append(copies[p.Name], p)
	}
	return copies
}

func strongest(copies []env.Package) env.Basis {
	var basis env.Basis
	for _, p := range copies {
		if p.Basis.Beats(basis) {
			basis = p.Basis
		}
	}
	return basis
}

// withBuildDetails completes p from a loser that is the same install: pip freeze shows conda's torch as a bare version.
func withBuildDetails(p env.Package, losers []env.Package) env.Package {
	i := slices.IndexFunc(losers, func(loser env.Package) bool { return mayBeSameBuild(p, loser) })
	if i < 0 || p.Basis == env.Flag {
		return p
	}
	loser := losers[i]
	if p.Installer == "" || p.Build == "" && loser.Build != "" {
		p.Installer = loser.Installer
	}
	if p.CUDA == "" {
		p.CUDA, p.CUDAFrom = loser.CUDA, loser.CUDAFrom
	}
	if len(p.Indexes) == 0 {
		p.Indexes = loser.Indexes
	}
	p.Version, p.Local, p.Path = cmp.Or(p.Version, loser.Version), cmp.Or(p.Local, loser.Local), cmp.Or(p.Path, loser.Path)
	p.Build, p.Channel = cmp.Or(p.Build, loser.Build), cmp.Or(p.Channel, loser.Channel)
	p.FromSource = p.FromSource || loser.FromSource
	return p
}

func mayBeSameBuild(p, loser env.Package) bool {
	isWheel := func(q env.Package) bool { return q.Build == "" && (q.Local != "" || len(q.Indexes) > 0) }
	switch {
	case p.Range != "", p.Version != "" && p.Version != loser.Version, p.FromSource && !loser.FromSource:
		return false
	case isWheel(p) && loser.Build != "", p.Build != "" && isWheel(loser):
		return false
	case len(p.Indexes) > 0 && isWheel(loser) && !slices.Equal(p.Indexes, loser.Indexes):
		return false
	}
	return agree(p.Local, loser.Local) && agree(p.Build, loser.Build) && agree(p.CUDA, loser.CUDA)
}

// agree reports whether two values are the same as far as they are known.
func agree(a, b string) bool {
	return a == b || a == "" || b == ""
}
