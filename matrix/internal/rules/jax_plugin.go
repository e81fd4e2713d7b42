package rules

import (
	"fmt"
	"slices"
	"strings"

	"envcheck/matrix/finding"
	"envcheck/matrix/internal/resolve"
	"envcheck/probe/env"
)

// choosesCPU reports whether the job's own source keeps JAX off the GPU.
func (p *Pass) choosesCPU() bool {
	return p.jobSets(p.sendsJAXToCPU()) || slices.ContainsFunc(p.does(env.ChoosesPlatform), func(a env.Activity) bool {
		return a.Sure && strings.HasPrefix(a.Value, "cpu")
	})
}

// stakeInJAXOnGPU is stakeIn for a fault that leaves JAX working, on the CPU.
func (p *Pass) stakeInJAXOnGPU(jaxlib *resolve.Package) finding.Severity {
	switch severity := p.stakeIn(jaxlib); {
	case p.requires(jaxlibName):
		return severity
	case p.choosesCPU(), severity == finding.Warning && p.FollowedJob() != nil:
		return finding.Note
	case severity == finding.Error && slices.ContainsFunc(p.does(env.UsesGPU), func(a env.Activity) bool { return a.Sure }):
		return finding.Warning // the GPU may be meant for torch alone
	default:
		return severity
	}
}

// lacksJAXPlugin reports whether an installed wheel of jaxlib that the job uses has no plugin. One with CUDA inside has a local version.
func (p *Pass) lacksJAXPlugin(pkg *resolve.Package) bool {
	return pkg.Spec.Name == jaxlibName && pkg.Fact.Path != "" && p.Reaches(jaxlibName) && !pkg.IsConda() && !pkg.Custom && pkg.Fact.Local == "" &&
		!slices.ContainsFunc(p.Env.Packages, func(other env.Package) bool {
			return strings.HasSuffix(other.Name, "-pjrt") || strings.HasPrefix(other.Name, "jax-") && strings.HasSuffix(other.Name, "-plugin")
		})
}

// judgeJAXPlugin finds a CUDA plugin that is not installed, or of which a half or a half's code is not.
func (p *Pass) judgeJAXPlugin(jaxlib *resolve.Package) {
	plugin, backend := p.Package("jax-plugin"), p.Package("jax-pjrt")
	if jaxlib.Fact.Path == "" || jaxlib.IsConda() || jaxlib.Fact.Local != "" || len(p.GPUs()) == 0 && !p.requires(RequireGPU) {
		return
	}
	f := finding.Finding{Subject: jaxlibName, GPUs: gpuNames(p.GPUs()), Symptom: "Jax plugin configuration error, and the job runs on the CPU"}
	var name string
	switch _, unchecked := p.Env.Variables["JAX_SKIP_CUDA_CONSTRAINTS_CHECK"]; {
	case p.lacksJAXPlugin(jaxlib):
		f.Severity, f.Evidence = p.stakeInJAXOnGPU(jaxlib), []finding.Evidence{packageFact(jaxlib.Build)}
		f.Message, f.Symptom = jaxlib.Label()+" has no CUDA plugin, and so runs on the CPU", "a CUDA-enabled jaxlib is not installed. Falling back to cpu."
		f.Fix = "Install jax with the extra for your CUDA, as in jax[cuda12] or jax[cuda13], at the same release."
		p.report(f)
		return
	case backend != nil && backend.Fact.Lacks != "":
		name, f.Evidence = backend.Fact.Name, []finding.Evidence{fact(backend.Fact.Origin, "%s lacks %s", backend.Label(), backend.Fact.Lacks)}
	case backend == nil && plugin != nil:
		name, f.Evidence = strings.TrimSuffix(plugin.Fact.Name, "plugin")+"pjrt", []finding.Evidence{packageFact(plugin.Build)}
	case unchecked: // the backend then starts by itself
		return
	case plugin != nil && plugin.Fact.Lacks != "":
		name, f.Evidence = plugin.Fact.Name, []finding.Evidence{fact(plugin.Fact.Origin, "%s lacks %s", plugin.Label(), plugin.Fact.Lacks)}
	case plugin == nil && backend != nil:
		name, f.Evidence = strings.TrimSuffix(backend.Fact.Name, "pjrt")+"plugin", []finding.Evidence{packageFact(backend.Build)}
	default:
		return
	}
	f.Severity, f.Evidence = p.stakeInJAXOnGPU(jaxlib), append(f.Evidence, packageFact(jaxlib.Build))
	f.Message = fmt.Sprintf("%s cannot use the GPU without %s, which is missing in whole or in part", jaxlib.Label(), name)
	cure := Cure{Reinstall: []string{name}}
	if p.Installed(name) == nil {
		cure = Cure{Install: []Wanted{{name, "==" + jaxlib.Version}}}
	}
	p.reportAbout(Finding{Finding: f, Cure: &cure})
}
