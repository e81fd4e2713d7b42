package manifest

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"envcheck/internal/pep503"
	"envcheck/probe/env"
	"envcheck/probe/internal/input/document"
	"envcheck/probe/internal/pkgname"
)

type uvSource struct{ Registry, URL, Path, Git, Directory, Editable, Virtual string }

type uvDependency struct {
	Name, Version, Marker string
	Source                uvSource
	Extra                 []string
}

type uvPackage struct {
	Name, Version string
	Source        uvSource
	Forks         []string `toml:"resolution-markers"`
	Dependencies  []uvDependency
	Extras        map[string][]uvDependency `toml:"optional-dependencies"`
	Groups        map[string][]uvDependency `toml:"dev-dependencies"`
	Sdist         *struct{}
	Wheels        []struct{ URL, Path, Filename string }
	entry         entry
}

// uvLock is a graph: what is installed is what the project reaches by edges whose markers hold.
type uvLock struct {
	packages, roots []*uvPackage
	byKey           map[uvKey]*uvPackage
}

type uvKey struct {
	name, version string
	source        uvSource
}

// UVLock reads uv.lock.
func UVLock(doc document.Document) (env.Environment, error) {
	if !isTOML(doc.Text, "[[package]]") || !hasLine(doc.Text, "source = {") {
		return env.Environment{}, document.ErrOtherFormat
	}
	d := &manifest{Document: doc}
	lock := uvLock{byKey: map[uvKey]*uvPackage{}}
	f := forks{resolve: lock.resolve}
	var head struct {
		Python   string `toml:"requires-python"`
		Manifest struct{ Members []string }
		Package  []*uvPackage
	}
	members := map[string]bool{}
	err := d.eachTable("[[package]]", func(part string, line int) (err error) {
		head.Package, head.Python, head.Manifest.Members = nil, "", nil
		if err = d.decodeTOML(part, line, &head); err == nil && head.Python != "" {
			f.pythons, err = d.requirePython(head.Python, indexLines(part).of("requires-python"))
		}
		for _, member := range head.Manifest.Members {
			members[member] = true
		}
		for _, p := range head.Package {
			err = cmp.Or(err, lock.add(d, p, line, members[p.Name]))
		}
		return err
	})
	if err != nil {
		return env.Environment{}, err
	}
	for _, root := range lock.roots {
		f.choices = slices.AppendSeq(slices.AppendSeq(f.choices, maps.Keys(root.Extras)), maps.Keys(root.Groups))
	}
	markers := map[string]bool{}
	for _, p := range lock.packages {
		markers[p.entry.marker] = true
		for _, dependency := range p.Dependencies {
			markers[dependency.Marker] = true
		}
	}
	f.markers = slices.Collect(maps.Keys(markers))
	e, err := d.finish(f)
	for i := range e.Packages {
		e.Packages[i].UV = true
	}
	return e, err
}

func (l *uvLock) add(d *manifest, p *uvPackage, line int, isMember bool) error {
	s := p.Source
	fromSource := s.Git+s.Directory+s.Editable+s.Virtual != "" || isSourceArchive(s.URL+s.Path)
	var err error
	p.entry, err = d.lockedEntry(p.Name, p.Version, cmp.Or(s.Registry, s.URL), fromSource, line)
	files := make([]string, len(p.Wheels))
	for i, wheel := range p.Wheels {
		files[i] = cmp.Or(wheel.URL, wheel.Path, wheel.Filename)
	}
	p.entry.addFiles(files...)
	p.entry.hasSource, p.entry.marker, p.Wheels = p.Sdist != nil, anyOf(p.Forks), nil
	l.packages = append(l.packages, p)
	// A dependency gives a version and a source only where the name is not enough.
	l.byKey[uvKey{name: p.Name}], l.byKey[uvKey{name: p.Name, version: p.Version}] = p, p
	l.byKey[uvKey{p.Name, p.Version, s}] = p
	if isMember || s.Editable == "." || s.Virtual == "." {
		l.roots = append(l.roots, p)
	}
	return err
}

func (l *uvLock) resolve(t *target) selection {
	s := selection{position: map[string]int{}}
	if len(l.roots) == 0 {
		for _, p := range l.packages {
			if s.allows(t, p.entry.marker, p.entry.Package) {
				s.add(p.entry, t)
			}
		}
		return s
	}
	extras := map[*uvPackage][]string{}
	for queue := l.start(t); len(queue) > 0; queue = queue[1:] {
		edge := queue[0]
		p := l.byKey[uvKey{edge.Name, edge.Version, edge.Source}]
		if p == nil {
			if pkgname.Watched(edge.Name) {
				s.problems = append(s.problems, env.Problem{Subject: edge.Name, Cause: edge.Name + " is a dependency, but is not locked"})
			}
			continue
		}
		if !s.allows(t, edge.Marker, p.entry.Package) {
			continue
		}
		if _, seen := extras[p]; !seen {
			extras[p], queue = nil, append(queue, p.Dependencies...)
		}
		for _, extra := range edge.Extra {
			if !slices.Contains(extras[p], extra) && len(extras[p]) < maxCompared {
				extras[p], queue = append(extras[p], extra), append(queue, p.Extras[extra]...)
			}
		}
	}
	for _, p := range l.packages {
		if asked, reached := extras[p]; reached {
			e := p.entry
			e.Extras = asked
			s.add(e, t)
		}
	}
	return s
}

// start returns the edges that `uv sync` starts from, and turns on the names that markers use for conflicting extras.
func (l *uvLock) start(t *target) []uvDependency {
	var edges []uvDependency
	asked := slices.Clone(t.active)
	if !slices.Contains(asked, "dev") {
		asked = append(asked, "dev")
	}
	for _, root := range l.roots {
		edges = append(edges, uvDependency{Name: root.Name, Version: root.Version, Source: root.Source})
		for _, name := range asked {
			for kind, edgesOf := range []map[string][]uvDependency{root.Extras, root.Groups} {
				if more, ok := edgesOf[name]; ok && (kind == 1 || slices.Contains(t.active, name)) {
					edges = append(edges, more...)
					conflict := [...]string{"extra-", "group-"}[kind] + strconv.Itoa(len(root.Name)) + "-" + root.Name + "-" + name
					t.implied[pep503.Normalize(conflict)] = true
				}
			}
		}
	}
	return edges
}
