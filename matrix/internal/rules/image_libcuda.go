package rules

import (
	"fmt"
	"slices"

	"envcheck/internal/version"
	"envcheck/matrix/finding"
	"envcheck/matrix/internal/resolve"
	"envcheck/matrix/internal/tables"
	"envcheck/probe/env"
)

const (
	compatSubject     = "cuda-compat"
	compatReference   = "https://docs.nvidia.com/deploy/cuda-compatibility/forward-compatibility.html"
	compatOnConsumer  = "a forward-compatibility libcuda would load, and that does not work on the "
	compatMismatch    = "system has unsupported display driver / cuda driver combination (error 803)"
	compatUnsupported = "forward compatibility was attempted on non supported HW (error 804)"
)

// judgeImageLibcuda finds a libcuda of the image's own that would load in place of the driver's, and fail.
func (p *Pass) judgeImageLibcuda() {
	c := p.Unstarted()
	if c == nil || len(p.Findings) > 0 {
		return
	}
	if c.Stub != nil {
		p.reportImageStub(c.Stub)
	}
	if c.Compat != nil && c.Compat.Wins && p.Driver.Module != "" {
		p.judgeForcedCompat(c.Compat)
	}
}

func (p *Pass) reportImageStub(stub *env.DriverCopy) {
	fault := driverFaults[env.DriverStub]
	f := finding.Finding{
		Severity: finding.Warning,
		Subject:  driverSubject,
		Message:  fault.message,
		Evidence: []finding.Evidence{fact(stub.Origin, "%s is a stub, and comes before the driver's folder", stub.Path)},
		Symptom:  fault.symptom,
		Fix:      fault.fix,
	}
	if !stub.Wins {
		f.Message += ", in code that opens it as libcuda.so"
	} else if len(p.GPUs()) > 0 || p.Driver.Version != "" {
		f.Severity = finding.Error
	}
	p.report(f)
}

// judgeForcedCompat is for a copy on LD_LIBRARY_PATH, which loads whether or not it suits the host.
func (p *Pass) judgeForcedCompat(compat *env.DriverCopy) {
	host := p.Env.Driver.Version
	f := finding.Finding{
		Severity:  finding.Error,
		Subject:   driverSubject,
		Evidence:  p.compatFacts(compat),
		Symptom:   compatMismatch,
		Fix:       "Take the compat folder off LD_LIBRARY_PATH; the container toolkit loads it where it is needed.",
		Reference: compatReference,
	}
	switch consumer := p.ConsumerGPUs(); {
	case version.Below(compat.Version, host):
		f.Message = fmt.Sprintf("the image's forward-compatibility libcuda would load, and it is older than driver %s", host)
	case !version.Below(p.Driver.Module, compat.Version):
		return
	case len(consumer) > 0:
		f.GPUs, f.Message, f.Symptom = gpuNames(consumer), compatOnConsumer+consumer[0].Label(), compatUnsupported
	case p.Driver.ImageCompat == nil:
		f.Severity = finding.Warning
		f.Message = fmt.Sprintf("the image's forward-compatibility libcuda would load, and it is not made for branch %s", p.Driver.Module)
	default:
		return
	}
	p.report(f)
}

func (p *Pass) compatFacts(compat *env.DriverCopy) []finding.Evidence {
	return []finding.Evidence{
		fact(compat.Origin, "%s is version %s", compat.Path, compat.Version),
		fact(p.Env.Driver.Origin, "the host's driver is %s", p.Env.Driver.Version),
	}
}

// judgeImageCompat says what the image's cuda-compat does on a host with an older driver.
func (p *Pass) judgeImageCompat() {
	c := p.Unstarted()
	if c == nil || c.Compat == nil || p.Driver.Windows || !version.Below(p.Driver.Module, c.Compat.Version) {
		return
	}
	failed := slices.ContainsFunc(p.Findings, func(f Finding) bool { return f.Severity == finding.Error })
	f := finding.Finding{Severity: finding.Warning, Subject: compatSubject, Evidence: p.compatFacts(c.Compat), Reference: compatReference}
	switch consumer := p.ConsumerGPUs(); {
	case len(consumer) > 0 && failed:
		f.Severity, f.GPUs = finding.Note, gpuNames(consumer)
		f.Message = "the image's cuda-compat does not help on the " + consumer[0].Label()
	case len(consumer) > 0 && !c.Compat.Wins:
		f.GPUs, f.Symptom = gpuNames(consumer), compatUnsupported
		f.Message = "the container toolkit may load the image's cuda-compat, which does not work on the " + consumer[0].Label()
		f.Fix = "Remove the cuda-compat package from the image, or update the driver to " + version.Major(c.Compat.Version) + " or later."
	case p.Driver.ImageCompat != nil && !failed:
		p.describeWorkingCompat(&f)
	default:
		return
	}
	p.reportAbout(Finding{Finding: f, Involves: []string{driverSubject}})
}

func (p *Pass) describeWorkingCompat(f *finding.Finding) {
	host := p.Env.Driver.Version
	f.Message = fmt.Sprintf("the image's cuda-compat lets driver %s run CUDA %s on a data-center GPU", host, p.Driver.CUDA)
	if !p.Driver.ImageCompat.Wins {
		f.Message += ", once the container toolkit or LD_LIBRARY_PATH loads it"
	}
	needed := slices.ContainsFunc(p.CUDAFrameworks(), func(pkg *resolve.Package) bool {
		oldest, _ := p.MinDriver(pkg.CUDA)
		return version.Below(host, oldest)
	})
	unsure := slices.DeleteFunc(p.GPUs(), func(gpu resolve.GPU) bool { return gpu.Model().Segment == tables.SegmentDatacenter })
	if !needed || len(unsure) == 0 && len(p.GPUs()) > 0 {
		f.Severity = finding.Note
		return
	}
	f.GPUs, f.Symptom = gpuNames(unsure), compatUnsupported
	f.Message += "; the build depends on that, and the target may be another kind"
	f.Fix = "Name the GPU's model with --gpu. Of workstation boards, only some server-certified ones have forward compatibility."
}
