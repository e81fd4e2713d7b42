package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"envcheck/internal/pep503"
	"envcheck/probe/env"
	"envcheck/probe/internal/input/document"
	"envcheck/probe/internal/pkgspec"
	"envcheck/probe/internal/secrets"
)

var errLocked = errors.New("it has no name and version")

// PixiLock reads pixi.lock, which lists the packages of each environment on each platform.
func PixiLock(doc document.Document) (env.Environment, error) {
	if !isYAML(doc.Text, "version") || !hasLine(doc.Text, "environments:") || !hasLine(doc.Text, "packages:") {
		return env.Environment{}, document.ErrOtherFormat
	}
	d := &manifest{Document: doc}
	root, err := d.parseYAML()
	if err != nil {
		return env.Environment{}, err
	}
	var subdirs []string
	for _, environment := range root.get("environments").pairs() {
		for subdir := range environment.get("packages").pairs() {
			subdirs = append(subdirs, subdir)
		}
	}
	subdir, err := d.choosePlatform(subdirs, root.get("environments").Line)
	if err != nil {
		return env.Environment{}, err
	}
	records := map[string]node{}
	for record := range root.get("packages").items() {
		records[pixiLocation(record)] = record
	}
	lists := map[string][]entry{}
	f := forks{noDefault: true, resolve: func(t *target) selection { return selectEntries(lists[t.active[0]], t) }}
	count := 0
	for choice, environment := range root.get("environments").pairs() {
		choice = pep503.Normalize(choice)
		listed := environment.get("packages").get(subdir)
		if listed.Kind == 0 {
			continue
		}
		if count += len(listed.Content); count > document.MaxEntries {
			return env.Environment{}, d.TooMany()
		}
		f.choices, err = append(f.choices, choice), d.wantList(listed, subdir)
		for item := range listed.items() {
			if err == nil {
				lists[choice], err = d.appendLocked(lists[choice], pixiLocation(item), records[pixiLocation(item)], item.get("pypi").Kind != 0, item.Line)
			}
		}
		if err != nil {
			return env.Environment{}, err
		}
	}
	if len(f.choices) == 0 {
		return env.Environment{}, fmt.Errorf("%s: it lists no packages", doc.Name)
	}
	return d.finish(f)
}

func pixiLocation(n node) string {
	return cmp.Or(n.get("conda").Value, n.get("pypi").Value, n.get("url").Value, n.get("path").Value)
}

// CondaLock reads conda-lock.yml, and the first versions of pixi.lock, which had its shape.
func CondaLock(doc document.Document) (env.Environment, error) {
	if !isYAML(doc.Text, "version", "metadata", "package") || !hasLine(doc.Text, "content_hash:") || !hasLine(doc.Text, "package:") {
		return env.Environment{}, document.ErrOtherFormat
	}
	d := &manifest{Document: doc}
	root, err := d.parseYAML()
	packages := root.get("package")
	if err := cmp.Or(err, d.wantList(packages, "package")); err != nil {
		return env.Environment{}, err
	}
	var subdirs []string
	for record := range packages.items() {
		if subdirs = append(subdirs, record.get("platform").Value); subdirs[len(subdirs)-1] == "" {
			return env.Environment{}, fmt.Errorf("%s: the package has no platform", doc.Source(record.Line))
		}
	}
	subdir, err := d.choosePlatform(subdirs, packages.Line)
	if err != nil {
		return env.Environment{}, err
	}
	var entries []entry
	var categories []string
	for record := range packages.items() {
		if record.get("platform").Value != subdir {
			continue
		}
		before := len(entries)
		isPip := slices.Contains([]string{"pip", "pypi"}, cmp.Or(record.get("manager").Value, record.get("kind").Value))
		if entries, err = d.appendLocked(entries, record.get("url").Value, record, isPip, record.Line); err != nil {
			return env.Environment{}, err
		}
		if category := record.get("category").Value; category != "" && category != "main" && len(entries) > before {
			categories, entries[before].marker = append(categories, category), extraMarker(category)
		}
	}
	return d.finish(listForks(entries, categories, ""))
}

// appendLocked adds the package at a location, which says more than its record does: conda's build is only there.
func (d *manifest) appendLocked(entries []entry, location string, record node, isPip bool, line int) ([]entry, error) {
	name, version := record.get("name").Value, record.get("version").Value
	r, ok := pkgspec.CondaURL(location)
	if isPip {
		var err error
		r, err = pkgspec.Parse(location)
		ok = err == nil && r.Version != ""
	}
	if !ok {
		if !pkgspec.IsName(name) {
			return entries, d.skip(d.Source(line), secrets.PublicURL(location[strings.LastIndex(location, "/")+1:]), errLocked)
		}
		r.Package = pkgspec.Pinned(name, version)
		r.Installer, r.Build, r.FromSource = env.Conda, record.get("build").Value, isPip
	}
	if isPip {
		r.Installer = env.Pip
	}
	if r.Complete, r.Origin = true, d.origin(line); len(entries) >= document.MaxEntries {
		return nil, d.TooMany()
	}
	return append(entries, entry{Package: r.Package}), nil
}

// extraMarker is the marker of what only one extra or group installs.
func extraMarker(name string) string {
	if name == "" {
		return ""
	}
	return "extra == '" + strings.ReplaceAll(name, "'", "") + "'"
}
