// Package compare reduces environments to the facts that matter to a GPU job, and groups them by those.
package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"envcheck/internal/gpuname"
	"envcheck/internal/version"
	"envcheck/matrix/internal/resolve"
	"envcheck/matrix/internal/tables"
	"envcheck/probe/env"
)

// scope is a set of the kinds of thing that an input lists in full.
type scope uint8

const (
	unlisted scope = 0
	packages scope = 1 << iota
	condaPackages
	machine
)

// value is a fact as one input states it. Its text is empty for a thing that is absent.
type value struct {
	text string
	// rough marks a range, or a name that is typed or cut short.
	rough bool
}

// entry is a value, with what another input must list for its silence to mean absence.
type entry struct {
	value
	needs scope
}

// Sheet is the facts of one environment.
type Sheet struct {
	entries map[string]entry
	lists   scope
}

// NewSheet takes the facts from a stack. With listsAll, a package that it lacks is not installed.
func NewSheet(stack *resolve.Stack, listsAll bool) Sheet {
	s := Sheet{entries: map[string]entry{}}
	e := stack.Described()
	if listsAll {
		s.lists |= packages
	}
	if e.Machine != nil {
		s.lists |= machine
	}
	if listsAll && (e.Machine != nil || slices.ContainsFunc(e.Packages, func(p env.Package) bool { return p.Installer == env.Conda })) {
		s.lists |= condaPackages
	}
	s.addGPUs(stack.AllGPUs, e)
	s.addHealth(e)
	s.addSystem(e)
	s.addPackages(stack.Tables, e.Packages)
	s.addImports(e.Imports)
	for name, text := range e.Variables {
		// Which devices a job was given is no difference; how many is gpus.visible.
		if !strings.HasSuffix(name, "_VISIBLE_DEVICES") {
			s.set("variables."+name, cmp.Or(text, `""`), machine)
		}
	}
	return s
}

func (s Sheet) set(fact, text string, needs scope) {
	if text != "" {
		s.entries[fact] = entry{value{text: text}, needs}
	}
}

func (s Sheet) addGPUs(gpus []resolve.GPU, e env.Environment) {
	if len(gpus) == 0 && e.Machine == nil {
		return
	}
	var models, capabilities, slicing []string
	visible, rough, counted := 0, false, true
	for i, gpu := range gpus {
		if gpu.Name != "" {
			models = append(models, gpuname.Shortest(gpu.Label()))
		}
		capabilities = append(capabilities, e.GPUs[i].Capability)
		typed := gpu.Basis != "" && env.Installed.Beats(gpu.Basis)
		rough, counted = rough || typed || strings.Contains(gpu.Name, "..."), counted && !typed
		if gpu.Visible {
			visible++
		}
		if gpu.MIG {
			slicing = append(slicing, "on")
		}
	}
	if len(models) > 0 {
		s.entries["gpus.name"] = entry{value{text: distinct(models), rough: rough}, unlisted}
	}
	s.set("gpus.capability", distinct(capabilities), unlisted)
	if counted {
		s.set("gpus.count", strconv.Itoa(len(gpus)), unlisted)
	}
	if len(gpus) > 0 && (e.Machine != nil || gpus[0].Basis == "" || len(slicing) > 0) {
		s.set("gpus.mig", describeMIG(gpus, len(slicing)), unlisted)
	}
	if len(gpus) > 0 && (e.Machine != nil || gpus[0].Basis == "" || visible < len(gpus)) {
		text := strconv.Itoa(visible)
		if visible == len(gpus) {
			text = "all"
		}
		s.set("gpus.visible", text, unlisted)
	}
}

func describeMIG(gpus []resolve.GPU, enabled int) string {
	if enabled == 0 {
		return "off"
	}
	counts := map[string]int{}
	for _, gpu := range gpus {
		for _, slice := range gpu.Slices {
			counts[cmp.Or(slice.Name, "slice")]++
		}
	}
	parts := []string{fmt.Sprintf("on for %d", enabled)}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d x %s", counts[name], name))
	}
	return strings.Join(parts, ", ")
}

func (s Sheet) addSystem(e env.Environment) {
	if d := e.Driver; d != nil {
		s.set("driver.version", d.Version, unlisted)
		s.set("driver.state", cmp.Or(string(d.State), "working"), machine)
		if !d.CUDAFromVersion {
			s.set("driver.cuda", d.CUDA, unlisted)
		}
		if d.Compat && d.Library != nil {
			s.set("driver.compat", d.Library.Version, machine)
		}
	}
	if e.Toolkit != nil {
		s.set("toolkit.version", e.Toolkit.Version, machine)
	}
	if e.CuDNN != nil {
		s.set("cudnn.version", e.CuDNN.Version, machine)
	}
	if e.Python != nil {
		s.set("python.version", e.Python.Version, machine)
	}
	if e.Platform != nil {
		s.set("platform.os", e.Platform.OS, unlisted)
		s.set("platform.arch", e.Platform.Arch, unlisted)
	}
}

func (s Sheet) addPackages(t *tables.Tables, all []env.Package) {
	copies := map[string][]env.Package{}
	for _, p := range all {
		if p.Name != resolve.Python && !p.Shadowed && t.Package(p.Name) != nil {
			copies[p.Name] = append(copies[p.Name], p)
		}
	}
	for name, found := range copies {
		var versions, cudas, locals []string
		needs, rough := packages, false
		for _, p := range found {
			versions, cudas = append(versions, cmp.Or(p.Version, p.Range, anyVersion)), append(cudas, p.CUDA)
			rough = rough || p.Version == ""
			if p.Local != env.CPU && (p.CUDA == "" || p.CUDA == env.CPU) {
				locals = append(locals, p.Local)
			}
			// pip does not see the libraries and metapackages that conda installs.
			if spec := t.Package(name); p.Installer == env.Conda && (spec.Role == tables.Library || spec.CondaOnly || spec.Name != name) {
				needs = condaPackages
			}
		}
		s.entries["packages."+name+".version"] = entry{value{distinct(versions), rough}, needs}
		s.set("packages."+name+".cuda", distinct(cudas), unlisted)
		s.set("packages."+name+".local", distinct(locals), unlisted)
	}
}

func (s Sheet) addImports(imports []env.Import) {
	for _, i := range imports {
		prefix := "imports." + i.Package
		if i.Runtime != nil {
			s.set(prefix+".cuda_runtime", i.Runtime.Version, unlisted)
		}
		if i.CuDNN != nil {
			s.set(prefix+".cudnn", i.CuDNN.Version, unlisted)
		}
		var faults []string
		for _, fault := range i.Faults {
			faults = append(faults, strings.TrimSpace(string(fault.Kind)+" "+fault.Library))
		}
		s.set(prefix+".faults", cmp.Or(distinct(faults), "none"), unlisted)
	}
}

func distinct(texts []string) string {
	slices.Sort(texts)
	return strings.Join(slices.DeleteFunc(slices.Compact(texts), func(text string) bool { return text == "" }), ", ")
}

const anyVersion = "any"

// covers reports whether v may be a vaguer way to state other.
func (v value) covers(other value) bool {
	switch {
	case v.text == "" || other.text == "" || v.text == other.text:
		return false
	case !v.rough:
		return strings.HasPrefix(other.text, v.text+".")
	case v.text == anyVersion:
		return true
	case strings.ContainsAny(v.text[:1], "<>=!~"):
		return !other.rough && version.Matches(other.text, v.text)
	}
	fold := func(s string) string { return strings.NewReplacer("-", " ", "...", "").Replace(strings.ToLower(s)) }
	part, whole := " "+fold(v.text), " "+fold(other.text)+" "
	if !strings.HasSuffix(v.text, "...") {
		part += " "
	}
	return strings.Contains(whole, part) && (!other.rough || part != whole || v.text > other.text)
}
