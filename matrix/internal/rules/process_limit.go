package rules

import (
	"fmt"
	"slices"
	"strings"

	"envcheck/matrix/finding"
	"envcheck/matrix/internal/resolve"
)

var processLimit = &Rule{
	ID:   "process-limit",
	Doc:  "a limit on address space or locked memory stops CUDA or InfiniBand",
	Idle: "no machine's limits were looked at",
	Run: func(p *Pass) {
		p.Checked = p.Env.Machine != nil && p.Env.Machine.Limits != nil
		if limit := p.limits().AddressSpaceKiB; limit != nil {
			p.checkAddressSpace(*limit)
		}
		if limit := p.limits().LockedMemoryKiB; limit != nil {
			p.checkLockedMemory(*limit)
		}
	},
}

func (p *Pass) checkAddressSpace(limitKiB int64) {
	const kibPerGiB = 1 << 20
	needs, gpus := rankNeeds().AddressSpace, p.GPUs()
	job := p.FollowedJob()
	frameworks := slices.DeleteFunc(p.CUDAFrameworks(), func(pkg *resolve.Package) bool {
		return job != nil && len(job.Gaps) == 0 && !p.Reaches(pkg.Spec.Name)
	})
	if len(gpus) == 0 || len(frameworks) == 0 && !p.requires(RequireGPU) || limitKiB >= needs.Runs*kibPerGiB {
		return
	}
	f := finding.Finding{
		Severity: finding.Warning,
		Subject:  "address-space",
		Message:  fmt.Sprintf("the address space is limited to %s, which may be too little for CUDA", sizeOfKiB(limitKiB)),
		Evidence: []finding.Evidence{
			{Fact: fmt.Sprint("the limit is ", limitKiB, " KiB"), Source: "ulimit -v"},
			{Fact: fmt.Sprintf("the driver reserves over %d GiB as it starts, before any is used", needs.DriverFails), Source: "matrix"},
		},
		Symptom: "out of memory, on an empty GPU",
		Fix:     "Limit memory with a cgroup (Slurm's --mem, Docker's --memory), not with h_vmem or ulimit -v:\n$ ulimit -v unlimited",
	}
	tooLittleFor := func(pkg *resolve.Package) bool {
		name := pkg.Spec.Name
		isTheJob := p.Reaches(name) || job == nil && p.MainFramework(pkg) == nil
		return isTheJob && limitKiB <= needs.Fails[name]*kibPerGiB
	}
	// WSL has a driver of its own, which was not measured.
	otherDriver := p.Env.Platform != nil && p.Env.Platform.WSL
	switch {
	case len(frameworks) == 0 && job != nil && len(job.Gaps) == 0:
		return
	case len(frameworks) > 0 && !otherDriver && gpus[0].Capability == needs.Capability && (limitKiB <= needs.DriverFails*kibPerGiB || slices.ContainsFunc(frameworks, tooLittleFor)):
		f.Severity, f.Message = finding.Error, fmt.Sprintf("the address space is limited to %s, too little for CUDA to start", sizeOfKiB(limitKiB))
	}
	p.report(f)
}

func (p *Pass) checkLockedMemory(limitKiB int64) {
	l, network := p.launch(), p.Env.Variables["NCCL_NET"]
	usesInfiniBand := p.Env.Variables["NCCL_IB_DISABLE"] != "1" && (strings.EqualFold(network, "IB") || network == "" && l.Nodes > 1)
	if may, _ := p.ranksUseNCCL(l); !may || !usesInfiniBand || limitKiB > rankNeeds().LockedMemory.Doubtful {
		return
	}
	p.report(finding.Finding{
		Severity: finding.Warning,
		Subject:  "locked-memory",
		Message:  fmt.Sprintf("locked memory is limited to %s, and InfiniBand locks the buffers that it sends", sizeOfKiB(limitKiB)),
		Evidence: []finding.Evidence{
			{Fact: fmt.Sprint("the limit is ", limitKiB, " KiB"), Source: "ulimit -l"},
			{Fact: "the node has an InfiniBand adapter", Source: "/sys/class/infiniband"},
		},
		Symptom: "Call to ibv_create_qp failed",
		Fix:     "Start a container with --ulimit memlock=-1, and srun with --propagate=NONE; or:\n$ ulimit -l unlimited",
	})
}
