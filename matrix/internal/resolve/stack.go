// Package resolve turns the names, tags and bare pins of an environment into concrete builds and GPUs.
// Where the facts allow several, it takes the likeliest and keeps the others as doubts.
package resolve

import (
	"cmp"
	"slices"

	"envcheck/matrix/internal/tables"
	"envcheck/probe/env"
)

// Stack is one concrete reading of an environment.
type Stack struct {
	Env    *env.Environment
	Tables *tables.Tables
	Target tables.Target
	// AllGPUs includes the hidden ones.
	AllGPUs []GPU
	Driver  Driver
	// Packages holds the packages that the matrix knows: frameworks first, then by name.
	Packages []*Package
	// Code holds the kernels that were read from files, those of frameworks first.
	Code []*Code

	known []knownCopy
}

type knownCopy struct {
	spec *tables.Package
	fact env.Package
}

// New returns the likeliest reading of an environment.
func New(t *tables.Tables, e *env.Environment) *Stack {
	s := &Stack{Env: e, Tables: t, Target: tables.Target{OS: "linux", Arch: "amd64"}}
	// A list that was frozen on a Mac, and is checked against an NVIDIA GPU, is going to be installed elsewhere.
	carriedOver := e.Platform != nil && e.Platform.OS == "darwin" && e.Platform.Basis != env.Flag &&
		slices.ContainsFunc(e.GPUs, func(gpu env.GPU) bool { return gpu.Basis == env.Flag || gpu.Basis == env.Probed })
	if e.Platform != nil && !carriedOver {
		s.Target = tables.Target{OS: cmp.Or(e.Platform.OS, s.Target.OS), Arch: cmp.Or(e.Platform.Arch, s.Target.Arch)}
	}
	for _, fact := range e.Packages {
		t.Expect(fact.Name)
	}
	s.AllGPUs = resolveGPUs(t, e.GPUs)
	s.Driver = s.resolveDriver()
	s.Code = groupCode(t, e.Libraries)
	s.collect()
	for _, entry := range s.known {
		if s.Package(entry.spec.Name) == nil {
			s.Packages = append(s.Packages, s.resolvePackage(entry.spec))
		}
	}
	s.narrow()
	s.follow(nil)
	return s
}

// collect finds the copies that the matrix knows, in an order that does not depend on the input's.
func (s *Stack) collect() {
	copies := map[*tables.Package]int{}
	add := func(fact env.Package) {
		if spec := s.Tables.Package(fact.Name); spec != nil && copies[spec] < maxCopies {
			copies[spec]++
			s.known = append(s.known, knownCopy{spec, fact})
		}
	}
	hasPython := s.Env.Python != nil && s.Env.Python.Version != ""
	if hasPython {
		add(env.Package{Name: Python, Version: s.Env.Python.Version, Origin: s.Env.Python.Origin})
	}
	for _, fact := range s.Env.Packages {
		if fact.Name != Python || !hasPython {
			add(fact)
		}
	}
	for i := 0; i < len(s.known); i++ { // it grows as it goes
		s.addPulled(s.known[i], add)
	}
	rank := func(c knownCopy) bool { return c.spec.Role != tables.Framework }
	slices.SortStableFunc(s.known, func(a, b knownCopy) int {
		return cmp.Or(falseFirst(rank(a), rank(b)), cmp.Compare(a.spec.Name, b.spec.Name),
			falseFirst(a.fact.Shadowed, b.fact.Shadowed), strongerFirst(a.fact.Basis, b.fact.Basis),
			// pip writes over conda's files, and conda does not notice.
			falseFirst(a.fact.Installer == env.Conda, b.fact.Installer == env.Conda),
			cmp.Compare(b.fact.Name, a.fact.Name), cmp.Compare(b.fact.Version, a.fact.Version))
	})
}

// addPulled adds what an installer will bring along with a declared package.
func (s *Stack) addPulled(by knownCopy, add func(env.Package)) {
	present := func(name string) bool {
		return slices.ContainsFunc(s.known, func(c knownCopy) bool { return c.spec.Name == name })
	}
	for _, name := range by.spec.Brings.List() {
		if !present(name) && by.fact.Basis != env.Installed { // a listing would show it
			_, wanted := by.spec.NeedOn(name, by.fact.Version, "", s.Target)
			add(env.Package{Name: name, Range: wanted, Installer: by.fact.Installer, Channel: by.fact.Channel, Indexes: by.fact.Indexes,
				SoleIndex: by.fact.SoleIndex, SeesGPU: by.fact.SeesGPU, Origin: env.Origin{Source: "comes with " + by.fact.Name, Basis: by.fact.Basis}})
		}
	}
	if by.fact.Basis != env.Declared {
		return
	}
	for _, name := range by.spec.Pulls.List() {
		if !present(name) && (by.fact.Installer == env.Conda || !s.Tables.Package(name).CondaOnly) {
			add(env.Package{Name: name, Installer: by.fact.Installer, Channel: by.fact.Channel, Indexes: by.fact.Indexes,
				SoleIndex: by.fact.SoleIndex, Origin: env.Origin{Source: "comes with " + by.fact.Name, Basis: env.Declared}})
		}
	}
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

func strongerFirst(a, b env.Basis) int { return falseFirst(b.Beats(a), a.Beats(b)) }

func (s *Stack) resolvePackage(spec *tables.Package) *Package {
	p := &Package{Spec: spec}
	for _, entry := range s.known {
		if entry.spec != spec {
			continue
		}
		p.Copies = append(p.Copies, entry.fact)
		if s.isMetapackage(entry) {
			continue
		}
		// Unless the input says which copy is imported, any may be.
		if len(p.Candidates) == 0 || !entry.fact.Shadowed && !p.Candidates[0].Fact.Basis.Beats(entry.fact.Basis) {
			p.addCandidates(s.candidates(spec, entry.fact))
		}
	}
	p.Build = p.Candidates[0]
	return p
}

// addCandidates takes one build under two names once, and under the package's own name if that is among them.
func (p *Package) addCandidates(builds []Build) {
	earlier := len(p.Candidates)
	if earlier == 0 {
		p.Candidates = builds
		return
	}
	for _, b := range builds {
		twin := slices.IndexFunc(p.Candidates[:earlier], func(have Build) bool {
			return have.Fact.Name != b.Fact.Name && have.Fact.Installer == b.Fact.Installer && have.Version == b.Version && have.CUDA == b.CUDA
		})
		if twin < 0 {
			p.Candidates = append(p.Candidates, b)
		} else if b.Fact.Name == p.Spec.Name {
			p.Candidates[twin] = b
		}
	}
}

// maxCopies is the most copies of one package that are judged, so that a listing that repeats it takes no longer.
const maxCopies = 16

// Package returns a package by the matrix's name for it, or nil.
func (s *Stack) Package(name string) *Package {
	if i := slices.IndexFunc(s.Packages, func(p *Package) bool { return p.Spec.Name == name }); i >= 0 {
		return s.Packages[i]
	}
	return nil
}

// Select returns the packages that pass a test.
func (s *Stack) Select(fits func(*Package) bool) []*Package {
	return slices.DeleteFunc(slices.Clone(s.Packages), func(p *Package) bool { return !fits(p) })
}

// Frameworks returns the packages that run the GPU work.
func (s *Stack) Frameworks() []*Package {
	return s.Select(func(p *Package) bool { return p.Spec.Role == tables.Framework })
}

// CUDAFrameworks returns the frameworks that are known to be built for some CUDA.
func (s *Stack) CUDAFrameworks() []*Package {
	return s.Select(func(p *Package) bool { return p.Spec.Role == tables.Framework && p.ForCUDA() })
}

// MainFramework returns the framework beside which a package may be merely installed, and never used, or nil.
func (s *Stack) MainFramework(p *Package) *Package {
	if host := s.Package(p.Spec.Host); host != nil {
		p = host
	}
	// What a person has named in a report, or on the command line, is what the check is about.
	if listed := p.Fact.Basis == env.Installed || p.Fact.Basis == env.Declared; !listed || p.Spec.Role != tables.Framework || p.Spec.Leads {
		return nil
	}
	for _, other := range s.Frameworks() {
		if other.CUDA != env.CPU && (other.Spec.Leads || p.Spec.Auxiliary && !other.Spec.Auxiliary) {
			return other
		}
	}
	return nil
}

// GPUs returns the visible GPUs.
func (s *Stack) GPUs() []GPU {
	return slices.DeleteFunc(slices.Clone(s.AllGPUs), func(g GPU) bool { return !g.Visible })
}

// Generations groups the visible GPUs that the matrix knows by compute capability.
func (s *Stack) Generations() [][]GPU {
	var groups [][]GPU
	for _, gpu := range s.AllGPUs {
		if !gpu.Visible || gpu.Architecture == nil {
			continue
		}
		if i := slices.IndexFunc(groups, func(group []GPU) bool { return group[0].Capability == gpu.Capability }); i >= 0 {
			groups[i] = append(groups[i], gpu)
		} else {
			groups = append(groups, []GPU{gpu})
		}
	}
	return groups
}

// Described returns the environment with what was worked out: each GPU's capability and each package's CUDA, where the
// facts leave only one.
func (s *Stack) Described() env.Environment {
	e := *s.Env
	e.GPUs = make([]env.GPU, len(s.AllGPUs))
	for i, gpu := range s.AllGPUs {
		e.GPUs[i] = gpu.GPU
		if len(gpu.Candidates) > 1 {
			e.GPUs[i].Capability, e.GPUs[i].CapabilityFromName = "", false
		}
	}
	e.Packages = append([]env.Package{}, e.Packages...)
	for i := range e.Packages {
		fact := &e.Packages[i]
		spec := s.Tables.Package(fact.Name)
		if spec == nil || spec.Role == tables.Library || fact.CUDA != "" && fact.CUDAFrom == "" {
			continue
		}
		builds := s.candidates(spec, *fact)
		if p := s.Package(spec.Name); p != nil && s.isMetapackage(knownCopy{spec, *fact}) {
			builds = p.Candidates
		}
		fact.CUDA, fact.CUDAFrom = "", ""
		if !slices.ContainsFunc(builds, func(b Build) bool { return b.CUDA != builds[0].CUDA }) && builds[0].CUDA != "" {
			fact.CUDA, fact.CUDAFrom = builds[0].CUDA, builds[0].Why
		}
	}
	if d := e.Driver; d != nil && d.CUDA == "" && s.Driver.Branch != nil {
		described := *d
		described.CUDA, described.CUDAFromVersion = s.Driver.CUDA, true
		e.Driver = &described
	}
	return e
}

// Has reports whether the environment lists a distribution.
func (s *Stack) Has(name string) bool {
	return slices.ContainsFunc(s.Env.Packages, func(p env.Package) bool { return p.Name == name })
}
