package facts

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"envcheck/internal/pymodule"
	"envcheck/probe/env"
	"envcheck/probe/internal/pkgspec"
	"envcheck/probe/internal/secrets"
)

// followed is what was read from the source and the metadata of installed packages.
type followed struct {
	job      *env.Job
	packages []string
	faults   []env.ImportFault
	unmet    []env.Unmet
}

// stillFollowed returns what e's source said, less what rests on a package or a Python that the other input replaces.
func stillFollowed(e, other env.Environment, survives func(pkg string) bool) followed {
	f := followed{e.Job, slices.Clone(e.Followed), slices.Clone(e.ImportFaults), slices.Clone(e.Unmet)}
	if f.job == nil && len(f.packages)+len(f.faults)+len(f.unmet) == 0 {
		return f
	}
	newPython := changesPython(e, other)
	changed, modules := map[string]bool{}, map[string]bool{}
	for _, p := range other.Packages {
		if !survives(p.Name) {
			changed[p.Name], modules[pymodule.Of(p.Name)] = true, true
		}
	}
	isChanged := func(name string) bool { return newPython || changed[name] }
	inChanged := func(path, separator string) bool {
		top, _, _ := strings.Cut(path, separator)
		return modules[top]
	}
	stale := false
	f.faults = slices.DeleteFunc(f.faults, func(fault env.ImportFault) bool {
		involved := []string{fault.For, fault.Package, fault.NeededBy}
		if fault.Kind == env.OtherNumPy {
			involved = append(involved, "numpy")
		} else if fault.Load != nil {
			involved = append(involved, fault.Load.Host)
		}
		gone := fault.Kind != env.MissingScript && fault.Kind != env.ShadowedModule && (slices.ContainsFunc(involved, isChanged) ||
			inChanged(fault.Module, ".") || slices.ContainsFunc(fault.Chain, func(step env.ImportStep) bool { return inChanged(step.File, "/") }))
		if gone {
			stale = stale || fault.For == ""
			f.packages = slices.DeleteFunc(f.packages, func(name string) bool { return name == fault.For })
		}
		return gone
	})
	f.packages = slices.DeleteFunc(f.packages, isChanged)
	f.unmet = slices.DeleteFunc(f.unmet, func(u env.Unmet) bool { return isChanged(u.Package) || isChanged(u.Needs) })
	if f.job != nil && f.job.Modules > 0 && (stale || newPython || slices.ContainsFunc(slices.Concat(f.job.Uses, f.job.Reaches), isChanged)) {
		const gap = "the imports were followed in what is installed, and not in the packages or the Python that take its place"
		if job := *f.job; !slices.Contains(job.Gaps, gap) {
			job.Gaps = append(slices.Clip(job.Gaps), gap)
			job.Toolchain = nil
			f.job = &job
		}
	}
	return f
}

// mergeFollowed sets e's facts from two inputs. The later one's job, and its word on a package, replace the earlier's.
func mergeFollowed(e *env.Environment, earlier, later followed) {
	earlier.faults = slices.DeleteFunc(earlier.faults, func(f env.ImportFault) bool {
		return f.For == "" && later.job != nil || slices.Contains(later.packages, f.For)
	})
	earlier.packages = slices.DeleteFunc(earlier.packages, func(name string) bool { return slices.Contains(later.packages, name) })
	e.Job, e.Followed = cmp.Or(later.job, earlier.job), slices.Concat(earlier.packages, later.packages)
	e.ImportFaults = slices.Concat(earlier.faults, later.faults)
	e.Unmet = mergeSeen(earlier.unmet, later.unmet, func(string, bool) bool { return true }, func(u env.Unmet) string { return u.Package })
}

// checkFollowed refuses the facts of a job that say nothing. Names and ranges are eachMalformed's.
func checkFollowed(e *env.Environment) error {
	if e.Job != nil && e.Job.Modules < 0 {
		return fmt.Errorf("job.modules: %d is not a count", e.Job.Modules)
	}
	kinds := []env.ImportFaultKind{
		env.MissingScript, env.MissingModule, env.MissingName, env.MissingArgument, env.NewerSyntax, env.MissingFile, env.ShadowedModule,
		env.OtherPython, env.OtherNumPy, env.UnloadableFile, env.FailedGuard,
	}
	for i, f := range e.ImportFaults {
		if !slices.Contains(kinds, f.Kind) {
			return fmt.Errorf("import_faults[%d].kind: %s is none of %q", i, secrets.Excerpt(string(f.Kind)), kinds)
		}
		if f.Error == "" {
			return fmt.Errorf("import_faults[%d].error is missing", i)
		}
	}
	if i := slices.IndexFunc(e.Unmet, func(u env.Unmet) bool { return u.Package == "" || u.Needs == "" }); i >= 0 {
		return fmt.Errorf("unmet_requirements[%d]: package or needs is missing", i)
	}
	return nil
}

// isRange reports whether s can follow a package's name in a command, and still name only versions of it.
func isRange(s string) bool {
	const allowed = "<>=!~,.*+-_ 0123456789abcdefghijklmnopqrstuvwxyz"
	return strings.ContainsAny(s[:1], "<>=!~") && strings.Trim(strings.ToLower(s), allowed) == ""
}

func isName(s string) bool { return s[0] != '-' && pkgspec.IsName(s) }
