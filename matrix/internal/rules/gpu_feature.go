package rules

import (
	"fmt"
	"slices"

	"envcheck/internal/version"
	"envcheck/matrix/finding"
	"envcheck/matrix/internal/resolve"
	"envcheck/matrix/internal/tables"
)

var gpuFeature = &Rule{
	ID:       "gpu-feature",
	Doc:      "a package needs a newer GPU generation",
	YieldsTo: []string{"gpu-cuda", "gpu-kernels"},
	Idle:     "no package that needs a certain GPU generation was found",
	Run: func(p *Pass) {
		for _, pkg := range p.Packages {
			need, wanted := pkg.Spec.NeedOn(tables.OnGPU, pkg.Version, pkg.Channel, p.Target)
			if need == nil || pkg.Vendor != "" || pkg.CUDA == "cpu" {
				continue
			}
			for _, gpus := range p.generations() {
				p.Checked = true
				if !version.Within(gpus[0].Capability, wanted) {
					p.reportFeature(pkg, gpus, need, wanted)
				}
			}
		}
	},
}

func (p *Pass) reportFeature(pkg *resolve.Package, gpus []resolve.GPU, need *tables.Need, wanted string) {
	gpu := gpus[0]
	f := needFault(pkg, need, finding.Finding{
		GPUs:     gpuNames(gpus),
		Message:  fmt.Sprintf("%s needs compute capability %s; the %s is %s", pkg.Label(), version.InWords(wanted), gpu.Label(), gpu.Capability),
		Evidence: []finding.Evidence{packageFact(pkg.Build), gpuFact(gpu)},
		Fix:      fmt.Sprintf("Run without %s on this GPU%s.", pkg.Fact.Name, releasesFor(need, gpu)),
	})
	if p.cameUnasked(pkg) && !p.requires(pkg.Spec.Name) {
		f.Severity = finding.Note
	}
	p.reportAbout(f)
}

// releasesFor names the releases that a need lets run on a GPU, as the end of a sentence, or returns "".
func releasesFor(need *tables.Need, gpu resolve.GPU) string {
	for _, pair := range slices.Backward(need.Ranges) {
		if pair[0] != "" && version.Within(gpu.Capability, pair[1]) {
			return ", or use a release " + version.InWords(pair[0])
		}
	}
	return ""
}

// cameUnasked reports whether a package came along with another, and nothing else needs it.
func (p *Pass) cameUnasked(pkg *resolve.Package) bool {
	users := p.Select(func(other *resolve.Package) bool {
		return other.Spec.Name != pkg.Spec.ComesWith && (other.Spec.InstallsWith.Has(pkg.Spec.Name) || other.Spec.AlwaysWith.Has(pkg.Spec.Name))
	})
	return p.Package(pkg.Spec.ComesWith) != nil && len(users) == 0
}
