package solver

import (
	"slices"

	"envcheck/internal/version"
	"envcheck/matrix/internal/resolve"
	"envcheck/matrix/internal/tables"
	"envcheck/probe/env"
)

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
	case !fits && p != nil && !p.Spec.Omits(wanted):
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
		unserved := func(gpu resolve.GPU) bool { return stack.CuDNNLacks(l.Version, gpu.Capability) != nil }
		return resolve.CuDNNFits(host.Build, l.Version) && !slices.ContainsFunc(stack.GPUs(), unserved)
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
