package python

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"envcheck/internal/dataset"
	"envcheck/internal/parallel"
	"envcheck/internal/pymodule"
	"envcheck/internal/version"
	"envcheck/probe/env"
)

// Framework is a package and the module by which it is imported.
type Framework struct{ Package, Module string }

// Suspect returns the frameworks whose import is worth following, because of something cheap to see in them or in what
// they need: a requirement that is absent or too old, code that is gone, or a build for another Python.
func Suspect(ctx context.Context, c *Catalog, software Result) []Framework {
	in := newInstalled(c, software)
	var suspects []Framework
	for _, name := range in.frameworks() {
		module := frameworkModule(name)
		if !slices.ContainsFunc(suspects, func(f Framework) bool { return f.Module == module }) && in.isTroubled(ctx, name) {
			suspects = append(suspects, Framework{Package: name, Module: module})
		}
	}
	return suspects
}

func (in *installed) isTroubled(ctx context.Context, framework string) bool {
	if in.Find(framework) == nil && !in.hasModule(frameworkModule(framework)) {
		return false // a conda package of libraries, or of nothing but its depends
	}
	// Frameworks import NumPy where it is there, whether or not they declare it.
	level := []string{framework, "numpy"}
	for seen := slices.Clone(level); len(level) > 0; {
		needs, troubled := make([][]string, len(level)), make([]bool, len(level))
		parallel.Each(ctx, len(level), func(i int) {
			var broken []env.Unmet
			needs[i], broken = in.review(level[i])
			troubled[i] = slices.ContainsFunc(broken, isAbsentOrOld) || in.isDamaged(level[i])
		})
		if slices.Contains(troubled, true) {
			return true
		}
		level = nil
		for _, name := range slices.Concat(needs...) {
			if !slices.Contains(seen, name) {
				seen, level = append(seen, name), append(level, name)
			}
		}
	}
	return false
}

// isAbsentOrOld leaves out a release that is newer than a cap or a pin, which is common and mostly harmless.
func isAbsentOrOld(u env.Unmet) bool {
	return u.Found == "" || slices.ContainsFunc(strings.Split(u.Range, ","), func(clause string) bool {
		clause = strings.TrimSpace(clause)
		return strings.IndexAny(clause, ">=~") == 0 && version.Below(u.Found, strings.TrimLeft(clause, ">=~ "))
	})
}

func (in *installed) isDamaged(name string) bool {
	d := in.Find(name)
	if d == nil || slices.ContainsFunc(in.inUse[name], func(p env.Package) bool { return p.FromSource }) {
		return false
	}
	lacks := func(alternatives dataset.Words) bool {
		return !slices.ContainsFunc(alternatives.List(), func(module string) bool { return in.hasFile(filepath.Join(d.Folder, module)) })
	}
	return slices.ContainsFunc(watch().KeyModules[name], lacks) || in.hasLostCode(d) || in.isForOtherPython(d)
}

// hasModule reports whether a module, which need not have metadata, lies on the search path.
func (in *installed) hasModule(module string) bool {
	return slices.ContainsFunc(in.SearchPath, func(folder string) bool {
		path := filepath.Join(folder, strings.ReplaceAll(module, ".", "/"))
		return in.hasFile(filepath.Join(path, "__init__")) || in.hasFile(path)
	})
}

// hasFile reports whether a module's path, given without an ending, is that of source or of an extension that fits.
func (in *installed) hasFile(path string) bool {
	if in.h.IsFile(path + ".py") {
		return true
	}
	entries, _ := in.h.FS.ReadDir(filepath.Dir(path)) // a folder that cannot be read holds nothing to import
	for _, entry := range entries {
		tag, isNamed := strings.CutPrefix(entry.Name(), filepath.Base(path)+".")
		if ext := filepath.Ext(entry.Name()); isNamed && (ext == ".so" || ext == ".pyd" || ext == ".pyc") && in.fitsTag(tag) {
			return true
		}
	}
	return false
}

// fitsTag reports whether a tag such as cpython-311-x86_64-linux-gnu or cp311 may be this Python's.
func (in *installed) fitsTag(tag string) bool {
	digits := version.Numeric(strings.TrimPrefix(strings.TrimPrefix(tag, "cpython-"), "cp"))
	own := strings.ReplaceAll(in.markers["python_version"], ".", "")
	return digits == "" || own == "" || digits == own
}

// hasLostCode looks for one of the files that a distribution installed.
func (in *installed) hasLostCode(d *Distribution) bool {
	module := filepath.Join(d.Folder, pymodule.Of(d.Name))
	if in.h.IsFile(filepath.Join(module, "__init__.py")) || in.h.IsFile(module+".py") {
		return false
	}
	record, _ := in.h.ReadHead(filepath.Join(d.Path, "RECORD"), smallFile) // no RECORD, no claim
	last := ""                                                             // the first may be a namespace's, which others remove
	for line := range strings.Lines(string(record)) {
		if file, _, _ := strings.Cut(line, ","); strings.HasSuffix(file, "/__init__.py") && filepath.IsLocal(file) {
			last = file
		}
	}
	if last == "" {
		return strings.Contains("\n"+string(record), "\n"+filepath.Base(module)+".py,")
	}
	return !in.h.IsFile(filepath.Join(d.Folder, last))
}

// isForOtherPython reads the tags of the wheel that a distribution came in.
func (in *installed) isForOtherPython(d *Distribution) (other bool) {
	wheel, _ := in.h.ReadHead(filepath.Join(d.Path, "WHEEL"), smallFile) // the file is optional
	for line := range strings.Lines(string(wheel)) {
		if tag, isTag := strings.CutPrefix(line, "Tag: "); isTag {
			parts := strings.Split(tag, "-") // Python, ABI, platform
			if len(parts) < 3 || in.fitsTag(parts[1]) {
				return false
			}
			other = true
		}
	}
	return other
}
