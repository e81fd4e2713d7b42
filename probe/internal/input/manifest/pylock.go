package manifest

import (
	"cmp"
	"slices"

	"envcheck/internal/pep503"
	"envcheck/probe/env"
	"envcheck/probe/internal/input/document"
)

type pylockFile struct{ Name, URL, Path string }

func (f pylockFile) location() string { return cmp.Or(f.URL, f.Name, f.Path) }

type pylockPackage struct {
	Name, Version, Marker, Index string
	VCS, Directory, Sdist        *struct{}
	Archive                      pylockFile
	Wheels                       []pylockFile
}

// Pylock reads pylock.toml, the lock file of PEP 751.
func Pylock(doc document.Document) (env.Environment, error) {
	if !isTOML(doc.Text, "[[packages]]") || !hasLine(doc.Text, "lock-version") {
		return env.Environment{}, document.ErrOtherFormat
	}
	d := &manifest{Document: doc}
	var entries []entry
	var choices, defaults []string
	var pythons string
	err := d.eachTable("[[packages]]", func(part string, line int) (err error) {
		var lock struct {
			Python   string `toml:"requires-python"`
			Extras   []string
			Groups   []string `toml:"dependency-groups"`
			Defaults []string `toml:"default-groups"`
			Packages []pylockPackage
		}
		if err = d.decodeTOML(part, line, &lock); err == nil && lock.Python != "" {
			pythons, err = d.requirePython(lock.Python, indexLines(part).of("requires-python"))
		}
		choices, defaults = append(append(choices, lock.Extras...), lock.Groups...), append(defaults, lock.Defaults...)
		for _, p := range lock.Packages {
			e, entryErr := p.entry(d, line)
			entries, err = append(entries, e), cmp.Or(err, entryErr)
		}
		return err
	})
	if err != nil {
		return env.Environment{}, err
	}
	f := listForks(entries, choices, pythons)
	f.resolve = func(t *target) selection {
		for _, group := range defaults {
			t.implied[pep503.Normalize(group)] = true
		}
		return selectEntries(entries, t)
	}
	return d.finish(f)
}

func (p pylockPackage) entry(d *manifest, line int) (entry, error) {
	fromSource := p.VCS != nil || p.Directory != nil || isSourceArchive(p.Archive.location())
	var files []string
	for _, wheel := range append(slices.Clip(p.Wheels), p.Archive) {
		files = append(files, wheel.location())
	}
	if p.Version == "" { // the version may be left to the wheel's name
		if wheel, err := pipEntry(files[0], env.Origin{}); err == nil {
			p.Version = wheel.Version
		}
	}
	e, err := d.lockedEntry(p.Name, p.Version, cmp.Or(p.Index, p.Archive.URL), fromSource, line)
	e.addFiles(files...)
	e.marker, e.hasSource = p.Marker, e.hasSource || p.Sdist != nil
	return e, err
}
