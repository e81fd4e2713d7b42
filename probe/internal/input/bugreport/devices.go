package bugreport

import (
	"slices"
	"strings"

	"envcheck/probe/env"
	"envcheck/probe/internal/input/document"
	"envcheck/probe/internal/text"
)

// gpus settles the GPUs: those of a tool in the first environment, else those named there, else any in the thread.
func (s *scanner) gpus(printed []env.GPU, fragments []document.Fragment, end int) []env.GPU {
	named := s.namedGPUs(end)
	if len(printed) > 0 {
		return completeNames(printed, named)
	}
	if len(named) > 0 && named[0].Basis != env.Mentioned {
		return named
	}
	if i := slices.IndexFunc(fragments, func(f document.Fragment) bool { return len(f.Facts.GPUs) > 0 }); i >= 0 {
		return fragments[i].Facts.GPUs
	}
	return s.namedGPUs(s.number + 1)
}

// namedGPUs returns the GPUs of the best evidence before a line: one run of fields, or one sentence.
func (s *scanner) namedGPUs(end int) []env.GPU {
	const mostModels = 16
	var best sighting
	for _, x := range s.sightings {
		if x.line < end && x.gpuRank() > best.gpuRank() {
			best = x
		}
	}
	var gpus []env.GPU
	last := best.line
	for _, x := range s.sightings {
		switch {
		case x.line < best.line || x.line >= end || len(gpus) == mostModels:
		case !x.field && x.fact == factGPU && slices.ContainsFunc(gpus, func(g env.GPU) bool { return strings.HasSuffix(g.Name, " "+x.value) }):
		case x.gpuRank() > 0 && x.gpuRank() == best.gpuRank() && (x.line == last || x.field && x.line == last+1):
			gpu := env.GPU{Index: len(gpus), Name: x.value, Visible: true, Origin: s.origin(x.line, x.basis)}
			if x.fact == factCapability {
				gpu.Name, gpu.Capability = "", x.value
			}
			gpus, last = append(gpus, gpu), x.line
		case x.fact == factCapability && x.basis == env.Observed && len(gpus) > 0 && x.line <= last+1 && gpus[len(gpus)-1].Capability == "":
			gpus[len(gpus)-1].Capability = x.value
		}
	}
	return gpus
}

// gpuRank orders the evidence for a GPU. It is 0 for another fact.
func (x sighting) gpuRank() int {
	const (
		none = iota
		mentioned
		capabilityAlone
		otherVendor
		prose
		field
		observed
	)
	switch {
	case x.fact == factGPU && x.basis == env.Mentioned:
		return mentioned
	case x.basis == env.Mentioned:
		return none
	case x.fact == factCapability:
		return capabilityAlone
	case x.fact == factOtherGPU:
		return otherVendor
	case x.fact != factGPU:
		return none
	case x.basis == env.Observed:
		return observed
	case x.field:
		return field
	}
	return prose
}

// completeNames replaces a name that a tool has cut before its model is clear, where the report gives it in full.
func completeNames(printed, named []env.GPU) []env.GPU {
	if len(named) != 1 || named[0].Basis == env.Mentioned {
		return printed
	}
	printed = slices.Clone(printed)
	for i, gpu := range printed {
		start, isCut := strings.CutSuffix(gpu.Name, "...")
		digits := strings.TrimLeftFunc(start, func(r rune) bool { return r < '0' || r > '9' })
		if found := findGPUs(newLine(start), 0); isCut && strings.Contains(named[0].Name, strings.TrimSpace(digits)) || !isCut && len(found) == 0 && !text.HasDigit(start) {
			printed[i].Name, printed[i].Origin = named[0].Name, named[0].Origin
		}
	}
	return printed
}
