package loader

import (
	"context"
	"path"
	"slices"

	"envcheck/internal/parallel"
	"envcheck/probe/env"
	"envcheck/probe/internal/binfmt/elfile"
	"envcheck/probe/internal/text"
)

// checkVersions finds a symbol version that an object wants and its library lacks.
func (p *process) checkVersions(objects []*object) *env.LoadFault {
	for _, o := range objects {
		for _, need := range o.Needs {
			if dep := p.byName[need.Library]; dep != nil && !need.Weak && !dep.Satisfies(need.Name) {
				return &env.LoadFault{Kind: env.MissingVersion, Library: need.Library, NeededBy: o.path, Version: need.Name, Winner: dep.loaded(),
					Loser: p.loser(need.Library, o, dep.file, func(f *file) bool { return f.Satisfies(need.Name) })}
			}
		}
	}
	return nil
}

// checkSymbols finds a symbol that nothing in scope defines. Like the loader, it starts with the last object loaded.
func (p *process) checkSymbols(objects, scope []*object, lazy bool) *env.LoadFault {
	if len(objects) == 0 {
		return nil
	}
	// Which definition wins does not matter here, so the cheapest places to look come first.
	scope = slices.Concat(
		slices.DeleteFunc(slices.Clone(scope), func(o *object) bool { return !o.HasFilter() }),
		slices.DeleteFunc(slices.Clone(scope), func(o *object) bool { return o.HasFilter() }))
	undefined := make([][]elfile.Reference, len(objects))
	if len(objects) == 1 { // most modules: waking a thread would cost more
		undefined[0] = objects[0].Undefined()
	} else {
		parallel.Each(context.Background(), len(objects), func(i int) { undefined[i] = objects[i].Undefined() })
	}
	for i, o := range slices.Backward(objects) {
		missing := p.unresolved(o, undefined[i], scope)
		if len(missing) > 0 {
			missing = o.BoundOnLoad(missing, lazy)
		}
		for _, other := range scope {
			if err := other.Err(); err != nil {
				return &env.LoadFault{Kind: env.DamagedLibrary, Library: path.Base(other.path), Winner: other.loaded(), Detail: err.Error()}
			}
		}
		if len(missing) > 0 {
			return p.blame(o, missing[0])
		}
	}
	return nil
}

func (p *process) unresolved(o *object, references []elfile.Reference, scope []*object) []elfile.Symbol {
	var missing []elfile.Symbol
	for _, reference := range references {
		symbol := o.Symbol(reference)
		if symbol.Version != nil {
			if named := p.byName[symbol.Version.Library]; named != nil && named.Defines(&symbol) {
				continue
			}
		}
		at := slices.IndexFunc(scope, func(other *object) bool { return other.Defines(&symbol) })
		switch {
		case at > 0 && scope[at].HasFilter(): // a few libraries define nearly everything
			scope[at], scope[at/2] = scope[at/2], scope[at]
		case at < 0 && (!p.usesDriver || !text.MatchesAny(symbol.Name(), known().Driver.Symbols...)):
			missing = append(missing, symbol)
		}
	}
	return missing
}

// blame names the library that should have defined a symbol, where that can be told.
func (p *process) blame(o *object, symbol elfile.Symbol) *env.LoadFault {
	fault := &env.LoadFault{Kind: env.MissingSymbol, NeededBy: o.path, Symbol: symbol.Name()}
	suspects := o.Needed
	if symbol.Version != nil {
		fault.Version, suspects = symbol.Version.Name, []string{symbol.Version.Library}
	}
	for _, name := range suspects {
		dep := p.byName[name]
		if dep == nil {
			continue
		}
		loser := p.loser(name, o, dep.file, func(f *file) bool { return f.Defines(&symbol) })
		if loser != "" || symbol.Version != nil {
			fault.Library, fault.Winner, fault.Loser = name, dep.loaded(), loser
			break
		}
	}
	return fault
}
