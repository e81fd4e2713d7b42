package listing

import (
	"strings"

	"envcheck/probe/env"
	"envcheck/probe/internal/input/document"
	"envcheck/probe/internal/pkgspec"
	"envcheck/probe/internal/text"
)

// PipFreeze reads name==version, name @ URL and -e lines.
func PipFreeze(d document.Document) (env.Environment, error) {
	if !isMostly(d, (&freezeParser{}).row) || isRequirementsFile(d) {
		return env.Environment{}, document.ErrOtherFormat
	}
	l := readRows(d, (&freezeParser{}).row)
	l.settleInstaller()
	return l.environment()
}

// isRequirementsFile looks for what pip freeze never prints. Read as a listing, an index or a marker would be
// lost, and the wrong build judged.
func isRequirementsFile(d document.Document) bool {
	for _, line := range text.Lines(d.Text) {
		if line = withoutComment(line); !strings.ContainsAny(line, "<>~!;*") && !strings.HasPrefix(line, "-") {
			continue
		}
		for _, option := range []string{"-i", "-f", "-r", "-c", "--index", "--extra", "--find", "--requirement", "--constraint", "--hash"} {
			if rest, ok := strings.CutPrefix(line, option); ok && (len(option) > 2 || strings.HasPrefix(rest, " ")) {
				return true
			}
		}
		if r, err := pkgspec.Parse(line); err == nil && (r.Range != "" || r.Marker != "") {
			return true
		}
	}
	return false
}

// freezeParser remembers the comment in which pip gives the name and version of the editable install below it.
type freezeParser struct {
	editable pkgspec.Requirement
}

func (f *freezeParser) row(line string) (pkgspec.Requirement, bool) {
	if strings.HasPrefix(line, "#") {
		if _, pin, ok := strings.Cut(line, "("); ok && strings.Contains(line, "Editable") {
			pin, _, _ = strings.Cut(pin, ")")
			f.editable, _ = pkgspec.Parse(pin)
		}
		return pkgspec.Requirement{}, false
	}
	announced := f.editable
	f.editable = pkgspec.Requirement{}
	location, editable := strings.CutPrefix(withoutComment(line), "-e ")
	if editable && announced.Name != "" {
		announced.FromSource = true
		return announced, true
	}
	r, err := pkgspec.Parse(location)
	r.FromSource = r.FromSource || editable
	return r, err == nil && (r.Version != "" || r.URL != "")
}

func withoutComment(line string) string {
	line, _, _ = strings.Cut(line, " #")
	return strings.TrimSpace(line)
}
