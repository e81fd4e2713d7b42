package pyimports

import (
	"slices"
	"strings"

	"envcheck/probe/env"
)

// environment is os.environ.
type environment struct{}

func (environment) get(r *reader, key value) (value, truth) {
	name, ok := key.(string)
	if b, found := r.variables.vars[name]; found && b.value == nil && (name == "LOCAL_RANK" || name == "RANK") && r.frame.module.own {
		return localRank{}, yes // a launcher has set it
	}
	if b, found := r.variables.vars[name]; found && ok {
		if r.frame.module.own && r.variables.open {
			return nil, b.there()
		}
		return b.value, b.there()
	}
	// The job's own variables are often set just before it starts.
	if !ok || r.variables.open || r.frame.module.own {
		return nil, maybe
	}
	return nil, no
}

func (environment) set(r *reader, key, v value) {
	if name, ok := key.(string); ok {
		r.bind(&r.variables, name, v)
		if text, known := v.(string); known {
			r.noteVariable(name, &text)
		} else {
			r.noteVariable(name, nil)
		}
	} else if r.running().own {
		r.variables.open = true
	}
}

func (r *reader) isUnset(key value) bool {
	name, ok := key.(string)
	_, set := r.variables.vars[name]
	return ok && !set && !r.variables.open
}

// noteVariable records a change. One that comes late may or may not count: a framework reads most variables once.
func (r *reader) noteVariable(name string, to *string) {
	late := slices.ContainsFunc(r.activities, func(a env.Activity) bool { return a.Kind != env.LoaderWorkers }) ||
		slices.ContainsFunc(calls().ReadOnImport.List(), func(top string) bool {
			return r.modules[top] != nil && strings.HasPrefix(name, strings.ToUpper(top)+"_")
		})
	switch {
	case to != nil && !r.inDoubt() && !late:
		r.changed[name] = to
	case r.frame.module.own:
		r.changed[name] = nil
	}
}

// running returns the module whose top level has led to the code at hand.
func (r *reader) running() *module {
	f := r.frame
	for f.function != nil {
		f = f.parent
	}
	return f.module
}

func (environment) remove(r *reader, key value) {
	if name, ok := key.(string); ok {
		r.unbind(&r.variables, name)
		r.noteVariable(name, Removed)
	}
}
