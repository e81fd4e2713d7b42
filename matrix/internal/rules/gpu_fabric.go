package rules

import (
	"envcheck/matrix/finding"
	"envcheck/matrix/internal/resolve"
)

var gpuFabric = &Rule{
	ID:   "gpu-fabric",
	Doc:  "the NVSwitch fabric is not up",
	Idle: "no GPU reports an NVSwitch fabric",
	Run: func(p *Pass) {
		f := finding.Finding{
			Severity: finding.Warning,
			Subject:  RequireGPU,
			Message:  "a GPU has not joined the NVSwitch fabric, so work across GPUs may fail",
			Symptom:  "system not yet initialized (error 802)",
			Fix:      "Start the fabric manager, in the driver's exact version, and give it time; in a virtual machine it may be the host's:\n$ sudo systemctl restart nvidia-fabricmanager",
		}
		// A Grace machine's fabric is managed from its switches.
		remote := p.Target.Arch == "arm64"
		if remote {
			f.Fix = "Check the NVLink switches and their fabric manager; `nvidia-smi -q` shows each GPU's state under Fabric."
		}
		var out []resolve.GPU
		for _, gpu := range p.GPUs() {
			if gpu.Health == nil || gpu.Health.Fabric == "" || gpu.MIG { // a slice has no NVLink
				continue
			}
			p.Checked = true
			state := gpu.Health.Fabric
			if waits := state == "not-started" || state == "in-progress"; waits && !remote {
				f.Severity, f.Message = finding.Error, "the NVSwitch fabric is not up, and CUDA does not start without it, even on one GPU"
			} else if !waits && state != "failed" {
				continue
			}
			out = append(out, gpu)
			f.Evidence = append(f.Evidence, fact(gpu.Origin, "GPU %d: fabric %s", gpu.Index, state))
		}
		if len(out) > 0 {
			f.GPUs = gpuNames(out)
			p.report(f)
		}
	},
}
