package resolve

import (
	"cmp"
	"slices"
	"strings"

	"envcheck/internal/version"
	"envcheck/matrix/internal/tables"
	"envcheck/probe/env"
)

// Python is the name under which the interpreter is a package.
const Python = "python"

// Package is a package that the matrix knows, taken to be one concrete build.
type Package struct {
	Spec *tables.Package
	Build
	// Candidates holds every build that the facts allow, likeliest first. There is at least one.
	Candidates []Build
	// Copies holds every copy in the environment, under any of the package's names.
	Copies []env.Package
}

// Build is one thing that a package may be.
type Build struct {
	// Fact is the copy that this build was worked out from.
	Fact env.Package
	tables.Artifact
	// Why says how the build was worked out, where the input does not state it.
	Why string
	// Vendor names the non-NVIDIA GPUs that it is for.
	Vendor string
	// Custom marks a nightly or a build from source, to which the matrix's pairs do not apply.
	Custom bool
	// CUDAInDoubt is set where nothing but an unverified row gives its CUDA.
	CUDAInDoubt bool
}

// ForCUDA reports whether the build is known to be for some CUDA release.
func (b Build) ForCUDA() bool { return b.CUDA != "" && b.CUDA != env.CPU }

// Label is the name and version, as in "torch 1.10.0".
func (b Build) Label() string {
	name := b.Fact.Name
	if name == Python {
		name = "Python"
	}
	return strings.TrimSpace(name + " " + cmp.Or(b.Version, b.Fact.Range))
}

// Python returns the one Python that a conda build is for, or "".
func (b Build) Python() string { return pythonInBuild(b.Fact.Build) }

// CuDNNSource says where the build's cuDNN comes from.
func (b Build) CuDNNSource() string { return cmp.Or(b.CuDNNFrom, b.Runtime) }

// IsConda reports whether conda installs it.
func (b Build) IsConda() bool { return b.Fact.Installer == env.Conda }

// Mismatch is a need that is not met.
type Mismatch struct {
	Need   *tables.Need
	Wanted string
}

// Misfit returns the need of spec's build b that other does not meet, or nil.
func (s *Stack) Misfit(spec *tables.Package, b Build, otherName string, other Build) *Mismatch {
	if b.Version == "" || other.Version == "" {
		return nil
	}
	if tag := b.Python(); otherName == Python && tag != "" {
		if version.Same(tag, other.Version) {
			return nil
		}
		return &Mismatch{&tables.Need{On: Python, Exact: true, Row: tables.Row{Source: b.Fact.Source}}, tag}
	}
	need, wanted := spec.NeedOn(otherName, b.Version, b.Channel, s.Target)
	if need == nil || mayMatch(other, wanted) {
		return nil
	}
	return &Mismatch{need, wanted}
}

// mayMatch is lenient towards a typed version such as "1.10", which may be any of its patch releases.
func mayMatch(b Build, wanted string) bool {
	if version.Matches(b.Version, wanted) {
		return true
	}
	return len(version.Fields(b.Version)) < 3 && version.IsNumber(wanted) && version.Same(b.Version, wanted)
}

// StatesCUDA reports whether the input itself gives a package's CUDA, which no earlier check worked out.
func StatesCUDA(fact env.Package) bool { return fact.CUDA != "" && fact.CUDAFrom == "" }

// CUDAClash returns "major" or "minor" where a build must share that part of its host's CUDA and does not.
func CUDAClash(spec *tables.Package, b, host Build) string {
	level, _ := tables.Pick(spec.SameCUDA, b.Version)
	// Only a package's own complaint gives its CUDA without its release, so that release is a strict one.
	if b.Version == "" && StatesCUDA(b.Fact) && len(spec.SameCUDA) > 0 {
		level = spec.SameCUDA[max(0, slices.IndexFunc(spec.SameCUDA, func(pair [2]string) bool { return pair[1] == "minor" }))][1]
	}
	if level == "" || !b.ForCUDA() || !host.ForCUDA() {
		return ""
	}
	if version.Major(b.CUDA) != version.Major(host.CUDA) || level == "minor" && !version.Same(b.CUDA, host.CUDA) {
		return level
	}
	return ""
}
