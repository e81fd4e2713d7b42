package pyimports

import (
	"slices"
	"strings"

	"envcheck/probe/env"
	"envcheck/probe/internal/pysyntax"
	"envcheck/probe/internal/text"
)

// exception is a Python exception. It travels as a panic, which attempt ends.
type exception struct {
	class   *class
	message string
	line    int32
	// module is the name attribute of an ImportError.
	module value
	// fault is set for an exception that the environment causes. Any other may be the reader's mistake, or data's.
	fault *fault
}

// catcher is what may catch an exception: the handlers of a try, a class, or with neither a context manager.
type catcher struct {
	frame    *frame
	handlers []pysyntax.Node
	class    value
}

func (r *reader) exception(class, message string) *exception {
	return &exception{class: r.exceptionClass(class), message: message}
}

// attempt returns the exception that ends run, or nil.
func (r *reader) attempt(run func()) (e *exception) {
	frame, guard, catchers := r.frame, r.guard, len(r.catchers)
	defer func() {
		if raised := recover(); raised != nil {
			var ok bool
			if e, ok = raised.(*exception); !ok {
				panic(raised)
			}
			r.frame, r.guard, r.catchers = frame, guard, r.catchers[:catchers]
		}
	}()
	run()
	return nil
}

// catching runs code that a catcher watches over, and reports whether some exception may have ended it unseen.
func (r *reader) catching(c catcher, run func()) (e *exception, slipped bool) {
	outer, g := r.guard, &guard{}
	r.guard, r.catchers = g, append(r.catchers, c)
	e = r.attempt(run)
	r.guard, r.catchers = outer, r.catchers[:len(r.catchers)-1]
	return e, g.slippedAt > 0
}

// trap returns the exception of some class that run is sure to raise, or nil. It lets any other by.
func (r *reader) trap(class string, run func()) *exception {
	since, guard, c := r.since, r.guard, r.exceptionClass(class)
	r.guard, r.catchers = nil, append(r.catchers, catcher{class: c})
	e := r.attempt(run)
	certain := r.since == since
	r.since, r.guard, r.catchers = max(since, r.exitedAt), guard, r.catchers[:len(r.catchers)-1]
	switch {
	case e == nil || !certain:
		return nil
	case e.class.derives(c) != yes:
		r.raise(e)
		return nil
	}
	return e
}

// raise raises an exception if anything may catch it. If not, it notes any fault and returns, so that one reading
// finds every fault.
func (r *reader) raise(e *exception) value {
	if r.inDoubt() {
		panic(e)
	}
	catchers := r.catchers
	if e.fault == nil {
		catchers = catchers[r.outerCatchers:] // it is not trusted to end a module
	}
	for i := len(catchers) - 1; i >= 0; i-- {
		if r.catches(catchers[i], e) != no {
			panic(e)
		}
	}
	if e.fault != nil {
		r.found = append(r.found, e.fault)
	}
	return r.slip()
}

// mayRaise notes an exception that is raised in doubt.
func (r *reader) mayRaise(e *exception) {
	if e.class == r.exceptionClass("AttributeError") {
		r.refusals++
	}
	r.slip()
}

func (r *reader) catches(c catcher, e *exception) truth {
	switch {
	case c.class != nil:
		return r.isSubclass(e.class, c.class)
	case c.handlers == nil:
		return maybe
	}
	frame, guard, catchers, outer, since := r.frame, r.guard, r.catchers, r.outerCatchers, r.since
	r.frame, r.guard, r.catchers, r.outerCatchers = c.frame, nil, nil, 0
	defer func() { r.frame, r.guard, r.catchers, r.outerCatchers, r.since = frame, guard, catchers, outer, since }()
	r.doubt() // so that a handler's own mistake is no fault yet
	caught := no
	for i := range c.handlers {
		if r.attempt(func() { caught = max(caught, r.handles(&c.handlers[i], e.class)) }) != nil {
			return maybe
		}
	}
	return caught
}

func (r *reader) handles(handler *pysyntax.Node, c *class) truth {
	if handler.Kids[0].Kind == pysyntax.Absent {
		return yes
	}
	return r.isSubclass(c, r.eval(&handler.Kids[0]))
}

func (r *reader) tryFinally(n *pysyntax.Node) (f flow) {
	finally := n.Kids[2].Kids
	if len(finally) == 0 {
		return r.try(n)
	}
	e := r.attempt(func() { f = r.try(n) })
	if last := r.block(finally); last != onward {
		return last
	}
	if e != nil {
		panic(e)
	}
	return f
}

func (r *reader) try(n *pysyntax.Node) (f flow) {
	body, otherwise, handlers := n.Kids[0].Kids, n.Kids[1].Kids, n.Kids[3:]
	if r.readAhead(body); len(handlers) == 0 {
		return r.block(body)
	}
	since := r.since
	e, slipped := r.catching(catcher{frame: r.frame, handlers: handlers}, func() { f = r.block(body) })
	switch {
	case slipped || e != nil && r.since != since:
	case e == nil && f == onward:
		r.readAhead(otherwise)
		return r.block(otherwise)
	case e == nil:
		return f
	default:
		at := slices.IndexFunc(handlers, func(h pysyntax.Node) bool { return r.handles(&h, e.class) != no })
		if at < 0 {
			r.raise(e)
			return r.afterRaise()
		}
		if r.handles(&handlers[at], e.class) == yes {
			return r.handle(&handlers[at], e)
		}
	}
	if e != nil {
		f = halted
	}
	r.leak(f)
	r.settle(since)
	if f == onward {
		f = r.perhaps(func() flow { return r.block(otherwise) })
	}
	caught := false
	for i := range handlers {
		caught = caught || r.handles(&handlers[i], r.exceptionClass("Exception")) == yes
		f = either(f, r.perhaps(func() flow { return r.handle(&handlers[i], nil) }))
	}
	if !caught {
		r.slip()
	}
	return f
}

// handle reads a handler, for an exception that may not be known.
func (r *reader) handle(handler *pysyntax.Node, e *exception) flow {
	outer := r.handling
	defer func() { r.handling = outer }()
	if r.handling = e; e != nil && e.fault != nil {
		r.consult("")
	}
	if handler.Text != "" {
		var caught value
		if e != nil {
			caught = e
		}
		r.store(handler.Text, caught)
		defer r.unbind(r.scopeOf(handler.Text), handler.Text)
	}
	return r.block(handler.Kids[1].Kids)
}

// afterRaise is how to go on after an exception that nothing catches. A module may have more faults to find.
func (r *reader) afterRaise() flow {
	if r.frame.function != nil {
		return halted
	}
	r.frame.module.open = true
	return onward
}

func (r *reader) raiseStatement(n *pysyntax.Node) flow {
	var raised value
	if n.Kids[0].Kind != pysyntax.Absent {
		raised = r.eval(&n.Kids[0])
	} else if r.handling != nil {
		raised = r.handling
	}
	if c, ok := raised.(*class); ok {
		raised = r.instantiate(c, arguments{})
	}
	e, ok := raised.(*exception)
	if !ok {
		e = &exception{class: &class{name: "Exception", opaque: true}, message: gap}
	}
	if cause, ok := r.evalOr(&n.Kids[1], nil).(*exception); ok && cause.fault != nil {
		e.fault = cause.fault
	}
	r.frame.line, e.line = n.Line, n.Line
	return r.raiseOwn(e)
}

// raiseOwn raises an exception that the source makes.
func (r *reader) raiseOwn(e *exception) flow {
	if e.class.derives(r.exceptionClass("SystemExit")) == yes && e.message == "" {
		r.exit()
		return halted
	}
	switch {
	case e.fault != nil || r.inDoubt():
	case r.handling != nil && r.handling.fault != nil:
		e.fault = r.handling.fault
	case r.isGuard(e):
		r.blame(e, env.ImportFault{Kind: env.FailedGuard}, "refuses it")
	default:
		r.blameCaller(e)
	}
	if r.raise(e); e.fault == nil && r.frame.module.own && !r.inDoubt() {
		r.exit()
	}
	return r.afterRaise()
}

// blameCaller makes a fault of what one package raises when another calls it that declares another release of it.
func (r *reader) blameCaller(e *exception) {
	caller, top := r.frame, r.frame.module.top()
	for caller.function != nil && caller.module.top() == top {
		caller = caller.parent
	}
	if m := caller.module; m.top() != top && m != r.outside && !m.own && !m.standard && r.breaks(m.top(), top) {
		r.blame(e, guardFault, "refuses it")
		e.fault.importer, e.fault.consulted = m, top
	}
}

// isGuard reports whether an exception that the source raises is its answer to the environment.
func (r *reader) isGuard(e *exception) bool {
	f := r.frame
	switch {
	case f.module.standard:
		return false
	case e.class.derives(r.exceptionClass("ImportError")) == yes, f.consulted,
		f.function != nil && f.parent.module == f.module && f.parent.consulted:
		return true
	case f.module.own || !text.ContainsAny(strings.ToLower(e.class.name+e.message), "install", "version"):
		return false
	}
	// Without a look that was seen, its words count only as it is imported, or as another package asks it.
	for f.function != nil && f.module.top() == r.frame.module.top() {
		f = f.parent
	}
	return f == r.frame || f.module.top() != r.frame.module.top() && !f.module.own
}

func (r *reader) assert(n *pysyntax.Node) flow {
	if r.optimized {
		return onward
	}
	switch r.truth(r.eval(&n.Kids[0])) {
	case no:
		message, _ := r.describe(r.evalOr(&n.Kids[1], ""))
		return r.raiseOwn(r.exception("AssertionError", message))
	case maybe:
		r.slip()
	}
	return onward
}
