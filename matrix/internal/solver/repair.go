package solver

import (
	"cmp"
	"slices"

	"envcheck/matrix/internal/resolve"
	"envcheck/matrix/internal/tables"
	"envcheck/matrix/internal/version"
	"envcheck/probe/env"
)

// repair moves what depends on a framework until it fits: companions first, then libraries.
func (s *search) repair(d *draft, framework *tables.Package) {
	stack := s.resolve(d)
	host := stack.Package(framework.Name)
	for _, p := range stack.Packages {
		if p.Spec.Host == framework.Name && p.Spec.Role != tables.Library && !d.changes(p.Spec) && p.Fact.Source != planned.Source {
			s.repairCompanion(d, stack, p, host)
		}
	}
	stack = s.resolve(d)
	host = stack.Package(framework.Name)
	for _, p := range stack.Packages {
		if p.Spec.Role == tables.Library && p.Spec.Name != resolve.Python && !s.keeps(p.Spec.Name) {
			s.repairLibrary(d, stack, p)
		}
	}
	if host.ForCUDA() {
		s.repairRuntime(d, stack, host)
		s.repairCuDNN(d, stack, host)
	}
}

// clashes reports whether a build of a package and any of some others do not meet each other's needs.
func clashes(stack *resolve.Stack, spec *tables.Package, b resolve.Build, others []*resolve.Package) bool {
	return slices.ContainsFunc(others, func(other *resolve.Package) bool {
		return other.Spec != spec && !other.Custom &&
			(stack.Misfit(spec, b, other.Spec.Name, other.Build) != nil || stack.Misfit(other.Spec, other.Build, spec.Name, b) != nil)
	})
}

func (s *search) repairCompanion(d *draft, stack *resolve.Stack, p, host *resolve.Package) {
	moved := d.changes(host.Spec)
	fixed := stack.Select(func(other *resolve.Package) bool {
		return other == host || other.Spec.Name == resolve.Python && len(other.Candidates) == 1
	})
	paired, _ := p.Spec.NeedOn(host.Spec.Name, p.Version, "", stack.Target)
	// With its host, a compiled companion must come from the same place.
	follows := p.Spec.FollowsHost && (paired != nil || p.Version == "") && (moved || p.CUDA == env.CPU && s.clearWarnings)
	fits := !clashes(stack, p.Spec, p.Build, fixed) && resolve.CUDAClash(p.Spec, p.Build, host.Build) == ""
	switch {
	case moved && p.Spec.ComesWith == host.Spec.Name:
		s.drop(d, p.Spec) // the installer replaces it
		return
	case p.Spec.TiedToHost && !p.Spec.FollowsHost && !clashes(stack, p.Spec, p.Build, fixed):
		release, abi := stack.BuiltFor(p)
		stale := release != "" && !version.Same(release, host.Version) || abi != "" && host.ABI != "" && abi != host.ABI
		if moved && p.Fact.Basis != env.Declared || (stale || !fits) && (moved || s.clearWarnings || p.Spec.Role == tables.Companion) {
			s.rebuild(d, p)
		}
		return
	case fits && !follows || p.Custom && !follows || !moved && p.Spec.Role == tables.Accelerator && !s.clearWarnings:
		return
	}
	if o, found := s.companionOffer(stack, p, host, fixed); found {
		s.install(d, o)
	} else if p.Spec.Role == tables.Companion && !fits && !s.keeps(p.Spec.Name) {
		s.remove(d, p)
	}
}

// companionOffer returns the nearest release of a companion that is made for its host's build.
func (s *search) companionOffer(stack *resolve.Stack, p, host *resolve.Package, fixed []*resolve.Package) (offer, bool) {
	like := *p
	if p.Spec.FollowsHost {
		like.Fact.Installer, like.Channel = cmp.Or(host.Fact.Installer, env.Pip), cmp.Or(host.Channel, tables.Wheel)
	}
	for _, release := range nearestFirst(p.Spec, p.Version) {
		need, _ := p.Spec.NeedOn(host.Spec.Name, release, "", stack.Target)
		b := resolve.Build{Artifact: tables.Artifact{Version: release}}
		switch {
		case need == nil || s.keeps(p.Spec.Name) && !version.Same(release, p.Version):
			continue
		case like.IsConda() && !need.Channel.Admits(like.Channel) && !s.keeps(p.Spec.Name):
			return plainOffer(&like, ""), true // that channel pairs them its own way, and its solver knows how
		case clashes(stack, p.Spec, b, fixed):
			continue
		case !p.Spec.FollowsHost && len(p.Spec.Builds) == 0:
			return plainOffer(&like, release), true
		}
		offers := slices.DeleteFunc(s.offersOf(p.Spec, release), func(o offer) bool {
			return o.Channel != cmp.Or(like.Channel, tables.Wheel) || resolve.CUDAClash(p.Spec, o.build(), host.Build) != ""
		})
		for _, fitting := range []func(offer) bool{
			func(o offer) bool { return o.CUDA == host.CUDA }, func(o offer) bool { return o.PyPI },
		} {
			if i := slices.IndexFunc(offers, fitting); i >= 0 {
				return offers[i], true
			}
		}
	}
	return offer{}, false
}

func (s *search) repairLibrary(d *draft, stack *resolve.Stack, p *resolve.Package) {
	fits := func(b resolve.Build) bool {
		return !clashes(stack, p.Spec, b, stack.Packages) && !s.triggersBug(stack, p.Spec, b.Version)
	}
	if p.Version == "" || fits(p.Build) {
		return
	}
	for _, release := range nearestFirst(p.Spec, p.Version) {
		if fits(resolve.Build{Artifact: tables.Artifact{Version: release}}) {
			s.install(d, plainOffer(p, release))
			return
		}
	}
}

// triggersBug reports whether a release of a library is what a serious bug of another package needs.
func (s *search) triggersBug(stack *resolve.Stack, library *tables.Package, release string) bool {
	return slices.ContainsFunc(stack.Packages, func(p *resolve.Package) bool {
		return slices.ContainsFunc(stack.Tables.Bugs(p.Spec.Name), func(bug *tables.Bug) bool {
			affected := bug.With[library.Name]
			return affected != "" && bug.Severity != "note" && version.Matches(release, affected) &&
				version.Matches(p.Version, bug.Versions) && bug.Channel.Admits(p.Channel) && stack.Target.In(bug.Platform)
		})
	})
}

// supplier returns the package that gives a build one of its libraries, if it may be changed.
func (s *search) supplier(stack *resolve.Stack, what string, host *resolve.Package) *resolve.Package {
	from := host.Runtime
	if what == tables.ProvidesCuDNN {
		from = host.CuDNNSource()
	}
	suppliers := stack.Select(func(p *resolve.Package) bool {
		reached := p.IsConda() && from != tables.FromWheels || !p.IsConda() && from == tables.FromWheels
		return p.Spec.Provides == what && reached && !s.keeps(p.Spec.Name)
	})
	if len(suppliers) == 0 {
		return nil
	}
	return suppliers[0]
}

func (s *search) repairRuntime(d *draft, stack *resolve.Stack, host *resolve.Package) {
	runtimes := stack.Runtimes(host.Build)
	fits := len(runtimes) == 0 || slices.ContainsFunc(runtimes, func(l resolve.Library) bool { return stack.RuntimeFits(host.Build, l.Version) })
	wanted := fullestCUDA(stack, host.Build)
	nvcc := stack.NVCC()
	cannotBuild := s.clearWarnings && host.Spec.Extensions && nvcc != nil && !stack.RuntimeFits(host.Build, nvcc.Version)
	switch p := s.supplier(stack, tables.ProvidesCUDA, host); {
	case !fits && p != nil && (p.Spec.Releases == "" || p.Spec.Lists(wanted)):
		s.install(d, plainOffer(p, wanted))
	case (!fits && host.Runtime == tables.FromSystem || cannotBuild) && !s.keeps(keepToolkit):
		d.setToolkit(wanted)
	}
	if host.Runtime != tables.FromConda {
		return
	}
	for _, p := range stack.Packages {
		need, serves := p.Spec.NeedOn(tables.OnCUDA, p.Version, "", stack.Target)
		if need == nil || p.Spec.Role != tables.Library || !p.IsConda() || version.Within(host.CUDA, serves) || s.keeps(p.Spec.Name) {
			continue
		}
		if i := slices.IndexFunc(need.Ranges, func(pair [2]string) bool { return version.Within(host.CUDA, pair[1]) }); i >= 0 {
			s.install(d, plainOffer(p, need.Ranges[i][0]))
		}
	}
}

// fullestCUDA returns the release that a build is for: where it names only a major, the last that it accepts.
func fullestCUDA(stack *resolve.Stack, b resolve.Build) string {
	for _, release := range slices.Backward(stack.Tables.CUDAs()) {
		if version.Same(release.Version, b.CUDA) {
			return release.Version
		}
	}
	return b.CUDA
}

func (s *search) repairCuDNN(d *draft, stack *resolve.Stack, host *resolve.Package) {
	copies := stack.CuDNNs(host.Build)
	serves := func(l resolve.Library) bool {
		row := stack.Tables.CuDNN(l.Version)
		unserved := func(gpu resolve.GPU) bool { return !version.Within(gpu.Capability, row.Capability) }
		return resolve.CuDNNFits(host.Build, l.Version) && (row == nil || !slices.ContainsFunc(stack.GPUs(), unserved))
	}
	if len(copies) == 0 || host.CuDNN == "" || slices.ContainsFunc(copies, serves) {
		return
	}
	if p := s.supplier(stack, tables.ProvidesCuDNN, host); p != nil {
		like := *p
		for variant, cuda := range p.Spec.Variants {
			if cuda == version.Major(host.CUDA) {
				like.Fact.Name = variant
			}
		}
		s.install(d, plainOffer(&like, version.Minor(host.CuDNN)))
	} else if host.CuDNNSource() == tables.FromSystem && !s.keeps(keepCuDNN) {
		d.setCuDNN(version.Minor(host.CuDNN))
	}
}

// dropOwnLibraries takes out the CUDA libraries that an installer replaces along with a framework.
func (s *search) dropOwnLibraries(d *draft, o offer) {
	for _, p := range s.start.Packages {
		need, _ := p.Spec.NeedOn(tables.OnCUDA, p.Version, "", s.start.Target)
		isCUDAs := p.Spec.Provides == tables.ProvidesCUDA || p.Spec.Provides == tables.ProvidesCuDNN || p.Spec.Selects || need != nil || p.ForCUDA()
		own := o.installer() == env.Conda && p.IsConda() || !p.IsConda() && o.installer() == env.Pip && o.Runtime != tables.FromSystem
		if p.Spec.Role == tables.Library && isCUDAs && own && !s.keeps(p.Spec.Name) && len(s.start.CUDAFrameworks()) <= 1 {
			s.drop(d, p.Spec)
		}
	}
}
