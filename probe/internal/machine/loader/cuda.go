package loader

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"envcheck/internal/version"
	"envcheck/probe/env"
	"envcheck/probe/internal/binfmt/elfile"
)

// release returns the version in a library's real file name, where that says more than its soname.
func (p *process) release(o *object) (number, folder string) {
	resolved, err := p.h.FS.Resolve(o.path)
	if err != nil {
		resolved = o.path
	}
	if base := path.Base(resolved); base != o.Soname {
		if _, number, _ = strings.Cut(base, ".so."); len(version.WholeFields(number)) < 3 {
			number = ""
		}
	}
	return number, path.Dir(resolved)
}

// runtime returns the CUDA runtime that is loaded, or nil.
func (p *process) runtime() *env.Loaded {
	spec := known().Runtime
	o := p.named(spec.Library)
	if o == nil {
		return nil
	}
	loaded := o.loaded()
	version, folder := p.release(o)
	if version == "" {
		header, _ := p.h.ReadHead(path.Join(folder, spec.Header), 16<<10) // without it the version stays unknown
		_, rest, _ := strings.Cut(string(header), "#define "+spec.Define)
		rest, _, _ = strings.Cut(rest, "\n")
		if n, err := strconv.Atoi(strings.TrimSpace(rest)); err == nil && strings.Contains(o.Soname, fmt.Sprintf(".so.%d", n/1000)) {
			version = fmt.Sprintf("%d.%d", n/1000, n%1000/10)
		}
	}
	loaded.Version = version
	return loaded
}

// nccl returns the NCCL that is loaded, or nil. A wheel's file name holds no version, but its header does.
func (p *process) nccl() *env.Loaded {
	spec := known().NCCL
	o := p.named(spec.Library)
	if o == nil {
		return nil
	}
	loaded := o.loaded()
	number, folder := p.release(o)
	if number == "" {
		header, _ := p.h.ReadHead(path.Join(folder, spec.Header), 4<<10) // without it the version stays unknown
		var fields []string
		for _, define := range spec.Defines {
			_, rest, _ := strings.Cut(string(header), "#define "+define+" ")
			rest, _, _ = strings.Cut(rest, "\n")
			fields = append(fields, strings.TrimSpace(rest))
		}
		number = strings.Join(fields, ".")
	}
	if version.IsNumber(number) {
		loaded.Version = number
	}
	return loaded
}

// cudnn opens the parts that the loaded cuDNN opens at first use, and returns the one whose version it would report.
func (p *process) cudnn() (*env.Loaded, *env.LoadFault) {
	for _, s := range known().CuDNN {
		if front := p.named(s.Library); front != nil {
			return p.openSuite(s, front)
		}
	}
	return nil, nil
}

func (p *process) openSuite(s suite, front *object) (*env.Loaded, *env.LoadFault) {
	core := p.part(s, front)
	frontVersion := core.Version
	for i, name := range s.Parts {
		o, fault := p.openPart(s, name, front, frontVersion)
		if i > 0 { // parts that do not belong together miss each other's symbols, which is only the symptom
			fault = cmp.Or(p.mixed(s, name, front, o, core), fault)
		}
		if fault != nil {
			return nil, fault
		}
		if entry := elfile.Named(s.Entry); i == 0 && !o.Defines(&entry) {
			return nil, &env.LoadFault{Kind: env.MissingSymbol, Library: name, NeededBy: front.path, Symbol: s.Entry, Winner: o.loaded(),
				Loser: p.loser(name, front, o.file, func(f *file) bool { return f.Defines(&entry) })}
		}
		if i == 0 {
			core = p.part(s, o)
		}
	}
	if core.Via == env.ViaRunPath { // it wins because the library beside it does
		core.Via = front.via
	}
	return core, nil
}

// mixed reports a part from another minor release than the first one. A part that did not load is nil.
func (p *process) mixed(s suite, name string, front, o *object, core *env.Loaded) *env.LoadFault {
	if o == nil {
		for f, via := range p.candidates(name, front) {
			o = &object{file: f, via: via}
			break
		}
	}
	if o == nil || o.damage != nil {
		return nil
	}
	part := p.part(s, o)
	if a, b := version.WholeFields(core.Version), version.WholeFields(part.Version); len(a) < 2 || len(b) < 2 || slices.Equal(a[:2], b[:2]) {
		return nil
	}
	return &env.LoadFault{Kind: env.MixedParts, Library: name, NeededBy: core.Path, Version: core.Version, Winner: part,
		Loser: p.loser(name, front, o.file, func(f *file) bool { return path.Dir(f.path) == path.Dir(core.Path) })}
}

// openPart asks for a part by its soname, and first by its full version where the suite does so.
func (p *process) openPart(s suite, soname string, front *object, release string) (*object, *env.LoadFault) {
	if v := version.WholeFields(release); s.FullNames && len(v) >= 3 {
		for _, name := range []string{fmt.Sprintf("%s.%d.%d", soname, v[1], v[2]), fmt.Sprintf("%s.%d", soname, v[1])} {
			if o, _ := p.dlopen(name, front, mode{Lazy: true}); o != nil {
				return o, nil
			}
		}
	}
	return p.dlopen(soname, front, mode{Lazy: true})
}

// part describes one file of a suite. A wheel's file names hold no version, but its first part exports one.
func (p *process) part(s suite, o *object) *env.Loaded {
	loaded := o.loaded()
	version, folder := p.release(o)
	if version == "" && len(s.Parts) > 0 {
		if first := p.in(folder, s.Parts[0]); first != nil && first.damage == nil {
			if n, ok := first.Uint32(s.Constant); ok {
				version = fmt.Sprintf("%d.%d.%d", n>>16, n>>8&0xff, n&0xff)
			}
		}
	}
	// A value that contradicts the soname is in an encoding that is not known here.
	if major, _, _ := strings.Cut(version, "."); strings.HasSuffix(o.Soname, ".so."+major) {
		loaded.Version = version
	}
	return loaded
}
