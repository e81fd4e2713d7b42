package listing

import (
	"slices"
	"strings"

	"envcheck/probe/env"
	"envcheck/probe/internal/input/document"
	"envcheck/probe/internal/pkgspec"
)

// CondaList reads the table that conda, mamba and micromamba print, or rows that grep took from it.
func CondaList(d document.Document) (env.Environment, error) {
	headed := strings.Contains(d.Text, "packages in environment") || hasColumnHeading(d, "Name") && strings.Contains(d.Text, " Build")
	if !headed && !isMostly(d, unmistakableCondaRow) {
		return env.Environment{}, document.ErrOtherFormat
	}
	return readRows(d, condaRow).environment()
}

// condaRow reads: name version build [features] [channel].
func condaRow(line string) (pkgspec.Requirement, bool) {
	isFeature := func(field string) bool { return strings.HasPrefix(field, "[") }
	fields := slices.DeleteFunc(strings.Fields(line), isFeature)
	switch len(fields) {
	case 3:
		return pkgspec.Conda(fields[0], fields[1], fields[2], "")
	case 4:
		return pkgspec.Conda(fields[0], fields[1], fields[2], fields[3])
	}
	return pkgspec.Requirement{}, false
}

// unmistakableCondaRow refuses a short sentence with a number in it: "torch 1.7 is installed".
func unmistakableCondaRow(line string) (pkgspec.Requirement, bool) {
	r, ok := condaRow(line)
	return r, ok && (r.Installer == env.Pip || strings.Contains(r.Build, "_") || strings.Contains(line, "  "))
}
