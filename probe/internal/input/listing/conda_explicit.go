package listing

import (
	"strings"

	"envcheck/probe/env"
	"envcheck/probe/internal/input/document"
	"envcheck/probe/internal/pkgspec"
)

// CondaExplicit reads one package URL a line. Micromamba prints them without the @EXPLICIT mark.
func CondaExplicit(d document.Document) (env.Environment, error) {
	if !strings.Contains(d.Text, "@EXPLICIT\n") && !isMostly(d, explicitRow) {
		return env.Environment{}, document.ErrOtherFormat
	}
	return readRows(d, explicitRow).environment()
}

func explicitRow(line string) (pkgspec.Requirement, bool) {
	// conda-lock hides pip's packages from conda in comments.
	if requirement, ok := strings.CutPrefix(line, "# pip "); ok && strings.Contains(line, " @ ") {
		r, err := pkgspec.Parse(requirement)
		r.Installer = env.Pip
		return r, err == nil
	}
	if strings.HasPrefix(line, "#") || strings.Contains(line, " ") {
		return pkgspec.Requirement{}, false
	}
	return pkgspec.CondaURL(line)
}
