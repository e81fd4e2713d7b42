package formats

import (
	"envcheck/probe/env"
	"envcheck/probe/internal/spec"
)

// readCondaExport reads name=version=build lines.
func readCondaExport(d Document) (env.Environment, error) {
	if !isMostly(d, spec.CondaPin) {
		return env.Environment{}, errOtherFormat
	}
	return readRows(d, spec.CondaPin).environment()
}
