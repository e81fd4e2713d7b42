package pyimports

import (
	"slices"
	"strings"

	"envcheck/probe/env"
	"envcheck/probe/internal/pysyntax"
)

// function is a def or a lambda, with the scope that it sees.
type function struct {
	*pysyntax.Func
	module *module
	scope  *scope
	// home is the scope in which its defaults are evaluated, when first needed.
	home     *scope
	defaults map[string]value
	owner    *class
	// wrapper is "staticmethod", "classmethod", "property" or "".
	wrapper string
	// results, for a function under functools.cache, holds them by its one argument.
	results    map[value]value
	attributes *scope
	escaped    bool
}

// method is a function with its first argument.
type method struct {
	*function
	self value
}

type usage struct {
	*pysyntax.Func
	caller string
}

// worth is what reading a function has brought so far.
type worth struct {
	useful bool
	// idle counts the calls in a row that gave nothing, and steps what the calls took since the last useful one.
	idle, steps int
	// passesThrough counts the calls that gave back the function that they were given. It is -1 once one has not.
	passesThrough int
}

func (r *reader) define(n *pysyntax.Node) value {
	for _, use := range n.Func.Uses {
		if !use.Annotation || r.evaluatesAnnotations() {
			r.use(use.Name)
		}
	}
	f := &function{Func: n.Func, module: r.frame.module, scope: r.enclosing(), home: r.frame.scope, owner: r.frame.class}
	if r.frame.function != nil || r.frame.loops > 0 { // the names in its defaults will soon change
		if d, err := f.Parse(f.module.span); err == nil {
			r.evalDefaults(f, d)
		}
	}
	return f
}

func (r *reader) evalDefaults(f *function, d *pysyntax.Definition) {
	f.defaults = map[string]value{}
	if r.push(&frame{module: f.module, function: f, scope: f.home, line: f.Line}) {
		defer r.pop()
		for i := range d.Parameters {
			if n := &d.Parameters[i].Kids[0]; n.Kind == pysyntax.Constant || n.Kind == pysyntax.String {
				f.defaults[d.Parameters[i].Text] = r.eval(n)
			} else if n.Kind != pysyntax.Absent {
				f.defaults[d.Parameters[i].Text] = r.perhapsValue(n)
			}
		}
	}
}

func (r *reader) decorated(decorators []pysyntax.Node, build func() value) value {
	if len(decorators) == 0 {
		return build()
	}
	var wrappers []value
	r.decoratingWith(func() { wrappers = r.evalAll(decorators) })
	v := build()
	if r.frame.module.own {
		if compiled := r.observeDecorators(decorators, wrappers); compiled != nil {
			return compiled
		}
	}
	r.decoratingWith(func() {
		for i := len(wrappers) - 1; i >= 0; i-- {
			r.frame.line = decorators[i].Line
			v = r.call(wrappers[i], positional(v))
		}
	})
	return v
}

// decoratingWith reads what runs for thousands of definitions, and so gets less patience.
func (r *reader) decoratingWith(run func()) {
	outer := r.decorating
	defer func() { r.decorating = outer }()
	r.decorating = true
	run()
}

func (r *reader) push(f *frame) bool {
	if r.frame.depth >= maxFrames {
		return false
	}
	r.clock++
	f.parent, f.born, f.depth = r.frame, r.clock, r.frame.depth+1
	r.frame = f
	return true
}

func (r *reader) pop() { r.frame = r.frame.parent }

func (r *reader) call(callee value, a arguments) value {
	switch c := callee.(type) {
	case *function:
		return r.callFunction(c, a)
	case *method:
		a.list = append([]value{c.self}, a.list...)
		return r.callFunction(c.function, a)
	case *class:
		return r.instantiate(c, a)
	case *native:
		if !a.vague || c.name == "format" {
			return c.call(r, a)
		}
	case *instance:
		if m, ok := r.special(c, "__call__").(*method); ok {
			return r.call(m, a)
		}
		r.escape(c)
	case harmless:
		return c
	case *compiledCode:
		r.useCompiled(c, true)
	}
	// Given a module's name, code can bind names in it, as enum does.
	if m := r.frame.module; r.frame.function == nil && slices.Contains(a.list, value(m.name)) {
		m.open = true
	}
	return r.passOver(a)
}

// passOver is a call that is not read.
func (r *reader) passOver(a arguments) value {
	for _, v := range a.list {
		r.escape(v)
	}
	for _, k := range a.keywords {
		r.escape(k.value)
	}
	return r.slip()
}

// isWorthReading leaves out the standard library, and functions whose calls have so far had no bearing on imports.
func (r *reader) isWorthReading(f *function, w *worth) bool {
	switch {
	case r.fuel <= 0 || f.module.standard && f.Name != "__getattr__" || r.inDoubt() && r.doubtfulCalls >= maxDoubtfulCalls:
		return false
	case f.module.own:
		return true
	case r.decorating:
		return w.steps < maxDecoratorSteps
	case w.useful:
		return w.steps < maxIdleSteps*10
	}
	return w.idle < maxIdleCalls && w.steps < maxIdleSteps
}

func (r *reader) callFunction(f *function, a arguments) value {
	var key value = none{}
	if f.results != nil {
		if len(a.list) == 1 && isKey(a.list[0]) && a.keywords == nil && !a.vague {
			key = a.list[0]
		} else if len(a.list)+len(a.keywords) > 0 || a.vague {
			key = nil
		}
		if result, found := f.results[key]; found {
			r.consult("")
			return result
		}
	}
	// Releases fail to fit where one package calls another, so each caller gets a hearing of its own.
	use := usage{f.Func, r.frame.module.top()}
	w := r.worth[use]
	if w == nil {
		w = &worth{}
		r.worth[use] = w
	}
	if !r.isWorthReading(f, w) {
		if w.passesThrough > 1 && len(a.list) == 1 {
			return a.list[0]
		}
		return r.passOver(a)
	}
	d, err := f.Parse(f.module.span)
	if err != nil || d.Suspends {
		return r.passOver(a)
	}
	interest, steps := r.interest, r.steps
	result := r.enter(f, d, a)
	if w.steps, w.idle = w.steps+r.steps-steps, w.idle+1; r.interest != interest {
		w.useful, w.idle, w.steps = true, 0, 0
	}
	if _, decorates := a.get(0).(*function); decorates && result == a.list[0] && w.passesThrough >= 0 {
		w.passesThrough++
	} else if isKnown(a.get(0)) {
		w.passesThrough = -1
	}
	if result != nil && result != (none{}) || f.Name == "__init__" {
		w.idle = 0
	}
	if result != nil && f.results != nil && key != nil && !r.inDoubt() {
		f.results[key] = result
	}
	return result
}

func (r *reader) enter(f *function, d *pysyntax.Definition, a arguments) value {
	if f.defaults == nil {
		r.evalDefaults(f, d)
	}
	callee := &frame{module: f.module, function: f, line: f.Line, self: a.get(0)}
	callee.scope = &scope{parent: f.scope, vars: make(map[string]binding, len(d.Parameters))}
	if !r.bindArguments(callee, d.Parameters, a) {
		return r.passOver(a)
	}
	since, doubtful, fuel, outermost := r.since, r.doubtfulCalls, r.fuel, r.frame.function == nil || r.frame.module.own
	if !r.push(callee) {
		return r.passOver(a)
	}
	if callee.scope.born = r.clock; r.inDoubt() {
		r.doubtfulCalls++
	}
	if outermost {
		r.fuel = min(fuel, maxCallSteps)
	}
	allowed := r.fuel
	defer func() { r.frame, r.doubtfulCalls, r.fuel = callee.parent, doubtful, fuel-(allowed-r.fuel) }()
	if end, _ := r.contain(func() flow { return r.block(d.Body) }); end == onward {
		callee.give(none{})
	}
	r.frame = callee.parent
	r.settle(since)
	return callee.result
}

// bindArguments gives the parameters their values, and reports whether the arguments fit.
func (r *reader) bindArguments(callee *frame, parameters []pysyntax.Node, a arguments) bool {
	vars, list, taken := callee.scope.vars, a.list, make([]bool, len(a.keywords))
	for i := range parameters {
		name := parameters[i].Text
		switch {
		case strings.HasPrefix(name, "**"):
			rest := r.dict()
			for j, k := range a.keywords {
				if !taken[j] {
					rest.put(k.name, binding{value: k.value})
				}
				taken[j] = true
			}
			rest.open, rest.born = a.vague, r.clock+1
			vars[name[2:]] = binding{value: rest}
		case strings.HasPrefix(name, "*"):
			rest := r.tuple(list...)
			rest.open, list = a.vague, nil
			vars[name[1:]] = binding{value: rest}
		case len(list) > 0:
			vars[name], list = binding{value: list[0]}, list[1:]
		default:
			v, given := callee.function.defaults[name]
			if a.vague {
				v, given = nil, true
			}
			for j, k := range a.keywords {
				if k.name == name {
					v, given, taken[j] = k.value, true, true
				}
			}
			if !given {
				r.refuse(callee.function, callee.function.Name+"()", "missing a required argument: '"+name+"'")
				return false
			}
			vars[name] = binding{value: v}
		}
	}
	for j, k := range a.keywords {
		if _, repeated := vars[k.name]; !taken[j] && !repeated {
			r.refuse(callee.function, k.name, "got an unexpected keyword argument '"+k.name+"'")
		}
		if !taken[j] {
			return false
		}
	}
	return len(list) == 0
}

// refuse raises the TypeError of a call that was written for another release of a package.
func (r *reader) refuse(f *function, name, complaint string) {
	if r.inDoubt() || f.module.own || f.module.top() == r.frame.module.top() {
		return
	}
	e := r.exception("TypeError", f.Name+"() "+complaint)
	r.raise(r.blame(e, env.ImportFault{Kind: env.MissingArgument, Module: f.module.name, Name: name}, "calls "+f.Name))
}
