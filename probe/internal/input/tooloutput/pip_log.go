package tooloutput

import (
	"strings"

	"envcheck/internal/version"
	"envcheck/probe/env"
	"envcheck/probe/internal/input/document"
	"envcheck/probe/internal/pkgspec"
	"envcheck/probe/internal/text"
)

// pipLog reads the logs of pip and uv.
type pipLog struct {
	installLog
	// inUV tells uv's "- name==version" from an item of a list.
	inUV bool
	// fetched holds the wheel that pip has taken last for each package, with its line.
	fetched map[string]fetchedWheel
}

type fetchedWheel struct {
	pkgspec.Requirement
	line int
}

func readPipLog(d *page, first int) (env.Environment, int, bool) {
	l := pipLog{installLog: installLog{page: d}}
	return l.read(first, l.line)
}

func (l *pipLog) line(i int) bool {
	line := l.at(i)
	if list, ok := strings.CutPrefix(line, "Successfully installed "); ok {
		return eachNameVersion(list, func(p env.Package) {
			p.Installer = env.Pip
			l.add(pkgspec.Requirement{Package: p}, i)
		})
	}
	if list, ok := strings.CutPrefix(line, "Successfully uninstalled "); ok {
		return eachNameVersion(list, func(p env.Package) {
			l.remove(p.Name)
			// pip uninstalls a package just before it installs the new one, and pasted logs often end there.
			if wheel, ok := l.fetched[p.Name]; ok {
				l.add(wheel.Requirement, wheel.line)
			}
		})
	}
	if startsWithAny(line, "Downloading ", "Using cached ") {
		l.fetch(i)
	}
	if startsWithAny(line, "Requirement already satisfied:", "Requirement already up-to-date:", "Requirement already satisfied, skipping upgrade:") {
		l.satisfied(i)
		return true
	}
	return l.conflict(i) || l.uv(i) || startsWithAny(line, document.Words().PipProgress...) && !strings.HasPrefix(line, "Collecting environment")
}

func (l *pipLog) fetch(i int) {
	for word := range strings.FieldsSeq(l.at(i)) {
		if !strings.HasSuffix(word, ".whl") {
			continue
		}
		if wheel, err := pkgspec.Parse(word); err == nil && wheel.Version != "" {
			if l.fetched == nil {
				l.fetched = map[string]fetchedWheel{}
			}
			wheel.Installer = env.Pip
			l.fetched[wheel.Name] = fetchedWheel{wheel, i}
		}
	}
}

// eachNameVersion reads "torch-2.0.1+cu118 typing-extensions-4.5.0".
func eachNameVersion(list string, use func(env.Package)) (found bool) {
	for word := range strings.FieldsSeq(list) {
		if cut := strings.LastIndex(word, "-"); cut > 0 && pkgspec.IsName(word[:cut]) && version.IsListed(word[cut+1:]) {
			use(pkgspec.Pinned(word[:cut], word[cut+1:]))
			found = true
		}
	}
	return found
}

// satisfied reads "…: REQUIREMENT in FOLDER (from …) (VERSION)". Old releases of pip leave the version out.
func (l *pipLog) satisfied(i int) {
	_, rest, _ := field(l.at(i))
	name, _ := pkgspec.CutName(rest)
	release := strings.TrimSuffix(rest[strings.LastIndex(rest, "(")+1:], ")")
	if pkgspec.IsName(name) && version.IsListed(release) {
		l.add(pkgspec.Requirement{Package: l.seenByPip(name, release, i)}, i)
		l.addSitePackages(&l.Environment, rest, i)
	}
}

// conflict reads "A 1.0 requires B==2, but you have B 3.0 which is incompatible."
func (l *pipLog) conflict(i int) bool {
	wants, has, ok := strings.Cut(strings.TrimPrefix(l.at(i), "ERROR: "), ", but you have ")
	if !ok || !strings.Contains(has, "which is incompatible") {
		return false
	}
	for _, part := range []string{wants, has} {
		if words := strings.Fields(part); len(words) > 2 && pkgspec.IsName(words[0]) && version.IsListed(words[1]) {
			l.add(pkgspec.Requirement{Package: l.seenByPip(words[0], words[1], i)}, i)
		}
	}
	return true
}

func (l *pipLog) uv(i int) bool {
	line := l.at(i)
	if startsWithAny(line, "Resolved ", "Prepared ", "Installed ", "Uninstalled ", "Audited ") && text.ContainsAny(line, " package in ", " packages in ") {
		l.inUV = true
		return true
	}
	if !startsWithAny(line, "+ ", "- ", "~ ") {
		return false
	}
	pin, source, _ := strings.Cut(line[2:], " (from ")
	name, release, _ := strings.Cut(pin, "==")
	if !pkgspec.IsName(name) || !version.IsListed(release) {
		return false
	}
	p := pkgspec.Pinned(name, release)
	if line[0] == '-' {
		removed := l.inUV && l.at(i-1) != "" || strings.HasPrefix(l.at(i+1), "+ "+name+"==")
		if removed {
			l.remove(p.Name)
		}
		return removed
	}
	p.Installer, p.FromSource, l.inUV = env.Pip, source != "" && !strings.Contains(source, ".whl"), true
	l.add(pkgspec.Requirement{Package: p}, i)
	return true
}
