package python

import (
	"path/filepath"
	"strings"

	"envcheck/internal/version"
	"envcheck/probe/env"
)

// statement is what a module says about itself in its version file.
type statement struct {
	path, version, local, cuda, rocm string
}

// readStatement returns nil where the module states no version.
func (p *prober) readStatement(name, dir string, m module) *statement {
	path := filepath.Join(dir, m.File)
	content, err := p.text(path)
	if err != nil {
		if !absent(err) {
			p.report(name, path, err)
		}
		return nil
	}
	values := literals(content)
	release := values[m.Version]
	if release == "" {
		return nil
	}
	if !version.IsPEP440(release) {
		p.report(name, path, malformed(release))
		return nil
	}
	s := &statement{path: path, rocm: version.Minor(values[m.ROCm])}
	s.version, s.local, _ = strings.Cut(release, "+")
	switch cuda, stated := values[m.CUDA]; {
	case !stated || s.rocm != "":
	case cuda == "":
		s.cuda = env.CPU
	case strings.Contains(version.Minor(cuda), "."):
		s.cuda = version.Minor(cuda)
	default:
		p.report(name, path, malformed(cuda))
	}
	return s
}

// literals returns the top-level names that are assigned a plain string, or None, which gives "".
func literals(source string) map[string]string {
	values := map[string]string{}
	for line := range strings.Lines(source) {
		target, value, isAssignment := strings.Cut(line, "=")
		name, _, _ := strings.Cut(target, ":")
		value, _, _ = strings.Cut(value, "#")
		name, value = strings.TrimRight(name, " \t"), strings.TrimSpace(value)
		if !isAssignment || name == "" {
			continue
		}
		if value == "None" {
			values[name] = ""
		} else if text := strings.Trim(value, `'"`); len(text) == len(value)-2 && !strings.ContainsAny(text, `'"`) {
			values[name] = text
		}
	}
	return values
}

// describes reports whether the metadata belongs to the files that made this statement.
func (s *statement) describes(d *dist) bool {
	if s == nil || version.ComparePEP440(s.version, d.Version) != 0 {
		return false
	}
	// PyPI forbids a local part in the metadata, yet its wheels state one.
	return s.local == d.Local || d.Local == "" && d.Installer != env.Conda
}

// applyTo corrects a package by what its files say.
func (s *statement) applyTo(pkg *env.Package) {
	sameVersion := version.ComparePEP440(s.version, pkg.Version) == 0
	switch {
	case !sameVersion && pkg.Build != "":
		// conda-forge's builds call themselves X.Y.0a0+hash or X.Y.Z.post303; the record has the release.
	case !sameVersion || !strings.HasPrefix(pkg.Local, s.local):
		pkg.Version, pkg.Local = s.version, s.local
	}
	if s.rocm != "" && !strings.HasPrefix(pkg.Local, "rocm") {
		pkg.Local = "rocm" + s.rocm
	}
	pkg.CUDA = s.cuda
	pkg.Origin = env.Origin{Source: s.path, Basis: env.Observed}
}
