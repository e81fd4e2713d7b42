package matrix

import (
	"slices"

	"envcheck/internal/version"
	"envcheck/matrix/finding"
	"envcheck/matrix/internal/resolve"
)

// supports lists the GPU generations on which every CUDA framework of a stack runs, and every file given.
func supports(stack *resolve.Stack) []finding.Support {
	list := []finding.Support{}
	frameworks := stack.CUDAFrameworks()
	unlisted := func(p *resolve.Package) bool {
		return p.Cubins == "" && p.PTX == "" && p.Source == "" && stack.CodeOf(p.Build) == nil
	}
	read := slices.DeleteFunc(slices.Clone(stack.Code), func(c *resolve.Code) bool { return !c.Decides() || c.Main() == nil })
	if len(frameworks)+len(read) == 0 || slices.ContainsFunc(frameworks, unlisted) {
		return list
	}
	for _, architecture := range stack.Tables.Architectures() {
		if architecture.Tegra && stack.Target.Arch != "arm64" {
			continue
		}
		coverage, driver := resolve.Native, architecture.FirstDriver
		atLeast := func(needed string) {
			if needed != "" && !version.Below(needed, driver) {
				driver = needed
			}
		}
		for _, code := range read {
			fit := stack.Fit(code, architecture, resolve.Loading{})
			if coverage = min(coverage, fit.Coverage); fit.Coverage == resolve.JITOnly {
				atLeast(stack.DriverForPTX(fit.ISA))
			}
		}
		for _, p := range frameworks {
			runs := stack.Runs(p.Build, architecture)
			if cudnn := stack.Tables.CuDNN(stack.CuDNN(p.Build)); cudnn != nil && cudnn.Unverified == "" && !version.Within(architecture.Capability, cudnn.Capability) {
				runs = resolve.NoKernel
			}
			coverage = min(coverage, runs)
			needed, _ := stack.MinDriver(p.CUDA)
			if runs == resolve.JITOnly && stack.CodeOf(p.Build) == nil {
				needed = stack.DriverMadeFor(p.CUDA)
			}
			atLeast(needed)
		}
		if coverage != resolve.NoKernel && !version.Below(architecture.LastDriver, version.Major(driver)) {
			list = append(list, finding.Support{
				Capability: architecture.Capability, Family: architecture.Family, MinDriver: driver, JIT: coverage == resolve.JITOnly,
			})
		}
	}
	return list
}
