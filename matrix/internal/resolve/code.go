package resolve

import (
	"cmp"
	"slices"
	"strings"

	"envcheck/internal/version"
	"envcheck/matrix/internal/tables"
	"envcheck/probe/env"
)

// Code is the kernels that were read from one package, or from one file that belongs to none.
type Code struct {
	// Name is the package's, or else the file's path.
	Name, Package string
	// Spec is nil where the matrix does not know the package.
	Spec *tables.Package
	// Given is set where the user named the file.
	Given   bool
	Damaged []*env.Library
	// choices holds the libraries. Of those in one choice, the package loads whichever suits the machine.
	choices [][]*env.Library
}

// Kernels is one set of one library.
type Kernels struct {
	Library *env.Library
	Set     env.KernelSet
}

// IsFramework reports whether the code is a framework's own.
func (c *Code) IsFramework() bool { return c.Spec != nil && c.Spec.Role == tables.Framework }

// Decides reports whether this is the code that a check is about.
func (c *Code) Decides() bool { return c.Given || c.IsFramework() }

func groupCode(t *tables.Tables, libraries []env.Library) []*Code {
	var all []*Code
	byName, choiceOf := map[string]*Code{}, map[[2]string]int{}
	for i := range libraries {
		library := &libraries[i]
		name := cmp.Or(library.Package, library.Path)
		code := byName[name]
		if code == nil {
			code = &Code{Name: name, Package: library.Package}
			if library.Package != "" {
				code.Spec = t.Package(library.Package)
			}
			byName[name], all = code, append(all, code)
		}
		code.Given = code.Given || library.Given
		if library.Damage != "" {
			code.Damaged = append(code.Damaged, library)
		} else if len(library.KernelSets) > 0 {
			key := [2]string{name, withoutNumbers(library.Path)}
			if _, known := choiceOf[key]; !known {
				choiceOf[key], code.choices = len(code.choices), append(code.choices, nil)
			}
			code.choices[choiceOf[key]] = append(code.choices[choiceOf[key]], library)
		}
	}
	slices.SortStableFunc(all, func(a, b *Code) int {
		return cmp.Or(falseFirst(b.IsFramework(), a.IsFramework()), cmp.Compare(a.Name, b.Name))
	})
	return all
}

// withoutNumbers makes the same of libraries that are built once for each CUDA or GPU, as x_cuda118.so and x_cuda121.so.
func withoutNumbers(path string) string {
	return strings.Join(strings.FieldsFunc(path, func(r rune) bool { return r >= '0' && r <= '9' }), "")
}

// CodeOf returns the kernels that were read from a build's files, or nil.
func (s *Stack) CodeOf(b Build) *Code {
	for _, code := range s.Code {
		if code.Package == b.Fact.Name && len(code.choices) > 0 {
			return code
		}
	}
	return nil
}

// VersionOf returns the version of the package that some code belongs to, or "".
func (s *Stack) VersionOf(code *Code) string {
	for _, p := range s.Env.Packages {
		if p.Name == code.Package && !p.Shadowed {
			return p.Version
		}
	}
	return ""
}

// Main returns the set that most of the code was built as, or nil where none could be read.
func (c *Code) Main() *Kernels {
	var fits []Fit
	for _, library := range slices.Concat(c.choices...) {
		fits = append(fits, mainOf(loadedSets(library)))
	}
	if len(fits) == 0 {
		return nil
	}
	main := mainOf(fits)
	return &main.Kernels
}

// loadedSets returns the sets that the driver loads, not yet judged. Relocatable code is only what some were linked from.
func loadedSets(library *env.Library) []Fit {
	loaded := func(set env.KernelSet) bool { return !set.Relocatable && !set.Empty }
	none := !slices.ContainsFunc(library.KernelSets, loaded)
	var fits []Fit
	for _, set := range library.KernelSets {
		if loaded(set) || none {
			fits = append(fits, Fit{Kernels: Kernels{library, set}})
		}
	}
	return fits
}

// forOneGeneration reports whether a set is for one generation of GPU only.
func (k Kernels) forOneGeneration() bool {
	targets := slices.Concat(k.Set.Cubins, k.Set.PTX)
	return !slices.ContainsFunc(targets, func(target string) bool { return version.Major(target) != version.Major(targets[0]) })
}
