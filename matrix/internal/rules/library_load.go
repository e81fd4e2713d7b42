package rules

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"envcheck/matrix/finding"
	"envcheck/matrix/internal/resolve"
	"envcheck/probe/env"
)

var libraryLoad = &Rule{
	ID:  "library-load",
	Doc: "the dynamic loader will miss a library or a symbol",
	YieldsTo: []string{
		"driver-state", "cpu-build", "python-version", "package-pair", "mixed-cuda", "framework-cuda", "cudnn-version",
		"duplicate-install", "known-bug",
	},
	Idle: "it needs the files of an installed framework, on Linux with glibc",
	Run: func(p *Pass) {
		for _, imported := range p.Env.Imports {
			p.Checked = p.Checked || imported.Basis == env.Probed
			for _, f := range imported.Faults {
				p.reportLoadFault(imported, f)
			}
		}
		p.reportImportFaults(p.describeUnloadable)
	},
}

func (p *Pass) reportLoadFault(imported env.Import, cause env.LoadFault) {
	name := imported.Package
	var pkg *resolve.Package
	label := name
	if spec := p.Tables.Package(name); spec != nil {
		if pkg = p.Package(spec.Name); pkg != nil {
			label = pkg.Label()
		}
	}
	what, symptom := describeLoadFault(cause)
	f := finding.Finding{
		Severity: finding.Error,
		Subject:  name,
		Message:  fmt.Sprintf("%s will not work: %s", cmp.Or(cause.Feature, label), what),
		Evidence: loadEvidence(imported, cause),
		Symptom:  symptom,
		Fix:      loadFix(name, cause),
	}
	if pkg == nil {
		f.Severity = finding.Warning
		p.reportAbout(Finding{Finding: f, Involves: []string{cause.Host}, Breaks: []string{name}})
		return
	}
	if cause.Feature != "" {
		f.Severity = finding.Warning
	}
	if cause.Kind == env.MissingPart {
		f.Symptom = p.symptom(pkg, f.Symptom)
	}
	result := fault(pkg, f)
	for _, bug := range p.Tables.Bugs(pkg.Spec.Name) {
		// A known bug with the same symptom knows the cause better.
		if missed := cmp.Or(cause.Symbol, cause.Library); missed != "" && strings.Contains(bug.Symptom, missed) {
			result.Involves = append(result.Involves, bug.ID)
		}
	}
	p.reportAbout(result)
}

// describeLoadFault returns what is wrong, and the error that the user would meet.
func describeLoadFault(f env.LoadFault) (what, symptom string) {
	by, winner := path.Base(f.NeededBy), winnerOf(f)
	undefined := fmt.Sprintf("%s: undefined symbol: %s", by, f.Symbol)
	notFound := f.Library + ": cannot open shared object file: No such file or directory"
	if f.Symbol == "" {
		undefined = notFound
	}
	switch f.Kind {
	case env.MissingPart:
		return fmt.Sprintf("its compiled part %s is missing, or is for another Python", f.Library), "an ImportError, or an operator that does not exist"
	case env.MissingLibrary:
		return fmt.Sprintf("%s needs %s, which the loader will not find", by, f.Library), notFound
	case env.MissingVersion:
		return fmt.Sprintf("%s needs %s, which %s lacks", by, f.Version, winner.Path),
			fmt.Sprintf("%s: version `%s' not found (required by %s)", f.Library, f.Version, by)
	case env.DamagedLibrary:
		return winner.Path + " would load, and is damaged", f.Library + ": invalid ELF header, file too short, or a bus error"
	case env.OtherHost:
		return fmt.Sprintf("%s was built for another release or build of %s", by, f.Host), undefined
	case env.OtherABI:
		return fmt.Sprintf("%s and %s were built for different C++ ABIs (_GLIBCXX_USE_CXX11_ABI)", by, f.Host), undefined
	case env.MixedParts:
		return fmt.Sprintf("cuDNN %s would load the %s of cuDNN %s", f.Version, f.Library, winner.Version),
			"unable to find an engine to execute this computation, or CUDNN_STATUS_SUBLIBRARY_VERSION_MISMATCH"
	default:
		if f.Winner == nil {
			return by + " needs a symbol that none of its libraries defines", undefined
		}
		return fmt.Sprintf("%s needs a symbol that %s lacks", by, winner.Path), undefined
	}
}

func winnerOf(f env.LoadFault) env.Loaded { return *cmp.Or(f.Winner, &env.Loaded{}) }

func loadEvidence(imported env.Import, f env.LoadFault) []finding.Evidence {
	asker, winner := env.Origin{Source: cmp.Or(f.NeededBy, imported.Source)}, winnerOf(f)
	var evidence []finding.Evidence
	switch f.Kind {
	case env.MissingPart:
		return []finding.Evidence{fact(imported.Origin, "%s is installed, but has no %s that this Python can load", imported.Package, f.Library)}
	case env.MixedParts:
		evidence = append(evidence, fact(asker, "%s is of cuDNN %s", path.Base(f.NeededBy), f.Version))
	case env.DamagedLibrary:
		evidence = append(evidence, fact(env.Origin{Source: winner.Path}, "%s", f.Detail))
	default:
		evidence = append(evidence, fact(asker, "%s needs %s", path.Base(f.NeededBy), cmp.Or(f.Symbol, f.Version, f.Library)))
	}
	switch {
	case f.Winner != nil:
		evidence = append(evidence, fact(env.Origin{Source: winner.Path}, "this %s wins, since %s", f.Library, whyItWins(winner.Via)))
	case f.Symbol == "":
		evidence = append(evidence, fact(imported.Origin, "it is in no folder of RPATH, LD_LIBRARY_PATH, RUNPATH or the system"))
	default:
		evidence = append(evidence, fact(imported.Origin, "no library that would be loaded defines it"))
	}
	if f.Loser != "" {
		evidence = append(evidence, fact(env.Origin{Source: f.Loser}, "this copy would serve, but is not reached"))
	}
	return evidence
}

func whyItWins(via env.Via) string {
	switch via {
	case env.ViaPath:
		return "it is opened by its path"
	case env.ViaPreload:
		return "LD_PRELOAD names it"
	case env.ViaRPath:
		return "an RPATH leads to it, and is searched first"
	case env.ViaLibraryPath:
		return "LD_LIBRARY_PATH is searched before RUNPATH and the system's folders"
	case env.ViaRunPath:
		return "a RUNPATH leads to it"
	default:
		return "the system has it, and no folder that is searched earlier does"
	}
}

func loadFix(name string, f env.LoadFault) string {
	winner := winnerOf(f)
	switch {
	case f.Kind == env.MissingPart:
		return fmt.Sprintf("Reinstall %s with this Python.", name)
	case f.Host != "":
		return fmt.Sprintf("Install the build of %s that was made for this %s, or compile it again here, without pip's cache.", name, f.Host)
	case winner.Via == env.ViaPreload:
		return fmt.Sprintf("Take %s out of LD_PRELOAD.", winner.Path)
	case winner.Via == env.ViaLibraryPath && (f.Loser != "" || f.Kind != env.MixedParts):
		return fmt.Sprintf("Take %s out of LD_LIBRARY_PATH.", path.Dir(winner.Path))
	case f.Loser != "":
		return fmt.Sprintf("Remove or update %s, or name %s in LD_PRELOAD.", winner.Path, f.Loser)
	case f.Kind == env.MixedParts:
		return fmt.Sprintf("Reinstall %s, so that all its parts are there.", ownerOf(f.NeededBy))
	case f.Kind == env.DamagedLibrary:
		return fmt.Sprintf("Reinstall %s.", ownerOf(winner.Path))
	case f.Kind == env.MissingLibrary:
		return fmt.Sprintf("Reinstall %s with its dependencies. If %s is installed elsewhere, add its folder to LD_LIBRARY_PATH.", name, f.Library)
	case strings.HasPrefix(f.Version, "GLIBC_"):
		return fmt.Sprintf("Use a system or container with glibc %s or later, or a build of %s for an older one.", strings.TrimPrefix(f.Version, "GLIBC_"), name)
	case strings.HasPrefix(f.Version, "GLIBCXX_") || strings.HasPrefix(f.Version, "CXXABI_"):
		return "Install a newer libstdc++; in a conda environment, the package libstdcxx-ng."
	case f.Winner != nil:
		return fmt.Sprintf("Update %s to the release that %s asks for.", ownerOf(winner.Path), name)
	}
	return fmt.Sprintf("Reinstall %s with its dependencies, all from one source.", name)
}

func ownerOf(file string) string { return "the package that holds " + file }
