package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"envcheck/internal/version"
	"envcheck/probe/env"
	"envcheck/probe/internal/pkgname"
	"envcheck/probe/internal/pkgspec"
	"envcheck/probe/internal/secrets"
)

// lockedEntry is a package of a Python lock file. Only one that is built from source may have no version.
func (d *manifest) lockedEntry(name, release, index string, fromSource bool, line int) (entry, error) {
	if !pkgspec.IsName(name) || !version.IsListed(release) && (release != "" || !fromSource) {
		return entry{}, fmt.Errorf("%s: cannot read %s as a package's name and version", d.Source(line), secrets.Excerpt(name+" "+release))
	}
	e := entry{Package: pkgspec.Pinned(name, release)}
	e.Installer, e.Complete, e.FromSource, e.Origin = env.Pip, true, fromSource, d.origin(line)
	if index != "" && !fromSource {
		e.Indexes = []string{secrets.PublicURL(index)}
	}
	return e, nil
}

// addFiles notes the files that the lock allows for a GPU package.
func (e *entry) addFiles(files ...string) {
	if !pkgname.Watched(e.Name) {
		return
	}
	for _, file := range files {
		if file = secrets.PublicURL(file); strings.HasSuffix(file, ".whl") {
			e.wheels = append(e.wheels, file)
		} else if file != "" {
			e.hasSource = true
		}
	}
}

// isSourceArchive reports whether a direct URL has to be built.
func isSourceArchive(url string) bool {
	return url != "" && !strings.HasSuffix(secrets.PublicURL(url), ".whl")
}

// anyOf joins markers with "or".
func anyOf(markers []string) string {
	if len(markers) == 0 {
		return ""
	}
	return "(" + strings.Join(markers, ") or (") + ")"
}

// withWheel completes a locked package from the wheels that fit the platform, and reports whether it can be installed.
func (e entry) withWheel(t *target) (env.Package, bool) {
	p := e.Package
	fitting := slices.DeleteFunc(slices.Clone(e.wheels), func(wheel string) bool {
		tag := strings.TrimSuffix(wheel[strings.LastIndex(wheel, "-")+1:], ".whl")
		on := pkgspec.WheelPlatform(tag)
		return tag != "any" && (on.OS != t.platform.OS || on.Arch != t.platform.Arch && !strings.Contains(tag, "universal"))
	})
	if len(fitting) == 0 {
		return p, len(e.wheels) == 0 || e.hasSource
	}
	if wheel, err := pkgspec.Parse(fitting[0]); err == nil {
		p.Local = cmp.Or(p.Local, wheel.Local)
		if (len(fitting) == 1 || len(p.Indexes) == 0) && strings.Contains(wheel.URL, "://") {
			p.Indexes = wheel.Indexes
		}
	}
	return p, true
}

func (e entry) hasWheelForPython(t *target) bool {
	tag := "-cp" + strings.ReplaceAll(version.First(t.python, 2), ".", "") + "-"
	return t.python == "" || len(e.wheels) == 0 || slices.ContainsFunc(e.wheels, func(wheel string) bool {
		return strings.Contains(wheel, tag) || strings.Contains(wheel, "-abi3-") || !strings.Contains(wheel, "-cp")
	})
}
