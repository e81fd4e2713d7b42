package resolve

import (
	"slices"
	"strings"

	"envcheck/internal/version"
	"envcheck/matrix/internal/tables"
)

// Coverage says how a set of kernels serves a GPU.
type Coverage int

// The kinds of coverage, worst first.
const (
	NoKernel Coverage = iota
	JITOnly           // the driver must compile PTX
	Native
)

// Covers judges the cubins and PTX of a build for some CUDA. Targets are written "8.6", "9.0a" or "10.0f".
func (s *Stack) Covers(cubins, ptx []string, cuda string, gpu *tables.Architecture) Coverage {
	switch {
	case slices.ContainsFunc(cubins, func(target string) bool { return s.cubinServes(target, cuda, gpu) }):
		return Native
	case slices.ContainsFunc(ptx, func(target string) bool { return PTXServes(target, gpu) }):
		return JITOnly
	}
	return NoKernel
}

// Loading is what the driver is told to leave unused.
type Loading struct{ NoCubins, NoPTX bool }

// The variables that make the driver ignore cubins, and PTX.
const (
	ForceJIT   = "CUDA_FORCE_PTX_JIT"
	DisableJIT = "CUDA_DISABLE_PTX_JIT"
)

// Loading returns what the environment's variables tell the driver.
func (s *Stack) Loading() Loading {
	return Loading{NoCubins: s.Env.Variables[ForceJIT] == "1", NoPTX: s.Env.Variables[DisableJIT] == "1"}
}

// Usable returns the cubins and PTX that the driver may use.
func (l Loading) Usable(cubins, ptx []string) (usableCubins, usablePTX []string) {
	if l.NoCubins {
		cubins = nil
	}
	if l.NoPTX {
		ptx = nil
	}
	return cubins, ptx
}

func (s *Stack) cubinServes(target, cuda string, gpu *tables.Architecture) bool {
	capability := version.Numeric(target)
	if capability == gpu.Capability || capability == gpu.SameAs {
		return true
	}
	built := s.Tables.Architecture(capability)
	apart := built != nil && built.Tegra || gpu.Tegra && (gpu.SharesFrom == "" || cuda == "" || version.Below(cuda, gpu.SharesFrom))
	return !apart && !strings.HasSuffix(target, "a") && laterInMajor(capability, gpu)
}

// PTXServes reports whether the driver can compile PTX of a target for a GPU.
func PTXServes(target string, gpu *tables.Architecture) bool {
	capability := version.Numeric(target)
	switch {
	case strings.HasSuffix(target, "a"):
		return capability == gpu.Capability || capability == gpu.SameAs
	case strings.HasSuffix(target, "f"):
		return capability == gpu.SameAs || laterInMajor(capability, gpu)
	}
	return !version.Below(gpu.Capability, capability)
}

func laterInMajor(capability string, gpu *tables.Architecture) bool {
	return version.Major(capability) == version.Major(gpu.Capability) && !version.Below(gpu.Capability, capability)
}

// CUDATooOld reports whether a CUDA release is from before a GPU's generation.
func CUDATooOld(cuda string, gpu *tables.Architecture) bool { return version.Below(cuda, gpu.MinCUDA) }

// CUDADropped reports whether a CUDA release no longer supports a GPU.
func CUDADropped(cuda string, gpu *tables.Architecture) bool {
	return version.Below(gpu.LastCUDA, cuda)
}

// Runs returns how a framework's build runs on a GPU generation: by its files, else by the matrix, else by its CUDA.
func (s *Stack) Runs(b Build, gpu *tables.Architecture) Coverage {
	if !b.ForCUDA() || CUDATooOld(b.CUDA, gpu) || CUDADropped(b.CUDA, gpu) {
		return NoKernel
	}
	if code := s.CodeOf(b); code != nil {
		return s.Fit(code, gpu, Loading{}).Coverage
	}
	if b.Cubins == "" && b.PTX == "" {
		return Native
	}
	return s.Covers(b.Cubins.List(), b.PTX.List(), b.CUDA, gpu)
}

// DriverForPTX returns the first branch that compiles a version of PTX, or "".
func (s *Stack) DriverForPTX(isa string) string {
	for _, branch := range s.Tables.Drivers() {
		if isa != "" && !version.Below(branch.PTX, isa) {
			return branch.Branch
		}
	}
	return ""
}
