package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"envcheck/matrix/finding"
	"envcheck/matrix/internal/resolve"
	"envcheck/matrix/internal/tables"
	"envcheck/probe/env"
)

var smoke = &Rule{
	ID:  "smoke",
	Doc: "an import, or real work on a GPU, failed under --smoke",
	YieldsTo: []string{
		"driver-state", "gpu-visible", "driver-gpu", "cpu-build", "gpu-cuda", "gpu-kernels", "driver-cuda", "gpu-memory",
		"python-version", "mixed-cuda", "framework-cuda", "cudnn-version", "library-load", "duplicate-install", "numpy-abi",
	},
	Idle:       "nothing was run on a GPU; --smoke does that",
	RanForReal: true,
	Run: func(p *Pass) {
		ran := map[string]int{}
		var failures [][]env.Smoke
		failedImports, test := p.smokeImports(), "the smoke test"
		if p.Checked {
			test = "the test on a GPU"
		}
		for _, outcome := range p.Env.Smoke {
			switch {
			case outcome.Statement != "":
			case outcome.Trial != "":
				p.judgeTrial(outcome)
			case outcome.Failure != nil && outcome.Device == nil && slices.Contains(failedImports, outcome.Failure.Error): // told once
			case outcome.Failure != nil:
				failures = addFailure(failures, outcome)
			case outcome.Skipped != "":
				p.skip("%s was not run%s: %s", cmp.Or(outcome.Package, test), onDevices(outcome), outcome.Skipped)
			case outcome.Device != nil:
				ran[outcome.Package]++
				p.Checked = true
			}
		}
		for _, alike := range failures {
			p.reportSmoke(alike)
		}
		for _, devices := range ran {
			p.Compared = p.Compared || devices >= len(p.GPUs())
		}
		if len(ran) > 0 && !p.Compared && len(failures) == 0 {
			p.skip("CUDA offered fewer than the %d visible GPUs, so not all were tried", len(p.GPUs()))
		}
	},
}

// addFailure groups the devices on which a framework fails at one step.
func addFailure(groups [][]env.Smoke, outcome env.Smoke) [][]env.Smoke {
	i := slices.IndexFunc(groups, func(group []env.Smoke) bool {
		return group[0].Package == outcome.Package && group[0].Failure.Step == outcome.Failure.Step
	})
	if i < 0 {
		return append(groups, []env.Smoke{outcome})
	}
	groups[i] = append(groups[i], outcome)
	return groups
}

func (p *Pass) reportSmoke(alike []env.Smoke) {
	first := alike[0]
	f := Finding{Involves: []string{driverSubject, RequireGPU, resolve.Python}, Finding: finding.Finding{
		Severity: finding.Error,
		Subject:  first.Package,
		Message:  fmt.Sprintf("%s failed at the %s%s: %s", first.Package, first.Failure.Step, onDevices(alike...), first.Failure.Error),
	}}
	var gpus []resolve.GPU
	for _, outcome := range alike {
		if d := outcome.Device; d != nil {
			f.Evidence = append(f.Evidence, fact(outcome.Origin, "cuda:%d is %s", d.Ordinal, strings.TrimSpace(d.Name+" "+d.UUID)))
			gpus = append(gpus, p.gpusBehind(*d)...)
		}
		if outcome.Device == nil || outcome.Failure.Error != first.Failure.Error {
			f.Evidence = append(f.Evidence, fact(outcome.Origin, "the %s%s gave: %s", outcome.Failure.Step, onDevices(outcome), outcome.Failure.Error))
		}
	}
	f.GPUs = gpuNames(gpus)
	for _, library := range p.Select(func(pkg *resolve.Package) bool { return pkg.Spec.Role == tables.Library }) {
		f.Involves = append(f.Involves, library.Spec.Name)
	}
	worksElsewhere := slices.ContainsFunc(p.Env.Smoke, func(other env.Smoke) bool {
		return other.Package == first.Package && other.Statement == "" && other.Failure == nil && other.Skipped == ""
	})
	switch {
	case first.Failure.TimedOut:
		f.Fix = "If the machine is only slow, allow more time with --timeout. If not, look for Xid errors in dmesg."
	case worksElsewhere:
		f.Fix = "It runs on the other GPUs: keep to those with CUDA_VISIBLE_DEVICES, and look at nvidia-smi and dmesg."
	default:
		f.Fix = fmt.Sprintf("Try again with LD_LIBRARY_PATH and LD_PRELOAD unset, then with %s in a new environment.", first.Package)
	}
	p.reportAbout(f)
}

// gpusBehind returns the GPU that CUDA's device is, or is a slice of. Older frameworks give only a name.
func (p *Pass) gpusBehind(d env.SmokeDevice) []resolve.GPU {
	has := func(uuid string) bool { return d.UUID != "" && strings.HasSuffix(uuid, d.UUID) }
	for _, gpu := range p.GPUs() {
		if has(gpu.UUID) || slices.ContainsFunc(gpu.Slices, func(slice env.Slice) bool { return has(slice.UUID) }) {
			return []resolve.GPU{gpu}
		}
	}
	return slices.DeleteFunc(p.GPUs(), func(gpu resolve.GPU) bool {
		return d.Name != gpu.Name && !strings.HasPrefix(d.Name, gpu.Name+" MIG")
	})
}

// onDevices is " on cuda:0, cuda:2", or empty where no device was reached.
func onDevices(outcomes ...env.Smoke) string {
	var names []string
	for _, outcome := range outcomes {
		if outcome.Device != nil {
			names = append(names, fmt.Sprint("cuda:", outcome.Device.Ordinal))
		}
	}
	if len(names) == 0 {
		return ""
	}
	return " on " + strings.Join(names, ", ")
}
