package loader

import (
	"context"
	"path"
	"slices"
	"strings"

	"envcheck/probe/env"
	"envcheck/probe/internal/binfmt/elfile"
	"envcheck/probe/internal/machine/binaries"
	"envcheck/probe/internal/text"
)

// extensions loads the CUDA extensions that link a framework and have no recipe. A package may ship a file for each
// release of the framework and pick one, so it is at fault only where none of its files loads.
func (m importer) extensions(ctx context.Context, framework installation, found []binaries.Binary) []env.Import {
	if len(framework.Libraries) == 0 {
		return nil
	}
	var imports []env.Import
	for _, b := range found {
		name := b.Package
		if name == "" {
			name = b.Rel
		}
		at := slices.IndexFunc(imports, func(i env.Import) bool { return i.Package == name })
		if !b.HasKernels || !m.importable(b.Path) || at >= 0 && !broken(imports[at]) || ctx.Err() != nil || !m.links(b.Path, framework) {
			continue
		}
		result := env.Import{Package: name, Host: framework.name, Origin: env.Origin{Source: b.Path, Basis: env.Probed}}
		_, fault := m.fork().dlopen(b.Path, m.main, mode{})
		if fault != nil {
			if m.blameHost(framework, fault); m.mayBePreloaded(fault, b) {
				continue
			}
			result.Faults = []env.LoadFault{*fault}
		}
		if at < 0 {
			imports = append(imports, result)
		} else if fault == nil {
			imports[at] = result
		}
	}
	return imports
}

func (m importer) links(name string, framework installation) bool {
	f := m.at(name)
	return f != nil && f.damage == nil && slices.ContainsFunc(f.Needed, func(needed string) bool { return text.MatchesAny(needed, framework.Libraries...) })
}

// mayBePreloaded reports whether a package's Python code could avoid a fault by opening another library first.
func (m importer) mayBePreloaded(fault *env.LoadFault, b binaries.Binary) bool {
	if fault.Kind != env.MissingLibrary {
		return fault.Kind == env.MissingSymbol && fault.Winner == nil
	}
	if m.h.IsFile(path.Join(path.Dir(b.Path), fault.Library)) {
		return true
	}
	for _, dir := range m.py.SearchPath {
		for _, folder := range known().Wheels {
			if len(m.glob(dir, folder+"/"+fault.Library)) > 0 {
				return true
			}
		}
	}
	return false
}

// blameHost turns the want of a framework's own symbol or library into what it means.
func (m importer) blameHost(framework installation, fault *env.LoadFault) {
	defined := func(name string) bool {
		symbol := elfile.Named(name)
		return slices.ContainsFunc(m.objects, func(o *object) bool { return o.Defines(&symbol) })
	}
	switch {
	case fault.Kind == env.MissingLibrary && text.MatchesAny(fault.Library, framework.Libraries...):
		fault.Kind, fault.Host = env.OtherHost, framework.name
	case fault.Kind == env.MissingSymbol && fault.Winner == nil && text.MatchesAny(fault.Symbol, framework.Symbols...):
		fault.Kind, fault.Host = env.OtherHost, framework.name
		// The two ABIs mangle std::string differently.
		wantsNew := strings.Contains(fault.Symbol, "cxx11")
		if wantsNew && defined(framework.OldABI) || !wantsNew && strings.Contains(fault.Symbol, "Ss") && defined(framework.NewABI) {
			fault.Kind = env.OtherABI
		}
	}
}
