package rules

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"envcheck/matrix/finding"
	"envcheck/matrix/internal/resolve"
	"envcheck/matrix/internal/tables"
	"envcheck/probe/env"
)

// judgeCode is gpu-kernels for kernels that were read from files.
func (p *Pass) judgeCode(code *resolve.Code, gpus []resolve.GPU) {
	if code.Main() == nil {
		return
	}
	p.Checked = true
	p.Compared = p.Compared || code.Decides()
	gpu, label := gpus[0], p.codeLabel(code)
	fit := p.Fit(code, gpu.Architecture, p.Loading())
	if fit.Coverage == resolve.Native || p.tooNew(fit) { // PTX that is too new is driver-cuda's
		return
	}
	f := finding.Finding{
		Severity: finding.Error,
		GPUs:     gpuNames(gpus),
		Message:  fmt.Sprintf("%s has no kernels for the %s (%s)", label, gpu.Label(), gpu.Capability),
		Evidence: []finding.Evidence{kernelFact(fit), gpuFact(gpu)},
		Symptom:  noKernelImage,
		Fix:      rebuildFix(code, gpu),
	}
	// An extension's trouble of the same kind is no news beside the framework's.
	explainedBy := finding.Error
	switch {
	case fit.Coverage == resolve.JITOnly:
		f.Severity, f.Symptom, explainedBy = finding.Warning, slowStart, finding.Warning
		f.Message = fmt.Sprintf("%s has only PTX for the %s, which the driver must compile first", label, gpu.Label())
	case fit.Partial && !p.listedAsMissing(code, gpu):
		f.Severity = finding.Warning
		f.Message = fmt.Sprintf("%s has only some of its kernels for the %s (%s)", label, gpu.Label(), gpu.Capability)
	case fit.Set.Count == 1 && slices.ContainsFunc(fit.Library.KernelSets, func(set env.KernelSet) bool { return set.Relocatable }):
		f.Symptom = "named symbol not found"
	}
	if fit.Coverage < p.Fit(code, gpu.Architecture, resolve.Loading{}).Coverage {
		p.blameVariable(&f, label, gpu, fit.Coverage)
	}
	if !p.alreadyFound(code, gpus, explainedBy) {
		p.reportAbout(p.codeFault(code, f))
	}
}

// listedAsMissing reports whether the matrix confirms that a build has no kernels of its own for a GPU.
func (p *Pass) listedAsMissing(code *resolve.Code, gpu resolve.GPU) bool {
	if !code.IsFramework() {
		return false
	}
	pkg := p.Package(code.Spec.Name)
	return pkg != nil && pkg.Cubins != "" && confirmed(pkg.Row, "cubins", "ptx") == finding.Error &&
		p.Covers(pkg.Cubins.List(), pkg.PTX.List(), pkg.CUDA, gpu.Architecture) == resolve.NoKernel
}

// alreadyFound reports whether this rule has an error, or a finding of that severity, about the code or a framework
// that it rests on.
func (p *Pass) alreadyFound(code *resolve.Code, gpus []resolve.GPU, severity finding.Severity) bool {
	subjects := append(p.hostsOf(code), subjectOf(code))
	return slices.ContainsFunc(p.Findings, func(f Finding) bool {
		onThese := slices.Equal(f.GPUs, gpuNames(gpus))
		return slices.Contains(subjects, f.Subject) &&
			(f.Severity == finding.Error && (onThese || p.Rule.ID != "gpu-kernels" && len(f.GPUs) == 0) || f.Severity == severity && onThese)
	})
}

// hostsOf names the frameworks whose own fault would explain one of this code.
func (p *Pass) hostsOf(code *resolve.Code) []string {
	var hosts []string
	for _, pkg := range p.Frameworks() {
		if !code.Decides() && (code.Spec == nil || code.Spec.Host == pkg.Spec.Name) {
			hosts = append(hosts, pkg.Spec.Name)
		}
	}
	return hosts
}

func subjectOf(code *resolve.Code) string {
	if code.Spec != nil {
		return code.Spec.Name
	}
	return code.Name
}

// codeFault is fault for code that the matrix may not know. The job may well do without such an extension.
func (p *Pass) codeFault(code *resolve.Code, f finding.Finding) Finding {
	f.Subject = subjectOf(code)
	result := Finding{Finding: f, Involves: p.hostsOf(code)}
	needed := code.Decides() || code.Spec != nil && code.Spec.Role == tables.Companion
	if f.Severity == finding.Error && !needed {
		result.Severity, result.Breaks = finding.Warning, []string{f.Subject}
	}
	return result
}

// reportDamage warns of files whose kernels cannot be read. One that stops an import is library-load's.
func (p *Pass) reportDamage(code *resolve.Code) {
	stopsImport := slices.ContainsFunc(p.Env.Imports, func(i env.Import) bool {
		return i.Package == code.Name && slices.ContainsFunc(i.Faults, func(f env.LoadFault) bool { return f.Kind == env.DamagedLibrary })
	})
	if len(code.Damaged) == 0 || stopsImport {
		return
	}
	f := finding.Finding{
		Severity: finding.Warning,
		Subject:  subjectOf(code),
		Message:  fmt.Sprintf("%s is cut off or damaged, so its kernels cannot be read", code.Damaged[0].Path),
		Fix:      "Build or install " + code.Name + " again.",
	}
	for _, library := range code.Damaged {
		f.Evidence = append(f.Evidence, fact(library.Origin, "%s", library.Damage))
	}
	p.reportAbout(Finding{Finding: f, Breaks: []string{f.Subject}})
}

func (p *Pass) codeLabel(code *resolve.Code) string {
	if code.Package == "" {
		return path.Base(code.Name)
	}
	return strings.TrimSpace(code.Package + " " + p.VersionOf(code))
}

func kernelFact(fit resolve.Fit) finding.Evidence {
	total := 0
	for _, set := range fit.Library.KernelSets {
		if !set.Empty && set.Relocatable == fit.Set.Relocatable {
			total += set.Count
		}
	}
	name, held := path.Base(fit.Library.Path), describeKernels(fit.Set.Cubins, fit.Set.PTX)
	if total == fit.Set.Count {
		return fact(fit.Library.Origin, "%s has %s", name, held)
	}
	return fact(fit.Library.Origin, "%s has %s in %d of its %d containers", name, held, fit.Set.Count, total)
}

func rebuildFix(code *resolve.Code, gpu resolve.GPU) string {
	if code.Package == "" {
		return fmt.Sprintf("Build it again with nvcc -arch=sm_%s.", strings.ReplaceAll(gpu.Capability, ".", ""))
	}
	return fmt.Sprintf("Install a build of %s that has kernels for %s, or build it for that GPU.", code.Package, gpu.Capability)
}
