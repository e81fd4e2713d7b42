package rules

import (
	"fmt"
	"strings"

	"envcheck/internal/version"
	"envcheck/matrix/finding"
	"envcheck/matrix/internal/resolve"
	"envcheck/probe/env"
)

const slowStart = "a first start that takes many minutes"

var gpuKernels = &Rule{
	ID:       "gpu-kernels",
	Doc:      "the build holds no cubin and no usable PTX for a GPU",
	YieldsTo: []string{"gpu-cuda"},
	Idle:     noFramework,
	Run: func(p *Pass) {
		generations := p.generations()
		for _, pkg := range p.Frameworks() {
			if p.CodeOf(pkg.Build) == nil && pkg.CUDA != env.CPU && pkg.Vendor == "" {
				p.judgeMinCapability(pkg, generations)
			}
		}
		for _, pkg := range p.cudaFrameworks() {
			if p.CodeOf(pkg.Build) != nil {
				continue
			}
			if pkg.Cubins == "" && pkg.PTX == "" {
				p.skip("the matrix of %s does not list the kernels of %s for CUDA %s; %s", p.Tables.Date(), pkg.Label(), pkg.CUDA, lookInPlace)
				continue
			}
			for _, gpus := range generations {
				if !belowMinCapability(pkg, gpus[0]) {
					p.judgeListedKernels(pkg, gpus)
				}
			}
		}
		for _, code := range p.Code {
			p.reportDamage(code)
			for _, gpus := range generations {
				p.judgeCode(code, gpus)
			}
		}
	},
}

func belowMinCapability(pkg *resolve.Package, gpu resolve.GPU) bool {
	return pkg.Fact.MinCapability != "" && version.Below(gpu.Capability, pkg.Fact.MinCapability)
}

// judgeMinCapability can only fail a build: its oldest GPU says nothing of its newest.
func (p *Pass) judgeMinCapability(pkg *resolve.Package, generations [][]resolve.GPU) {
	oldest := pkg.Fact.MinCapability
	for _, gpus := range generations {
		if gpu := gpus[0]; belowMinCapability(pkg, gpu) {
			p.report(finding.Finding{
				Severity: finding.Error,
				Subject:  pkg.Spec.Name,
				GPUs:     gpuNames(gpus),
				Message:  fmt.Sprintf("%s has no kernels for the %s (%s)", pkg.Label(), gpu.Label(), gpu.Capability),
				Evidence: []finding.Evidence{fact(pkg.Fact.Origin, "this build is for compute capability %s or later", oldest), gpuFact(gpu)},
				Symptom:  p.symptom(pkg, noKernelImage),
				Fix:      fmt.Sprintf("Install a build of %s that has kernels for %s, or use an image that has one.", pkg.Fact.Name, gpu.Capability),
			})
		}
	}
}

func (p *Pass) judgeListedKernels(pkg *resolve.Package, gpus []resolve.GPU) {
	p.Checked = true
	p.Compared = p.Compared || p.settlesVerdict(pkg)
	gpu := gpus[0]
	f := finding.Finding{
		Subject: pkg.Spec.Name,
		GPUs:    gpuNames(gpus),
		Evidence: []finding.Evidence{buildFact(pkg.Build),
			matrixFact(pkg.Row, "it has %s", describeKernels(pkg.Cubins.List(), pkg.PTX.List())), gpuFact(gpu)},
		Fix:       fmt.Sprintf("Install a build of %s that has kernels for %s.", pkg.Fact.Name, gpu.Capability),
		Reference: pkg.Link(),
	}
	covers := func(loading resolve.Loading) resolve.Coverage {
		cubins, ptx := loading.Usable(pkg.Cubins.List(), pkg.PTX.List())
		return p.Covers(cubins, ptx, pkg.CUDA, gpu.Architecture)
	}
	coverage := covers(p.Loading())
	switch coverage {
	case resolve.Native:
		return
	case resolve.JITOnly:
		f.Severity = finding.Warning
		f.Message = fmt.Sprintf("%s has only PTX for the %s, which the driver must compile first", pkg.Label(), gpu.Label())
		f.Symptom = slowStart
	case resolve.NoKernel:
		f.Severity = p.onCUDAOf(confirmed(pkg.Row, "cubins"), f.Subject)
		// PTX serves later GPUs only, so doubt about it matters only for those.
		if cubins := pkg.Cubins.List(); len(cubins) > 0 && pkg.Unverified.Has("ptx") && resolve.PTXServes(cubins[len(cubins)-1], gpu.Architecture) {
			f.Severity = finding.Warning
		}
		f.Message = fmt.Sprintf("%s has no kernels for the %s (%s)", pkg.Label(), gpu.Label(), gpu.Capability)
		if f.Severity == finding.Warning {
			f.Message = strings.Replace(f.Message, " has ", " probably has ", 1)
			f.Fix += " To be sure, run envcheck in the environment itself."
		}
		f.Symptom = noKernelImage
	}
	if coverage < covers(resolve.Loading{}) {
		if coverage == resolve.NoKernel {
			f.Severity = p.onCUDAOf(confirmed(pkg.Row, "cubins", "ptx"), f.Subject)
		}
		p.blameVariable(&f, pkg.Label(), gpu, coverage)
	}
	p.report(f)
}

// blameVariable rewords a finding about kernels that would do better without a variable.
func (p *Pass) blameVariable(f *finding.Finding, label string, gpu resolve.GPU, coverage resolve.Coverage) {
	variable := resolve.ForceJIT
	switch {
	case p.Loading().NoPTX:
		variable, f.Symptom = resolve.DisableJIT, "PTX JIT compilation was disabled"
		f.Message = fmt.Sprintf("%s needs its PTX compiled for the %s, which %s=1 forbids", label, gpu.Label(), variable)
	case coverage == resolve.NoKernel:
		f.Message = fmt.Sprintf("%s=1 makes the driver ignore cubins, and %s has no PTX for the %s", variable, label, gpu.Label())
	default:
		f.Message = fmt.Sprintf("%s=1 makes the driver compile %s from PTX, although it has cubins for the %s", variable, label, gpu.Label())
	}
	f.Evidence = append(f.Evidence, finding.Evidence{Fact: variable + "=1", Source: "the environment"})
	f.Fix = "unset " + variable
	if p.Loading().NoPTX && p.Loading().NoCubins {
		f.Fix += " " + resolve.ForceJIT
	}
}

func describeKernels(cubins, ptx []string) string {
	switch {
	case len(ptx) == 0:
		return "cubins for " + strings.Join(cubins, " ") + " and no PTX"
	case len(cubins) == 0:
		return "no cubins, and PTX for " + strings.Join(ptx, " ")
	}
	return "cubins for " + strings.Join(cubins, " ") + " and PTX for " + strings.Join(ptx, " ")
}
