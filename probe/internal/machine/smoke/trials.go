package smoke

import (
	"context"
	"maps"
	"slices"

	"envcheck/probe/env"
)

// trial is a step that runs once. data/probe/smoke.toml explains the fields.
type trial struct {
	ID, Name, Code string
	Reads          []string
}

// trials runs the all-reduce, and compiles in each way that the job does.
func (t Test) trials(ctx context.Context, f framework, folder string) (outcomes []env.Smoke) {
	h := *t.Host
	h.Vars, t.Host = maps.Clone(h.Vars), &h
	for name, value := range known().Loopback {
		if h.Vars[name] = value; value == "" {
			delete(h.Vars, name)
		}
	}
	for _, one := range f.Trial {
		if one.ID == env.AllReduce || slices.ContainsFunc(t.Does, func(a env.Activity) bool { return a.Value == one.ID }) {
			outcomes = append(outcomes, t.try(ctx, f, one, folder))
		}
	}
	return outcomes
}

func (t Test) try(ctx context.Context, f framework, one trial, folder string) env.Smoke {
	outcome := env.Smoke{Package: f.Package, Trial: one.ID}
	for _, name := range one.Reads {
		if _, set := t.Sets[name]; set {
			outcome.Skipped = "the job's Python sets " + name
			return outcome
		}
	}
	ctx, cancel := context.WithTimeout(ctx, t.Limit)
	defer cancel()
	f.Step = []step{{one.Name, one.Code}}
	log, err := t.child(ctx, plan{framework: f, Once: true}, folder)
	if outcome.Skipped = log.Skip; !log.Done && log.Skip == "" {
		outcome.Failure = log.failure(err, t.Limit)
	}
	return outcome
}
