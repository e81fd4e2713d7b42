package pyimports

import (
	"strings"

	"envcheck/probe/internal/pysyntax"
)

func (r *reader) block(statements []pysyntax.Node) flow {
	for i := range statements {
		n := &statements[i]
		r.frame.line = n.Line
		if f := r.statement(n); f != onward {
			return f
		}
	}
	return onward
}

func (r *reader) statement(n *pysyntax.Node) flow {
	r.spend(1)
	switch kids := n.Kids; n.Kind {
	case pysyntax.Block:
		return r.block(kids)
	case pysyntax.Assign:
		v := r.eval(&kids[0])
		for i := 1; i < len(kids); i++ {
			r.assign(&kids[i], v)
		}
	case pysyntax.Augment:
		r.assign(&kids[0], r.augment(n.Text, r.eval(&kids[0]), r.eval(&kids[1])))
	case pysyntax.Annotate:
		r.annotate(&kids[0], &kids[1], &kids[2])
	case pysyntax.Import:
		r.importModules(n)
	case pysyntax.From:
		r.importFrom(n)
	case pysyntax.If:
		return r.branch(n)
	case pysyntax.While:
		return r.while(n)
	case pysyntax.For:
		return r.forEach(n)
	case pysyntax.Try:
		return r.tryFinally(n)
	case pysyntax.With:
		return r.with(n)
	case pysyntax.Match:
		r.eval(&kids[0])
		r.assign(&kids[1], nil)
		for i := 2; i < len(kids); i++ {
			r.perhaps(func() flow { return r.block(kids[i].Kids) })
		}
	case pysyntax.Def:
		r.store(n.Func.Name, r.decorated(kids, func() value { return r.define(n) }))
	case pysyntax.Class:
		r.store(n.Text, r.decorated(kids[0].Kids, func() value { return r.class(n) }))
	case pysyntax.Return:
		r.frame.give(r.evalOr(&kids[0], none{}))
		return returned
	case pysyntax.Raise:
		return r.raiseStatement(n)
	case pysyntax.Assert:
		return r.assert(n)
	case pysyntax.Delete:
		r.delete(&kids[0])
	case pysyntax.Declare:
		r.declare(n)
	case pysyntax.Break:
		return broke
	case pysyntax.Continue:
		return continued
	default:
		r.eval(n)
	}
	return onward
}

func (r *reader) branch(n *pysyntax.Node) flow {
	then, otherwise := n.Kids[1].Kids, n.Kids[2].Kids
	switch r.truth(r.eval(&n.Kids[0])) {
	case yes:
		r.readAhead(then)
		return r.block(then)
	case no:
		if r.frame.function == nil && isTypeChecking(&n.Kids[0]) {
			r.frame.module.addTwin(then)
		}
		r.readAhead(otherwise)
		return r.block(otherwise)
	}
	if r.frame.function == nil && isTypeChecking(&n.Kids[0]) {
		r.frame.module.addTwin(then)
	}
	first := r.perhaps(func() flow { return r.block(then) })
	if len(otherwise) == 0 {
		return onward
	}
	return either(first, r.perhaps(func() flow { return r.block(otherwise) }))
}

func (r *reader) annotate(target, annotation, v *pysyntax.Node) {
	if v.Kind != pysyntax.Absent {
		r.assign(target, r.eval(v))
	} else if target.Kind == pysyntax.Name && r.frame.scope.lasting {
		r.bindPerhaps(r.frame.scope, target.Text) // it announces a name that other code sets
	}
	if r.frame.scope.lasting && r.evaluatesAnnotations() {
		r.eval(annotation)
	}
}

func (r *reader) bindPerhaps(s *scope, name string) {
	if _, had := s.vars[name]; !had {
		r.bind(s, name, nil)
		s.vars[name] = binding{maybe: true}
	}
}

func (r *reader) evaluatesAnnotations() bool { return !r.frame.module.defers && !r.defersAll }

func (r *reader) scopeOf(name string) *scope {
	if declared := r.frame.declared[name]; declared != nil {
		return declared
	}
	return r.frame.scope
}

func (r *reader) store(name string, v value) { r.bind(r.scopeOf(name), name, v) }

func (r *reader) declare(n *pysyntax.Node) {
	if r.frame.declared == nil {
		r.frame.declared = map[string]*scope{}
	}
	for _, name := range n.Kids {
		home := &r.frame.module.scope
		for s := r.frame.scope.parent; n.Text == "nonlocal" && s != nil && !s.lasting; s = s.parent {
			home = s
			if _, found := s.vars[name.Text]; found {
				break
			}
		}
		r.frame.declared[name.Text] = home
	}
}

func (r *reader) assign(target *pysyntax.Node, v value) {
	switch target.Kind {
	case pysyntax.Name:
		r.store(target.Text, v)
	case pysyntax.Attribute:
		r.setAttribute(r.eval(&target.Kids[0]), target.Text, v)
	case pysyntax.Index:
		r.setItem(r.eval(&target.Kids[0]), r.eval(&target.Kids[1]), v)
	case pysyntax.Star:
		r.assign(&target.Kids[0], v)
	case pysyntax.Tuple, pysyntax.List:
		r.unpack(target.Kids, v)
	}
}

func (r *reader) unpack(targets []pysyntax.Node, v value) {
	items, exact := r.items(v)
	for i := range targets {
		if extra := len(items) - len(targets) + 1; exact && targets[i].Kind == pysyntax.Star && extra >= 0 && i+extra <= len(items) {
			starred := r.sequence(pysyntax.List, items[i:i+extra:i+extra]...)
			items = append(append(items[:i:i], starred), items[i+extra:]...)
			break
		}
	}
	if !exact || len(items) != len(targets) {
		items = make([]value, len(targets))
		r.slip()
	}
	for i := range targets {
		r.assign(&targets[i], items[i])
	}
}

func (r *reader) delete(target *pysyntax.Node) {
	switch target.Kind {
	case pysyntax.Name:
		r.unbind(r.scopeOf(target.Text), target.Text)
	case pysyntax.Attribute:
		r.setAttribute(r.eval(&target.Kids[0]), target.Text, nil)
	case pysyntax.Index:
		container, key := r.eval(&target.Kids[0]), r.eval(&target.Kids[1])
		if m, ok := container.(mapping); ok {
			m.remove(r, key)
		} else if container == r.path {
			r.searchMethod(r.path, "pop", positional(key))
		} else {
			r.escape(container)
		}
		r.slip()
	case pysyntax.Tuple, pysyntax.List:
		for i := range target.Kids {
			r.delete(&target.Kids[i])
		}
	}
}

// lookUp returns the value of a name.
func (r *reader) lookUp(name string) value {
	m := r.frame.module
	first, open := r.scopeOf(name), false
	for s := first; s != nil; s = s.parent {
		if b, found := s.vars[name]; found {
			if b.maybe {
				r.slip()
			}
			if s == &m.scope && m.rebound[name] {
				return nil
			}
			return b.value
		}
		open = open || s.open
	}
	if v, found := r.builtin(name); found {
		return v
	}
	if open || r.frame.function != nil || m.mayGain(r, name) {
		return r.slip()
	}
	// Where an import that was passed over would have bound the name, the cause lies in the environment.
	e := r.exception("NameError", "name '"+name+"' is not defined")
	if source := m.sourceOfName(name); source != "" {
		r.blameName(e, source, name)
	}
	return r.raise(e)
}

// use looks up a dotted name from the head of a def.
func (r *reader) use(dotted string) {
	first, rest, more := strings.Cut(dotted, ".")
	for v := r.lookUp(first); more; {
		m, ok := v.(*module)
		if !ok {
			return
		}
		first, rest, more = strings.Cut(rest, ".")
		v = r.attribute(m, first)
	}
}
