package input

import (
	"envcheck/probe/env"
	"envcheck/probe/internal/pkgspec"
)

// readCondaExport reads name=version=build lines.
func readCondaExport(d Document) (env.Environment, error) {
	if !isMostly(d, pkgspec.CondaPin) {
		return env.Environment{}, errOtherFormat
	}
	return readRows(d, pkgspec.CondaPin).environment()
}
