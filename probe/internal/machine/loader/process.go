package loader

import (
	"debug/elf"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"envcheck/probe/env"
	"envcheck/probe/internal/machine/ldpath"
	"envcheck/probe/internal/text"
)

// maxObjects bounds the open files. The largest frameworks load under two hundred.
const maxObjects = 2048

// object is a file that a process has loaded.
type object struct {
	*file
	via env.Via
	// parent is the object that needed it. One that dlopen was given has none.
	parent         *object
	rpath, runpath []string
	deps           []*object
}

func (o *object) loaded() *env.Loaded { return &env.Loaded{Path: o.path, Via: o.via} }

// process is the state of glibc's loader in one Python.
type process struct {
	*files
	main            *object
	libraryPath     []string
	objects, global []*object
	byName          map[string]*object
	// usesDriver is set once a driver's library is needed. Those are left to the checks of the driver.
	usesDriver bool
}

// mode holds dlopen's flags.
type mode struct{ Global, Lazy bool }

// start returns a process that has just begun to run a program. It is nil for one that does not use glibc.
func start(d *files, program string) (*process, *env.LoadFault) {
	program, err := d.h.FS.Resolve(d.h.Abs(program))
	if err != nil {
		return nil, nil
	}
	f := d.at(program)
	if f == nil || f.damage != nil || !slices.Contains(f.Needed, known().Libc) {
		return nil, nil
	}
	if d.kind, d.search = f.Kind, ldpath.For(d.h, elf.Machine(f.Kind.Machine)); d.search == nil {
		return nil, nil
	}
	p := &process{files: d, byName: map[string]*object{}}
	p.libraryPath = d.expand(strings.ReplaceAll(d.h.Vars[string(env.ViaLibraryPath)], ";", ":"), path.Dir(program))
	p.main = p.add(f, env.ViaPath, nil)
	if self := d.at(f.Interpreter); self != nil && self.damage == nil {
		p.add(self, env.ViaPath, nil)
	}
	sitePreloads, _ := d.h.ReadHead("/etc/ld.so.preload", 64<<10) // most machines have none
	for name := range strings.FieldsSeq(strings.ReplaceAll(d.h.Vars[string(env.ViaPreload)]+" "+string(sitePreloads), ":", " ")) {
		if o, _ := p.need(name, p.main, p.main); o != nil { // the loader goes on without one that fails
			o.via, p.main.deps = env.ViaPreload, append(p.main.deps, o)
		}
	}
	if fault := p.loadDependencies(0); fault != nil {
		return nil, fault
	}
	p.global = closure(p.main)
	return p, p.checkVersions(p.objects)
}

// fork returns a copy in which more can be loaded.
func (p *process) fork() *process {
	child := *p
	child.objects, child.global, child.byName = slices.Clone(p.objects), slices.Clone(p.global), maps.Clone(p.byName)
	return &child
}

// dlopen loads a library for a caller. After a fault the process is as it was.
func (p *process) dlopen(name string, caller *object, m mode) (*object, *env.LoadFault) {
	next := p.fork()
	root, fault := next.need(name, caller, nil)
	if root == nil {
		return nil, fault
	}
	if fault := next.loadDependencies(len(p.objects)); fault != nil {
		return nil, fault
	}
	added, scope := next.objects[len(p.objects):], appendNew(slices.Clone(p.global), closure(root))
	if fault := next.checkVersions(added); fault != nil {
		return nil, fault
	}
	if fault := next.checkSymbols(added, scope, m.Lazy && p.h.Vars["LD_BIND_NOW"] == ""); fault != nil {
		return nil, fault
	}
	if m.Global {
		next.global = scope
	}
	*p = *next
	return root, nil
}

// loadDependencies loads, breadth first, what the objects from an index on need.
func (p *process) loadDependencies(from int) *env.LoadFault {
	for i := from; i < len(p.objects); i++ {
		o := p.objects[i]
		for _, name := range o.Needed {
			dep, fault := p.need(name, o, o)
			if fault != nil {
				return fault
			}
			if dep != nil {
				o.deps = append(o.deps, dep)
			}
		}
	}
	return nil
}

// need returns the object that answers to a name, and loads it if none does. For a driver's library it returns nothing.
func (p *process) need(name string, by, parent *object) (*object, *env.LoadFault) {
	if o := p.byName[name]; o != nil {
		return o, nil
	}
	if text.MatchesAny(name, known().Driver.Libraries...) {
		p.usesDriver = true
		return nil, nil
	}
	for f, via := range p.candidates(name, by) {
		if len(p.objects) == maxObjects {
			break
		}
		if f.damage != nil {
			return nil, &env.LoadFault{Kind: env.DamagedLibrary, Library: path.Base(name), NeededBy: by.path, Detail: f.damage.Error(),
				Winner: &env.Loaded{Path: f.path, Via: via}, Loser: p.loser(name, by, f, func(*file) bool { return true })}
		}
		if i := slices.IndexFunc(p.objects, func(o *object) bool { return o.same(f) }); i >= 0 {
			p.byName[name] = p.objects[i]
		} else {
			p.byName[name] = p.add(f, via, parent)
		}
		return p.byName[name], nil
	}
	return nil, &env.LoadFault{Kind: env.MissingLibrary, Library: path.Base(name), NeededBy: by.path}
}

func (p *process) add(f *file, via env.Via, parent *object) *object {
	origin := path.Dir(f.path)
	o := &object{file: f, via: via, parent: parent, rpath: p.expand(f.RPath, origin), runpath: p.expand(f.RunPath, origin)}
	if f.Soname != "" && p.byName[f.Soname] == nil {
		p.byName[f.Soname] = o
	}
	p.objects = append(p.objects, o)
	return o
}

// candidates yields the files that answer to a name, in the order of the loader's search.
func (p *process) candidates(name string, by *object) iter.Seq2[*file, env.Via] {
	return func(yield func(*file, env.Via) bool) {
		more := true
		offer := func(via env.Via, open func(string) *file, places ...string) {
			for i := 0; more && i < len(places); i++ {
				if f := open(places[i]); f != nil {
					more = yield(f, via)
				}
			}
		}
		if strings.Contains(name, "/") {
			offer(env.ViaPath, p.at, p.search.Expand(name, path.Dir(by.path))...)
			return
		}
		inFolder := func(folder string) *file { return p.in(folder, name) }
		if !by.HasRunPath {
			for o := by; o != nil; o = o.parent {
				offer(env.ViaRPath, inFolder, o.rpath...)
			}
			offer(env.ViaRPath, inFolder, p.main.rpath...)
		}
		offer(env.ViaLibraryPath, inFolder, p.libraryPath...)
		offer(env.ViaRunPath, inFolder, by.runpath...)
		if more {
			// With -z nodefaultlib the loader passes over a cache entry in a default folder too.
			if cached := p.search.InCache(name); !by.NoDefaultFolders || !slices.Contains(p.search.DefaultFolders(), path.Dir(cached)) {
				offer(env.ViaCache, p.at, cached)
			}
		}
		if !by.NoDefaultFolders {
			offer(env.ViaDefault, func(folder string) *file { return p.at(folder + "/" + name) }, p.search.DefaultFolders()...)
		}
	}
}

// loser returns a copy besides the winner that would serve, or "".
func (p *process) loser(name string, by *object, winner *file, serves func(*file) bool) string {
	for f := range p.candidates(name, by) {
		if f.damage == nil && !f.same(winner) && serves(f) {
			return f.path
		}
	}
	return ""
}

// closure returns an object and all that it needs: its local scope.
func closure(root *object) []*object {
	scope := []*object{root}
	for i := 0; i < len(scope); i++ {
		scope = appendNew(scope, scope[i].deps)
	}
	return scope
}

func appendNew(list, more []*object) []*object {
	for _, o := range more {
		if !slices.Contains(list, o) {
			list = append(list, o)
		}
	}
	return list
}
