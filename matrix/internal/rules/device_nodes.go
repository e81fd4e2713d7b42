package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"envcheck/matrix/finding"
	"envcheck/matrix/internal/tables"
	"envcheck/probe/env"
)

const uvmNode = "/dev/nvidia-uvm"

// outOfReach returns what keeps the machine's GPUs out of reach. It has no bearing on a target that a flag names.
func (p *Pass) outOfReach() env.Devices {
	if m := p.Env.Machine; m != nil && m.Devices != nil && (len(p.AllGPUs) == 0 || p.AllGPUs[0].Basis != env.Flag) {
		return *m.Devices
	}
	return env.Devices{}
}

func (p *Pass) reportNodes(nodes []env.NodeFault) {
	const mostShown = 4
	first := nodes[0]
	f := finding.Finding{Severity: finding.Error, Subject: driverSubject, Symptom: "No CUDA GPUs are available"}
	what := first.Path + ", which CUDA needs,"
	if len(nodes) > 1 {
		what = "every GPU's device node"
	}
	switch first.State {
	case env.NodeMasked:
		f.Message = what + " is not the driver's device"
		f.Fix = "Remove the mount or the file that stands in its place. In a container, start it anew with the GPU's devices: `docker run --gpus all`."
	case env.NodeDenied:
		f.Message = what + " may not be opened by this process"
		f.Fix = "Ask the scheduler for a GPU (--gres=gpu:1), or join the group that owns the node. Restart a container that has lost its GPUs."
	default:
		f.Message = what + " is missing"
		f.Fix = "Make it on the host with `sudo nvidia-modprobe -c 0 && sudo nvidia-modprobe -u -c 0`, and start a container anew after that."
	}
	if first.Path == uvmNode {
		f.Symptom = "CUDA unknown error, though nvidia-smi works"
	}
	if first.Doubtful {
		f.Severity, f.Message = finding.Warning, f.Message+"; CUDA can make it, but the container may not be allowed to open it"
	}
	for _, node := range nodes[:min(len(nodes), mostShown)] {
		f.Evidence = append(f.Evidence, finding.Evidence{Fact: node.Path + ": " + cmp.Or(node.Detail, "no such file"), Source: "/dev"})
	}
	p.report(f)
}

// needsOpenModule returns the generation that the proprietary module cannot serve, if all its GPUs are of such a one.
func (p *Pass) needsOpenModule() *tables.Architecture {
	unserved := p.outOfReach().Unserved
	if len(unserved) == 0 {
		return nil
	}
	for _, generation := range p.Tables.Architectures() {
		first, err := strconv.ParseUint(generation.OpenModuleFrom, 16, 16)
		isOlder := func(device env.PCIDevice) bool {
			id, err := strconv.ParseUint(device.ID, 16, 16)
			return err != nil || id < first
		}
		if err == nil && !slices.ContainsFunc(unserved, isOlder) {
			return generation
		}
	}
	return nil
}

func (p *Pass) reportClosedModule(generation *tables.Architecture) {
	gpu := p.outOfReach().Unserved[0]
	p.report(finding.Finding{
		Severity: finding.Error,
		Subject:  driverSubject,
		Message:  fmt.Sprintf("the proprietary kernel module is loaded, and GPUs from %s on need the open one", generation.Family),
		Evidence: []finding.Evidence{
			{Fact: fmt.Sprintf("the GPU at %s is 10de:%s", gpu.Address, gpu.ID), Source: "/sys/bus/pci/devices"},
			{Fact: "the module is not the Open Kernel Module", Source: "/proc/driver/nvidia/version"},
		},
		Symptom: "No devices were found",
		Fix:     "Install the driver's open kernel modules (nvidia-open, or nvidia-driver-BRANCH-open), and reboot.",
	})
}
