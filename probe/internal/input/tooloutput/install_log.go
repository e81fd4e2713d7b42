package tooloutput

import (
	"envcheck/probe/env"
	"envcheck/probe/internal/pkgspec"
)

// installLog gathers what a run of an installer's lines adds and removes.
type installLog struct {
	*page
	env.Environment
	changed bool
}

// maxPreamble is the most lines that may come before a log's first change.
const maxPreamble = 40

// read claims the lines that understand accepts, provided that one of the first few changes something.
func (l *installLog) read(first int, understand func(i int) bool) (env.Environment, int, bool) {
	if !understand(first) {
		return env.Environment{}, 0, false
	}
	last := l.extend(first, func(i int) bool { return (l.changed || i-first < maxPreamble) && understand(i) })
	return l.Environment, last, l.changed
}

func (l *installLog) add(r pkgspec.Requirement, i int) {
	r.Origin, l.changed = l.origin(i, env.Installed), true
	if r.Platform.OS != "" {
		l.Platform = &env.Platform{OS: r.Platform.OS, Arch: r.Platform.Arch, Origin: r.Origin}
	}
	if r.Name == "python" {
		l.Python = &env.Component{Version: r.Version, Origin: r.Origin}
		return
	}
	l.latest[r.Name] = r.Source
	l.Packages = append(l.Packages, r.Package)
}

func (l *installLog) remove(name string) {
	l.latest[name], l.changed = "", true
}

func (d *page) superseded(p env.Package) bool {
	return d.latest[p.Name] != p.Source
}
