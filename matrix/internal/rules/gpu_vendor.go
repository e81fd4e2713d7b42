package rules

import (
	"fmt"

	"envcheck/matrix/finding"
	"envcheck/matrix/internal/resolve"
	"envcheck/probe/env"
)

var gpuVendor = &Rule{
	ID:   "gpu-vendor",
	Doc:  "a CUDA build on an AMD GPU",
	Idle: "no AMD GPU was found",
	Run: func(p *Pass) {
		if !p.OnAMD() {
			return
		}
		if len(p.Frameworks()) == 0 {
			p.skip(noFramework)
		}
		for _, pkg := range p.Frameworks() {
			p.judgeOnAMD(pkg, p.GPUs()[0])
		}
	},
}

func (p *Pass) judgeOnAMD(pkg *resolve.Package, gpu resolve.GPU) {
	f := finding.Finding{
		Severity: finding.Error,
		Subject:  pkg.Spec.Name,
		GPUs:     gpuNames(p.GPUs()),
		Message:  fmt.Sprintf("%s is built for CUDA, and cannot use an AMD GPU", pkg.Label()),
		Evidence: []finding.Evidence{buildFact(pkg.Build), fact(gpu.Origin, "the GPU is the %s", gpu.Label())},
		Symptom:  "Found no NVIDIA driver on your system",
		Fix:      fmt.Sprintf("Install a ROCm build of %s.", pkg.Spec.Name),
	}
	sees := pkg.Fact.SeesGPU
	tagged := resolve.StatesCUDA(pkg.Fact) || pkg.Fact.Local != "" || pkg.Fact.Build != ""
	switch {
	case pkg.Vendor != "", sees != nil && *sees:
		p.Checked = true
		return
	case pkg.CUDA == env.CPU && pkg.Spec.Auxiliary:
		return
	case pkg.CUDA == env.CPU:
		f.Message, f.Symptom = pkg.Label()+" is a CPU build, and cannot use the AMD GPU", "the job runs on the CPU, with no error"
		if !p.requires(RequireGPU) && !p.requires(pkg.Spec.Name) {
			f.Severity = finding.Note
		}
	case !pkg.ForCUDA() || pkg.CUDAInDoubt || !tagged && pkg.Fact.Installer == "":
		p.skip("the input does not say what %s is built for", pkg.Label())
		return
	case !tagged && pkg.Fact.Path == "":
		// AMD's own images and indexes have builds with no tag too.
		f.Severity, f.Message = finding.Warning, fmt.Sprintf("%s is probably built for CUDA, and then cannot use an AMD GPU", pkg.Label())
	}
	if gpu.Basis == env.Mentioned && f.Severity == finding.Error {
		f.Severity = finding.Warning
	}
	p.report(f)
}
