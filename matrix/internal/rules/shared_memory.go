package rules

import (
	"cmp"
	"fmt"
	"strconv"

	"envcheck/internal/version"
	"envcheck/matrix/finding"
	"envcheck/probe/env"
)

var sharedMemory = &Rule{
	ID:   "shared-memory",
	Doc:  "/dev/shm is unusable, or too small for loader workers or ranks",
	Idle: "/dev/shm is looked at only for a job, on its machine",
	Run: func(p *Pass) {
		shm := p.limits().SharedMemory
		if shm == nil {
			return
		}
		p.Checked = true
		state := cmp.Or(shm.Unusable, "has "+sizeOfKiB(shm.FreeKiB)+" free")
		f := finding.Finding{
			Severity: finding.Warning,
			Subject:  "shm",
			Evidence: []finding.Evidence{{Fact: "it " + state, Source: "/dev/shm"}},
			Fix: "Start the container with --shm-size=8g or --ipc=host, or give the pod an emptyDir with medium: Memory at /dev/shm. " +
				"On a host, remove what earlier jobs left there.",
		}
		if short := p.shortOfSharedMemory(*shm, &f); short != "" {
			f.Message = fmt.Sprintf("/dev/shm %s, and %s", state, short)
			p.report(f)
		}
	},
}

// shortOfSharedMemory says who needs more than there is, and completes the finding; or it returns "".
func (p *Pass) shortOfSharedMemory(shm env.SharedMemory, f *finding.Finding) string {
	needs, l, ranks := rankNeeds().SharedMemory, p.launch(), p.localRanks()
	if loaders := p.does(env.LoaderWorkers); len(loaders) > 0 {
		const usualWorkers, mostWorkers = 2, 1 << 10
		workers, _ := strconv.Atoi(loaders[0].Value)
		workers = min(max(workers, usualWorkers), mostWorkers) * max(ranks, 1)
		if shm.FreeKiB < min(int64(workers)*needs.PerWorker, needs.Ample) {
			f.Evidence = append(f.Evidence, sourceFact(loaders[0], "the job loads data in worker processes"))
			f.Symptom, f.Fix = "unable to allocate shared memory(shm), or a worker killed by a bus error", f.Fix+" Or use num_workers=0."
			if shm.FreeKiB > needs.LoaderFails {
				return "loader workers pass every batch through it; large batches will not fit"
			}
			if f.Symptom = "OSError as the loader starts its workers"; loaders[0].Sure {
				f.Severity = finding.Error
			}
			return "no loader worker can start without it"
		}
	}
	if ranks < 2 {
		return ""
	}
	if need := needs.VLLM + int64(ranks)*needs.PerVLLMWorker; l.Launcher == vllmLauncher && shm.FreeKiB < need {
		f.Symptom = "Insufficient space in /dev/shm"
		return fmt.Sprintf("vLLM asks for %s with %d workers", sizeOfKiB(need), ranks)
	}
	nccl, _ := p.loadedNCCL()
	doesWithout := p.Env.Variables["NCCL_SHM_DISABLE"] == "1" || shm.Unusable == "" &&
		nccl.Version != "" && !version.Below(nccl.Version, needs.NCCLWithoutFrom) && !version.Below(p.Driver.CUDA, needs.DriverWithoutFrom)
	if may, _ := p.ranksUseNCCL(l); may && !doesWithout && shm.FreeKiB < int64(ranks)*needs.PerRank {
		f.Symptom = "Error while creating shared memory segment"
		return fmt.Sprintf("NCCL may take %s for %d ranks", sizeOfKiB(int64(ranks)*needs.PerRank), ranks)
	}
	return ""
}
