package resolve

import (
	"cmp"
	"slices"

	"envcheck/internal/version"
	"envcheck/matrix/internal/tables"
	"envcheck/probe/env"
)

// Fit says how some code serves a GPU, and which of its kernels decide that.
type Fit struct {
	Kernels
	Coverage Coverage
	// ISA is the version of the PTX that JITOnly depends on.
	ISA string
	// Partial marks a NoKernel beside so many kernels that do serve the GPU that the job may need no others.
	Partial bool
}

// few is the ratio at which some containers count for nothing beside others.
const few = 4

// Fit judges a package's code on a GPU. The code must have a Main.
func (s *Stack) Fit(code *Code, gpu *tables.Architecture, loading Loading) Fit {
	judge := judge{s, gpu, loading, s.cudaOf(code)}
	var fits []Fit
	for _, choice := range code.choices {
		best := judge.library(choice[0])
		for _, library := range choice[1:] {
			if fit := judge.library(library); better(fit, best) {
				best = fit
			}
		}
		fits = append(fits, best)
	}
	fit := weigh(fits)
	// An extension may load each of its libraries only on the GPUs that it is for.
	served := slices.IndexFunc(fits, func(f Fit) bool { return f.Coverage != NoKernel })
	if fit.Coverage == NoKernel && !code.IsFramework() && served >= 0 {
		if fit.forOneGeneration() {
			return fits[served]
		}
		fit.Partial = true
	}
	return fit
}

// cudaOf returns the CUDA that some code was built for, or "".
func (s *Stack) cudaOf(code *Code) string {
	if code.Spec != nil {
		if p := s.Package(code.Spec.Name); p != nil && p.ForCUDA() {
			return p.CUDA
		}
	}
	return ""
}

func better(a, b Fit) bool {
	return cmp.Or(cmp.Compare(a.Coverage, b.Coverage), falseFirst(a.Partial, b.Partial), version.Compare(b.ISA, a.ISA)) > 0
}

// mainOf returns the largest set. One for a single generation yields to a general one that is not few beside it.
func mainOf(fits []Fit) Fit {
	weight := func(f Fit) int {
		if f.forOneGeneration() {
			return f.Set.Count
		}
		return f.Set.Count * few
	}
	return slices.MaxFunc(fits, func(a, b Fit) int { return cmp.Or(cmp.Compare(weight(a), weight(b)), len(a.Set.PTX)-len(b.Set.PTX)) })
}

// weigh makes one fit of several. The main set decides, since the rest is vendor code or kernels for one GPU only.
func weigh(fits []Fit) Fit {
	main := mainOf(fits)
	best, asGood, served := main, 0, 0
	for _, fit := range fits {
		if fit.Coverage != NoKernel {
			served += fit.Set.Count
		}
		if fit.Coverage > best.Coverage {
			best, asGood = fit, 0
		}
		if fit.Coverage == best.Coverage {
			asGood += fit.Set.Count
		}
	}
	// Code for one generation, with about as much for this one beside it, is picked as the program runs.
	if main.forOneGeneration() && 2*asGood >= main.Set.Count {
		return best
	}
	main.Partial = main.Coverage == NoKernel && (main.Partial || served*few > main.Set.Count)
	return main
}

// judge holds what all the sets of one package are judged by.
type judge struct {
	*Stack
	gpu     *tables.Architecture
	loading Loading
	cuda    string
}

func (j judge) covers(set env.KernelSet) Coverage {
	cubins, ptx := j.loading.Usable(set.Cubins, set.PTX)
	return j.Covers(cubins, ptx, j.cuda, j.gpu)
}

func (j judge) library(library *env.Library) Fit {
	fits := loadedSets(library)
	for i := range fits {
		fit := &fits[i]
		fit.Coverage, fit.ISA = j.covers(fit.Set), fit.Set.ISA
		// The device linker writes one container, with cubins only.
		if fit.Coverage == NoKernel && len(fit.Set.PTX) == 0 && fit.Set.Count == 1 {
			fit.Coverage, fit.ISA = j.relinked(library)
		}
	}
	return weigh(fits)
}

// relinked returns how relocatable code serves the GPU. The driver can link it only if every part does.
func (j judge) relinked(library *env.Library) (coverage Coverage, isa string) {
	for _, set := range library.KernelSets {
		if !set.Relocatable {
			continue
		}
		switch j.covers(set) {
		case NoKernel:
			return NoKernel, ""
		case JITOnly:
			if coverage = JITOnly; isa == "" || version.Below(isa, set.ISA) {
				isa = set.ISA
			}
		case Native:
		}
	}
	return coverage, isa
}
