package matrix

import (
	"slices"

	"envcheck/matrix/finding"
	"envcheck/matrix/internal/resolve"
	"envcheck/matrix/internal/version"
)

// supports lists the GPU generations on which every CUDA framework of a stack runs.
func supports(stack *resolve.Stack) []finding.Support {
	list := []finding.Support{}
	frameworks := stack.CUDAFrameworks()
	unlisted := func(p *resolve.Package) bool { return p.Cubins == "" && p.PTX == "" && p.Source == "" }
	if len(frameworks) == 0 || slices.ContainsFunc(frameworks, unlisted) {
		return list
	}
	for _, architecture := range stack.Tables.Architectures() {
		if architecture.Tegra && stack.Target.Arch != "arm64" {
			continue
		}
		coverage, driver := resolve.Native, architecture.FirstDriver
		for _, p := range frameworks {
			runs := stack.Runs(p.Build, architecture)
			if cudnn := stack.Tables.CuDNN(stack.CuDNN(p.Build)); cudnn != nil && cudnn.Unverified == "" && !version.Within(architecture.Capability, cudnn.Capability) {
				runs = resolve.NoKernel
			}
			coverage = min(coverage, runs)
			needed, _ := stack.MinDriver(p.CUDA)
			if runs == resolve.JITOnly {
				needed = stack.DriverMadeFor(p.CUDA)
			}
			if needed != "" && !version.Below(needed, driver) {
				driver = needed
			}
		}
		if coverage != resolve.NoKernel && !version.Below(architecture.LastDriver, version.Major(driver)) {
			list = append(list, finding.Support{
				Capability: architecture.Capability, Family: architecture.Family, MinDriver: driver, JIT: coverage == resolve.JITOnly,
			})
		}
	}
	return list
}
