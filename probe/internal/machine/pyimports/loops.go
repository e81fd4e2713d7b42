package pyimports

import (
	"slices"

	"envcheck/probe/internal/pysyntax"
)

// generator is a generator expression, whose items are worked out as they are asked for.
type generator struct {
	node   *pysyntax.Node
	source value
	frame  *frame
	scope  *scope
	spent  bool
	// possible, if set, takes the items whose last condition is not known.
	possible func(value)
}

// items returns the items that a value is sure to have, and whether those are all.
func (r *reader) items(v value) (items []value, exact bool) {
	switch v := v.(type) {
	case *sequence:
		if v.wild {
			return nil, false
		}
		r.spend(len(v.items) / 8)
		return slices.Clone(v.items), !v.open
	case *dict:
		if v.wild {
			return nil, false
		}
		r.spend(len(v.keys) / 4)
		return slices.DeleteFunc(slices.Clone(v.keys), func(key value) bool { return v.items[key].maybe }), v.exact()
	case string:
		for _, c := range v {
			items = append(items, string(c))
		}
		r.spend(len(items))
		return items, true
	case *generator:
		exact = r.generate(v, func(item value) bool {
			items = append(items, item)
			return true
		})
		return items, exact
	}
	return nil, false
}

// each visits items until visit returns false, and reports whether it visited all that Python would.
func (r *reader) each(v value, visit func(value) bool) (exact bool) {
	if g, ok := v.(*generator); ok {
		return r.generate(g, visit)
	}
	items, exact := r.items(v)
	return slices.ContainsFunc(items, func(item value) bool { return !visit(item) }) || exact
}

func (r *reader) generate(g *generator, visit func(value) bool) (exact bool) {
	if g.spent {
		return false
	}
	g.spent = true
	f := &frame{module: g.frame.module, function: g.frame.function, self: g.frame.self, line: g.node.Line}
	f.scope = &scope{parent: g.scope, born: r.clock}
	if !r.push(f) {
		return false
	}
	defer r.pop()
	exact = true
	var clause func(i int, source value) bool
	clause = func(i int, source value) bool {
		switch n := g.node.Kids[min(i, len(g.node.Kids)-1)].Kids; {
		case i == len(g.node.Kids):
			return visit(r.eval(&g.node.Kids[0]))
		case len(n) == 1:
			passes := r.truth(r.eval(&n[0]))
			if passes == maybe && g.possible != nil && i == len(g.node.Kids)-1 {
				g.possible(r.perhapsValue(&g.node.Kids[0]))
				return true
			}
			exact = exact && passes != maybe
			return passes != yes || clause(i+1, nil)
		default:
			if i > 1 {
				source = r.eval(&n[1])
			}
			more := true
			all := r.each(source, func(item value) bool {
				r.assign(&n[0], item)
				more = r.fuel > 0 && clause(i+1, nil)
				return more
			})
			if exact = exact && all && r.fuel > 0; !all && more && r.fuel > 0 {
				r.perhaps(func() flow {
					r.assign(&n[0], nil)
					r.eval(&g.node.Kids[0]) // for what it may change
					return onward
				})
			}
			return more
		}
	}
	if clause(1, g.source); !exact {
		r.slip()
	}
	return exact
}

func (r *reader) comprehension(n *pysyntax.Node) value {
	if len(n.Kids) < 2 || n.Kids[1].Kind != pysyntax.For {
		return nil
	}
	g := &generator{node: n, source: r.eval(&n.Kids[1].Kids[1]), frame: r.frame, scope: r.enclosing()}
	switch n.Text {
	case "(":
		return g
	case ":":
		return r.dictComprehension(g)
	case "{":
		return r.collect(pysyntax.Set, g)
	}
	return r.collect(pysyntax.List, g)
}

func (r *reader) dictComprehension(g *generator) *dict {
	var possible []value
	g.possible = func(pair value) { possible = append(possible, pair) }
	d := r.dictOf(g)
	d.bounded = !d.open && possible != nil
	for _, item := range possible {
		pair, exact := r.items(item)
		if d.open = true; exact && len(pair) == 2 && isKey(pair[0]) {
			d.put(pair[0], binding{maybe: true})
		} else {
			d.bounded = false
		}
	}
	return d
}

// enclosing returns the scope that a function defined here sees, which is never a class's.
func (r *reader) enclosing() *scope {
	if r.frame.scope.isClass {
		return r.frame.scope.parent
	}
	return r.frame.scope
}

// loop reads the rounds of a loop. next begins one, and says whether there is one.
func (r *reader) loop(n *pysyntax.Node, next func() truth) flow {
	body, otherwise := n.Kids[len(n.Kids)-2].Kids, n.Kids[len(n.Kids)-1].Kids
	f, since, outer := r.frame, r.since, r.frame.leaks&(broke|continued)
	f.leaks &^= outer
	f.loops++
	defer func() { f.leaks, f.loops = f.leaks&^(broke|continued)|outer, f.loops-1 }()
	end, more := onward, next()
	for ; more == yes; more = next() {
		ended, certain := r.contain(func() flow { return r.block(body) })
		if certain && ended != onward && ended != continued {
			end = ended
			break
		}
		r.leak(ended)
		f.leaks &^= continued
		r.settle(since)
	}
	// One round may change what the next one does, so they are read until nothing changes.
	for round, changes := 0, -1; more == maybe && round < maxDoubtfulRounds && changes != r.changes; round++ {
		changes = r.changes
		r.perhaps(func() flow {
			if n.Kind == pysyntax.For {
				r.assign(&n.Kids[0], nil)
			}
			return r.block(body)
		})
		if r.fuel <= 0 {
			break
		}
	}
	mayBreak := f.leaks&broke != 0
	f.leaks = f.leaks&^(broke|continued) | outer
	r.settle(since)
	switch {
	case mayBreak && end == onward:
		r.perhaps(func() flow { return r.block(otherwise) })
	case mayBreak:
		r.leak(end &^ broke)
		r.settle(since)
	case end == onward:
		end = r.block(otherwise)
		outer = f.leaks & (broke | continued)
		return end
	case end != broke:
		return end
	}
	outer = f.leaks & (broke | continued)
	return onward
}

func (r *reader) forEach(n *pysyntax.Node) flow {
	items, exact := r.items(r.eval(&n.Kids[1]))
	return r.loop(n, func() truth {
		switch {
		case len(items) > 0 && r.fuel > 0:
			r.assign(&n.Kids[0], items[0])
			items = items[1:]
			return yes
		case len(items) == 0 && exact:
			return no
		}
		r.slip()
		return maybe
	})
}

func (r *reader) while(n *pysyntax.Node) flow {
	rounds := 0
	return r.loop(n, func() truth {
		if rounds++; rounds > maxRounds || r.fuel <= 0 || r.frame.leaks != onward && rounds > 1 {
			return maybe
		}
		return r.truth(r.eval(&n.Kids[0]))
	})
}
