package bugreport

import (
	"cmp"
	"slices"

	"envcheck/probe/env"
	"envcheck/probe/internal/facts"
	"envcheck/probe/internal/input/document"
	"envcheck/probe/internal/pkgspec"
)

// part is the facts of one fragment or one sighting.
type part struct {
	facts           env.Environment
	line, paragraph int
	// stated is set for a field or a tool's output, which a thread has once for each environment.
	stated bool
}

// assemble puts together the first environment of a report.
func (s *scanner) assemble(fragments []document.Fragment) env.Environment {
	var parts []part
	for _, f := range fragments {
		parts = append(parts, part{f.Facts, f.First, f.First, true})
	}
	meansGPU := s.meansGPUPackage(fragments)
	for _, x := range s.sightings {
		if facts, ok := s.factsOf(x, meansGPU(x.pkg)); ok {
			parts = append(parts, part{facts, x.line, x.paragraph, x.field})
		}
	}
	slices.SortStableFunc(parts, func(a, b part) int { return cmp.Compare(a.line, b.line) })
	end, remarks := firstEnvironment(parts)
	parts = slices.DeleteFunc(parts, func(p part) bool { return p.line >= end })
	completeVersions(parts)
	inheritFromCommands(parts)
	weakenOtherInstalls(parts)
	e := overlayAll(parts)
	e.GPUs = s.gpus(e.GPUs, fragments, end)
	for _, x := range s.sightings {
		if x.line < end {
			s.addDetail(&e, x)
		}
	}
	e.Problems, e.Remarks = append(e.Problems, s.problems...), append(e.Remarks, remarks...)
	return e
}

// overlayAll lets the earlier of equals win. It merges by halves, so that many parts stay quick.
func overlayAll(parts []part) env.Environment {
	switch len(parts) {
	case 0:
		return env.Environment{}
	case 1:
		return parts[0].facts
	}
	return facts.Overlay(overlayAll(parts[len(parts)/2:]), overlayAll(parts[:len(parts)/2]))
}

// factsOf reports false for a sighting that is no fact by itself.
func (s *scanner) factsOf(x sighting, meansGPU bool) (env.Environment, bool) {
	var e env.Environment
	origin := s.origin(x.line, x.basis)
	component := &env.Component{Version: x.value, Origin: origin}
	switch x.fact {
	case factPackage:
		p := packageOf(x, meansGPU)
		p.Origin = origin
		e.Packages = []env.Package{p}
	case factCUDA:
		e.Toolkit = &env.Toolkit{Version: x.value, Origin: origin}
	case factCuDNN:
		e.CuDNN = component
	case factPython:
		e.Python = component
	case factGCC:
		e.GCC = component
	case factDriver, factDriverOrCUDA:
		e.Driver = &env.Driver{Version: x.value, Origin: origin}
		if _, size := readDriver(x.value); size == 0 {
			e.Driver.Version, e.Driver.CUDA = "", x.value
		}
	case factOS:
		platform, _ := pkgspec.Platform(x.value)
		platform.Origin = origin
		e.Platform = &platform
	default:
		return e, false
	}
	return e, true
}
