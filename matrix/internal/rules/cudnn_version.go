package rules

import (
	"fmt"
	"path"
	"slices"

	"envcheck/internal/version"
	"envcheck/matrix/finding"
	"envcheck/matrix/internal/resolve"
	"envcheck/matrix/internal/tables"
	"envcheck/probe/env"
)

var cudnnVersion = &Rule{
	ID:       "cudnn-version",
	Doc:      "the cuDNN that would load does not fit the framework or the GPU",
	YieldsTo: []string{"gpu-cuda", "gpu-kernels", "framework-cuda"},
	Idle:     noFramework,
	Run: func(p *Pass) {
		for _, pkg := range p.cudaFrameworks() {
			if pkg.CuDNNSource() == tables.Unused {
				p.skip("%s needs no cuDNN", pkg.Label())
				continue
			}
			copies := p.CuDNNs(pkg.Build)
			own := pkg.CuDNNSource() == tables.Bundled || pkg.CuDNNSource() == tables.FromWheels
			if len(copies) == 0 && !own {
				p.skip("the input does not say which cuDNN %s would load", pkg.Label())
				continue
			}
			p.Checked = true
			fits := slices.IndexFunc(copies, func(l resolve.Library) bool { return resolve.CuDNNFits(pkg.Build, l.Version) })
			switch {
			case fits >= 0:
				p.judgeCuDNNOnGPUs(pkg, copies[fits], false)
			case len(copies) > 0:
				p.reportCuDNN(pkg, copies[0])
			case pkg.CuDNN != "":
				p.judgeCuDNNOnGPUs(pkg, resolve.Library{Label: "cuDNN " + pkg.CuDNN, Version: pkg.CuDNN, Origin: pkg.Fact.Origin}, true)
			}
		}
	},
}

func (p *Pass) reportCuDNN(pkg *resolve.Package, found resolve.Library) {
	wanted := "cuDNN " + version.Minor(pkg.CuDNN)
	if version.Minor(pkg.CuDNN) != version.Major(pkg.CuDNN) {
		wanted += " or a later " + version.Major(pkg.CuDNN) + ".x"
	}
	f := finding.Finding{
		Severity: p.onCUDAOf(confirmed(pkg.Row, "cudnn", "runtime", "cudnn_from"), pkg.Spec.Name),
		Subject:  pkg.Spec.Name,
		Message:  fmt.Sprintf("%s needs %s, but would load %s", pkg.Label(), wanted, found.Label),
		Evidence: []finding.Evidence{
			buildFact(pkg.Build), matrixFact(pkg.Row, "it is built against cuDNN %s", pkg.CuDNN), fact(found.Origin, "%s", found.Label),
		},
		Symptom:   p.symptom(pkg, "libcudnn.so: cannot open shared object file"),
		Fix:       fmt.Sprintf("Install %s for CUDA %s.", wanted, version.Major(pkg.CUDA)),
		Reference: pkg.Link(),
	}
	sameMajor := version.Major(found.Version) == version.Major(pkg.CuDNN)
	if found.Seen != nil && found.Seen.Path != "" {
		if !sameMajor {
			return // the build itself asks for this major, whatever the matrix says
		}
		// Every symbol is there, and convolutions do not pass through the framework's check of the version.
		f.Severity = finding.Warning
		f.Message += "; convolutions may run, but RNNs and calls that ask for cuDNN's version fail"
		f.Evidence[2].Fact += " wins, since " + whyItWins(found.Seen.Via)
		if found.Seen.Via == env.ViaLibraryPath {
			f.Fix = fmt.Sprintf("Take %s out of LD_LIBRARY_PATH.", path.Dir(found.Seen.Path))
		}
	}
	fits := func(l resolve.Library) bool { return resolve.CuDNNFits(pkg.Build, l.Version) }
	if found.Incidental && !sameMajor {
		if p.MainFramework(pkg) != nil && pkg.Spec.Borrows == "" {
			p.skip("the input does not say which cuDNN %s would load", pkg.Label())
			return
		}
		f.Severity = finding.Warning
		f.Message = fmt.Sprintf("%s needs %s, and the input shows only %s", pkg.Label(), wanted, found.Label)
	}
	if found.Seen == nil {
		p.pointToWheel(&f, pkg, tables.ProvidesCuDNN, fits)
	}
	if _, skipsCheck := p.Env.Variables[pkg.Spec.AnyCuDNNVariable]; skipsCheck && pkg.Spec.AnyCuDNNVariable != "" && sameMajor {
		f.Severity = finding.Warning
	}
	// Another major has another soname, so a system copy that the input does not show may still serve.
	if !sameMajor && found.Seen == nil && pkg.CuDNNSource() == tables.FromWheels && p.Env.CuDNN != nil && resolve.CuDNNFits(pkg.Build, p.Env.CuDNN.Version) {
		return
	}
	p.report(f)
}

// judgeCuDNNOnGPUs only warns of a cuDNN that is assumed to come with the build, and that the input does not show.
func (p *Pass) judgeCuDNNOnGPUs(pkg *resolve.Package, cudnn resolve.Library, assumed bool) {
	for _, gpus := range p.Generations() {
		gpu := gpus[0]
		if row := p.CuDNNLacks(cudnn.Version, gpu.Capability); row != nil {
			severity := confirmed(row.Row, "versions", "capability")
			if assumed || confirmed(pkg.Row, "runtime", "cudnn_from") != finding.Error {
				severity = finding.Warning
			}
			p.report(finding.Finding{
				Severity:  severity,
				Subject:   pkg.Spec.Name,
				GPUs:      gpuNames(gpus),
				Message:   fmt.Sprintf("%s serves compute capability %s; the %s is %s", cudnn.Label, version.InWords(row.Capability), gpu.Label(), gpu.Capability),
				Evidence:  []finding.Evidence{fact(cudnn.Origin, "%s would load %s", pkg.Label(), cudnn.Label), gpuFact(gpu)},
				Symptom:   "cuDNN is not compatible with this device, or CUDNN_STATUS_EXECUTION_FAILED",
				Fix:       fmt.Sprintf("Install a cuDNN that is not %s.", version.InWords(row.Versions)),
				Reference: row.Link(),
			})
		}
	}
}
