// Package loader works out what glibc's dynamic loader would do when Python imports a framework and its extensions.
// It reads the files, and runs none of them.
package loader

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"envcheck/internal/version"
	"envcheck/probe/env"
	"envcheck/probe/internal/host"
	"envcheck/probe/internal/machine/binaries"
	"envcheck/probe/internal/machine/python"
	"envcheck/probe/internal/text"
)

// Imports returns the outcome of each import that it can model: none, unless the Python runs on glibc.
// It calls found only once a framework has loaded, so the search for extensions can run meanwhile.
func Imports(ctx context.Context, h *host.Host, py python.Result, found func() []binaries.Binary) ([]env.Import, []env.Problem) {
	if py.Interpreter == "" || len(py.Packages) == 0 {
		return nil, nil
	}
	all := installed(h, py)
	imports, problems := make([][]env.Import, len(all)), make([][]env.Problem, len(all))
	var group sync.WaitGroup
	for i, pkg := range all {
		if pkg.Host != "" {
			continue
		}
		// A job may import any one framework alone, so each gets a process of its own.
		group.Go(func() {
			d := newFiles(h)
			defer d.close()
			p, fault := start(d, py.Interpreter)
			if fault != nil {
				cause := fmt.Sprintf("its libraries were not checked, since Python's own %s would not load", fault.Library)
				problems[i] = []env.Problem{{Subject: pkg.name, Cause: cause, Source: py.Interpreter}}
			} else if p != nil {
				imports[i] = importer{p, py}.family(ctx, pkg, all, found)
			}
		})
	}
	group.Wait()
	return slices.Concat(imports...), slices.Concat(problems...)
}

// installation is an installed package that has a recipe.
type installation struct {
	*recipe
	name, version, folder string
}

func installed(h *host.Host, py python.Result) []installation {
	var all []installation
	for i := range known().Package {
		r := &known().Package[i]
		at := slices.IndexFunc(py.Packages, func(p env.Package) bool { return !p.Shadowed && text.MatchesAny(p.Name, r.Names...) })
		if at < 0 {
			continue
		}
		if in := slices.IndexFunc(py.SearchPath, func(dir string) bool { return h.IsFile(path.Join(dir, r.Marker)) }); in >= 0 {
			all = append(all, installation{r, py.Packages[at].Name, py.Packages[at].Version, py.SearchPath[in]})
		}
	}
	return all
}

// importer is a process that runs one Python.
type importer struct {
	*process
	py python.Result
}

func (m importer) fork() importer { return importer{m.process.fork(), m.py} }

// family imports a framework and then, each on its own, the packages that plug into it.
func (m importer) family(ctx context.Context, framework installation, all []installation, found func() []binaries.Binary) []env.Import {
	result, loaded := m.load(framework)
	if !loaded {
		return nil
	}
	if broken(result) {
		return []env.Import{result}
	}
	result.Runtime, result.NCCL = m.runtime(), m.nccl()
	running := m.fork() // cuDNN's parts load at first use, after the imports
	if cudnn, fault := running.cudnn(); fault != nil {
		result.Faults = append(result.Faults, *fault)
	} else {
		result.CuDNN = cudnn
	}
	result.System = running.fromSystem()
	imports := []env.Import{result}
	for _, pkg := range all {
		if pkg.Host != framework.name || ctx.Err() != nil {
			continue
		}
		if companion, loaded := m.fork().load(pkg); loaded {
			for i := range companion.Faults {
				m.blameHost(framework, &companion.Faults[i])
			}
			imports = append(imports, companion)
		}
	}
	others := slices.DeleteFunc(slices.Clone(found()), func(b binaries.Binary) bool {
		return slices.ContainsFunc(all, func(pkg installation) bool { return pkg.name == b.Package })
	})
	return append(imports, m.extensions(ctx, framework, others)...)
}

func broken(result env.Import) bool {
	return slices.ContainsFunc(result.Faults, func(f env.LoadFault) bool { return f.Feature == "" })
}

// load follows a package's recipe, and reports whether that gave the loader anything to do.
func (m importer) load(pkg installation) (result env.Import, loaded bool) {
	folder := path.Join(pkg.folder, path.Dir(pkg.Marker))
	result = env.Import{Package: pkg.name, Host: pkg.Host, Origin: env.Origin{Source: folder, Basis: env.Probed}}
	for _, s := range pkg.Load {
		if !m.takes(pkg, s) {
			continue
		}
		var fault *env.LoadFault
		if name := m.fileOf(pkg, s); name != "" {
			fault, loaded = m.open(pkg, s, name), true
		} else if s.Required {
			fault, loaded = &env.LoadFault{Kind: env.MissingPart, Library: s.File}, true
		}
		if fault != nil {
			fault.Feature = s.Feature
			if result.Faults = append(result.Faults, *fault); s.Feature == "" {
				break
			}
		}
	}
	return result, loaded
}

// takes reports whether a step applies to this release, under these variables.
func (m importer) takes(pkg installation, s step) bool {
	return s.hold(pkg.version) && (s.If == "" || m.h.Vars[s.If] != "") && (s.Unless == "" || m.h.Vars[s.Unless] == "")
}

// fileOf returns the file that a step opens, or "".
func (m importer) fileOf(pkg installation, s step) string {
	paths := m.glob(pkg.folder, s.File)
	if at := slices.IndexFunc(paths, m.importable); at >= 0 {
		return paths[at]
	}
	return ""
}

// importable reports whether a file's name lets this Python import it.
func (m importer) importable(name string) bool {
	_, tag, tagged := strings.Cut(path.Base(name), ".cpython-")
	if !tagged || m.py.Python == nil {
		return true
	}
	v := version.WholeFields(m.py.Python.Version)
	return len(v) < 2 || strings.HasPrefix(tag, fmt.Sprintf("%d%d", v[0], v[1]))
}

func (m importer) open(pkg installation, s step, name string) *env.LoadFault {
	_, fault := m.dlopen(name, m.main, s.mode)
	if !s.Preloads {
		return fault
	}
	for _, list := range pkg.Preload {
		switch {
		case !list.hold(pkg.version):
		case fault != nil && list.OnFailure:
			m.preload(list)
			_, fault = m.dlopen(name, m.main, s.mode)
		case fault == nil && !list.OnFailure && m.named(known().Runtime.Library) != nil:
			m.preload(list)
		}
	}
	return fault
}

// preload opens libraries from other wheels by their paths. One that fails matters only if it is needed later.
func (m importer) preload(list preload) {
	var wheels []string
	for _, dir := range m.py.SearchPath {
		for _, folder := range list.Folders {
			wheels = append(wheels, m.glob(dir, folder+"/*")...)
		}
	}
	for _, pattern := range list.Files {
		// Wheels for several CUDAs may lie side by side. Their sonames differ, so loading all of them hides nothing.
		copies := slices.DeleteFunc(slices.Clone(wheels), func(name string) bool { return !text.MatchesAny(path.Base(name), pattern) })
		if len(copies) == 0 && !list.OnFailure {
			break
		}
		for _, name := range copies {
			m.dlopen(name, m.main, mode{})
		}
	}
}

// named returns the first object whose soname fits a pattern, or nil.
func (p *process) named(pattern string) *object {
	if at := slices.IndexFunc(p.objects, func(o *object) bool { return text.MatchesAny(o.Soname, pattern) }); at >= 0 {
		return p.objects[at]
	}
	return nil
}

func (p *process) fromSystem() []string {
	var names []string
	for _, o := range p.objects {
		if o.via != env.ViaPath && o.via != env.ViaRPath && o.via != env.ViaRunPath {
			names = append(names, path.Base(o.path))
		}
	}
	slices.Sort(names)
	return names
}
