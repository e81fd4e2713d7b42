package rules

import (
	"fmt"
	"slices"
	"strings"

	"envcheck/internal/version"
	"envcheck/internal/xlaflags"
	"envcheck/matrix/finding"
	"envcheck/matrix/internal/resolve"
	"envcheck/probe/env"
)

const (
	platformsVariable    = "JAX_PLATFORMS"
	platformNameVariable = "JAX_PLATFORM_NAME"
)

// judgePlatforms judges the list of platforms that JAX starts, and the older variable that picks one of them.
func (p *Pass) judgePlatforms(jaxlib *resolve.Package) {
	grammar := grammars().Platforms
	if len(p.does(env.ChoosesPlatform)) > 0 || version.Below(jaxlib.Version, grammar.Strict) {
		return
	}
	list, name := p.Env.Variables[platformsVariable], strings.ToLower(p.Env.Variables[platformNameVariable])
	entries := strings.Split(list, ",")
	starts := func(platform string) bool {
		return platform == "cpu" || platform == "cuda" || slices.Contains(grammar.Others.List(), platform)
	}
	r := refusal{variable: platformsVariable, symptom: "Unable to initialize backend", fix: "Set it to cuda, or to cuda,cpu"}
	if i := slices.IndexFunc(entries, func(entry string) bool { return !starts(entry) }); list != "" && i >= 0 {
		if r.why = fmt.Sprintf("every entry must start, and there is no platform %q here", entries[i]); entries[i] == "gpu" {
			r.why = `every entry must start, and "gpu" stands for rocm as well as cuda`
		}
		p.refuse(jaxlib, r)
		return
	}
	if name == "gpu" {
		name = "cuda"
	}
	r = refusal{variable: platformNameVariable, symptom: "Unknown backend", fix: "Set it to gpu"}
	switch {
	case name != "" && !starts(name):
		r.why = fmt.Sprintf("there is no platform %q here", name)
		p.refuse(jaxlib, r)
	case name != "" && list != "" && !slices.Contains(entries, name):
		r.why, r.fix = platformsVariable+" does not list that platform", "List it there"
		p.refuse(jaxlib, r)
	case p.sendsJAXToCPU() != "":
		p.reportJAXOnCPU(jaxlib, slices.Contains(entries, "cuda"))
	}
}

// sendsJAXToCPU returns the variable that makes the CPU JAX's default, or "".
func (p *Pass) sendsJAXToCPU() string {
	first, _, _ := strings.Cut(p.Env.Variables[platformsVariable], ",")
	switch name := p.Env.Variables[platformNameVariable]; {
	case strings.EqualFold(name, "cpu"):
		return platformNameVariable
	case name == "" && first == "cpu" && !p.isUnsettled(platformNameVariable):
		return platformsVariable
	}
	return ""
}

func (p *Pass) reportJAXOnCPU(jaxlib *resolve.Package, gpuListed bool) {
	if len(p.GPUs()) == 0 && !p.requires(RequireGPU) {
		return
	}
	variable := p.sendsJAXToCPU()
	f := p.aboutVariable(variable)
	f.Severity, f.Message = p.stakeIn(jaxlib), variable+" makes JAX run on the CPU"
	f.Symptom, f.Fix = "the job runs on the CPU, with no error", "$ unset "+variable
	switch {
	case p.jobSets(variable):
		f.Severity, f.Message, f.Fix = finding.Note, f.Message+", as the job's own source asks", "Take that line out to use the GPU."
	case f.Severity != finding.Error, len(p.does(env.UsesGPU)) > 0:
		f.Severity, f.Message = finding.Note, f.Message+", which leaves the GPU to another framework"
	case gpuListed:
		f.Severity, f.Message = finding.Warning, f.Message+", except where the job names the GPU"
	case !p.requires(RequireGPU) && !p.requires(jaxlibName):
		f.Severity = finding.Warning
	}
	p.report(f)
}

func (p *Pass) judgeXLAFlags(jaxlib *resolve.Package) {
	const unknown = "Unknown flag in XLA_FLAGS, and an abort"
	value := p.Env.Variables[xlaflags.Variable]
	r := refusal{variable: xlaflags.Variable}
	if xlaflags.NamesFile(value) {
		if jaxlib.Fact.NoFlagsFile {
			r.why, r.fix = "it does not start with --, so it names a file, and there is none", "Start each flag with --"
			r.symptom = "Could not open file ... to read flags, and an abort"
			p.refuse(jaxlib, r)
		}
		return
	}
	flags, dropped := xlaflags.Split(value)
	for _, flag := range flags {
		switch name, dashed := strings.CutPrefix(flag.Name, "--"); {
		case !dashed || name == "" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") != "":
			r.why, r.fix, r.symptom = fmt.Sprintf("%q is not written like a flag", flag.Name), "Write each as --xla_some_name=value", unknown
		case slices.Contains(jaxlib.Fact.UnknownFlags, flag.Name):
			r.why, r.fix, r.symptom = "this release has no flag "+flag.Name, "Take that flag out", unknown
		case !flag.Quoted && (strings.Contains(flag.Value, ",--xla_") || strings.Contains(flag.Value, ";--xla_")):
			r.why, r.fix, r.symptom = "the value of "+flag.Name+" runs into the next flag", "Put a space between flags", "Flag parsing failed, and an abort"
			own, _, _ := strings.Cut(flag.Value, "--xla_")
			r.doubt = strings.Contains(own, "/") // a path may hold anything
		default:
			continue
		}
		p.refuse(jaxlib, r)
		return
	}
	if words := strings.Fields(dropped); len(words) > 0 {
		r.why, r.fix, r.symptom = fmt.Sprintf("%q is no flag, and ends the list", words[0]), "Join each value to its flag with =", unknown
		// A bare flag that takes a number is unknown. One that is true or false works.
		r.doubt = flags[len(flags)-1].Value != "" || !version.IsNumber(words[0]) || slices.Contains([]string{"0", "1"}, words[0])
		p.refuse(jaxlib, r)
	}
}
