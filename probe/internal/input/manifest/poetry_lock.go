package manifest

import (
	"cmp"
	"maps"
	"slices"

	"envcheck/probe/env"
	"envcheck/probe/internal/input/document"
	"envcheck/probe/internal/pkgname"
	"envcheck/probe/internal/pkgspec"
)

type poetryPackage struct {
	Name, Version string
	Optional      bool
	// Markers is one marker, or a table with one for each group.
	Markers any
	Files   []struct{ File string }
	Source  struct{ Type, URL string }
}

// PoetryLock reads poetry.lock. Like `poetry install`, it takes every group.
func PoetryLock(doc document.Document) (env.Environment, error) {
	if !isTOML(doc.Text, "[[package]]") || !hasLine(doc.Text, "python-versions") {
		return env.Environment{}, document.ErrOtherFormat
	}
	d := &manifest{Document: doc}
	var entries []entry
	var optional []int
	var extras map[string][]string
	var pythons string
	err := d.eachTable("[[package]]", func(part string, line int) (err error) {
		var lock struct {
			Package  []poetryPackage
			Extras   map[string][]string
			Metadata struct {
				Python string `toml:"python-versions"`
			}
		}
		if err = d.decodeTOML(part, line, &lock); err == nil && lock.Metadata.Python != "" {
			pythons, err = d.requirePython(pkgspec.PoetryRange(lock.Metadata.Python), line-1+indexLines(part).of(lock.Metadata.Python))
		}
		if lock.Extras != nil {
			extras = lock.Extras
		}
		for _, p := range lock.Package {
			e, entryErr := p.entry(d, line)
			if p.Optional && p.Markers == nil {
				optional = append(optional, len(entries))
			}
			entries, err = append(entries, e), cmp.Or(err, entryErr)
		}
		return err
	})
	if err != nil {
		return env.Environment{}, err
	}
	markOptional(entries, optional, extras)
	return d.finish(listForks(entries, slices.Collect(maps.Keys(extras)), pythons))
}

func (p poetryPackage) entry(d *manifest, line int) (entry, error) {
	fromSource := p.Source.Type == "git" || p.Source.Type == "directory" ||
		(p.Source.Type == "url" || p.Source.Type == "file") && isSourceArchive(p.Source.URL)
	e, err := d.lockedEntry(p.Name, p.Version, p.Source.URL, fromSource, line)
	files := make([]string, len(p.Files))
	for i, file := range p.Files {
		files[i] = file.File
	}
	e.addFiles(files...)
	e.marker, _ = p.Markers.(string)
	if groups, ok := p.Markers.(map[string]any); ok {
		var markers []string
		for _, group := range slices.Sorted(maps.Keys(groups)) {
			markers = append(markers, field(groups, group))
		}
		e.marker = anyOf(markers)
	}
	return e, err
}

// markOptional is for locks older than markers. What no extra lists is a dependency of some extra.
func markOptional(entries []entry, optional []int, extras map[string][]string) {
	markers := extraMarkers(extras)
	for _, i := range optional {
		entries[i].marker = cmp.Or(markers[entries[i].Name], "extra != '"+defaultChoice+"'")
	}
}

// extraMarkers returns, for each package that Poetry's extras list, the marker under which it is installed.
func extraMarkers(extras map[string][]string) map[string]string {
	asked := map[string][]string{}
	for _, extra := range slices.Sorted(maps.Keys(extras)) {
		for _, requirement := range extras[extra] {
			name, _ := pkgspec.CutName(requirement)
			asked[pkgname.Package(name)] = append(asked[pkgname.Package(name)], extraMarker(extra))
		}
	}
	markers := make(map[string]string, len(asked))
	for name, either := range asked {
		markers[name] = anyOf(either)
	}
	return markers
}
