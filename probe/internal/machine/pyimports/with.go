package pyimports

import "envcheck/probe/internal/pysyntax"

// suppression is contextlib.suppress.
type suppression struct{ classes *sequence }

func (r *reader) with(n *pysyntax.Node) (f flow) {
	manager, target, body := r.eval(&n.Kids[0]), &n.Kids[1], n.Kids[2].Kids
	var c catcher
	var entered value
	switch m := manager.(type) {
	case harmless:
		r.assign(target, manager)
		return r.block(body)
	case transparent:
		r.assign(target, nil)
		return r.block(body)
	case suppression:
		c.class = m.classes
	case *instance:
		entered, _ = r.callMethod(m, "__enter__")
	}
	r.assign(target, entered)
	since := r.since
	var e *exception
	slipped := false
	if c.class != nil {
		e, slipped = r.catching(c, func() { f = r.block(body) })
	} else { // few managers swallow exceptions, so only one that is seen puts anything in doubt
		r.catchers, r.withs = append(r.catchers, c), r.withs+1
		e = r.attempt(func() { f = r.block(body) })
		r.catchers, r.withs = r.catchers[:len(r.catchers)-1], r.withs-1
	}
	certain, swallowed := r.since == since && !slipped, maybe
	if m, ok := manager.(*instance); ok {
		exit := []value{none{}, none{}, none{}}
		if e != nil {
			exit = []value{e.class, e, nil}
		}
		result, _ := r.callMethod(m, "__exit__", exit...)
		swallowed = r.truth(result)
	} else if e != nil {
		swallowed = r.catches(c, e)
	}
	switch {
	case e == nil && !slipped:
		return f
	case e != nil && certain && swallowed == no:
		r.raise(e)
		return r.afterRaise()
	case e != nil && (!certain || swallowed == maybe):
		r.frame.scope.open = true // the rest of the body was not read
	}
	r.leak(f)
	r.settle(since)
	return onward
}
