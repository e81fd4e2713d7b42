package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"envcheck/internal/version"
	"envcheck/matrix/internal/resolve"
	"envcheck/probe/env"
)

const targetList = "TORCH_CUDA_ARCH_LIST"

// listedTargets splits the job's list as the installed torch does. It is empty where either is not known.
func (p *Pass) listedTargets() []string {
	const maxLength = 1 << 12 // keeps a saved report's names from multiplying
	t := p.toolchain()
	list := strings.ReplaceAll(t.Variables[targetList], " ", ";")
	if list == "" || list == "native" || len(t.Targets) == 0 {
		return nil
	}
	for _, name := range t.TargetNames {
		if len(list) > maxLength || len(name.Targets) > maxLength {
			return nil
		}
		list = strings.ReplaceAll(list, name.Name, name.Targets)
	}
	return strings.Split(list, ";")
}

func (p *Pass) refusedTarget(target string) bool {
	return !slices.Contains(p.toolchain().Targets, strings.TrimSuffix(target, "+PTX"))
}

func (p *Pass) targetFinding(at compiling, message string) Finding {
	f := at.finding(targetList, message)
	f.Evidence = append(f.Evidence, fact(env.Origin{Source: targetList}, "it is %q", p.toolchain().Variables[targetList]))
	f.Fix = "Unset " + targetList + ", and torch builds for the visible GPUs."
	return f
}

// judgeTargetGrammar reports an entry of the list that torch refuses.
func (p *Pass) judgeTargetGrammar() {
	targets, at := p.listedTargets(), p.buildsForCUDA()
	if i := slices.IndexFunc(targets, p.refusedTarget); i >= 0 && at.likelihood != never {
		f := p.targetFinding(at, fmt.Sprintf("%s has the entry %q, which this torch does not know", targetList, targets[i]))
		f.Evidence = append(f.Evidence, fact(env.Origin{Source: "torch/utils/cpp_extension.py"}, "it takes %s", strings.Join(p.toolchain().Targets, " ")))
		f.Symptom, f.Fix = "ValueError: Unknown CUDA arch", "Write it like '8.0;8.6+PTX', with one ; or space between entries, or unset it."
		p.reportAbout(f)
	}
}

// judgeTargets sets the job's list against nvcc, which may be nil, and against the GPUs.
func (p *Pass) judgeTargets(nvcc *resolve.Library) {
	targets, at := p.listedTargets(), p.buildsForCUDA()
	if len(targets) == 0 || at.likelihood == never || slices.ContainsFunc(targets, p.refusedTarget) {
		return
	}
	p.Checked = true
	var cubins, ptx []string
	cuda := ""
	for _, entry := range targets {
		target, withPTX := strings.CutSuffix(entry, "+PTX")
		if cubins = append(cubins, target); withPTX {
			ptx = append(ptx, target)
		}
		if nvcc != nil {
			if cuda = nvcc.Version; p.refusesTarget(nvcc, target, at) {
				return
			}
		}
	}
	cubins, ptx = p.Loading().Usable(cubins, ptx)
	generations := p.Generations()
	unserved := slices.DeleteFunc(slices.Clone(generations), func(gpus []resolve.GPU) bool {
		return p.Covers(cubins, ptx, cuda, gpus[0].Architecture) != resolve.NoKernel
	})
	if len(unserved) < len(generations) {
		at.atMost(possibly, "the job may keep to the other GPUs")
	}
	for _, gpus := range unserved {
		f := p.targetFinding(at, fmt.Sprintf("%s names nothing that runs on the %s (%s)", targetList, gpus[0].Label(), gpus[0].Capability))
		f.GPUs, f.Evidence = gpuNames(gpus), append(f.Evidence, gpuFact(gpus[0]))
		f.Symptom = "no kernel image is available for execution on the device"
		f.Fix = fmt.Sprintf("Add %s to %s, or unset it.", gpus[0].Capability, targetList)
		p.reportAbout(f)
	}
}

// refusesTarget reports a target that nvcc has dropped or does not know yet, if this is one.
func (p *Pass) refusesTarget(nvcc *resolve.Library, target string, at compiling) bool {
	architecture := p.Tables.Architecture(version.Numeric(target))
	if architecture == nil {
		return false
	}
	why := "no longer compiles for"
	if version.Below(nvcc.Version, cmp.Or(architecture.FirstNVCC, architecture.MinCUDA)) {
		why = "is too old to compile for"
	} else if !resolve.CUDADropped(nvcc.Version, architecture) {
		return false
	}
	if _, own := p.toolchain().Variables["PYTORCH_NVCC"]; own || slices.Contains(p.toolchain().Unsettled, "CUDA_HOME") {
		at.atMost(possibly, "the job may choose another nvcc")
	}
	f := p.targetFinding(at, fmt.Sprintf("%s names %s, which %s %s", targetList, target, nvcc.Label, why))
	f.Evidence, f.Reference = append(f.Evidence, fact(nvcc.Origin, "%s", nvcc.Label)), architecture.Link()
	f.Symptom, f.Fix = "nvcc fatal: Unsupported gpu architecture", fmt.Sprintf("Take %s out of %s, or unset it.", target, targetList)
	p.reportAbout(f)
	return true
}

// buildsForVisibleGPUs reports whether the job leaves the targets and the nvcc to torch.
func (p *Pass) buildsForVisibleGPUs() bool {
	t := p.toolchain()
	return p.Env.Job.Toolchain != nil && t.Variables[targetList] == "" && t.Variables["PYTORCH_NVCC"] == "" && len(t.Unsettled) == 0
}
