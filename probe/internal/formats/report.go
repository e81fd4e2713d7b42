package formats

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"envcheck/probe/env"
	"envcheck/probe/internal/names"
	"envcheck/probe/internal/spec"
	"envcheck/probe/internal/text"
)

// Report is the name of envcheck's own format.
const Report = "envcheck JSON report"

const newestSchema = 1

// readReport reads back the environment of a report. Its findings are left: each check works them out again.
func readReport(d Document) (env.Environment, error) {
	start := jsonStart(d)
	if start < 0 || d.Text[start] != '{' || !strings.Contains(d.Text, `"schema"`) {
		return env.Environment{}, errOtherFormat
	}
	// The schema comes first, since a newer one may give the other fields other types.
	var head struct{ Schema *int }
	switch err := decodeJSON(d, start, &head); {
	case err != nil:
		return env.Environment{}, err
	case head.Schema == nil:
		return env.Environment{}, errOtherFormat
	case *head.Schema > newestSchema:
		return env.Environment{}, fmt.Errorf("%s: the report has schema %d, and this envcheck reads schema %d: upgrade envcheck",
			d.Name, *head.Schema, newestSchema)
	case *head.Schema < 1:
		return env.Environment{}, fmt.Errorf("%s: there is no schema %d", d.Name, *head.Schema)
	}
	var report struct {
		Environment *env.Environment `json:"environment"`
	}
	if err := decodeJSON(d, start, &report); err != nil {
		return env.Environment{}, err
	}
	if report.Environment == nil {
		return env.Environment{}, fmt.Errorf(`%s: the report has no "environment"; make one with envcheck --format json`, d.Name)
	}
	e := *report.Environment
	if err := checkFacts(e); err != nil {
		return env.Environment{}, fmt.Errorf("%s: environment.%w", d.Name, err)
	}
	for i, p := range e.Packages {
		e.Packages[i].Name = names.Package(p.Name)
	}
	return e, showUnlessHidden(d, start, e.GPUs)
}

// showUnlessHidden makes a GPU visible where the report leaves that out: an unknown fact must cause no error.
func showUnlessHidden(d Document, start int, gpus []env.GPU) error {
	var report struct {
		Environment struct{ GPUs []struct{ Visible *bool } }
	}
	if err := decodeJSON(d, start, &report); err != nil {
		return err
	}
	for i, gpu := range report.Environment.GPUs {
		gpus[i].Visible = gpu.Visible == nil || *gpu.Visible
	}
	return nil
}

// factChecker keeps the first malformed fact.
type factChecker struct{ err error }

func (c *factChecker) want(field, value, kind string, valid func(string) bool) {
	if c.err == nil && value != "" && !valid(value) {
		c.err = fmt.Errorf("%s: %s is not %s", field, text.Excerpt(value), kind)
	}
}

func checkFacts(e env.Environment) error {
	var c factChecker
	if e.Driver != nil {
		c.want("driver.version", e.Driver.Version, "a version", spec.IsDotted)
		c.want("driver.cuda", e.Driver.CUDA, "a version", spec.IsDotted)
	}
	if e.Toolkit != nil {
		c.want("toolkit.version", e.Toolkit.Version, "a version", spec.IsDotted)
	}
	for i, component := range []*env.Component{e.CuDNN, e.GCC, e.Python} {
		if component != nil {
			field := [...]string{"cudnn", "gcc", "python"}[i]
			c.want(field+".version", strings.TrimSuffix(component.Version, "+"), "a version", func(s string) bool {
				return s[0] >= '0' && s[0] <= '9'
			})
		}
	}
	for i, gpu := range e.GPUs {
		c.want(fmt.Sprintf("gpus[%d].capability", i), gpu.Capability, "a compute capability", isCapability)
		if gpu.TotalMiB < 0 || gpu.FreeMiB != nil && *gpu.FreeMiB < 0 {
			return fmt.Errorf("gpus[%d]: its memory is negative", i)
		}
	}
	for i, p := range e.Packages {
		if err := checkPackage(p); err != nil {
			return fmt.Errorf("packages[%d].%w", i, err)
		}
	}
	for i, library := range e.Libraries {
		if err := checkLibrary(library); err != nil {
			return fmt.Errorf("libraries[%d].%w", i, err)
		}
	}
	return c.err
}

func checkLibrary(library env.Library) error {
	const maxCount = 1 << 24
	var c factChecker
	for _, set := range library.KernelSets {
		targets := slices.Concat(set.Cubins, set.PTX)
		if len(targets) == 0 || slices.Contains(targets, "") || set.Count < 0 || set.Count > maxCount {
			return errors.New("kernel_sets: a set has no target, or an impossible count")
		}
		for _, target := range targets {
			c.want("kernel_sets", target, "a target", func(s string) bool { return isCapability(strings.TrimRight(s, "af")) })
		}
		c.want("kernel_sets.ptx_isa", set.ISA, "a version", spec.IsDotted)
	}
	return c.err
}

func checkPackage(p env.Package) error {
	if p.Name == "" {
		return errors.New("name is missing")
	}
	var c factChecker
	c.want("cuda", p.CUDA, `a version or "cpu"`, func(s string) bool { return s == env.CPU || spec.IsDotted(s) })
	c.want("min_capability", p.MinCapability, "a compute capability", isCapability)
	c.want("installer", string(p.Installer), `"pip" or "conda"`, func(s string) bool { return s == string(env.Pip) || s == string(env.Conda) })
	// Conda, and the metadata of a package on disk, may have any version at all.
	if p.Installer != env.Conda && p.Path == "" {
		c.want("version", p.Version, "a version", func(s string) bool { return s == "custom" || spec.IsListedVersion(s) })
	}
	return c.err
}

func isCapability(s string) bool {
	return spec.IsDotted(s) && strings.Count(s, ".") == 1
}
