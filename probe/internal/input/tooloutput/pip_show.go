package tooloutput

import (
	"slices"
	"strings"

	"envcheck/internal/version"
	"envcheck/probe/env"
	"envcheck/probe/internal/input/document"
	"envcheck/probe/internal/pkgspec"
	"envcheck/probe/internal/text"
)

// readPipShow reads the packages of one or more calls in a row.
func readPipShow(d *page, first int) (env.Environment, int, bool) {
	var e env.Environment
	versionLine := -1
	addPackage := func(i int) bool {
		name, ok := d.after(i, "Name:")
		if !ok {
			return false
		}
		release, ok := d.after(d.next(i), "Version:")
		if !ok || !pkgspec.IsName(name) || !version.IsListed(release) {
			return false
		}
		versionLine = d.next(i)
		e.Packages = append(e.Packages, d.seenByPip(name, release, versionLine))
		return true
	}
	if !addPackage(first) {
		return e, 0, false
	}
	last := d.extend(first, func(i int) bool {
		label, value, _ := field(d.at(i))
		switch p := &e.Packages[len(e.Packages)-1]; label {
		case "Editable project location":
			p.FromSource = true
		case "Location":
			d.addSitePackages(&e, value, i)
		}
		return i == versionLine || d.at(i) == "---" || slices.Contains(document.Words().PipShow, label) || addPackage(i)
	})
	return e, last, true
}

// seenByPip is a package that pip reports. Pip sees conda's too, but only a wheel has a local version.
func (d *page) seenByPip(name, version string, i int) env.Package {
	p := pkgspec.Pinned(name, version)
	if p.Origin = d.origin(i, env.Installed); p.Local != "" {
		p.Installer = env.Pip
	}
	return p
}

// addSitePackages takes what the folder of a package shows of Python and the platform.
func (d *page) addSitePackages(e *env.Environment, folder string, i int) {
	if version := text.NumbersAfter(folder, "/lib/python"); strings.Contains(version, ".") && e.Python == nil {
		e.Python = &env.Component{Version: version, Origin: d.origin(i, env.Installed)}
	}
	if strings.Contains(strings.ToLower(folder), `\site-packages`) && e.Platform == nil {
		e.Platform = &env.Platform{OS: "windows", Origin: d.origin(i, env.Installed)}
	}
}
