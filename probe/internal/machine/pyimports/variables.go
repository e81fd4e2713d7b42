package pyimports

// environment is os.environ.
type environment struct{}

func (environment) get(r *reader, key value) (value, truth) {
	name, ok := key.(string)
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
	} else if r.running().own {
		r.variables.open = true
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
	}
}
