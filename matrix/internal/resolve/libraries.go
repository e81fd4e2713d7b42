package resolve

import (
	"cmp"
	"slices"

	"envcheck/internal/version"
	"envcheck/matrix/internal/tables"
	"envcheck/probe/env"
)

// Library is a copy of the CUDA runtime, cuDNN or nvcc that is at hand.
type Library struct {
	// Label names it in a sentence: "cudatoolkit 10.1.243", "the system's CUDA 11.2".
	Label   string
	Version string
	env.Origin
	// Seen is set for the copy that the loader would take, or that an error message names.
	Seen *env.Loaded
	// Incidental marks another package's copy, beside which the system may have one that the input does not show.
	Incidental bool
}

// Import returns what the loader would do on importing a build. It is empty where that is not known.
func (s *Stack) Import(b Build) env.Import {
	if i := slices.IndexFunc(s.Env.Imports, func(i env.Import) bool { return i.Package == b.Fact.Name }); i >= 0 {
		return s.Env.Imports[i]
	}
	return env.Import{}
}

// seen returns the one copy that counts, where its version is known.
func seen(name string, loaded *env.Loaded, origin env.Origin) []Library {
	if loaded == nil || loaded.Version == "" {
		return nil
	}
	origin.Source = cmp.Or(loaded.Path, origin.Source)
	return []Library{{Label: name + " " + loaded.Version, Version: loaded.Version, Origin: origin, Seen: loaded}}
}

// Runtimes returns the CUDA runtimes among which a build would find its own.
func (s *Stack) Runtimes(b Build) []Library {
	imported := s.Import(b)
	if libraries := seen("CUDA", imported.Runtime, imported.Origin); libraries != nil {
		return libraries
	}
	// A missing runtime wheel shows only in the files: a listing may be cut short, and the system's copy may serve.
	if b.Runtime == tables.FromWheels {
		return nil
	}
	libraries := s.provided(tables.ProvidesCUDA, b.Runtime)
	if toolkit := s.Env.Toolkit; toolkit != nil && toolkit.Version != "" && reachesSystem(b.Runtime, libraries) {
		libraries = append(libraries, Library{Label: "the system's CUDA " + version.Minor(toolkit.Version), Version: toolkit.Version, Origin: toolkit.Origin})
	}
	return append(libraries, s.incidental(b, tables.ProvidesCUDA, b.Runtime)...)
}

// CuDNNs returns the copies of cuDNN among which a build would find its own.
func (s *Stack) CuDNNs(b Build) []Library {
	imported := s.Import(b)
	if libraries := seen("cuDNN", imported.CuDNN, imported.Origin); libraries != nil {
		return libraries
	}
	libraries := s.provided(tables.ProvidesCuDNN, b.CuDNNSource())
	if cudnn := s.Env.CuDNN; cudnn != nil && cudnn.Version != "" && reachesSystem(b.CuDNNSource(), libraries) {
		libraries = append(libraries, Library{Label: "the system's cuDNN " + cudnn.Version, Version: cudnn.Version, Origin: cudnn.Origin})
	}
	return append(libraries, s.incidental(b, tables.ProvidesCuDNN, b.CuDNNSource())...)
}

// incidental lists the copies that a build which loads the system's libraries finds in wheels, or in another framework.
func (s *Stack) incidental(b Build, what, from string) []Library {
	spec := s.Tables.Package(b.Fact.Name)
	if from != tables.FromSystem || spec == nil {
		return nil
	}
	var libraries []Library
	lender := s.Package(spec.Borrows)
	if b.FindsWheels || lender != nil {
		libraries = s.Wheels(what)
	}
	if lender != nil && lender.ForCUDA() && len(libraries) == 0 {
		name, release := "CUDA", lender.CUDA
		if what == tables.ProvidesCuDNN {
			name, release = "cuDNN", lender.CuDNN
		}
		if release != "" {
			libraries = []Library{{Label: "the " + name + " " + release + " of " + lender.Label(), Version: release, Origin: lender.Fact.Origin}}
		}
	}
	for i := range libraries {
		libraries[i].Incidental = true
	}
	return libraries
}

// Wheels lists the wheels that provide a library.
func (s *Stack) Wheels(what string) []Library { return s.provided(what, tables.FromWheels) }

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
			// A typed list names no installer, but only a wheel is called after its CUDA.
			isConda := fact.Installer == env.Conda
			isWheel := fact.Installer == env.Pip || !isConda && p.Spec.Variants[fact.Name] != ""
			release := fact.Version
			if len(p.Copies) == 1 {
				release = p.Version
			}
			inReach := from == tables.FromSystem && !isWheel || from == tables.FromConda && isConda || from == tables.FromWheels && !isConda
			if inReach && release != "" && !fact.Shadowed {
				libraries = append(libraries, Library{Label: fact.Name + " " + release, Version: release, Origin: fact.Origin})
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

// CuDNNLacks returns the row by which a cuDNN does not serve a compute capability, or nil.
func (s *Stack) CuDNNLacks(cudnn, capability string) *tables.CuDNN {
	if row := s.Tables.CuDNN(cudnn); row != nil && !version.Within(capability, row.Capability) {
		return row
	}
	return nil
}

// RuntimeFits reports whether a build finds its libraries, by their sonames, in a CUDA release.
func (s *Stack) RuntimeFits(b Build, cuda string) bool {
	if b.Loads != "" && len(version.Fields(cuda)) > 1 {
		return version.Within(cuda, b.Loads)
	}
	if version.Same(b.CUDA, cuda) {
		return true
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
		return &Library{Label: "nvcc " + version.Minor(toolkit.Version), Version: toolkit.Version, Origin: toolkit.Origin}
	}
	if packaged := s.provided(tables.ProvidesNVCC, tables.FromConda); len(packaged) > 0 {
		return &Library{Label: "nvcc " + version.Minor(packaged[0].Version), Version: packaged[0].Version, Origin: packaged[0].Origin}
	}
	return nil
}
