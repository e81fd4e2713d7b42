package rules

import (
	"fmt"
	"slices"

	"envcheck/matrix/finding"
	"envcheck/probe/env"
)

// judgeTrial weighs a failed all-reduce or compiling by whether the job would do the same.
func (p *Pass) judgeTrial(outcome env.Smoke) {
	if outcome.Skipped != "" {
		p.skip("the %s trial of %s was not run: %s", outcome.Trial, outcome.Package, outcome.Skipped)
	}
	if outcome.Failure == nil {
		return
	}
	f := Finding{Finding: finding.Finding{
		Severity: finding.Error,
		Subject:  outcome.Package,
		Message:  fmt.Sprintf("%s failed at the %s: %s", outcome.Package, outcome.Failure.Step, outcome.Failure.Error),
		Evidence: []finding.Evidence{fact(outcome.Origin, "%s works on each GPU by itself", outcome.Package)},
		Fix:      "Run the job once by itself: the compiler's own message comes before this one.",
	}}
	roots := []string{"jit-toolchain", "toolkit-build", "host-compiler", "bad-variable", "gpu-feature"}
	var at compiling
	switch outcome.Trial {
	case env.AllReduce:
		at, roots = p.reducesOverGPUs(), []string{"nccl-version", "shared-memory", "gpu-fabric"}
		f.Fix = "Run the job with NCCL_DEBUG=WARN for the cause. If it hangs, try NCCL_P2P_DISABLE=1."
	case "cuda":
		if at = p.buildsForCUDA(); at.likelihood != never && slices.Contains(p.toolchain().Unsettled, targetList) {
			at.atMost(possibly, "the job names targets of its own")
		}
	default:
		at = p.likeliest(env.CompilesKernels, func(c *compiling) {
			if lack := (env.Lack{For: env.ByTriton}); c.Value != outcome.Trial {
				c.atMost(never, "")
			} else if c.Value == "triton" {
				p.narrowTriton(c, lack)
			} else {
				p.narrowInductor(c, lack)
			}
		})
	}
	switch at.likelihood {
	case never:
		f.Severity, f.Message = finding.Note, f.Message+"; the job does not do that on a GPU"
	case possibly:
		f.Severity, f.Message = finding.Warning, f.Message+"; "+at.doubt
	case surely:
	}
	f.Follows = func(root Finding) bool { return root.Severity != finding.Note && slices.Contains(roots, root.Rule) }
	p.reportAbout(f)
}

func (p *Pass) reducesOverGPUs() compiling {
	groups := p.does(env.ProcessGroup)
	if slices.ContainsFunc(groups, func(a env.Activity) bool { return a.Sure && a.Value == "nccl" }) || p.FollowedJob() == nil && len(p.GPUs()) > 1 {
		return compiling{likelihood: surely}
	}
	return compiling{likelihood: possibly, doubt: "a job that uses no NCCL is not affected"}
}
