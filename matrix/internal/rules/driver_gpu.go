package rules

import (
	"fmt"

	"envcheck/matrix/finding"
	"envcheck/matrix/internal/resolve"
	"envcheck/probe/env"
)

const driverSubject = "driver"

var driverGPU = &Rule{
	ID:       "driver-gpu",
	Doc:      "the driver is too old for the GPU, or has dropped it",
	YieldsTo: []string{"driver-state"},
	Idle:     noDriver,
	Run: func(p *Pass) {
		if p.Driver.Module == "" {
			return
		}
		for _, gpus := range p.generations() {
			p.Checked = true
			gpu, architecture := gpus[0], gpus[0].Architecture
			// A driver that lists a GPU serves it.
			if seenByDriver := gpu.Basis == env.Probed || gpu.Basis == env.Observed; seenByDriver && gpu.Basis == p.Driver.Basis {
				continue
			}
			f := finding.Finding{
				Subject:   driverSubject,
				GPUs:      gpuNames(gpus),
				Evidence:  []finding.Evidence{fact(p.Driver.Origin, "driver %s", p.Env.Driver.Version), gpuFact(gpu)},
				Symptom:   "No devices were found, or no CUDA-capable device is detected",
				Reference: architecture.Link(),
			}
			switch {
			case resolve.DriverTooOld(p.Driver.Module, architecture):
				f.Severity = confirmed(architecture.Row, "first_driver")
				f.Message = fmt.Sprintf("the %s needs driver %s or later, not %s", gpu.Label(), architecture.FirstDriver, p.Env.Driver.Version)
				f.Fix = fmt.Sprintf("Update the driver to %s or later.", architecture.FirstDriver)
			case resolve.DriverDropped(p.Driver.Module, architecture):
				f.Severity = confirmed(architecture.Row, "last_driver")
				f.Message = fmt.Sprintf("driver %s has dropped the %s; its last branch is %s", p.Env.Driver.Version, gpu.Label(), architecture.LastDriver)
				f.Fix = fmt.Sprintf("Install a driver of branch %s.", architecture.LastDriver)
			default:
				continue
			}
			p.report(f)
		}
	},
}
