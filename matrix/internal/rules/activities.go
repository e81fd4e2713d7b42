package rules

import (
	"slices"

	"envcheck/probe/env"
)

// does returns what the job does of some kind, what it is sure to do first.
func (p *Pass) does(kind env.ActivityKind) []env.Activity {
	if p.Env.Job == nil {
		return nil
	}
	var sure, possible []env.Activity
	for _, a := range p.Env.Job.Does {
		if a.Kind == kind && a.Sure {
			sure = append(sure, a)
		} else if a.Kind == kind {
			possible = append(possible, a)
		}
	}
	return slices.Concat(sure, possible)
}
