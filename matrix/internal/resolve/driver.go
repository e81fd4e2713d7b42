package resolve

import (
	"cmp"
	"slices"

	"envcheck/internal/version"
	"envcheck/matrix/internal/tables"
	"envcheck/probe/env"
)

// Driver is the driver as CUDA sees it. All of it is empty where nothing is known.
type Driver struct {
	// Version is that of the libcuda in use: under forward compatibility, the newer one's. It may be a bare branch.
	Version string
	// CUDA and PTX are the newest that it supports in full.
	CUDA, PTX string
	// Branch is nil for a driver that is older or newer than the matrix.
	Branch *tables.Driver
	// Module is the kernel module's branch, which decides the GPUs that it serves.
	Module string
	// Windows is set where the numbers are Windows', as they are under WSL 2.
	Windows bool
	// ImageCompat is set where Version is that of an image's cuda-compat, which the target has yet to load.
	ImageCompat *env.DriverCopy
	// CompatUnlisted is set where the cuda-compat that loads is not made for the module's branch, and so does not count.
	CompatUnlisted bool
	env.Origin
}

// branchSpan is how far past its branch a Windows driver's number may run.
const branchSpan = 4

func (s *Stack) resolveDriver() Driver {
	fact := s.Env.Driver
	if fact == nil {
		return Driver{}
	}
	d := Driver{Origin: fact.Origin, Windows: s.Target.OS == "windows" || s.Env.Platform != nil && s.Env.Platform.WSL}
	if !fact.CUDAFromVersion {
		d.CUDA = fact.CUDA
	}
	// A Jetson's driver has numbers of its own, which say nothing of its CUDA.
	if !slices.ContainsFunc(s.AllGPUs, func(g GPU) bool { return g.Architecture != nil && g.Architecture.Tegra }) {
		d.Version, d.Module = fact.Version, version.Major(fact.Version)
		if module := s.branchOf(fact.Version); module != nil {
			d.Module = module.Branch
		}
		if d.ImageCompat = s.usableCompat(d); d.ImageCompat != nil {
			d.Version, d.CUDA = d.ImageCompat.Version, ""
		} else if fact.Compat && fact.Library != nil {
			d.CUDA = ""
			if d.CompatUnlisted = s.compatUnlisted(fact.Version, fact.Library.Version); !d.CompatUnlisted {
				d.Version = fact.Library.Version
			}
		}
	}
	d.Branch = s.branchOf(d.Version)
	// nvidia-smi shows the CUDA of a forward-compatibility library beside the module's own version.
	if d.CUDA != "" && (d.Branch == nil && d.Version == "" || d.Branch != nil && version.Below(version.Major(d.Branch.CUDA), version.Major(d.CUDA))) {
		d.Version, d.Branch = "", nil
		for _, branch := range s.Tables.Drivers() {
			if version.Same(branch.CUDA, d.CUDA) {
				d.Version, d.Branch = branch.Branch, branch
			}
		}
	}
	if d.Branch != nil {
		d.CUDA, d.PTX = cmp.Or(d.CUDA, d.Branch.CUDA), d.Branch.PTX
	}
	return d
}

func (s *Stack) branchOf(driver string) *tables.Driver {
	number := version.Fields(driver)
	if len(number) == 0 {
		return nil
	}
	for i, branch := range slices.Backward(s.Tables.Drivers()) {
		first := version.Fields(branch.Branch)[0]
		if first > number[0] {
			continue
		}
		if i == len(s.Tables.Drivers())-1 && number[0] > first+branchSpan {
			return nil
		}
		return branch
	}
	return nil
}

// MinDriver returns the oldest driver that runs a CUDA release here, or "".
func (s *Stack) MinDriver(cuda string) (string, *tables.CUDA) {
	// Not one of the listed minors, but from 11 on a whole major shares its oldest driver.
	release := s.Tables.CUDA(cuda)
	if release == nil {
		for _, row := range s.Tables.CUDAs() {
			if version.Major(row.Version) == version.Major(cuda) && row.Runtime != "" {
				release = row
			}
		}
	}
	switch {
	case release == nil:
		return "", nil
	case s.Driver.Windows || s.Target.OS == "windows":
		return release.MinWindowsDriver, release
	}
	return release.MinDriver, release
}

// DriverMadeFor returns the first branch that supports a CUDA release in full, its PTX included, or "".
func (s *Stack) DriverMadeFor(cuda string) string {
	for _, branch := range s.Tables.Drivers() {
		if !version.Below(branch.CUDA, cuda) {
			return branch.Branch
		}
	}
	return ""
}

// DriverToRun returns the oldest driver that runs a CUDA release's cubins, or that compiles its PTX; or "".
func (s *Stack) DriverToRun(cuda string, needsJIT bool) string {
	if needsJIT {
		return s.DriverMadeFor(cuda)
	}
	oldest, _ := s.MinDriver(cuda)
	return oldest
}

// NewerDriver returns the newer of two drivers, either of which may be "". Of a branch and its release, it is the first.
func NewerDriver(a, b string) string {
	if a == "" || version.Below(a, b) {
		return b
	}
	return a
}

// DriverTooOld reports whether a driver is from before a GPU's generation.
func DriverTooOld(driver string, gpu *tables.Architecture) bool {
	return version.Below(driver, gpu.FirstDriver)
}

// DriverDropped reports whether a driver's branch no longer serves a GPU.
func DriverDropped(driver string, gpu *tables.Architecture) bool {
	return version.Below(gpu.LastDriver, version.Major(driver))
}
