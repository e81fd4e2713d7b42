package rules

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"envcheck/matrix/finding"
	"envcheck/matrix/internal/resolve"
	"envcheck/probe/env"
)

// ailment is one thing that may be wrong with a GPU.
type ailment struct {
	has func(env.Health) bool
	// says follows the GPU's number.
	says, symptom, fix string
	// stops is set where no work starts on such a GPU.
	stops bool
}

const (
	resetGPU    = "Stop its processes and reset it with `sudo nvidia-smi --gpu-reset -i NUMBER`, or reboot."
	unavailable = "CUDA-capable device(s) is/are busy or unavailable"
	notAsked    = "no driver was asked about the GPUs' state"
)

var ailments = []ailment{
	{func(h env.Health) bool { return h.Recovery == "reset" }, "needs a reset", "GPU requires reset", resetGPU, true},
	{func(h env.Health) bool { return h.Recovery == "reboot" }, "needs the machine to be rebooted", "CUDA unknown error", "Reboot, and look for Xid errors in dmesg.", true},
	{func(h env.Health) bool { return h.ComputeMode == "prohibited" }, "is closed by its compute mode, Prohibited", unavailable,
		"Open it with `sudo nvidia-smi -c DEFAULT -i NUMBER`.", true},
	{func(h env.Health) bool { return h.Taken }, "is in exclusive mode, and another process holds it", unavailable,
		"Wait for the process that nvidia-smi shows, or share the GPU with `sudo nvidia-smi -c DEFAULT -i NUMBER`.", true},
	{func(h env.Health) bool { return h.Recovery == "drain" }, "is to be drained of work, by the driver's word", "", resetGPU, false},
	{func(h env.Health) bool { return h.Uncorrected > 0 }, "has had an uncorrected memory error since the driver was loaded",
		"uncorrectable ECC error encountered", resetGPU, false},
	{func(h env.Health) bool { return h.Remap == "pending" }, "has faulty memory that waits to be remapped", "", resetGPU, false},
	{func(h env.Health) bool { return h.Remap == "failed" }, "has faulty memory that could not be remapped", "",
		"Have the GPU replaced; `nvidia-smi -q -d ROW_REMAPPER` has the details.", false},
	{func(h env.Health) bool { return h.Slowdown == "heat" }, "is too hot, and its hardware has slowed it down", "half the speed or less",
		"Check its cooling; `nvidia-smi -q -d TEMPERATURE` has the details.", false},
	{func(h env.Health) bool { return h.Slowdown == "power-brake" }, "is slowed down by the power brake", "half the speed or less",
		"Check the machine's power supplies and the GPU's cables.", false},
}

var gpuHealth = &Rule{
	ID:   "gpu-health",
	Doc:  "a GPU is lost, needs a reset, is closed by its compute mode, has faulty memory or is slowed down",
	Idle: notAsked,
	Run: func(p *Pass) {
		p.judgeLostGPUs()
		asked := slices.DeleteFunc(p.GPUs(), func(gpu resolve.GPU) bool { return gpu.Health == nil })
		p.Checked = p.Checked || len(asked) > 0
		usable := p.GPUs()
		if job := p.Env.Job; job != nil && (slices.Contains(job.Unsettled, "CUDA_VISIBLE_DEVICES") || len(p.launch().Devices) > 0) {
			usable = p.AllGPUs // the job chooses anew
		}
		noneLeft := !slices.ContainsFunc(usable, func(gpu resolve.GPU) bool {
			return gpu.Health == nil || !slices.ContainsFunc(ailments, func(a ailment) bool { return a.stops && a.has(*gpu.Health) })
		})
		for _, a := range ailments {
			if ill := slices.DeleteFunc(slices.Clone(asked), func(gpu resolve.GPU) bool { return !a.has(*gpu.Health) }); len(ill) > 0 {
				p.reportAilment(a, ill, noneLeft)
			}
		}
	},
}

func (p *Pass) reportAilment(a ailment, ill []resolve.GPU, noneLeft bool) {
	f := finding.Finding{Severity: finding.Warning, Subject: RequireGPU, GPUs: gpuNames(ill), Symptom: a.symptom}
	var numbers []string
	for _, gpu := range ill {
		numbers = append(numbers, strconv.Itoa(gpu.Index))
		f.Evidence = append(f.Evidence, fact(gpu.Origin, "GPU %d, %s: %s", gpu.Index, gpu.Label(), resolve.DescribeHealth(*gpu.Health)))
		// Ranks that start side by side each see the GPUs that the others have just taken.
		// A command that was not followed may wait for its turn.
		mayWait := gpu.Health.Taken && p.Env.Job != nil && p.FollowedJob() == nil
		if use := p.useOf(gpu.Index); a.stops && !mayWait && (noneLeft || use == named || use == likely && !gpu.Health.Taken) {
			f.Severity = finding.Error
		}
	}
	f.Message, f.Fix = eachOf(numbers)+" "+a.says, strings.ReplaceAll(a.fix, "NUMBER", strings.Join(numbers, ","))
	if a.stops && !noneLeft {
		f.Fix += " Until then, leave it out of CUDA_VISIBLE_DEVICES."
	}
	p.report(f)
}

func eachOf(numbers []string) string {
	if len(numbers) == 1 {
		return "GPU " + numbers[0]
	}
	return "each of GPUs " + strings.Join(numbers, ", ")
}

func (p *Pass) judgeLostGPUs() {
	f := finding.Finding{Severity: finding.Warning, Subject: RequireGPU, Symptom: "Unable to determine the device handle", Fix: resetAdvice}
	var numbers []string
	for _, lost := range p.outOfReach().Lost {
		if p.placeOf(lost.Index) < 0 && len(p.AllGPUs) > 0 {
			continue
		}
		numbers = append(numbers, strconv.Itoa(lost.Index))
		f.Evidence = append(f.Evidence, finding.Evidence{Fact: fmt.Sprintf("GPU %d: %s", lost.Index, lost.Error), Source: "NVML"})
		if len(p.GPUs()) == 0 || p.useOf(lost.Index) != unlikely {
			f.Severity = finding.Error
		}
	}
	if len(numbers) > 0 {
		f.Message = eachOf(numbers) + " is lost: the driver counts it, and cannot reach it"
		p.report(f)
	}
}

// use is how surely the job gives work to one of the visible GPUs.
type use int

const (
	unlikely use = iota // its source shows only other devices, or chooses them as it runs
	likely
	named // it must ask for that very device
)

func (p *Pass) useOf(index int) use {
	uses, ordinal := p.does(env.UsesGPU), p.ordinalOf(index)
	switch job, l := p.Env.Job, p.launch(); {
	case job != nil && slices.Contains(job.Unsettled, "CUDA_VISIBLE_DEVICES"), len(l.Devices) > 0 && !slices.Contains(l.Devices, index):
		return unlikely
	case len(uses) == 0 && l.Ranks > 0 && !l.EveryGPU && ordinal >= l.Ranks && len(l.Devices) == 0:
		return unlikely
	case len(uses) == 0 && ordinal > 0 && l.Launcher == "" && p.FollowedJob() != nil && !p.Reaches(jaxlibName):
		return unlikely // JAX alone starts every GPU unasked
	case len(uses) == 0 || ordinal < 0:
		return likely
	}
	launch := p.Env.Job.Launch
	hasRank := ordinal == 0 || launch != nil && (launch.EveryGPU || ordinal < launch.Ranks)
	result := unlikely
	for _, a := range uses {
		switch number, err := strconv.Atoi(a.Value); {
		case err == nil && number == ordinal && a.Sure:
			return named
		case a.Value == "rank" && hasRank, a.Value == "any" && ordinal == 0:
			result = likely
		}
	}
	return result
}

// ordinalOf returns the job's number for a visible GPU, or -1 where that cannot be told.
func (p *Pass) ordinalOf(index int) int {
	if slices.ContainsFunc(p.AllGPUs, func(gpu resolve.GPU) bool { return gpu.MIG || gpu.Name != p.AllGPUs[0].Name }) {
		return -1 // CUDA has an order of its own
	}
	return p.placeOf(index)
}

// placeOf returns where CUDA_VISIBLE_DEVICES has a GPU's number, or -1.
func (p *Pass) placeOf(index int) int {
	list, set := p.Env.Variables["CUDA_VISIBLE_DEVICES"]
	if !set {
		return index
	}
	return slices.Index(strings.Split(strings.ReplaceAll(list, " ", ""), ","), strconv.Itoa(index))
}
