package listing

import (
	"envcheck/probe/env"
	"envcheck/probe/internal/input/document"
	"envcheck/probe/internal/pkgspec"
)

// CondaExport reads name=version=build lines.
func CondaExport(d document.Document) (env.Environment, error) {
	if !isMostly(d, pkgspec.CondaPin) {
		return env.Environment{}, document.ErrOtherFormat
	}
	return readRows(d, pkgspec.CondaPin).environment()
}
