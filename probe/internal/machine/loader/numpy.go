package loader

import (
	"path"
	"slices"
	"strings"

	"envcheck/internal/version"
	"envcheck/probe/env"
	"envcheck/probe/internal/text"
)

// numpyTexts is what NumPy's headers leave in a file that is built with them.
type numpyTexts struct {
	Compiled, New, Old string
	ABICheck           string `toml:"abi_check"`
	SizeCheck          string `toml:"size_check"`
	CythonType         string `toml:"cython_type"`
	ImportError        string `toml:"import_error"`
	SizeError          string `toml:"size_error"`
	Helpers            []string
}

// hasNumPy2 reports whether the metadata and the files agree that NumPy is past its first major release.
func (j *job) hasNumPy2() bool {
	at := slices.IndexFunc(j.py.Packages, func(p env.Package) bool { return p.Name == "numpy" && !p.Shadowed })
	if at < 0 || slices.Compare(version.WholeFields(j.py.Packages[at].Version), []int{2}) < 0 {
		return false
	}
	in := slices.IndexFunc(j.py.SearchPath, func(dir string) bool { return j.h.IsFile(path.Join(dir, "numpy/__init__.py")) })
	return in >= 0 && len(j.glob(j.py.SearchPath[in], known().NumPy.Compiled)) == 0
}

// numpyError returns what a module raises under NumPy 2 for being built with NumPy 1, or "".
func (j *job) numpyError(name string) string {
	f := j.at(name)
	if f == nil || f.damage != nil {
		return ""
	}
	if message := ownNumPyError(f); message != "" || j.loader.process == nil {
		return message
	}
	// A module may leave import_array to a library of its package, as pyarrow's does.
	for _, needed := range f.Needed {
		if dep := j.loader.byName[needed]; dep != nil && path.Dir(dep.path) == path.Dir(f.path) && callsHelper(f, dep.file) && ownNumPyError(dep.file) != "" {
			return known().NumPy.ImportError
		}
	}
	return ""
}

// ownNumPyError goes by the message with which NumPy 1's import_array ends an import. Code that goes on without
// NumPy, as torch and pybind11 do, does not use that macro.
func ownNumPyError(f *file) string {
	texts := &known().NumPy
	if has, err := f.HasConstants(texts.Old); err != nil || !has[0] { // most files end here
		return ""
	}
	has, err := f.HasConstants(texts.New, texts.ABICheck, texts.SizeCheck, texts.CythonType)
	switch {
	case err != nil || has[0]:
		return ""
	case has[2] && has[3]: // Cython compares the sizes of NumPy's types first
		return texts.SizeError
	case !has[1]:
		return ""
	}
	// The macro may lie in a function that the module exports, and that no one need call.
	module, _, _ := strings.Cut(path.Base(f.path), ".")
	if uses, followed := f.SetUpUses("PyInit_"+module, texts.Old); followed && !uses {
		return ""
	}
	return texts.ImportError
}

// callsHelper reports whether a module needs a function of a library that, by its name, sets NumPy up.
func callsHelper(module, library *file) bool {
	for _, reference := range module.Undefined() {
		if symbol := module.Symbol(reference); library.Defines(&symbol) && text.MatchesAny(symbol.Name(), known().NumPy.Helpers...) {
			return true
		}
	}
	return false
}
