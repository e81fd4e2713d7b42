package paste

import (
	"cmp"
	"slices"
	"strings"

	"envcheck/probe/env"
	"envcheck/probe/internal/fragment"
	"envcheck/probe/internal/merge"
	"envcheck/probe/internal/spec"
)

// part is the facts of one fragment or one sighting.
type part struct {
	facts           env.Environment
	line, paragraph int
	// stated is set for a field or a tool's output, which a thread has once for each environment.
	stated bool
}

// assemble puts together the first environment of a report.
func (s *scanner) assemble(fragments []fragment.Fragment) env.Environment {
	var parts []part
	for _, f := range fragments {
		parts = append(parts, part{f.Facts, f.First, f.First, true})
	}
	usesCUDA := slices.ContainsFunc(s.sightings, func(x sighting) bool {
		return (x.fact == factCUDA || x.fact == factCuDNN) && x.basis != env.Mentioned
	})
	for _, x := range s.sightings {
		if facts, ok := s.factsOf(x, usesCUDA); ok {
			parts = append(parts, part{facts, x.line, x.paragraph, x.field})
		}
	}
	slices.SortStableFunc(parts, func(a, b part) int { return cmp.Compare(a.line, b.line) })
	end, remarks := firstEnvironment(parts)
	parts = slices.DeleteFunc(parts, func(p part) bool { return p.line >= end })
	sharpen(parts)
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
	return merge.Overlay(overlayAll(parts[len(parts)/2:]), overlayAll(parts[:len(parts)/2]))
}

// factsOf reports false for a sighting that is no fact by itself.
func (s *scanner) factsOf(x sighting, usesCUDA bool) (env.Environment, bool) {
	var e env.Environment
	origin := s.origin(x.line, x.basis)
	component := &env.Component{Version: x.value, Origin: origin}
	switch x.fact {
	case factPackage:
		p := packageOf(x, usesCUDA)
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
		platform, _ := spec.Platform(x.value)
		platform.Origin = origin
		e.Platform = &platform
	default:
		return e, false
	}
	return e, true
}

func packageOf(x sighting, usesCUDA bool) env.Package {
	if x.value != "" && !isDigit(x.value[0]) {
		return env.Package{Name: x.pkg, Range: x.value}
	}
	version, build, _ := strings.Cut(x.value, "=")
	p := spec.Pinned(x.pkg, version)
	if build != "" {
		p.Build, p.Installer = build, env.Conda
	}
	if l := x.label; l != nil && usesCUDA && (l.GPUBefore == "" || slices.Compare(numbers(p.Version), numbers(l.GPUBefore)) < 0) {
		p.Name = l.GPUPackage
	}
	// People say 1.12 for 1.12.1 too.
	if x.basis != env.Observed && build == "" && spec.IsDotted(p.Version) && strings.Count(p.Version, ".") == 1 && !strings.Contains(p.Name, "cuda") {
		p.Version, p.Range = "", "=="+p.Version+".*"
	}
	return p
}

func numbers(version string) []int {
	var all []int
	for part := range strings.SplitSeq(version, ".") {
		n := 0
		for _, digit := range part[:runEnd(part, 0, isDigit)] {
			n = n*10 + int(digit-'0')
		}
		all = append(all, n)
	}
	return all
}

// sharpen completes a typed "1.12" from the first exact version in the report that it may stand for.
func sharpen(parts []part) {
	exact := map[[2]string]string{}
	for _, part := range slices.Backward(parts) {
		for _, p := range part.facts.Packages {
			if fields := strings.SplitN(p.Version, ".", 3); len(fields) == 3 && p.Basis != env.Mentioned {
				exact[[2]string{p.Name, "==" + fields[0] + "." + fields[1] + ".*"}] = p.Version
			}
		}
	}
	for _, part := range parts {
		for i, p := range part.facts.Packages {
			if version, ok := exact[[2]string{p.Name, p.Range}]; ok && p.Basis == env.Typed {
				part.facts.Packages[i].Version, part.facts.Packages[i].Range = version, ""
			}
		}
	}
}
