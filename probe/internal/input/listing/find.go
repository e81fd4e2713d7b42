package listing

import (
	"slices"
	"strings"

	"envcheck/probe/env"
	"envcheck/probe/internal/input/document"
	"envcheck/probe/internal/pkgname"
	"envcheck/probe/internal/pkgspec"
	"envcheck/probe/internal/text"
)

// rowKind is a format whose rows may stand among other text.
type rowKind struct {
	format string
	// sure takes a row anywhere, and loose one that follows a heading or another row.
	sure, loose rowParser
	isPips      bool
}

var rowKinds = []rowKind{
	{"conda list --explicit", explicitRow, explicitRow, false},
	{"conda list --export", condaPinRow, condaPinRow, false},
	{"pip freeze", pinRow, pinRow, true},
	{"pip list", fullPipRow, pipRow, true},
	{"conda list", builtCondaRow, unmistakableCondaRow, false},
}

func condaPinRow(line string) (pkgspec.Requirement, bool) {
	return pkgspec.CondaPin(strings.TrimPrefix(line, "- "))
}

// pinRow leaves "torch==1.7" to the reader of labels, since pip prints versions in full.
func pinRow(line string) (pkgspec.Requirement, bool) {
	if !strings.Contains(line, "==") && !strings.Contains(line, " @ ") {
		return pkgspec.Requirement{}, false
	}
	r, ok := (&freezeParser{}).row(strings.TrimPrefix(line, "- "))
	return r, ok && !isShortened(r)
}

func fullPipRow(line string) (pkgspec.Requirement, bool) {
	r, ok := unmistakablePipRow(line)
	return r, ok && !isShortened(r)
}

func isShortened(r pkgspec.Requirement) bool {
	return strings.Count(r.Version, ".") == 1 && r.Build == "" && pkgname.Watched(r.Name)
}

// builtCondaRow refuses a padded table of labels, whose third column is a unit or a remark.
func builtCondaRow(line string) (pkgspec.Requirement, bool) {
	r, ok := unmistakableCondaRow(line)
	return r, ok && (r.Installer == env.Pip || strings.ContainsAny(r.Build, "_0123456789") || r.Channel != "")
}

// run is a listing inside other text.
type run struct {
	*listing
	kind        *rowKind
	first, last int
	headed      bool
}

// Find returns the runs of rows that have a GPU package in them or a listing's heading above them.
func Find(name, content string) []document.Fragment {
	d := document.Document{Name: name, Text: content}
	var found []document.Fragment
	var current *run
	heading, headingLine := "", 0
	for number, line := range text.Lines(d.Text) {
		kind, r := recogniseRow(line, current)
		if current != nil && kind != current.kind {
			found, current = current.appendTo(found), nil
		}
		switch {
		case kind != nil && current == nil:
			current = &run{listing: &listing{Document: d}, kind: kind, first: number, headed: heading != ""}
			current.readHeading(headingLine, heading)
			fallthrough
		case kind != nil:
			current.add(number, r)
			current.last, heading = number, ""
		case isListingHeading(line) && !strings.Contains(heading, "packages in environment"):
			heading, headingLine = line, number
		case !document.IsChatter(line):
			heading = ""
		}
	}
	if current != nil {
		found = current.appendTo(found)
	}
	return found
}

func isListingHeading(line string) bool {
	return document.IsColumnHeading(line, "Package") || strings.Contains(line, "packages in environment") ||
		strings.HasPrefix(line, "# platform:") || strings.HasSuffix(line, " freeze")
}

func recogniseRow(line string, current *run) (*rowKind, pkgspec.Requirement) {
	const mostFields = 6
	if strings.Count(line, " ") > mostFields && !strings.Contains(line, "  ") || !strings.ContainsAny(line, "0123456789@") {
		return nil, pkgspec.Requirement{}
	}
	if current != nil {
		if r, ok := parseRow(line, current.kind.loose); ok && !isTyped(line, r) {
			return current.kind, r
		}
	}
	for i, kind := range rowKinds {
		if r, ok := parseRow(line, kind.sure); ok && !isTyped(line, r) {
			return &rowKinds[i], r
		}
	}
	return nil, pkgspec.Requirement{}
}

// isTyped reports whether a line has the shape of a row, but is none that pip prints: "cuda==11.1", "PyTorch  1.7.0".
func isTyped(line string, r pkgspec.Requirement) bool {
	if r.Build != "" || r.URL != "" {
		return false
	}
	name, _ := pkgspec.CutName(strings.TrimPrefix(line, "- "))
	isVariable := strings.Contains(name, "_") && name == strings.ToUpper(name)
	return isVariable || strings.EqualFold(name, "py"+r.Name) || pkgname.IsMachinePart(r.Name)
}

func (r *run) appendTo(found []document.Fragment) []document.Fragment {
	// A few pins may be typed, or taken by grep from a conda environment.
	const whole = 12
	if !r.headed && !slices.ContainsFunc(r.found.Packages, func(p env.Package) bool { return pkgname.Watched(p.Name) }) && r.found.Python == nil {
		return found
	}
	if r.kind.isPips {
		r.inConda = r.inConda || !r.headed && r.rows < whole
		r.settleInstaller()
	}
	r.settlePlatform()
	if r.stated == nil && r.found.Platform != nil {
		r.found.Platform.Basis = env.Declared // what a package implies yields to what the reporter says
	}
	return append(found, document.Fragment{Format: r.kind.format, First: r.first, Last: r.last, Facts: r.found})
}
