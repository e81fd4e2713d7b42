package pyimports

import (
	"strconv"
	"strings"

	"envcheck/probe/internal/pysyntax"
)

func (r *reader) evalOr(n *pysyntax.Node, absent value) value {
	if n.Kind == pysyntax.Absent {
		return absent
	}
	return r.eval(n)
}

func (r *reader) eval(n *pysyntax.Node) value {
	r.spend(1)
	switch kids := n.Kids; n.Kind {
	case pysyntax.Name:
		return r.lookUp(n.Text)
	case pysyntax.Constant:
		if n.Text == "None" {
			return none{}
		}
		return n.Text == "True"
	case pysyntax.String:
		return n.Text
	case pysyntax.Number:
		return number(n.Text)
	case pysyntax.Format:
		return r.joined(r.evalAll(kids)...)
	case pysyntax.Attribute:
		object := r.eval(&kids[0])
		r.frame.line = n.Line
		if object == nil && n.Text == "local_rank" && r.frame.module.own {
			return localRank{}
		}
		return r.attribute(object, n.Text)
	case pysyntax.Index:
		return r.item(r.eval(&kids[0]), r.eval(&kids[1]))
	case pysyntax.Slice:
		return span{r.evalOr(&kids[0], none{}), r.evalOr(&kids[1], none{}), r.evalOr(&kids[2], none{})}
	case pysyntax.Call:
		callee, a := r.eval(&kids[0]), r.arguments(kids[1:])
		if r.frame.line = n.Line; callee == nil && r.frame.module.own && (kids[0].Text == "exit" || r.asksHelp && kids[0].Text == "parse_args") {
			r.exit() // as a parser of arguments does
		}
		if r.frame.module.own {
			r.observed[n] = true
			if modelled := r.observe(&kids[0], a); modelled != nil {
				return modelled
			}
		}
		return r.call(callee, a)
	case pysyntax.Tuple, pysyntax.List, pysyntax.Set, pysyntax.Pair:
		return r.display(n)
	case pysyntax.Dict:
		return r.dictDisplay(kids)
	case pysyntax.Unary:
		return r.unary(n.Text, r.eval(&kids[0]))
	case pysyntax.Binary:
		return r.binary(n.Text, r.eval(&kids[0]), r.eval(&kids[1]))
	case pysyntax.Logical:
		return r.logical(n)
	case pysyntax.Compare:
		return r.compare(n.Text, r.eval(&kids[0]), r.eval(&kids[1])).value()
	case pysyntax.Conditional:
		return r.conditional(kids)
	case pysyntax.Lambda:
		return r.define(n)
	case pysyntax.Comprehension:
		return r.comprehension(n)
	case pysyntax.Walrus:
		v := r.eval(&kids[0])
		r.store(n.Text, v)
		return v
	}
	return nil
}

func (r *reader) evalAll(nodes []pysyntax.Node) []value {
	values := make([]value, len(nodes))
	for i := range nodes {
		values[i] = r.eval(&nodes[i])
	}
	return values
}

func number(text string) value {
	if !strings.Contains(text, ".") {
		if i, err := strconv.ParseInt(text, 0, 48); err == nil {
			return int(i)
		}
	} else if f, err := strconv.ParseFloat(text, 64); err == nil {
		return f
	}
	return nil
}

func (r *reader) logical(n *pysyntax.Node) value {
	left, decisive := r.eval(&n.Kids[0]), sure(n.Text == "or")
	switch r.truth(left) {
	case decisive:
		return left
	case maybe:
		// Either side gives the same answer to a test, though not the same object.
		if right, ok := r.perhapsValue(&n.Kids[1]).(bool); ok && sure(right) == decisive {
			return verdict(right)
		}
		return nil
	}
	return r.eval(&n.Kids[1])
}

// verdict is an object of which only its truth is known.
type verdict bool

func (r *reader) conditional(kids []pysyntax.Node) value {
	switch r.truth(r.eval(&kids[0])) {
	case yes:
		return r.eval(&kids[1])
	case no:
		return r.eval(&kids[2])
	}
	a, b := r.perhapsValue(&kids[1]), r.perhapsValue(&kids[2])
	if a == b {
		return a
	}
	for _, lost := range []value{a, b} {
		if _, ok := lost.(*function); ok {
			r.escape(lost)
		}
	}
	return nil
}

func (r *reader) display(n *pysyntax.Node) value {
	s := r.sequence(n.Kind)
	s.items = make([]value, 0, min(len(n.Kids), maxItems))
	for i := range n.Kids {
		if item := &n.Kids[i]; item.Kind == pysyntax.Star {
			s.extend(r, r.eval(&item.Kids[0]))
		} else {
			s.add(r.eval(item))
		}
	}
	return s
}

func (r *reader) dictDisplay(entries []pysyntax.Node) value {
	d := r.dict()
	for i := range entries {
		switch kids := entries[i].Kids; entries[i].Kind {
		case pysyntax.Pair:
			d.put(r.eval(&kids[0]), binding{value: r.eval(&kids[1])})
		case pysyntax.DoubleStar:
			r.merge(d, r.eval(&kids[0]))
		}
	}
	return d
}

func (r *reader) arguments(nodes []pysyntax.Node) arguments {
	a := arguments{list: make([]value, 0, len(nodes))}
	for i := range nodes {
		switch n := &nodes[i]; n.Kind {
		case pysyntax.Keyword:
			a.keywords = append(a.keywords, keyword{n.Text, r.eval(&n.Kids[0])})
		case pysyntax.Star:
			if items, exact := r.items(r.eval(&n.Kids[0])); exact && !a.vague {
				a.list = append(a.list, items...)
			} else {
				a.vague = true
			}
		case pysyntax.DoubleStar:
			d, ok := r.eval(&n.Kids[0]).(*dict)
			if !ok || !d.exact() {
				a.vague = true
				continue
			}
			for _, key := range d.keys {
				name, _ := key.(string)
				a.keywords = append(a.keywords, keyword{name, d.items[key].value})
			}
		default:
			if v := r.eval(n); !a.vague {
				a.list = append(a.list, v)
			} else {
				r.escape(v)
			}
		}
	}
	return a
}
