package loader

import (
	"bytes"
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"envcheck/probe/env"
	"envcheck/probe/internal/binfmt/elfile"
)

// A package with more files than this, or a larger source file, may hold anything.
const (
	maxPackageFiles = 50_000
	maxSource       = 16 << 20
)

// mayBeAvoided reports whether Python code could avoid a fault in ways that reading it does not show: by opening another
// library first, by making one global, or by asking for lazy binding.
func (j *job) mayBeAvoided(ctx context.Context, name string, m mode, load *env.LoadFault) bool {
	own, whole := j.packageFiles(ctx, name)
	if !whole {
		return true
	}
	serves := servesFor(load)
	// The files that are open go first: they cost nothing, and hold what an import in doubt would have loaded.
	for _, f := range j.opened {
		if f != nil && f.damage == nil && f.path != load.Loser && serves(f) {
			return true
		}
	}
	stem, _, _ := strings.Cut(load.Library, ".so")
	stem, _, _ = strings.Cut(stem, "-")
	for _, other := range slices.Concat(own, j.otherLibraries(load.Winner == nil)) {
		if base := path.Base(other); strings.HasPrefix(base, stem) && strings.Contains(base, ".so") && (ctx.Err() != nil || j.try(other, serves)) {
			return true
		}
	}
	switch {
	case j.recipeOf(name) != nil: // what it does is known
		return false
	case load.Kind == env.MissingSymbol:
		m.Lazy = true
		_, stillFails := j.loader.fork().dlopen(name, j.loader.main, m)
		if stillFails == nil && j.mentions(ctx, own, []string{"sys"}, "setdlopenflags") {
			return true
		}
	}
	// It may work out a path to a library that lies anywhere, such as Java's.
	return j.mentions(ctx, own, known().Unseen.Openers, cmp.Or(strings.TrimPrefix(stem, "lib"), "RTLD_GLOBAL"))
}

// servesFor returns a test of whether a library would avoid a fault, had it been loaded first.
func servesFor(load *env.LoadFault) func(*file) bool {
	symbol := elfile.Named(load.Symbol)
	if load.Version != "" {
		symbol.Version = &elfile.VersionNeed{Name: load.Version}
	}
	return func(f *file) bool {
		if load.Kind == env.MissingSymbol {
			return f.Defines(&symbol)
		}
		named := f.Soname == load.Library || path.Base(f.path) == load.Library
		return named && (load.Kind == env.MissingLibrary || f.Satisfies(load.Version))
	}
}

// try tests a library without keeping it open, since a prefix holds thousands.
func (j *job) try(name string, serves func(*file) bool) bool {
	d := newFiles(j.h)
	defer d.close()
	d.search, d.kind = j.search, j.kind
	f := d.read(name)
	return len(d.unreadable) > 0 || f != nil && f.damage == nil && serves(f)
}

// otherLibraries lists what lies where packages look for libraries to preload. The installations outside Python's
// search path count only where the loader found no copy of its own.
func (j *job) otherLibraries(outside bool) []string {
	var names []string
	for _, dir := range j.py.SearchPath {
		for _, folder := range slices.Concat(known().Wheels, known().Unseen.Wheels) {
			names = append(names, j.glob(dir, folder+"/*.so*")...)
		}
	}
	if !outside {
		return names
	}
	prefixes := slices.Concat([]string{j.py.Prefix, path.Dir(path.Dir(j.loader.main.path))}, known().Unseen.Prefixes)
	for _, variable := range known().Unseen.Variables {
		prefixes = append(prefixes, j.h.Vars[variable])
	}
	slices.Sort(prefixes)
	for _, prefix := range slices.Compact(prefixes) {
		for _, folder := range known().Unseen.Folders {
			if prefix != "" {
				names = append(names, j.glob(j.h.Abs(prefix), folder+"/*.so*")...)
			}
		}
	}
	return names
}

// packageFiles lists the libraries and the source of the top-level package that a module is in, or else those beside it.
func (j *job) packageFiles(ctx context.Context, module string) (names []string, whole bool) {
	top, inPackage := path.Dir(module), false
	for dir := top; dir != path.Dir(dir) && !slices.Contains(j.py.SearchPath, dir); dir = path.Dir(dir) {
		if j.h.IsFile(dir+"/__init__.py") || slices.Contains(j.py.SearchPath, path.Dir(dir)) {
			top, inPackage = dir, true
		}
	}
	seen := 0
	for folders := []string{top}; len(folders) > 0; folders = folders[1:] {
		entries, err := j.h.FS.ReadDir(folders[0])
		if seen += len(entries); err != nil || seen > maxPackageFiles || ctx.Err() != nil {
			return nil, false
		}
		for _, entry := range entries {
			switch name := path.Join(folders[0], entry.Name()); {
			case entry.IsDir() && inPackage && entry.Name() != "__pycache__":
				folders = append(folders, name)
			case strings.HasSuffix(name, ".py") || strings.Contains(entry.Name(), ".so"):
				names = append(names, name)
			}
		}
	}
	return names, true
}

// mentions reports whether one source file holds both a word and one of some others.
func (j *job) mentions(ctx context.Context, names, oneOf []string, word string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		if !strings.HasSuffix(name, ".py") || ctx.Err() != nil {
			return false
		}
		source, err := j.h.ReadHead(name, maxSource)
		holds := func(word string) bool { return bytes.Contains(source, []byte(word)) }
		return err != nil || len(source) == maxSource || holds(word) && slices.ContainsFunc(oneOf, holds)
	})
}
