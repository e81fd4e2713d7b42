package resolve

import (
	"cmp"
	"slices"

	"envcheck/matrix/internal/tables"
	"envcheck/matrix/internal/version"
	"envcheck/probe/env"
)

// Library is a copy of the CUDA runtime, cuDNN or nvcc that is at hand.
type Library struct {
	// Label names it in a sentence: "cudatoolkit 10.1.243", "the system's CUDA 11.2".
	Label   string
	Version string
	env.Origin
}

// Runtimes returns the CUDA runtimes among which a build would find its own.
func (s *Stack) Runtimes(b Build) []Library {
	// A missing runtime wheel shows only in the files: a listing may be cut short, and the system's copy may serve.
	if b.Runtime == tables.FromWheels {
		return nil
	}
	libraries := s.provided(tables.ProvidesCUDA, b.Runtime)
	if toolkit := s.Env.Toolkit; toolkit != nil && toolkit.Version != "" && reachesSystem(b.Runtime, libraries) {
		libraries = append(libraries, Library{"the system's CUDA " + version.Minor(toolkit.Version), toolkit.Version, toolkit.Origin})
	}
	return libraries
}

// CuDNNs returns the copies of cuDNN among which a build would find its own.
func (s *Stack) CuDNNs(b Build) []Library {
	libraries := s.provided(tables.ProvidesCuDNN, b.CuDNNSource())
	if cudnn := s.Env.CuDNN; cudnn != nil && cudnn.Version != "" && reachesSystem(b.CuDNNSource(), libraries) {
		libraries = append(libraries, Library{"the system's cuDNN " + cudnn.Version, cudnn.Version, cudnn.Origin})
	}
	return libraries
}

// reachesSystem reports whether the system's copy counts. For a conda build it can only stand in for a wrong package.
func reachesSystem(from string, packaged []Library) bool {
	return from == tables.FromSystem || from == tables.FromConda && len(packaged) > 0
}

// provided lists the packages that provide a library in a place where a build looks.
func (s *Stack) provided(what, from string) []Library {
	var libraries []Library
	for _, p := range s.Packages {
		if p.Spec.Provides != what {
			continue
		}
		for _, fact := range p.Copies {
			isConda := fact.Installer == env.Conda
			release := fact.Version
			if len(p.Copies) == 1 {
				release = p.Version
			}
			inReach := from == tables.FromSystem || from == tables.FromConda && isConda || from == tables.FromWheels && !isConda
			if inReach && release != "" && !fact.Shadowed {
				libraries = append(libraries, Library{fact.Name + " " + release, release, fact.Origin})
			}
		}
	}
	return libraries
}

// CuDNN returns the version of the cuDNN that a build would run with, or "".
func (s *Stack) CuDNN(b Build) string {
	libraries := s.CuDNNs(b)
	if i := slices.IndexFunc(libraries, func(l Library) bool { return CuDNNFits(b, l.Version) }); i >= 0 {
		return libraries[i].Version
	}
	if len(libraries) > 0 {
		return libraries[0].Version
	}
	return b.CuDNN
}

// CuDNNFits applies the check that frameworks make: the same major, and a minor that is no lower.
func CuDNNFits(b Build, cudnn string) bool {
	return b.CuDNN == "" || version.Major(cudnn) == version.Major(b.CuDNN) && !version.Below(version.Minor(cudnn), version.Minor(b.CuDNN))
}

// RuntimeFits reports whether a build finds its libraries, by their sonames, in a CUDA release.
func (s *Stack) RuntimeFits(b Build, cuda string) bool {
	if version.Same(b.CUDA, cuda) {
		return true
	}
	if b.Loads != "" {
		return version.Within(cuda, b.Loads)
	}
	built, offered := s.Tables.CUDA(b.CUDA), s.Tables.CUDA(cuda)
	if built == nil || offered == nil {
		return version.Major(b.CUDA) == version.Major(cuda)
	}
	return cmp.Or(built.Runtime, built.Version) == cmp.Or(offered.Runtime, offered.Version)
}

// NVCC returns the compiler that an extension build would use, or nil.
func (s *Stack) NVCC() *Library {
	toolkit := s.Env.Toolkit
	if toolkit != nil && toolkit.Version != "" && !toolkit.RuntimeOnly {
		return &Library{"nvcc " + version.Minor(toolkit.Version), toolkit.Version, toolkit.Origin}
	}
	if packaged := s.provided(tables.ProvidesNVCC, tables.FromConda); len(packaged) > 0 {
		return &Library{"nvcc " + version.Minor(packaged[0].Version), packaged[0].Version, packaged[0].Origin}
	}
	return nil
}
