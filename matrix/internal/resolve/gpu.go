package resolve

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"envcheck/internal/gpuname"
	"envcheck/matrix/internal/tables"
	"envcheck/probe/env"
)

// maxChips is the most capabilities that a name may stand for and still say something. "GeForce RTX ..." does not.
const maxChips = 3

// GPU is a GPU with what the matrix knows of it.
type GPU struct {
	env.GPU
	// Architecture is nil where the matrix does not know the GPU.
	Architecture *tables.Architecture
	// Candidates holds the capabilities that the name may stand for, likeliest first.
	Candidates []string
	// Model is looked up only when a rule asks, which spares a live check the table of names.
	Model func() ModelInfo
}

// ModelInfo is what a GPU's name says besides its capability.
type ModelInfo struct {
	// Word is the heart of the name in lower case: "4090", "h20".
	Word    string
	Segment string
	chips   []string
}

func resolveGPUs(t *tables.Tables, facts []env.GPU) []GPU {
	byName := map[string]func() ModelInfo{}
	gpus := make([]GPU, len(facts))
	for i, fact := range facts {
		if byName[fact.Name] == nil {
			byName[fact.Name] = sync.OnceValue(func() ModelInfo { return lookUpModel(t, fact.Name) })
		}
		gpu := GPU{GPU: fact, Model: byName[fact.Name], Candidates: []string{fact.Capability}}
		if fact.Capability == "" || fact.CapabilityFromName {
			gpu.Candidates = gpu.Model().chips
			// A stored report keeps the capability of a name that this matrix does not know.
			if len(gpu.Candidates) == 0 || len(gpu.Candidates) > maxChips {
				gpu.Candidates = []string{fact.Capability}
			}
			gpu.CapabilityFromName = gpu.Candidates[0] != ""
		}
		gpus[i] = gpu.choose(t, 0)
	}
	return gpus
}

func lookUpModel(t *tables.Tables, name string) ModelInfo {
	if len(name) > maxGPUName {
		return ModelInfo{}
	}
	names := newGPUNames(t)
	models := names.match(name)
	if len(models) == 0 {
		return ModelInfo{}
	}
	return ModelInfo{names.ModelWord(names.Split(models[0].Name)), models[0].Row.Segment, capabilities(models)}
}

func (g GPU) choose(t *tables.Tables, candidate int) GPU {
	g.Capability = g.Candidates[min(candidate, len(g.Candidates)-1)]
	g.Architecture = t.Architecture(g.Capability)
	return g
}

// IsForeign reports whether a GPU's name shows another maker.
func (s *Stack) IsForeign(g GPU) bool {
	if g.Architecture != nil || len(g.Name) > maxGPUName {
		return false
	}
	names := newGPUNames(s.Tables)
	return names.IsForeign(names.Split(g.Name))
}

// OnAMD reports whether the GPUs are AMD's, with no sign of an NVIDIA one, nor of ZLUDA, which runs CUDA builds on them.
func (s *Stack) OnAMD() bool {
	isOther := func(g GPU) bool {
		if !s.IsForeign(g) {
			return true
		}
		words := gpuname.Fields(g.Name)
		return !slices.ContainsFunc(words, newGPUNames(s.Tables).AMD.Has) || slices.Contains(words, "zluda")
	}
	return len(s.GPUs()) > 0 && !slices.ContainsFunc(s.AllGPUs, isOther) && (s.Env.Driver == nil || s.Env.Driver.Basis == env.Typed || s.Env.Driver.Basis == env.Mentioned)
}

// Label is the GPU's name in a sentence.
func (g GPU) Label() string {
	return cmp.Or(gpuname.Short(g.Name), fmt.Sprint("GPU ", g.Index))
}

// Generation is the family with the capability: "Ampere 8.6".
func (g GPU) Generation() string {
	if g.Architecture == nil {
		return g.Capability
	}
	return g.Architecture.Family + " " + g.Capability
}
